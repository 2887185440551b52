"""What is known of a word: quotes, braces, tildes, variables, and the shell state that changes them."""

import os
import pwd
import random
import subprocess

import pytest
from support.command import need_program
from support.shell_analysis import analysis_of, commands

from kdeps_test.policy.platforms.filesystem import Disk

WORDS = {
    r"""a\ b 'c'"d" "" "\a\$" """: r"'a b' cd '' \a$",
    "$x ${x:-y} $(a=) $((1)) @(a) $~x $=x": "[*] [*] [*] [*] [*] [*] [*]",
    '"$x" "$*" "${!p*}" "${#x}" "$(a=)" <(a=) "$~"': "<*> <*> <*> <*> <*> <*> $~",
    '"$@" "${a[0]}" "${!x}" "${!p@}"': "[*] [*] [*] [*]",
    '$HOME/a "${HOME}" ~ ~/a a~ a=~': "/home/dev/a /home/dev /home/dev /home/dev/a a~ a=~",
    r"""~"a" ~\a/b '~' ~+ ~-1/a ~no-such-user/a/b ~no-such-user/'a'""": "~a ~a/b ~ <*> <*/a> <*/a/b> <*>",
    r"$'\x41\101\e\'' $'a\0b' $'\xc3'$'\xa9'": "AA\x1b' a é",
    r"""$'\u41' $'\033' $'\"' $'\x' $'\400' $'a\0'b""": "<*> <*> <*> <*> <*> <*>",
    "src/*.go ~/?.c '['a* [ a\\*": "(src/*.go) (/home/dev/?.c) ([a*) ([) a*",
    '"src"/*.go $HOME/*.c *.{c,h}': "[*] [*] [*]",
    "a{b,c{1..2}} {,x} {08..10} {c..a..2} {a} '{a,b}'": "ab ac1 ac2 x 08 09 10 c a {a} {a,b}",
    "{~/x,y} {~,.}/x": "/home/dev/x y ~/x ./x",
    '{a,b}"$x" {1..16385}': "<*> [*]",
}

RESOLVED = [
    "f=a; cat $f",
    "e=a f=$e; cat ${f}",
    "f=a && true; cat $f",
    "true && f=a && cat $f",
    "f=a; export B=1 C; X=1 make $? '$~'; (cat $f)",
    "f=a; g='*'; printf %s $1; command -v ls; cat $f",
]
UNRESOLVED = [
    "f=a; f=a",
    "f=a; f=b ls",
    "f=a; export f",
    "f+=a",
    "f=a >x",
    "! f=a",
    "f=a & true",
    "{ f=a; }",
    "f=a | true",
    "true && f=a",
    "f=a || true",
    "f=a && true & true",
    "f=$x",
    "f==a",
    "f='a b'",
    "f=",
    "f=a; for f in 1; do :; done",
    *[f"f=a; {other}" for other in ("g() { :; }", "coproc x", "let 1", "((1))", ": $((1))", "[[ a ]]", ": {fd}>x")],
    *[f"f=a; {other}" for other in ("local b", "export -p", ": ${x:-y}", ': "$~"', ": $x[1]", ': "$x:r"', "b=()")],
    *[f"f=a; {other}" for other in ("LC_ALL=C ls", "IFS=:", "HISTSIZE=1", "rc=$?", "b=$(ls *)", "repeat 1 x", "$x")],
    *[f"f=a; {other}" for other in ("test 1 -eq 1", "[ a ]", "read b", "printf -v b c", "wait $!", "print -u 2 -v b")],
    "f=a; command -p builtin unset b",
    "f=a; for ((;;)); do :; done",
    "f=a;" + ";".join(["b=1"] * 256),
]

MAY_CHANGE_HOME = [
    "JAVA_HOME=/x make",
    "sh -c 'ls $HOME'",
    'grep -v "$p" f',
    'cp "$f" .',
    "echo HO''ME",
    ": ${HOME:-x}",
    "cat <<E\nHOME\nE",
    ". ./env",
    "export A$x=1",
    "echo BASHOPTS",
    r"echo $'\u41'",
    "shopt -s $x",
    "bash -O $x f",
    "for HOME in a; do :; done",
    r"""sh -c "HO"'ME'=1""",
    r"sh -c 'sh -c \. a'",
]
HOME_KNOWN = ["echo $JAVA_HOME ${HOME/a/b}", "grep -v p f", "export A=$x", "shopt -s dotglob", r"echo $'\0'a # HOME"]


@pytest.mark.parametrize("words", WORDS)
def test_words(words):
    assert commands(f"cat {words}") == f"cat {WORDS[words]}"


def test_a_users_home_comes_from_the_account_database_except_in_a_fixture():
    account = pwd.getpwuid(os.getuid())
    assert analysis_of(f"cat ~{account.pw_name}/a", Disk()).references[0].path == f"{account.pw_dir}/a"
    assert commands(f"cat ~{account.pw_name}/a") == "cat <*/a>"


def test_a_program_is_known_by_its_folded_base_name_and_keeps_its_letter_case():
    assert commands("/usr/bin/SU\u200bDO ./bin/ls a/b") == "SU\u200bDO ./bin/ls a/b > ls a/b"


@pytest.mark.parametrize(
    ("word", "shape"),
    [("/proc/$p/environ", ("/proc/", "/environ")), ('~/"$x*"', ("/home/dev/", "*")), ("/a/$x*", ()), ("{a,b}$x", ())],
)
def test_the_shape_is_the_text_around_the_unknown_parts(word, shape):
    assert analysis_of(f"cat {word}").references[0].shape == shape


def test_braces_expand_as_in_bash():
    generator = random.Random(0)

    def word(depth):
        if not depth:
            return generator.choice(["a", "b.c", "", "\\,", "'{x,y}'", "{1..3}", "{-2..02..2}", "{e..a..-2}", "{1..a}"])
        return word(depth - 1) + "{" + ",".join(word(generator.randrange(depth)) for _ in range(2)) + "}"

    lines = [f"echo - {word(2)}" for _ in range(150)]
    printed = subprocess.run([need_program("bash")], input="\n".join(lines), capture_output=True, text=True).stdout
    assert [commands(line).removeprefix("echo ") for line in lines] == printed.splitlines()


@pytest.mark.parametrize("line", RESOLVED)
def test_a_variable_written_once_is_resolved(line):
    assert commands(line).endswith("cat a")


@pytest.mark.parametrize("before", UNRESOLVED, ids=range(len(UNRESOLVED)))
def test_a_variable_that_may_change_is_not(before):
    assert commands(f"{before}; cat $f").endswith("cat [*]")


def test_a_variable_is_known_only_later_and_in_its_own_script():
    assert commands("""cat $f; f='a b'; cat "$f"; sh -c 'cat $f'""") == "cat [*]; cat 'a b'; sh -c 'cat $f'; cat [*]"


@pytest.mark.parametrize("trigger", MAY_CHANGE_HOME)
def test_a_change_of_state_reaches_back_over_the_whole_line(trigger):
    assert commands(f'cat ~/a "$HOME" $HOME ~/*; {trigger}').startswith("cat <*/a> <*> [*] (/home/dev/*)")


@pytest.mark.parametrize("other", HOME_KNOWN)
def test_home_stays_known(other):
    assert commands(f"cat ~/a; {other}").startswith("cat /home/dev/a")
