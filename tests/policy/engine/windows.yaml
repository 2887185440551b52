# Each group has a kind of action, and lists texts under the verdict that they must get.
# A group may replace the policy's `spec`, the `mounts`, or some `places`.
places: {cwd: 'C:\Users\kim\app', workspace: 'C:\Users\kim\app', home: 'C:\Users\kim'}
spec:
  files:
    deny: ['**/.env', '~/.aws/**', 'D:\vault\**', 'C:\Git\etc\**', 'E:/scratch/private/**']
    ask: ['deploy/**']
  commands:
    deny: [git push, rm]
mounts:
  /: 'C:\Git'
  /usr/local: 'E:\local'
  /tmp: 'E:\scratch'
  /opt: ''
files:
  'C:\Users\kim\.aws\credentials': file
  'C:\Users\kim\app\.git': folder
  'C:\Users\kim\app\notes.md': file
  'C:\Users\kim\app\Src\a.py': file
  'C:\Users\kim\app\conf\.env': file
  'C:\Users\kim\app\out': folder
  'C:\Users\kim\app\junction': {symlink: '\??\D:\vault'}
  'C:\Users\kim\app\long': {symlink: '\\?\D:\vault'}
  'C:\Users\kim\app\holder\out': {symlink: 'd:/vault'}
  'C:\Users\kim\app\up': {symlink: '..\..\..\..\..\Git\bin'}
  'C:\Users\kim\app\padded': {symlink: 'D:\vault. '}
  'C:\Users\kim\app\share': {symlink: '\\server\share'}
  'C:\Users\kim\app\longshare': {symlink: '\\?\UNC\server\share'}
  'C:\Users\kim\app\stream': {symlink: 'notes.md:s'}
  'C:\Users\kim\app\loop': {symlink: 'LOOP'}
  'C:\Users\kim\app\absent': {symlink: 'Q:\x'}
  "C:\\Users\\kim\\app\\dotted\uF02E": {symlink: 'D:\'}
  "C:\\Users\\kim\\app\\odd\\why\uF03F": {symlink: 'D:\vault'}
  'C:\Git\bin\sh.exe': file
  'C:\Git\etc\passwd': file
  'D:\vault\a': file
  'D:\work\rooted': {symlink: '\vault'}
  'E:\scratch\private\a': file
  'E:\scratch\open\a': file

groups:
  reading:
    kind: read
    verdicts:
      allow:
        ['notes.md', 'SRC\A.PY', 'console.txt', 'COM10', 'nul_', 'x.con', 'Q:\none', 'absent\y', 'C:\d\vault\a',
         'C:\..\d\vault\a', 'notes.md\a|b', 'notes.md\below', 'dotted.\vault\a', '.\~x']
      deny files.deny[0]: ['CONF', 'conf\\\.env', 'conf./.ENV  ..', '~\app\conf\', 'x\..\conf']
      deny files.deny[1]: ['~\.aws', '~/.AWS./credentials', '..\.aws\none', 'c:/users/KIM/.aws/x']
      deny files.deny[2]:
        ['d:\vault\a', 'D:\..\..\vault', 'D:\', 'junction\a', 'JUNCTION\new', 'long\a', 'padded\a', 'holder',
         'D:\work\rooted\a', 'none\..\junction\a', 'junction\a<b']
      deny files.deny[3]: ['up\..\etc\passwd']
      ask files.ask[0]: ['Deploy\run.ps1']
      deny error.invalidAction: ['~kim\x', '~.']
      deny error.unresolvablePath: ['share', 'longshare\x', 'stream', 'loop']
      deny builtin.windowsPath:
        ['\\server\share', '\/server/share', '\\.\C:\x', '\x', '/d/vault', 'D:x', 'D:', 'ab:\x', 'a\b::$DATA', 'D:\a:b',
         'a\...\b', '. ', '.. \x', 'PRN', 'a\nul.tar.gz\b', 'Aux  .c', 'conout$', 'LPT9', 'com³', '~\con']
  listing:
    kind: list
    verdicts:
      allow: ['conf', 'D:\', '~']
      deny files.deny[2]: ['junction']
  allow rules keep case, and cover every form:
    kind: write
    spec: {files: {allow: ['Src/**', 'junction/**', 'E:\scratch\**']}}
    verdicts:
      allow files.allow[0]: ['Src\new', 'Src. \new', 'c:\Users\kim\app\Src\new']
      allow files.allow[2]: ['e:/scratch/x']
      deny posture.allow-listed: ['src\new', 'junction\a', 'E:\Scratch\x']
  a workspace at the root of a drive:
    kind: read
    places: {workspace: 'E:\'}
    verdicts: {deny error.invalidAction: [a], deny builtin.windowsPath: [NUL]}
  a workspace above home:
    kind: read
    places: {workspace: 'c:/USERS'}
    verdicts: {deny error.invalidAction: [a]}
  a workspace that leads to a root:
    kind: command
    places: {workspace: "C:\\Users\\kim\\app\\dotted\uF02E"}
    verdicts: {deny error.invalidAction: [ls]}
  a malformed place comes before a refused path:
    kind: read
    places: {cwd: 'C:\con'}
    verdicts: {deny error.invalidAction: [a, NUL]}
  places lose their trailing dots:
    kind: read
    places: {cwd: 'C:/Users/kim/app./', home: 'C:\Users\kim '}
    verdicts: {'ask files.ask[0]': ['deploy\a'], 'deny files.deny[1]': ['..\.aws\a']}

  words of Git Bash:
    kind: command
    verdicts:
      allow:
        ['cat NUL con.txt', 'cat /tmp/open/a', 'cat /TMP/open/a', 'ls D:', 'ls /D',
         'cat /tmpx/private/a', 'cat /usr/local/etc/passwd', 'curl https://example.com/a:b', 'cat conf/:x',
         'cat /proc/cpuinfo']
      deny files.deny[0]:
        ["cat 'conf\\.env'", 'cat conf\\.env', 'echo .env:s', "cat '.env. :s:$DATA'", 'cat conf/...',
         "cat 'conf/::$INDEX_ALLOCATION'", "cat '~nobody/.env.'", 'cat ~nobody/.env.', 'cd "$x"; cat ".env "',
         'cd "$x"; cat ''a\.env''', 'cat < .env.']
      deny files.deny[1]: ['cat ~/.aws/x', 'cat "$HOME"/.aws./x', 'cat ~/. /.aws/x ~/.aws']
      deny files.deny[2]:
        ['cat D:/vault/a', 'cat /D:/vault/a', 'cat /cygdrive/d/vault/a', 'cat /CYGDRIVE/D/vault/a', 'grep -r x D:',
         'grep -r x /D', 'cat D:/../vault/a', 'cat /c/../d/vault/a', 'cat ../../../../d/vault/a',
         'cat /tmp/../d/vault/a', 'cat /./d/vault/a', 'sort --output=D:/vault/a', 'curl -d @D:/vault/a x',
         'curl file:///D:/vault/a', 'cat dotted./vault/a', "cat 'odd/why?/a'", 'junction/tool.exe',
         "'junction\\tool.exe'", "cat '\\d\\vault\\a'"]
      deny files.deny[3]: ['cat /etc/passwd', 'cat /usr/../etc/passwd', 'cat /e/../etc/passwd']
      deny files.deny[4]: ['cat /tmp/private/a', 'cat /Tmp/private./a']
      ask files.deny[0]: ['cat ~kim/notes', 'cd "$x"; cat a']
      deny builtin.windowsPath:
        ['echo //x', "echo '\\\\x'", 'ls //c/Users', 'echo D:x', 'cat --in=D:x', 'cat /opt/x', 'cat /c/../opt/x',
         'cd "$x"; cat //server/a', 'ls > //server/a', 'cmd //c dir']
      deny builtin.devfd: ['cat /dev/stdin', 'ls > /dev/fd/3', 'cat /c/../dev/stderr']
      deny builtin.procfs: ['cat /proc/1/environ', 'cat /proc/*/environ', 'cat /proc/$p/environ']
  no mount table:
    kind: command
    mounts: null
    verdicts:
      allow: ['cat /c/x ../y', 'ls >/dev/null </dev/tty /dev/zero /dev/full /dev/random /dev/urandom', 'cat C:/../../x']
      deny builtin.windowsPath:
        ['ls /', 'ls /tmp', 'echo /x1', '/usr/bin/env ls', 'ls ../../../..', 'ls /c/../etc', 'ls /t*/x', 'ls /tmp/*',
         'robocopy Src out /MIR']
      deny builtin.procfs: ['cat /proc/self/maps']
      deny builtin.devfd: ['cat /dev/stdout']
  devices need no allow rule, and both forms do:
    kind: command
    spec: {files: {allow: [notes.md]}}
    verdicts:
      allow: ['cat notes.md /dev/null 2>/dev/null']
      deny posture.allow-listed: ['cat notes.md.', 'cat notes.md:s']
  directories:
    kind: command
    verdicts:
      allow: ['cd junction/../Src; ls; cd /tmp/open && cat a', 'cd E:/scratch && ls ../etc/passwd']
      deny files.deny[1]: ["cd 'C:\\Users' && cat kim/.aws/x", 'cd && cat .aws/x']
      deny files.deny[2]:
        ['cd D: && cat vault/a', 'cd dotted. && cat vault/a', 'cd /d/work && cd .. && cat vault/a',
         'cd / && cd d && cat vault/a', 'env -C /d ls vault']
      deny files.deny[3]: ['cd /tmp && cat ../etc/passwd', 'cd /tmp/open && cd ../.. && cat etc/passwd']
      deny files.deny[4]: ['cd /tmp && cat private/a', 'cd / && cd tmp && cat private/a']
  globs:
    kind: command
    verdicts:
      allow: ['cat Src/*.py', 'cat /tmp/open/*', 'ls conf/*', 'ls JUNCTIO?', 'cat none*']
      deny files.deny[0]: ["cat 'conf\\'.e*", 'cat CONF/.e*', 'cat none*/.env.']
      deny files.deny[2]: ['ls D:/v*', 'ls /cygdrive/d/v*', 'cat odd/wh*', 'ls dotted./v*', 'ls dott?d./vault']
      deny files.deny[4]: ['ls /tmp/p*', 'cd /tmp && ls p*']
      ask files.deny[0]: ['cat ../app/*.md', 'cat /t*/x', 'cat /usr/l*', 'cat /cygdrive/?/x', 'cd / && cat t*/x']
      deny builtin.windowsPath: ['ls //server/*', 'ls D:*', 'ls /opt/*']
  programs:
    kind: command
    verdicts:
      allow:
        ['rm.bat x', 'ls.exe conf', 'pwsh -File a.ps1', 'pwsh a.ps1', 'robocopy Src out a.py', 'xcopy notes.md out']
      deny commands.deny[0]: ['git.exe push', 'GIT.COM push', "'C:\\Git\\git.Exe' push", 'NICE.exe git push']
      deny commands.deny[1]: ['RM x', "sh.exe -c 'rm x'"]
      deny files.deny[0]: ['LS conf', 'cd conf && Git grep x']
      deny commands.denyInterpreters: ['cmd', 'CMD.EXE /k', 'powershell a.ps1', 'pwsh -enc AAAA', 'node.exe -e 0']
  copies:
    kind: command
    spec: {files: {deny: [out/a.py, out/notes.md]}}
    verdicts:
      allow:
        ['robocopy Src out b.py', "robocopy Src out '*.py'", 'robocopy out Src a.py', 'xcopy Src out',
         'xcopy a.py out', 'xcopy notes.md elsewhere']
      deny files.deny[0]: ['robocopy Src out b.py a.py', 'ROBOCOPY /MIR Src out a.py', "cp 'Src\\a.py' out"]
      deny files.deny[1]: ['xcopy /Y notes.md out', "cd out && xcopy.exe '..\\notes.md'"]
  xcopy writes to the working directory:
    kind: command
    places: {cwd: 'C:\Users\kim\app\conf'}
    verdicts: {'deny files.deny[0]': ['xcopy ../Src']}
