"""The ways in which a case passes in kdeps without proving anything."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from kdeps_test.results import Location
from kdeps_test.workflow.cases.checks import Accident, Check
from kdeps_test.workflow.cases.messages import Answer
from kdeps_test.workflow.model.judges import Judge

_FIRST_ERROR_STATUS = 400
_EMPTY_SUCCESS = (
    b'{"success":true,"meta":{"requestID":"00000000-0000-0000-0000-000000000000","timestamp":"0001-01-01T00:00:00Z"}}'
)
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
    return None


def unexpected_error(answer: Answer, checks: Sequence[Check], location: Location) -> Accident | None:
    """An error answer that passed checks which an empty success would have passed too, so that none expects it."""
    if answer.status < _FIRST_ERROR_STATUS:
        return None
    success = replace(answer, status=200, body=_EMPTY_SUCCESS)
    if any(check(success) for check in checks):
        return None
    message = f"the answer is a {answer.status}, and no assertion expects an error"
    advice = f"if the error is meant, add `status: {answer.status}` under `assert:`"
    return Accident(message, location, advice)
