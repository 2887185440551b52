"""Commands inside compound commands, the directory that each runs in, and who feeds whom."""

import pytest
from support.shell_findings import commands, findings, show_reference

# Where `cat f` finds its file, at the end of each line or in the place of `@`.
DIRECTORIES = {
    "/repo/sub/f": ["cd sub && @", "cd -P -- sub && @", "sudo cd sub && @", "! pushd sub && @", "time cd sub && @"],
    "/repo/f": [
        *["(cd sub) && @", "cd sub & @", "cd sub | @", "ls | cd sub && @", "x=$(cd sub); @", "coproc cd sub; @"],
        *["cd /repo; @", "$cd sub; @", "sh -c 'cd sub'; @", "g() { cd sub; }; @", "while a; do @; done", "eval ls; @"],
        *["case a in a) cd sub;; b) @;; esac", "if a; then b; else c; fi; @", "for a in b; do @; (cd c); done"],
    ],
    "/home/dev/f": ["cd && @", "pushd && @", "cd $x; cd ~ && @", "ssh host '@'", "cd ~ && sh -c '@'"],
    "/x/f": ["if cd /x; then @; fi", "cd /x || cd /x && @", "{ a; cd /x; } && @", "cd a/../../x && @"],
    "/repo/./a/f": ["CDPATH=/x; cd ./a && @"],
    "/repo/a/b/f": ["env -C a env -C b sh -c '@'"],
    "/repo/f|/repo/link/../f": ["cd link/.. && @"],
    "/repo/a/f|/repo/link/../a/f": ["cd link/.. && cd a && @"],
    ".../f": [
        *["cd sub; @", "cd .; @", "cd sub || exit; @", "cd - && @", 'cd "$x" && @', "popd && @", "source a && @"],
        *["CDPATH=/x; cd a && @", "HOME=/x; cd && @", "cd link/.. && cd .. && @", "g() { @; }", "su - -c '@'"],
        *["g() { cd a; }; g && @", "eval 'cd a' && @", "alias g='cd a'; g && @", "shopt -s lastpipe; a | cd b && @"],
        *[
            "while a; do @; cd b; done",
            "until @; do cd b; done",
            "if cd a; then b; else @; fi",
            "if a; then cd b; fi && @",
        ],
        *["case a in a) cd b;& c) ;; d) @;; esac", "case a in $(@)) esac", "case a in a) cd b;; esac; @"],
    ],
}

FEEDS = {
    "a | b |& c; d": "a>b a>c b>c",
    "{ a; b; } | (c && d)": "a>c a>d b>c b>d",
    "a | x=1 | b": "a>b",
    'x=$(a) b "$(c)" <(d) < <(e)': "a>b c>b d>b e>b",
    "a `b $(c)` >(d)": "a>d b>a b>d c>a c>b c>d",
    "a <<E\n$(b)\nE": "b>a",
    "while a; do b; done < <(c) > >(d)": "a>d b>d c>a c>b c>d",
    "a | sh -c 'b; c' | d": "a>b a>c a>d a>sh b>d c>d sh>d",
    "sh -c a < <(b)": "b>a b>sh",
    "x=$(a); sh -c b; c > f; d < f; for i in $(e); do g; done": "",
}


@pytest.mark.parametrize(("line", "path"), [(line, path) for path, lines in DIRECTORIES.items() for line in lines])
def test_working_directory(line, path):
    references = findings(line.replace("@", "cat f")).references
    assert [show_reference(each) for each in references if each.source == "f"] == [path]


@pytest.mark.parametrize("line", FEEDS)
def test_feeds(line):
    found = findings(line).commands
    names = [command.layers[0][0].text for command in found]
    pairs = [f"{name}>{names[sink]}" for name, command in zip(names, found, strict=True) for sink in command.feeds]
    assert " ".join(sorted(pairs)) == FEEDS[line]


def test_commands_are_found_wherever_they_stand():
    line = (
        "x=$(a) y=([$(b)]=1); export z=`c`; [[ $(d) ]]; (( $(e) )); case $(f) in $(g)) h;; esac; k() { i ${x:-$(j)}; }"
    )
    assert commands(line) == "a; b; c; d; e; f; g; h; i [*]; j"


@pytest.mark.parametrize(
    ("line", "order"),
    [
        ("v=$(b) a $(c) < $(d)", "a b c d"),
        ("{ a; } > $(b)", "a b"),
        ("PAGER=d ssh -o ProxyCommand=b host <<< c", "ssh b c d"),
        ("PAGER=c sh -c b $(d)", "sh b c d"),
    ],
)
def test_commands_are_listed_from_the_outside_in(line, order):
    assert [command.layers[0][0].text for command in findings(line).commands] == order.split()


def test_backquotes_nest():
    assert commands(r"a `b \`c \\\`d\\\`\``") == "a [*]; b [*]; c [*]; d"


def test_a_quoted_heredoc_holds_no_commands():
    assert commands("cat <<'E'\n$(a)\nE") == "cat"


def test_a_loop_that_is_followed_twice_reports_once():
    assert commands("while a; do for i in 1; do cd b; done; done") == "a; cd b"
