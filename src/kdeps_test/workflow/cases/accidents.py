"""The ways in which a case passes in kdeps without proving anything."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from kdeps_test.golang import regex
from kdeps_test.golang.json import encode
from kdeps_test.golang.printing import quote
from kdeps_test.results import Location
from kdeps_test.workflow.cases.checks import Accident, Check
from kdeps_test.workflow.cases.messages import Answer
from kdeps_test.workflow.model.judges import Judge

_FIRST_ERROR_STATUS = 400
_EMPTY_SUCCESS = (
    b'{"success":true,"meta":{"requestID":"00000000-0000-0000-0000-000000000000","timestamp":"0001-01-01T00:00:00Z"}}'
)
_BLANK = b"{}"
ASK_FOR_SOMETHING = "make it ask for at least one character, as `+` does in place of `*`, or anchor it with ^ and $"
_GIVE_IT_A_VALUE = "give it a value, or remove it; a text that starts with `#` needs quotes, or it is a comment"


def empty_assertion(empty: Sequence[Location], judges: Sequence[Judge]) -> Accident | None:
    """The first assertion or grader that is written, but that no answer could fail."""
    if empty:
        return Accident("this assertion has no value, so it cannot fail", empty[0], _GIVE_IT_A_VALUE)
    for judge in judges:
        for grader in judge.graders:
            if grader.kind in ("contains", "regex") and not grader.pattern:
                message = f"this `{grader.kind}` grader has no pattern, so it cannot fail"
                return Accident(message, grader.location, _GIVE_IT_A_VALUE)
            if grader.kind == "regex" and is_found_in_any_text(grader.pattern):
                message = "this pattern matches every text, so it cannot fail"
                return Accident(message, grader.location, ASK_FOR_SOMETHING)
    return None


def is_found_in_any_text(pattern: str) -> bool:
    """Whether a regular expression matches nothing at all at the start of a text, whatever follows."""
    looks_ahead = re.search(r"\$|\\[zB]", pattern)
    with suppress(regex.RegexError):
        return not looks_ahead and regex.matches(pattern, "")
    return False


def hidden_by_escapes(answer: Answer, judges: Sequence[Judge]) -> Accident | None:
    """A `not_contains` grader that passes only because JSON writes the unwanted text with escapes."""
    graders = [grader for judge in judges for grader in judge.graders if grader.kind == "not_contains"]
    for grader in graders:
        escaped = encode(str(grader.pattern))[1:-1]
        if grader.pattern not in answer.text and escaped in answer.text:
            message = f"the answer holds {quote(grader.pattern)}, but as `{escaped}`, so this grader cannot see it"
            advice = f"write the pattern as '{escaped}', in single quotes; to allow that text, remove the grader"
            return Accident(message, grader.location, advice)
    return None


def unexpected_error(answer: Answer, checks: Sequence[Check], location: Location) -> Accident | None:
    """An error answer that no check expects.

    A check expects it if it would fail on an empty success, and also on a blank one: what only asks for something
    to be absent says nothing of an error.
    """
    if answer.status < _FIRST_ERROR_STATUS:
        return None
    success = replace(answer, status=200, body=_EMPTY_SUCCESS)
    blank = replace(success, body=_BLANK)
    if any(check(success) and check(blank) for check in checks):
        return None
    message = f"the answer is a {answer.status}, and no assertion expects an error"
    advice = f"if the error is meant, add `status: {answer.status}` under `assert:`"
    return Accident(message, location, advice)
