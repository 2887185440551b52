"""Why a case did not pass: the cause, what the resources did, and the known traps that lie in its way."""

from __future__ import annotations

from collections.abc import Sequence

from kdeps_test.codes import ABOUT_THE_EDITION
from kdeps_test.results import Case, Finding, Location, Note
from kdeps_test.workflow.cases.observation import Inside, Observation
from kdeps_test.workflow.cases.script import CaseStep
from kdeps_test.workflow.cases.values import Steps
from kdeps_test.workflow.engine.explain import explain

Line = tuple[str, int]  # a file, and a line in it

_BODY_IS_NO_MAP = "the case's body is not a map, so the workflow sees no fields; write it as YAML, and not as JSON text"


def add_explanation(
    case: Case, step: CaseStep, observation: Observation, json_path: Steps, traps: Sequence[Finding]
) -> None:
    """A cause that the case has already stands, and so does the HTTP layer's before the engine's."""
    inside = observation.inside
    engine_ran = inside.trace.target is not None
    if engine_ran and not isinstance(step.written.body, dict | None):
        case.notes += (Note(_BODY_IS_NO_MAP, step.written.location),)
    cause, notes = explain(inside.trace, json_path) if engine_ran else (None, ())
    causes = [each for each in (case.cause, inside.cause, cause) if each]
    case.cause = causes[0] if causes else None
    case.notes += (*causes[1:], *notes)
    culprits = {_line(each.location) for each in causes if each.location}
    suspects = {_line(case.location)} | _suspect_lines(inside, culprits)
    for trap in traps:
        # A warning about the edition is told only on the very line of a cause, or it would come with every failure.
        lines = culprits if trap.code in ABOUT_THE_EDITION else suspects
        if trap.location and _line(trap.location) in lines:
            case.notes += (_as_note(trap),)
    case.notes = tuple(note for note in dict.fromkeys(case.notes) if note != case.cause)


def _suspect_lines(inside: Inside, causes: set[Line]) -> set[Line]:
    """The lines of the causes and the route, and all those of a resource that holds a cause or shaped the answer."""
    lines = set(causes)
    trace = inside.trace
    for visit in trace.visits.values():
        written = {(node.file, node.entry_location.line) for _, node in visit.resource.node.walk()}
        if written & lines or (visit.resource is trace.target and not trace.error):
            lines |= written
        elif visit.skip:
            lines.add(_line(visit.skip.entry.location))
    return lines | {_line(inside.route.path.location)} if inside.route else lines


def _line(location: Location) -> Line:
    return location.file, location.line


def _as_note(trap: Finding) -> Note:
    return Note(f"a known trap [{trap.code}]: {trap.message}" + (f"; {trap.help}" if trap.help else ""), trap.location)
