"""What each family of programs launches. The cases are in programs.yaml."""

from pathlib import Path

import pytest
import yaml
from support.shell_analysis import commands, launched

FAMILIES = yaml.safe_load(Path(__file__).with_name("programs.yaml").read_text())
CASES = [(line, result) for family in FAMILIES.values() for result, lines in family.items() for line in lines]


@pytest.mark.parametrize(("line", "result"), CASES)
def test_what_a_program_launches(line, result):
    assert launched(line) == result


@pytest.mark.parametrize(
    ("line", "found"),
    [
        ("git -C d --no-pager --git-dir x push -f", "git push -f"),
        ("git --version", "git --version"),
        ("export 'PAGER=a' EDITOR='b'", "b"),
        ("export LD_PRELOAD=f; PAGER=a; EDITOR=(b)", "ANY; a"),
        ("x b; alias x='x a'", "x b; x a b; alias 'x=x a'; x a; x a a"),
        ("alias x=a; sudo x $y", "alias x=a; a; sudo x [*] > x [*] > ANY"),
    ],
)
def test_whole_lines(line, found):
    assert commands(line) == found
