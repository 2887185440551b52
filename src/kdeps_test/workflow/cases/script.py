"""A case as it is run, whether it was written in the manifest or as a scenario."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from kdeps_test.documents.nodes import Node
from kdeps_test.frozen import frozen
from kdeps_test.results import Location
from kdeps_test.workflow.cases.accidents import empty_assertion
from kdeps_test.workflow.cases.assertions import checks_of
from kdeps_test.workflow.cases.checks import Accident, Check
from kdeps_test.workflow.cases.messages import HttpRequest, build_request
from kdeps_test.workflow.model import CaseRequest, WorkflowCase
from kdeps_test.workflow.model.judges import Judge, JudgeModel


@frozen
class CaseStep:
    """One request, and all that is asked of its answer."""

    location: Location
    written: CaseRequest
    request: HttpRequest
    checks: Sequence[Check]
    timeout: int  # nanoseconds
    judges: Sequence[Judge] = ()
    judge_model: JudgeModel | None = None
    accident: Accident | None = None  # one that shows in how the step is written
    captures: Sequence[Check] = ()  # each keeps a part of the answer for later steps, and fails if it is missing
    stubs: Sequence[Node] = ()
    title: str = ""  # tells it from the other steps, if there are any


@frozen
class Script:
    name: str
    location: Location
    # The steps of one attempt, given the API token. Each is built only once the one before it has been checked.
    steps: Callable[[str], Iterator[CaseStep]]
    repeat: int = 1
    threshold: float = 1.0
    stubs: Sequence[Node] = ()
    first_stub: Location | None = None  # among its own and those of its steps
    # Each attempt at a scenario starts afresh, and all the failing checks of a step are shown.
    is_scenario: bool = False
    written: object = None  # the case or scenario that it was made from, for comparing two revisions


def script_of(case: WorkflowCase) -> Script:
    """A case of the manifest, which is one step."""

    def steps(token: str) -> Iterator[CaseStep]:
        yield CaseStep(
            location=case.location,
            written=case.request,
            request=build_request(case.request, token),
            checks=checks_of(case.assertions),
            timeout=case.timeout,
            judges=case.judges,
            judge_model=case.judge_model,
            accident=empty_assertion(case.assertions.empty, case.judges),
        )

    return Script(str(case.name), case.location, steps, case.repeat, case.threshold, written=case)
