"""`onError`: further attempts, the expressions that run after the last, and the output that replaces a failure."""

from __future__ import annotations

from typing import Any

from kdeps_test.errors import ResourceError
from kdeps_test.golang.printing import plain_print
from kdeps_test.workflow.engine import evaluation
from kdeps_test.workflow.engine.state import State, seconds
from kdeps_test.workflow.engine.values import map_texts
from kdeps_test.workflow.engine.visits import Execute
from kdeps_test.workflow.model import OnError, Resource

_ROUNDS_IN_A_RETRY = 10  # a failure takes about that much longer than a round


def run_guarded(state: State, resource: Resource, on_error: OnError, execute: Execute) -> Any:
    attempts = max(on_error.max_retries, 1) if on_error.action == "retry" else 1
    delay = seconds(plain_print(_fallback(state, on_error.retry_delay))) or 0.0
    for attempt in range(1, attempts + 1):
        state.visit.attempts = attempt
        try:
            return execute(state, resource)
        except ResourceError as raised:
            error, state.error = raised, raised.message
        if not _matches(state, on_error) or attempt == attempts:
            break
        state.count_round(_ROUNDS_IN_A_RETRY)
        state.shared.runtime.wait(delay)

    _run_expressions(state, on_error)
    if on_error.action == "retry":
        raise ResourceError(f"all {attempts} retry attempts failed: {error.message}") from error
    if on_error.action != "continue":
        raise error
    state.visit.error = error
    if on_error.fallback is None:
        return {"_error": {"handled": True, "message": error.message}}
    return _fallback(state, on_error.fallback)


def _matches(state: State, on_error: OnError) -> bool:
    for condition in on_error.when:
        try:
            if evaluation.condition(state, condition, evaluation.ON_ERROR):
                return True
        except ResourceError as broken:
            state.visit.pass_over(broken)
    return not on_error.when


def _run_expressions(state: State, on_error: OnError) -> None:
    try:
        for expression in on_error.expr:
            evaluation.guess(state, expression, evaluation.ON_ERROR)
    except ResourceError as broken:
        state.visit.pass_over(broken)


def _fallback(state: State, written: Any) -> Any:
    """Evaluate the fallback of `onError`. If any part fails, the whole is used as written."""
    try:
        return map_texts(written, lambda text: evaluation.guess_or_keep_unbalanced(state, text))
    except ResourceError as broken:
        state.visit.pass_over(broken)
        return map_texts(written, str)
