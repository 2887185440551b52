"""Reading the command patterns of a policy."""

from itertools import product

import pytest

from kdeps_test.policy.bash.patterns import InvalidPattern, read_pattern
from kdeps_test.policy.bash.syntax.parser import RESERVED_WORDS

VALID = {
    "git push; # why": [["git", "push"]],
    "curl |& s? -*": [["curl"], ["s?", "-*"]],
    r"""a '*' "[\$" \? ~/b""": [["a", r"\*", r"\[$", r"\?", "~/b"]],
    "a [^b-d!] {} {b} b$ ]": [["a", "[^b-d!]", "{}", "{b}", "b$", "]"]],
}
INVALID = {
    "not valid Bash": ["a 'b", "a |"],
    "exactly one": ["", "# a", "a; b"],
    "`&&`": ["a && b", "a || b"],
    "`!` or `&`": ["! a", "a &", "! a | b"],
    "redirection": ["a > b", "a | b < c"],
    "assignment": ["A=1 b", "A=1"],
    "simple command": ["(a)", "export A", "time a", "let a", "[[ a ]]", "a | { b; }"],
    "expansion, a substitution": ["a $b", 'a "$b"', "a `b`", "a <(b)", "a @(b)", "a $'b'", 'a $"b"'],
    "brace": ["a {b,c}", "a {1..3}", "a {1..99999}"],
    "base name": ["/bin/a", "a | './b'"],
    "malformed": ["a \\", "[ a ]", "a []", "a [^]", "a [b-]", "a [-b]", "a []b]"],
}


@pytest.mark.parametrize("pattern", VALID)
def test_stages_and_words(pattern):
    assert [list(stage) for stage in read_pattern(pattern)] == VALID[pattern]


def reading(pattern):
    try:
        return read_pattern(pattern)
    except InvalidPattern:
        return None


def test_plain_words_are_read_as_the_parser_reads_them():
    words = [*RESERVED_WORDS, "a", "in", "else", "*", "-", "é", "a=b", "a/b", "a:b", "1", "."]
    patterns = [*words, *map(" ".join, product(words, repeat=2))]
    assert [pattern for pattern in patterns if reading(pattern) != reading(f" {pattern}")] == []


@pytest.mark.parametrize(("pattern", "reason"), [(each, reason) for reason in INVALID for each in INVALID[reason]])
def test_an_invalid_pattern_says_why(pattern, reason):
    with pytest.raises(InvalidPattern, match=reason):
        read_pattern(pattern)
