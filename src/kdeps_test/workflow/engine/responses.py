"""`apiResponse`: building its output, and taking the wrapper off the target's."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from kdeps_test.errors import ResourceError
from kdeps_test.golang.printing import plain_print
from kdeps_test.golang.values import StringMap
from kdeps_test.workflow.actions.api_response import ApiResponse
from kdeps_test.workflow.editions import Edition
from kdeps_test.workflow.engine import evaluation
from kdeps_test.workflow.engine.failures import Prefixed
from kdeps_test.workflow.engine.state import State
from kdeps_test.workflow.engine.values import is_truthy
from kdeps_test.workflow.model import Action

_TEXT = Prefixed("failed to evaluate expression", unbalanced="failed to parse expression")
_RESPONSE = Prefixed("failed to evaluate API response")
_SUCCESS = Prefixed("failed to evaluate API response success")


def build(state: State, response: Action[ApiResponse]) -> dict[str, Any]:
    spec = response.spec
    evaluation.mark_item(state)
    with _RESPONSE:
        data = evaluate(state, spec.response)
    state.count_response(data)
    with _SUCCESS:
        output = {"success": is_truthy(evaluate(state, spec.success)), "data": data}
    if details := state.chat_details | _details(state, spec):
        output["_meta"] = details
    return output


def evaluate(state: State, written: Any) -> Any:
    """Guess at every text in a value. An error names the way to the one that failed."""
    if isinstance(written, str):
        with _TEXT:
            return evaluation.guess(state, written)
    if isinstance(written, dict):
        return {str(key): _evaluate_part(state, key, value) for key, value in written.items()}
    if isinstance(written, list):
        return [_evaluate_part(state, index, value) for index, value in enumerate(written)]
    return written


def unwrap(output: Any, edition: Edition) -> Any:
    """What the HTTP layer gets to see of the target's output."""
    if not (type(output) is dict and "success" in output and "data" in output):
        return output
    details = output.get("_meta")
    keeps_wrapper = edition.response_headers and isinstance(details, dict) and details.get("headers")
    return output if keeps_wrapper else output["data"]


def _evaluate_part(state: State, step: str | int, written: Any) -> Any:
    try:
        return evaluate(state, written)
    except ResourceError as error:
        part = f"field '{step}'" if isinstance(step, str) else f"array element at index {step}"
        raise ResourceError(f"failed to evaluate response {part}: {error.message}") from error


def _details(state: State, spec: ApiResponse) -> dict[str, Any]:
    details: dict[str, Any] = {}
    if spec.headers:
        details["headers"] = StringMap({str(name): _header(state, text) for name, text in spec.headers.items()})
    for key, written in (("model", spec.model), ("backend", spec.backend)):
        if written:
            with suppress(ResourceError):
                details[key] = plain_print(evaluate(state, written))
    return details


def _header(state: State, text: str) -> str:
    try:
        return plain_print(evaluate(state, text))
    except ResourceError as error:
        state.visit.pass_over(error)
        return plain_print(None)
