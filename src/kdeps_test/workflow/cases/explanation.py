"""Why a case did not pass: the cause, what the resources did, and the known traps that lie in its way."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from kdeps_test.results import Case, Finding, Location, Note
from kdeps_test.workflow.cases.values import Steps
from kdeps_test.workflow.engine.explain import explain

if TYPE_CHECKING:
    from kdeps_test.workflow.http.exchange import Exchange


def add_explanation(case: Case, exchange: Exchange | None, steps: Steps, traps: Sequence[Finding]) -> None:
    """A cause that the case has already stands, and so does the HTTP layer's before the engine's."""
    suspects = {_line(case.location)}
    if exchange:
        cause, notes = explain(exchange.trace, steps) if exchange.trace.target else (None, ())
        causes = [each for each in (case.cause, exchange.cause, cause) if each]
        case.cause = causes[0] if causes else None
        case.notes += (*causes[1:], *notes)
        suspects |= _suspect_lines(exchange, [each.location for each in causes if each.location])
    case.notes += tuple(_as_note(trap) for trap in traps if trap.location and _line(trap.location) in suspects)


def _suspect_lines(exchange: Exchange, causes: Iterable[Location]) -> set[tuple[str, int]]:
    """Those of the causes and the route, and all of a resource that holds a cause or that shaped the answer."""
    lines = {_line(location) for location in causes}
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
