"""Commands inside compound commands, the directory that each runs in, and who feeds whom."""

from pathlib import Path

import pytest
import yaml
from support.shell_analysis import analysis_of, commands, show_reference

DIRECTORIES = yaml.safe_load(Path(__file__).with_name("directories.yaml").read_text())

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
    references = analysis_of(line.replace("@", "cat f")).references
    assert [show_reference(each) for each in references if each.source == "f"] == [path]


@pytest.mark.parametrize("line", FEEDS)
def test_feeds(line):
    found = analysis_of(line).commands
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
    assert [command.layers[0][0].text for command in analysis_of(line).commands] == order.split()


def test_backquotes_nest():
    assert commands(r"a `b \`c \\\`d\\\`\``") == "a [*]; b [*]; c [*]; d"


def test_a_quoted_heredoc_holds_no_commands():
    assert commands("cat <<'E'\n$(a)\nE") == "cat"


def test_a_loop_that_is_followed_twice_reports_once():
    assert commands("while a; do for i in 1; do cd b; done; done") == "a; cd b"
