"""Runs one case to its verdict, within its time."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from kdeps_test.errors import CannotRun, InputError, TimedOut, crash
from kdeps_test.golang.durations import Duration
from kdeps_test.results import Case, Finding, Note
from kdeps_test.suites import Starting
from kdeps_test.system import processes
from kdeps_test.workflow.cases.assertions import Mismatch, first_mismatch
from kdeps_test.workflow.cases.messages import Answer, Transport, build_request
from kdeps_test.workflow.cases.values import Steps
from kdeps_test.workflow.model import WorkflowCase
from kdeps_test.workflow.runtime.runtime import Runtime


class CaseRunner:
    """For the main thread of a process of its own, as it takes over SIGALRM."""

    def __init__(
        self, transport: Transport, token: str, runtime: Runtime, traps: Callable[[], Sequence[Finding]]
    ) -> None:
        self._transport = transport
        self._token = token
        self._runtime = runtime
        self._traps = traps

    def run(self, position: int, declared: WorkflowCase) -> Case:
        case = Case(str(declared.name), declared.location, "passed")
        starting = Starting(position, declared.timeout / 1e9, f"timed out after {Duration(declared.timeout)}")
        self._runtime.outbound.start_case(case.name)
        with self._transport.turn(), processes.scope(f"case-{position}") as tag:
            steps: Steps = ()
            try:
                steps = _judge(case, declared, self._send(case, declared, starting))
            except TimedOut:
                processes.stop(tag)
                case.status, case.message = "failed", starting.timeout_message
            except (CannotRun, Exception) as error:
                _record_error(case, error if isinstance(error, CannotRun) else crash(error))
        for demand in self._runtime.outbound.unmet_demands():
            if case.status == "passed":
                case.status, case.message = "failed", demand.message
                case.location, case.cause = demand.location, demand.cause
            else:
                case.notes += (Note(demand.message, demand.location),)
        if case.status == "passed":
            case.body = None
        else:
            from kdeps_test.workflow.cases.explanation import add_explanation

            add_explanation(case, declared.request, self._transport.exchange, steps, self._traps())
        return case

    def _send(self, case: Case, declared: WorkflowCase, starting: Starting) -> Answer:
        request = build_request(declared.request, self._token)
        with self._runtime.time_limit(starting) as timer:
            try:
                return self._transport.send(request)
            finally:
                case.seconds = timer.seconds


def _judge(case: Case, declared: WorkflowCase, answer: Answer) -> Steps:
    """Gives the JSON path of the assertion that failed, if it has one."""
    case.http_status, case.body = answer.status, answer.body.decode(errors="replace")
    if mismatch := first_mismatch(declared.assertions, answer):
        _record_mismatch(case, mismatch)
    return mismatch.steps if mismatch else ()


def _record_mismatch(case: Case, mismatch: Mismatch) -> None:
    case.status, case.message, case.location = "failed", mismatch.message, mismatch.location
    case.expected, case.expected_type = mismatch.expected or (None, None)
    case.actual, case.actual_type = mismatch.actual or (None, None)
    case.notes = (Note(mismatch.remark),) if mismatch.remark else ()


def _record_error(case: Case, error: CannotRun | InputError) -> None:
    case.status, case.message, case.help = "error", error.message, error.help
    case.cause = Note("the case stopped here", error.location) if error.location else None
