"""Seeded Bash, made from a small grammar in which `<name>` stands for any one of that name's forms."""

import re

GRAMMAR = {
    "list": ["<chain>", "<chain>; <chain>", "<chain>\n<chain>", "<chain> & <chain>", "<chain> # note\n<chain>"],
    "chain": ["<pipeline>", "<pipeline>", "! <pipeline>", "<pipeline> && <pipeline>", "<pipeline> ||\n<pipeline>"],
    "pipeline": ["<command>", "<command>", "<command> | <command>", "<command> |& <command>", "time <call>"],
    "command": [
        *["<call>"] * 8,
        "<compound>",
        "<compound>",
        "<compound> <redirect>",
        "<assignment>",
        "<array>",
        "export <assignment> b",
        "declare -a a=(<part>) b[1]=<word>",
        "{ let i=1 j++ 'k = 2'; }",
        "{ f() { <list>; }; }",
        "{ function g { <list>; }; }",
        "{ coproc worker { <list>; }; }",
        "{ cat <<E <word>\ntext <expansion> \\$x `ls`\nE\n}",
        "{ cat <<-'E' | wc\n\t$(text `\n\tE\n}",
    ],
    "compound": [
        "{ <list>; }",
        "( <list> )",
        "if <list>; then <list>; fi",
        "if <call>; then <call>; elif <call>\nthen <call>; else <list>; fi",
        "while <list>; do <list>; done",
        "until <call>; do <call>; done",
        "for i in <word> <word>; do <list>; done",
        "for i; do <call>; done",
        "for ((i = 0; <sum>; i++)); do <call>; done",
        "select i in <word>; do <call>; done",
        "case <word> in a|<word>) <list>;; (b) <call> ;& c) ;;& *) <call>; esac",
        "[[ <test> ]]",
        "(( <sum> ))",
    ],
    "call": [
        "<program>",
        "<program> <word>",
        "<program> <word> <word>",
        "<assignment> <program> <word>",
        "<program> <redirect> <word> <word>",
        "<redirect> <program> \\\n <word>",
    ],
    "program": ["ls", "git", "./run", "e\\\ncho", "'cat'", "$tool", "[", "sudo", "cd", "eval", "sh -c", "ssh", "env"],
    "assignment": ["a=1", "a=", "a=<word>", "PATH+=<word>"],
    "array": ["a=()", "a=(b <part>)", "a+=([1]=<word>\n<part>)", "a[<sum>]=<word>"],
    "redirect": ["> out", ">> <word>", "2>&1", "< <word>", "&> <word>", "<<< <word>", "{fd}<> <word>", ">| <word>"],
    "word": ["<text>", "<text>", "<part>", "<part><part>", "<text><part>"],
    "text": ["a", "-x", "--b=c", "x/y.z", "*.py", "~/d", "{p,q}", "a\\ b", "\\$x", "é", "a\\\nb", "fi", "1", "[ab]?"],
    "part": [
        "'a b'",
        "''",
        "$'\\n\\''",
        '"<quoted>"',
        '"<quoted><quoted>"',
        '$"t"',
        "<expansion>",
        "<( <list> )",
        "@(a|b)",
    ],
    "quoted": ["a b", '\\"', "'", "\\\\", " # ", "<expansion>", "\n"],
    "expansion": [
        *["$x", "$1", "$@", "$?", "${x}", "${#x}", "${!x}", "${!x*}", "${x[@]}", "${x@Q}", "${x^^}", "${10}"],
        *["${x:-<text> <expansion>}", '${x%%"<quoted>"}', "${x//<expansion>/b c}", "${x:1:<sum>}", "${x[<sum>]}"],
        *["$( <list> )", "$(( <sum> ))", "$[1+2]", "`ls -l`", "`echo \\`id $x\\``"],
    ],
    "sum": ["1", "i", "$n", "16#ff", "a[i]", "<sum> + <sum>", "(<sum>) * 2", "(i += <sum>)", "(i ? <sum> : 0)", "!i++"],
    "test": ["$x", "-f <word>", "$x == <word>", "$n -lt 3", "$x =~ ^(a|b c)+$", "! <test>", "( <test> ) && <test>"],
}
_SYMBOL = re.compile("<(" + "|".join(GRAMMAR) + ")>")


def generate(random, symbol="list", depth=9):
    """The first form of each name leads to an end, and is the one taken when the depth is used up."""
    form = random.choice(GRAMMAR[symbol]) if depth > 0 else GRAMMAR[symbol][0]
    return _SYMBOL.sub(lambda inner: generate(random, inner[1], depth - 1), form)


def damage(random, text):
    """Drop, repeat or add a few characters."""
    start = random.randrange(len(text) + 1)
    end = start + random.randrange(3)
    return text[:start] + random.choice(["", text[start:end] * 2, *"'\"`$(){}[];&|<>\\\n #=!"]) + text[end:]
