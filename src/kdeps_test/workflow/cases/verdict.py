"""Sums up a case's attempts as its one result."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from kdeps_test.errors import CannotRun, InputError
from kdeps_test.golang.printing import plain_print
from kdeps_test.results import Case, Finding, Note, Review, Runs
from kdeps_test.workflow.cases.checks import Accident, Mismatch
from kdeps_test.workflow.cases.explanation import add_explanation
from kdeps_test.workflow.cases.observation import Observation
from kdeps_test.workflow.cases.script import CaseStep, Script


@dataclass
class Attempt:
    """One run through a case's steps. It stops at the first step that does not pass."""

    step: CaseStep | None = None  # the last that was begun
    step_title: str = ""  # of the step that did not pass
    observations: list[Observation] = field(default_factory=list)
    reviews: list[Review] = field(default_factory=list)
    mismatches: list[Mismatch] = field(default_factory=list)
    accident: Accident | None = None
    error: CannotRun | InputError | None = None

    @property
    def passed(self) -> bool:
        return not (self.mismatches or self.accident or self.error)


def verdict(
    script: Script, attempts: Sequence[Attempt], demands: Sequence[Mismatch], traps: Callable[[], Sequence[Finding]]
) -> Case:
    """`demands` are those of the stubs that were not met. No threshold excuses them, nor an error in any attempt."""
    case = _tally(script, attempts)
    broken = [attempt for attempt in attempts if attempt.error]
    failed = [attempt for attempt in attempts if attempt.mismatches]
    accidental = [attempt for attempt in attempts if attempt.accident and not attempt.mismatches]
    shown, mismatch, further_demands = attempts[-1], None, demands
    if broken:
        shown = broken[0]
        _record_error(case, shown)
    elif (len(attempts) - len(failed)) / len(attempts) < script.threshold:
        shown, mismatch = failed[-1], failed[-1].mismatches[0]
        _record_failure(case, script, shown)
    elif demands:
        mismatch, further_demands = demands[0], demands[1:]
        _record_mismatch(case, mismatch)
    elif accidental:
        shown = accidental[0]
        _record_accident(case, shown)
    observation = shown.observations[-1] if shown.observations else None
    answer = observation.answer if observation else None
    case.http_status = answer.status if answer else None
    if case.status != "passed":
        case.body = answer.body.decode(errors="replace") if answer else None
        case.notes += tuple(Note(demand.message, demand.location) for demand in further_demands)
        if shown.step and observation:
            add_explanation(case, shown.step, observation, mismatch.json_path if mismatch else (), traps())
    return case


def _tally(script: Script, attempts: Sequence[Attempt]) -> Case:
    """A passed case, with the time, the passing share and the reviews of all the attempts."""
    case = Case(script.name, script.location, "passed")
    for number, attempt in enumerate(attempts, 1):
        case.seconds += sum(observation.seconds for observation in attempt.observations)
        case.reviews += tuple(replace(review, run=number) for review in attempt.reviews)
    if len(attempts) > 1:
        case.runs = Runs(sum(attempt.passed for attempt in attempts), len(attempts), script.threshold)
    return case


def _record_failure(case: Case, script: Script, attempt: Attempt) -> None:
    first, *others = attempt.mismatches
    _record_mismatch(case, first)
    case.message = _in_step(attempt, case.message)
    if script.is_scenario:
        case.also_failed = tuple(Note(other.message, other.location) for other in others)
    if case.runs:
        threshold = plain_print(float(case.runs.threshold))
        case.message = f"passed {case.runs.passed}/{case.runs.total} runs, threshold {threshold}: {case.message}"


def _record_mismatch(case: Case, mismatch: Mismatch) -> None:
    case.status, case.message, case.location = "failed", mismatch.message, mismatch.location
    if mismatch.expected:
        case.expected, case.expected_type = mismatch.expected.text, mismatch.expected.kind
    if mismatch.actual:
        case.actual, case.actual_type = mismatch.actual.text, mismatch.actual.kind
    case.cause = mismatch.cause
    case.notes = (Note(mismatch.remark),) if mismatch.remark else ()


def _record_accident(case: Case, attempt: Attempt) -> None:
    assert attempt.accident
    case.status, case.message = "error", _in_step(attempt, attempt.accident.message)
    case.location, case.help = attempt.accident.location, attempt.accident.help


def _record_error(case: Case, attempt: Attempt) -> None:
    assert attempt.error
    case.status, case.message, case.help = "error", _in_step(attempt, attempt.error.message), attempt.error.help
    case.cause = Note("the case stopped here", attempt.error.location) if attempt.error.location else None


def _in_step(attempt: Attempt, message: str) -> str:
    return f"{attempt.step_title}: {message}" if attempt.step_title else message
