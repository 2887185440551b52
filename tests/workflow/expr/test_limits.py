"""No expression hangs, fills the memory or overflows the stack."""

import pytest
from support.expressions import evaluate, outcome

from kdeps_test.errors import CannotRun
from kdeps_test.workflow.expr import limits

LONG = "let s = repeat('ab', 400000); "


@pytest.mark.parametrize(
    ("source", "limit"),
    [
        pytest.param("(" * 5000 + "1" + ")" * 5000, "1,000 levels", id="brackets"),
        pytest.param("1" + " + 1" * 2000, "1,000 levels", id="a long sum"),
        pytest.param("(" * 60 + "true" + " ?: true)" * 60, "50,000 parts", id="a test that is also a branch"),
        ("string(reduce(1..30000, [#acc], 0))", "1,000 levels"),
        ("reduce(1..100, #acc + #acc, 'x')", "16,777,216 characters"),
        ("string(reduce(1..100, [#acc, #acc], 0))", "16,777,216 characters"),
        (LONG + "replace(s, '', s)", "16,777,216 characters"),
        (LONG + "join(map(1..20, s), s)", "16,777,216 characters"),
        (LONG + "split(s + s, '', 99999999)", "16,777,216 characters"),
        (LONG + "sortBy(1..9000, s)", "16,777,216 characters"),
        (LONG + "count(default(s + s, 1), true)", "16,777,216 characters"),
        (LONG + "groupBy(1..9000, s + string(#))", "134,217,728 characters"),
        ("let r = 1..300000; mean(r, r, r, r, r)", "16,777,216 characters"),
        (LONG + "s matches s[:5000]", "1,000,000,000 steps"),
        (LONG + "now().Format(s)", "1,000 characters"),
        ("now().AddDate(0, 0, 9223372036854775807)", "1,000,000,000 units"),
    ],
)
def test_past_a_limit_of_ours_there_is_no_verdict(source, limit):
    with pytest.raises(CannotRun, match=f"past the limit of {limit}"):
        evaluate(source)


@pytest.mark.parametrize("source", ["sortBy(1..13, # % 2)", "sort([2, 0 / 0, 1])"])
def test_an_order_that_go_does_not_promise_gives_no_verdict(source):
    with pytest.raises(CannotRun, match="no set"):
        evaluate(source)


def test_endless_work_is_stopped(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CPU_SECONDS", 0)
    with pytest.raises(CannotRun, match="past the limit of 0 seconds"):
        evaluate("let r = 1..1000; all(r, all(r, all(r, all(r, true))))")


def test_too_many_nodes_fail_as_in_kdeps():
    assert (
        outcome("[" + "1," * 10_000 + "]")
        == "compilation: compilation failed: expression exceeds maximum allowed nodes"
    )


def test_text_that_is_built_and_dropped_does_not_add_up():
    assert evaluate(LONG + "count(1..200, len(s + 'x') > 0)") == 200
    assert evaluate(LONG + "len(reduce(1..200, #acc + 'x', s))") == 800_200
