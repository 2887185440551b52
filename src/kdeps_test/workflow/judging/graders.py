"""A judge's graders: the checks of a text that need no model."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from kdeps_test.errors import CannotRun
from kdeps_test.frozen import frozen
from kdeps_test.golang import regex
from kdeps_test.golang.json import JsonError, decode
from kdeps_test.golang.printing import quote
from kdeps_test.workflow.expr.errors import ExpressionError
from kdeps_test.workflow.expr.program import evaluate
from kdeps_test.workflow.expr.scope import STRING, Names
from kdeps_test.workflow.model.judges import Grader

Now = Callable[[], int]  # gives nanoseconds since the epoch

_NAMES = Names({"output": STRING, "answer": STRING})


def first_failure(graders: Iterable[Grader], text: str, now: Now) -> str:
    """The feedback of the first grader that rejects the text; empty if none does."""
    return next(filter(None, (grade(grader, text, now) for grader in graders)), "")


def grade(grader: Grader, text: str, now: Now) -> str:
    """Why the grader rejects the text, in kdeps' words; empty if it passes."""
    complaint = _complaint(grader, text, now)
    return complaint and f"{grader.kind}: {complaint}"


def _complaint(grader: Grader, text: str, now: Now) -> str:
    pattern = grader.pattern
    match grader.kind:
        case "exact":
            return "" if text.strip() == pattern.strip() else f"not equal to {quote(pattern)}"
        case "contains":
            return "" if pattern in text else f"missing {quote(pattern)}"
        case "not_contains":
            return f"found {quote(pattern)}" if pattern in text else ""
        case "regex":
            return _regex_complaint(pattern, text)
        case "json":
            return _json_complaint(pattern, text)
        case "expr":
            return _expression_complaint(pattern, _GraderScope(text, now))
    advice = "use exact, contains, not_contains, regex, json or expr"
    raise CannotRun(f"there is no grader of the kind {quote(grader.kind)}", grader.location, advice)


def _regex_complaint(pattern: str, text: str) -> str:
    try:
        return "" if regex.matches(pattern, text) else f"does not match {pattern}"
    except regex.RegexError as error:
        return str(error)


def _json_complaint(pattern: str, text: str) -> str:
    try:
        actual = decode(text)
    except JsonError:
        return "not valid JSON"
    if not pattern.strip():
        return ""
    try:
        expected = decode(pattern)
    except JsonError:
        return "pattern is not valid JSON"
    return "" if _same_json(expected, actual) else "does not match the expected JSON"


def _same_json(one: Any, other: Any) -> bool:
    """Equality, except that Python would take `true` for 1."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_same_json(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_same_json, one, other))
    return type(one) is type(other) and bool(one == other)


def _expression_complaint(source: str, scope: _GraderScope) -> str:
    if not source.strip():
        return "empty expression"
    try:
        value = evaluate(source, scope)
    except ExpressionError as error:
        return error.message
    return f"{source} is false" if value is None or value is False else ""


@frozen
class _GraderScope:
    """Plain expr-lang, with the text under both of its names and none of kdeps' functions."""

    text: str
    clock: Now

    @property
    def names(self) -> Names:
        return _NAMES

    def value(self, name: str) -> str:
        return self.text

    def now(self) -> int:
        return self.clock()

    def local(self, name: str) -> None:
        return None

    def lookup(self, name: str) -> str:
        return ""
