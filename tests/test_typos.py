import pytest

from kdeps_test.typos import closest, likely_meant, suggest

KNOWN = ["contains", "equals", "mutate", "minimum", "exclude", "strict", "fail-fast", "junit-file", "status", "id"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("contians", "contains"),
        ("contain", "contains"),
        ("Equal", "equals"),
        ("failFast", "fail-fast"),
        ("stauts", "status"),
        ("staus", "status"),
        ("junit", "junit-file"),
        ("ID", "id"),
    ],
)
def test_a_slip_gets_the_word_that_was_meant(typed, meant):
    assert likely_meant(typed, KNOWN) == meant


@pytest.mark.parametrize(
    "typed", ["notContains", "not_equals", "no-strict", "update", "maximum", "include", "containsAll", "if", ""]
)
def test_another_word_gets_no_suggestion(typed):
    assert likely_meant(typed, KNOWN) is None
    assert suggest(typed, ["contains", "equals"]) == "use one of: contains, equals"


def test_the_closest_word_need_not_be_a_likely_one():
    assert closest("minimal-value", KNOWN) == "minimum"
