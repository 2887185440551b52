"""The liberal reading of a line in which secrets are sought."""

import re

import pytest

from kdeps_test.policy.bash.secret_texts import secret_texts
from kdeps_test.policy.commands.analysis import TooComplex

TEXTS = {
    """x 'a'"b"\\c -d "" {e,f}* ~ >g""": ("x|abc|-d|{e,f}*|~|g", "abc{e,f}*~"),
    "v=a; (v+=b); x $v${v}c $HOME${v:-d}": ("a|b|x|ababc|d", "ababc"),
    "v=a; v=(b); v=$v$v; x $v": ("a|b|aa|x|aa", "aa"),
    "x a$(y b)c": ("x|ac|y|b", "acb"),
    r"x $'\u0061\142\x63\U00000064\544\?'": ("x|abcdd?", "abcdd?"),
    r"x '\0141'": ("x|\\0141|\f1|a|0141", r"\0141"),
    """sh -c "y 'a'b" """: ("sh|-c|y 'a'b|y|ab", "y 'a'bab"),
    '''x "it's"''': ("x|it's", "it's"),
    "x <<E\nbody\nE": ("x|E", ""),
    "x 'a": ("", ""),
}


def quoted(levels):
    return "x " + re.sub(r"(\W)", r"\\\1", quoted(levels - 1)) if levels else "x 'a'"


@pytest.mark.parametrize("line", TEXTS)
def test_values_and_concatenation(line):
    values, together = secret_texts(line)
    assert (values.replace("\n", "|"), together) == TEXTS[line]


def test_limits_are_reached_and_not_passed():
    assert secret_texts("a " * 4096)[1] == "a" * 4095
    assert secret_texts(quoted(8))[0].endswith("\nx\na")


@pytest.mark.parametrize(
    ("line", "limit"),
    [
        ("a " * 4097, "4,096 words"),
        (quoted(9), "8 deep"),
        ("v=a;" + "v=$v$v;" * 30, "4,194,304 bytes"),
        ("v=a;" + "v=$v$v;" * 16 + "x $v\\'", "65,536 bytes"),
    ],
    ids=["values", "depth", "text", "parse"],
)
def test_past_a_limit_there_is_no_result(line, limit):
    with pytest.raises(TooComplex, match=limit):
        secret_texts(line)
