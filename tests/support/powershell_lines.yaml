# A grammar of PowerShell lines. Each <name> stands for one of that rule's choices; the first choice ends the recursion.
script:
  - <statement>
  - <statement>
  - <statement>; <script>
  - "<statement>\n<script>"
  - "<statement> # a comment\r\n<script>"
  - <pipeline> & <script>
statement:
  - <command>
  - <pipeline>
  - <pipeline>
  - <pipeline>
  - <pipeline> && <pipeline> || <command>
  - <target> = <statement>
  - <target>+=<expression>
  - <keyword>
  - <keyword>
keyword:
  - return
  - if (<pipeline>) { <script> }
  - "if(<expression>){<script>} elseif (<command>) {}\nelse { <statement> }"
  - foreach ($item in <pipeline>) { <script> }
  - for ($i = 0; $i -lt 3; $i++) { <script> }
  - for (;;) { break }
  - while (<expression>) { <script>; continue }
  - do { <script> } until (<pipeline>)
  - switch -Regex (<expression>) { <argument> { <script> } default { <statement> } }
  - try { <script> } catch [IO.IOException], [Exception] { <statement> } finally { <statement> }
  - trap { <script> }
  - function Do-It($a, [int]$b = <operand>) { <script> }
  - filter f { [CmdletBinding()] param([Parameter(Mandatory, Position = 0)][string[]]$p = (<command>)) <script> }
  - function g { begin { <statement> } process { <script> } }
  - throw <expression>
  - exit <pipeline>
  - class Box { [int]$n = <operand>; static [void] Run($a) { <command> } }
  - '[Flags()] enum Colour { Red; Green = 2 }'
  - data words { 'a' }
pipeline:
  - <command>
  - <command>
  - <expression>
  - <expression> <redirection>
  - <command> | <command>
  - "<expression> |\n <command>|<command>"
  - "<command>\n  | <command>"
command:
  - <name>
  - <name> <arguments>
  - <name> <arguments>
  - <name> <arguments> <redirection>
  - '& <argument> <arguments>'
  - . <argument>
  - <name>(<expression>)
name: [git, Get-Content, 7z, '%', '?', .\run.ps1, ..\x, ./a.sh, 'C:\t\x.exe', ~/bin/x, g`it, "g'i't", Mod\Get-It, if.exe, a$b]
arguments:
  - <argument>
  - <argument> <arguments>
  - <parameter> <arguments>
  - <argument>,<argument> , <argument>
  - "<argument> `\n <parameter>"
  - <word><word>
  - <argument> <# note #> <argument>
parameter: [-Path, '-r:$false', '-Name: <argument>', '-x:<argument>,b', --, --long=a, -a.b, -Dx=$y, "-m'a b'", –Force, '-?', '@all']
argument:
  - <word>
  - <word>
  - <string>
  - <variable>
  - <number>
  - <operand>
  - <variable>/<word>
  - <word><string>
  - <string><word>
  - a$(<command>)b
word: [a, src\x.go, '*.txt', '[ab]c', a=b, a>b, 'a#b', a` b, '~\k', 1.2.3, '1..3', '-', '-5', +, '!x', 'env:X', 'h://a/b?c', $, ., .., é, a@b]
string:
  - "'a b'"
  - "'it''s'"
  - '"a`t`"b""c`u{e9}"'
  - '"<variable>\x $"'
  - '"a $(<script>) b"'
  - "‘a’"
  - "“a <variable>”"
  - "@'\n$(a) 'b'\n'@"
  - "@\"\r\n\"a\" $(<command>)\r\n\"@"
  - "@\"\n\"@"
  - "''"
variable: [$a, $_, $env:PATH, '${a b}', '${C:\x}', $script:n, '$?', $null]
number: ['1', '007', '1.5', '0x1F', 2kb, '1e3', '.5']
target: [$a, $env:X, $a.b, '$a[0]', '[int]$n', '$a, $b']
redirection: ['> <argument>', '>><word>', 2>&1, '*> $null', '2>$null 3>&1']
expression:
  - <operand>
  - <operand>
  - <operand> <operator> <expression>
  - <operand>, <operand>
  - -not <operand>
  - '!<variable>'
  - '-<operand>'
  - '[<type>]<operand>'
  - '[<type>]::<member>'
  - $n++
  - 1..3
  - $a+1*2
  - ',<operand>'
operator: [+, '-', '*', /, '%', -eq, -cnotmatch, -and, -f, -join, -is, "-or\n", ..]
operand:
  - <variable>
  - <string>
  - <number>
  - (<pipeline>)
  - $(<script>)
  - '@(<script>)'
  - '{ <script> }'
  - "@{ a = <statement>; 'b c' = 1\n 3 = <operand> }"
  - <variable>.<member>
  - (<command>).<member>.<member>
  - <string>.<member>
  - <variable>[<expression>]
member: [Length, Trim(), 'Join(<operand>, <operand>)', $name, $name(), "'a b'(1)", 'Where{ <statement> }', (<command>)]
type: [int, IO.Path, 'string[]', 'Collections.Generic.Dictionary[string, [int]]', Environment+SpecialFolder]
