"""Recording in the trace what becomes of a resource."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from kdeps_test.errors import CannotRun, ResourceError
from kdeps_test.workflow.engine.failures import rejection_behind
from kdeps_test.workflow.engine.state import State
from kdeps_test.workflow.model import Resource

MAX_DEPTH = 32  # resources inside one another, through component calls and tools
SKIPPED: Any = object()

Execute = Callable[[State, Resource], Any]


def visit(state: State, resource: Resource, run: Execute) -> Any:
    """Record what becomes of a resource. `run` gives its output, or `SKIPPED`."""
    if state.depth >= MAX_DEPTH:
        raise CannotRun(
            f"component calls and tools nest deeper than the limit of {MAX_DEPTH}",
            resource.location,
            "look for a component, tool or agent that calls itself",
        )
    outer = state.visit if state.depth else None
    record = state.trace.visit(resource)
    state.visit, record.ending, record.error = record, "unfinished", None
    record.agent, record.request = state.shared.agent_name, state.request
    state.depth += 1
    try:
        output = run(state, resource)
    except ResourceError as error:
        record.ending, record.error = "rejected" if rejection_behind(error) else "failed", error
        raise
    except CannotRun as gap:
        gap.location = gap.location or state.location or resource.location
        raise
    finally:
        state.depth -= 1
        state.visit = outer or record
    if output is SKIPPED:
        record.ending = "skipped"
    else:
        record.ending = "handled" if record.error else "ran"
        if state.trace.keeps_outputs:
            record.output = output
    return output
