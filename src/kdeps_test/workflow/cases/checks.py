"""What every check has in common: it looks at an answer, and gives a mismatch or nothing."""

from __future__ import annotations

from collections.abc import Callable

from kdeps_test.frozen import frozen
from kdeps_test.results import Location, Note
from kdeps_test.workflow.cases.messages import Answer
from kdeps_test.workflow.cases.values import Shown, Steps


@frozen
class Mismatch:
    """One expectation that was not met: an assertion's, a judge's or a stub's."""

    message: str
    location: Location
    expected: Shown | None = None
    actual: Shown | None = None
    remark: str = ""  # where the two differ, or why
    json_path: Steps = ()
    cause: Note | None = None  # given by a check that knows better than the trace


@frozen
class Accident:
    """A reason why a pass would prove nothing. kdeps passes such a case; here it is an error."""

    message: str
    location: Location
    help: str


Check = Callable[[Answer], Mismatch | None]
