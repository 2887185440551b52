"""Why a case did not pass: the cause, what the resources did, and the known traps that lie in its way."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from kdeps_test.results import Case, Finding, Location, Note
from kdeps_test.workflow.cases.values import Steps
from kdeps_test.workflow.engine.explain import explain
from kdeps_test.workflow.model import CaseRequest

if TYPE_CHECKING:
    from kdeps_test.workflow.http.exchange import Exchange

# Told only on the very line of a cause, or they would come with every failure.
_SELDOM_TO_BLAME = ("edition-guessed", "native-action")


def add_explanation(
    case: Case, request: CaseRequest, exchange: Exchange | None, steps: Steps, traps: Sequence[Finding]
) -> None:
    """A cause that the case has already stands, and so does the HTTP layer's before the engine's."""
    culprits = suspects = {_line(case.location)}
    if exchange and exchange.trace.target and not isinstance(request.body, dict | None):
        message = "the case's body is no map, so the workflow sees no fields; write it as YAML, and not as JSON text"
        case.notes += (Note(message, request.location),)
    if exchange:
        cause, notes = explain(exchange.trace, steps) if exchange.trace.target else (None, ())
        causes = [each for each in (case.cause, exchange.cause, cause) if each]
        case.cause = causes[0] if causes else None
        case.notes += (*causes[1:], *notes)
        culprits = {_line(each.location) for each in causes if each.location}
        suspects |= _suspect_lines(exchange, culprits)
    for trap in traps:
        if trap.location and _line(trap.location) in (culprits if trap.code in _SELDOM_TO_BLAME else suspects):
            case.notes += (_as_note(trap),)


def _suspect_lines(exchange: Exchange, causes: set[tuple[str, int]]) -> set[tuple[str, int]]:
    """Those of the causes and the route, and all of a resource that holds a cause or that shaped the answer."""
    lines = set(causes)
    trace = exchange.trace
    for visit in trace.visits.values():
        written = {(node.file, node.entry_location.line) for _, node in visit.resource.node.walk()}
        if written & lines or (visit.resource is trace.target and not trace.error):
            lines |= written
        elif visit.gate:
            lines.add(_line(visit.gate[1].location))
    return lines | {_line(exchange.route.path.location)} if exchange.route else lines


def _line(location: Location) -> tuple[str, int]:
    return location.file, location.line


def _as_note(trap: Finding) -> Note:
    return Note(f"a known trap [{trap.code}]: {trap.message}" + (f"; {trap.help}" if trap.help else ""), trap.location)
