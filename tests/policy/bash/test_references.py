"""The paths that a line may touch. `show_reference` explains the notation."""

import os
import subprocess

import pytest
from support.command import need_program
from support.shell_analysis import analysis_of, paths

from kdeps_test.policy.bash.analyser import analyse
from kdeps_test.policy.commands.analysis import Access, Certainty
from kdeps_test.policy.commands.shell import Host
from kdeps_test.policy.platforms.filesystem import Disk, MemoryTree
from kdeps_test.policy.platforms.posix import Posix

WORDS = {
    "./run a /b '' ../c": "./run a /b ../c",
    "x --k=a=b -fc": "--k=a=b a=b -fc c",
    "x '@<a;b'": "@<a;b <a;b @<a a;b <a a",
    "x FILE://host/a%2eb%zz?q file:c": "FILE://host/a%2eb%zz?q /a.b%zz file:c",
    'x $a "$b" <(y)': "? ? ?",
    'echo a "$b"': "a",
    "HOME=/; echo ~/a": ".../a",
    "x | xargs cat": "cat ?",
    "sudo cat o*": "cat odd out",
    "sudo cat $a": "cat ? ?",
    "find a -exec x {} +": "a -exec xec x {} +",
    "env -C d tr a": "-C d tr a d/a",
    "git -C d show HEAD:e": "-C d show HEAD:e d/show d/HEAD:e d/e",
}
GLOBS = {
    "x *.txt": "B.txt a.txt",
    "x src/* src/.*": "src/m.go src/.hidden",
    "x */m.go /repo/ou?/": "src/m.go out",
    "x none* gone/*": "none* gone/*",
    "x [[:upper:]].txt [!B].txt": "B.txt a.txt",
    "x odd/? odd/??": "odd/é odd/e1 odd/é",
    "x */*.go odd/[e]1 [[:what:]] [[.a.]]": "? ? ? ?",
    "cd $d; x * /repo/a*": "? ? a.txt",
    "shopt -s dotglob; x src/*": "-s dotglob src/.hidden src/m.go",
    "shopt -s nocaseglob; x b.*": "-s nocaseglob B.txt",
    "shopt -s globstar; x src/**": "-s globstar ?",
    "x src/**": "src/m.go",
}
EXEMPT = {
    "tr / _ $x": "?",
    "cut -d / -sd/ --delimiter=/ f -- -d": "f -- -d",
    "sort -t / f": "f",
    "grep -A 1 p f": "-A 1 f",
    "grep -ie p --reg=q f": "f",
    "grep -C 1 p f": "-C 1 p f",
    "grep --what p f": "--what p f",
    "grep p $f": "p ?",
    "sudo grep p f": "grep p f",
    "git grep p f": "grep f",
    "git -p grep p f": "-p p f",
}
IMPLIED = {
    "grep -r p": "-r .",
    "grep -d recurse p": "-d recurse .",
    "grep p": "",
    "ps | rg p": ".",
    "rg --files f": "--files f",
    "ag p": "p .",
    "git grep '(' -e p ')'": "grep ( ) .",
    "git add --up": "add --up .",
    "git fetch a://b": "fetch a://b",
    "find": ".",
    "find '!' a": "! a .",
    "python3 -m http.server": "-m http.server .",
    "python3 -m http.server -d a": "-m http.server -d a",
    "php -S a": "-S a .",
}
REDIRECTED = {
    "x <a >>b &>c 2>&1 <&- >&d <<<e": "a b c d",
    "y=$(<@a)": "@a",
    "x >*.txt >{a,b} >$a": "? ? ?",
}
MODIFIED = {
    "tar xf a": "xf a .",
    "tar cf x": "cf x",
    "tar -x -C a": "-x -C a",
    "sudo unzip a": "unzip a .",
    "patch --directory=d": "--directory=d d",
    "git reset --har": "reset --har .!",
    "git --work-tree=w clean": "--work-tree=w w clean .! w!",
    "git stash list": "stash list",
    "git apply --check": "apply --check",
    "cp a/b c/ $d out": "a/b c/ ? out out/b out out",
    "cp a new": "a new new",
    "install --strip -t link a": "--strip -t link a link/a",
    "ln /a/b": "/a/b ./b",
    "scp a h:b": "a h:b",
}
CASES = WORDS | GLOBS | EXEMPT | IMPLIED | REDIRECTED | MODIFIED

EMBEDDED = {
    "sed -n 'r a\ns/x/y/w  b \nw /dev/stdout'": ["/repo/a", "/repo/b"],
    r"""awk '{ print >> "\056a"; getline x < "b"; print > c; print > "\q"; x > 1 }'""": ["/repo/.a", "/repo/b", "", ""],
    "sed -e 'r a' -e e": [],
    "socat open:a,b TCP:c": ["/repo/a"],
    "docker run -v ./a:/x -itv/b:/y -v named:/z --mount TYPE=bind,src=c --mount src=d i": [
        "/repo/./a",
        "/b",
        "/repo/c",
    ],
}

ACCESS = {
    Access.MENTION: ["echo f", "sudo echo f", "test -e f", "xargs echo f"],
    Access.LIST: ["ls f", "nice find f", "cat > f", "find f -exec echo {} +  -exec ls {} +"],
    Access.RECURSIVE: ["cat f", "ECHO f", "$x f", "[ -e f ]", "find f -delete", "find f -exec cat {} + -exec ls {} +"],
}


@pytest.mark.parametrize("line", CASES)
def test_paths(line):
    assert paths(line) == CASES[line]


@pytest.mark.parametrize("line", EMBEDDED)
def test_paths_inside_an_argument(line):
    plain = len(analysis_of("x " + line.partition(" ")[2]).references)
    assert [reference.path for reference in analysis_of(line).references[plain:]] == EMBEDDED[line]


@pytest.mark.parametrize(("line", "access"), [(line, access) for access, lines in ACCESS.items() for line in lines])
def test_access(line, access):
    assert {each.access for each in analysis_of(line).references if each.path == "/repo/f"} == {access}


def test_a_reference_remembers_what_it_came_from():
    references = analysis_of("""grep -r "$HOME" -e p 2> 'log'; rg p""").references
    assert [each.source for each in references] == ["> 'log'", "-r", '"$HOME"', "rg p"]


def test_globs_match_as_in_bash(tmp_path):
    for name in ("a", "ab", "abab", "B1", ".h", "a-b", "a]", "[x", "d/a", "d/.b", "^"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    patterns = "* a*b *a*b* ?? .[a-z] [!a]* [^a-z]* *[]] a[-x]b [x* [[:alpha:]][[:digit:]] d/* */a [z-a]* *[[:punct:]]"
    script = "".join(f"echo {pattern}\n" for pattern in patterns.split())
    environment = os.environ | {"LC_ALL": "C"}
    bash = subprocess.run(
        need_program("bash"), input=script, cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    references = analyse(script, Host(Posix(), Disk(), str(tmp_path), "/home/dev")).references
    assert [each.path.removeprefix(f"{tmp_path}/") for each in references] == bash.stdout.split()


def test_a_glob_with_more_than_ten_thousand_matches_is_unresolved():
    tree = MemoryTree()
    for number in range(10_000):
        tree.add(f"/repo/{number}", "file")
    assert len(analysis_of("cat *", tree).references) == 10_000
    tree.add("/repo/one-more", "file")
    assert [each.certainty for each in analysis_of("cat *", tree).references] == [Certainty.UNRESOLVED]
