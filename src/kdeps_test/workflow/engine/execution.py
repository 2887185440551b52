"""One resource from start to end: from the outside in, `loop`, `items`, then its steps, action and response."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from kdeps_test.errors import CannotRun, ResourceError
from kdeps_test.golang.printing import plain_print
from kdeps_test.workflow import actions
from kdeps_test.workflow.engine import evaluation, lookups, repetition, responses
from kdeps_test.workflow.engine.failures import Prefixed, rejection_behind
from kdeps_test.workflow.engine.request import Upload
from kdeps_test.workflow.engine.state import State
from kdeps_test.workflow.model import Action, Resource, Step, Workflow

if TYPE_CHECKING:
    from kdeps_test.workflow.runtime.runtime import Runtime

MAX_DEPTH = 32  # resources inside one another, through component calls and tools
SKIPPED: Any = object()


def visit(state: State, resource: Resource, run: Callable[[State, Resource], Any]) -> Any:
    """Record what becomes of a resource. `run` gives its output, or `SKIPPED`."""
    if state.depth >= MAX_DEPTH:
        raise CannotRun(
            f"component calls and tools nest deeper than the limit of {MAX_DEPTH}",
            resource.location,
            "look for a component or tool that calls itself",
        )
    outer, record = state.visit if state.depth else None, state.trace.visit(resource)
    state.visit, record.ending, record.error = record, "unfinished", None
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
    record.ending = "skipped" if output is SKIPPED else "handled" if record.error else "ran"
    return output


def execute(state: State, resource: Resource) -> Any:
    """While a round or an item is in scope, no other loop or list of items starts, whichever resource has it."""
    if resource.loop and "loop.index" not in state.iteration:
        return repetition.run_loop(state, resource, resource.loop, execute)
    if resource.items and "item" not in state.iteration:
        return repetition.run_items(state, resource, execute)
    state.visit.runs += 1
    if resource.response and not (resource.action or "loop.index" in state.iteration or "item" in state.iteration):
        return _respond_between_steps(state, resource, resource.response)

    _run_steps(state, resource.before, "before")
    output = _run_own_action(state, resource.action, resource) if resource.action else None
    _run_steps(state, resource.after, "after")
    if resource.response:
        if output is not None:
            state.outputs[str(resource.id)] = output
        return responses.build(state, resource.response)
    return output if resource.action else {"status": "expressions_executed"}


def _respond_between_steps(state: State, resource: Resource, response: Action) -> Any:
    for index, step in enumerate(resource.before):
        with Prefixed(f"inline before resource at index {index} failed"):
            _run_step(state, step, index)
    output = responses.build(state, response)
    for index, step in enumerate(resource.after):
        with Prefixed(f"inline after resource at index {index} failed"):
            _run_step(state, step, index)
    return output


def _run_steps(state: State, steps: Sequence[Step], key: str) -> None:
    for index, step in enumerate(steps):
        layer = "inline before resource failed" if key == "before" else "after resource failed"
        with Prefixed(f"{layer}: expression at index {index} failed" if step.text else layer):
            _run_step(state, step, index)


def _run_step(state: State, step: Step, index: int) -> None:
    if step.text:
        with Prefixed("expression execution failed", unbalanced="failed to parse expression"):
            evaluation.guess(state, step.text)
    elif step.action:
        with Prefixed(f"inline resource at index {index} failed"):
            _run_action(state, step.action, f"_inline_{index}")
    else:
        raise ResourceError(
            f"inline resource at index {index} has no valid resource type",
            step.location,
            "this step is neither text nor an action; if it is an expression, write it alone and in quotes",
        )


def _run_own_action(state: State, action: Action, resource: Resource) -> Any:
    if action.kind == "chat":
        _note_chat(state, action.fields.get("model", ""))
    return _run_action(state, action, str(resource.id))


def _note_chat(state: State, model: str) -> None:
    """Later responses name the model and backend of the last chat."""
    with suppress(ResourceError):
        guessed = evaluation.guess(state, model)
        model = guessed if isinstance(guessed, str) else model
    backend = {"backend": state.shared.runtime.environ.get("KDEPS_DEFAULT_BACKEND") or "file"}
    state.chat_details = backend | {"model": str(model)} if model else backend


def _run_action(state: State, action: Action, caller_id: str) -> Any:
    try:
        if action.kind == "apiResponse":
            return responses.build(state, action)
        if action.kind == "component":
            from kdeps_test.workflow.engine import components

            return components.call(state, action, caller_id)
        return actions.run(action, Context(state, action.kind))
    except (ResourceError, CannotRun) as error:
        error.location = error.location or action.location
        raise


class Context:
    """The `ActionContext` of one kind of action."""

    def __init__(self, state: State, kind: str) -> None:
        self._state = state
        self._place = evaluation.place_of(kind)

    @property
    def workflow(self) -> Workflow:
        return self._state.shared.workflow

    @property
    def runtime(self) -> Runtime:
        return self._state.shared.runtime

    @property
    def uploads(self) -> tuple[Upload, ...]:
        return self._state.request.uploads

    def text(self, source: str) -> str:
        return plain_print(self.interpolate(source))

    def interpolate(self, source: str) -> Any:
        return self.guess(source) if "{{" in source else str(source)

    def guess(self, source: str) -> Any:
        return evaluation.guess(self._state, source, self._place)

    def recall(self, key: str) -> Any:
        return lookups.recall(self._state, key)

    def remember(self, key: str, value: Any) -> bool:
        self._state.location = self._state.visit.resource.location
        return lookups.store(self._state, key, value, "memory")

    def has_resource(self, resource_id: str) -> bool:
        return resource_id in self.workflow.resources

    def run_tool(self, resource_id: str) -> Any:
        return visit(self._state, self.workflow.resources[resource_id], execute)
