"""One resource from start to end: from the outside in, `loop`, `items`, then its steps, action and response."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from kdeps_test.errors import CannotRun, NotBuilt, ResourceError
from kdeps_test.workflow.actions import registry
from kdeps_test.workflow.actions.agent import AgentCall
from kdeps_test.workflow.actions.api_response import ApiResponse
from kdeps_test.workflow.actions.chat.spec import Chat
from kdeps_test.workflow.actions.component import ComponentCall
from kdeps_test.workflow.actions.fields import not_built
from kdeps_test.workflow.engine import agents, components, evaluation, repetition, responses, stubbing
from kdeps_test.workflow.engine.context import Context
from kdeps_test.workflow.engine.failures import Prefixed
from kdeps_test.workflow.engine.state import State
from kdeps_test.workflow.host.effects import refuse_effects
from kdeps_test.workflow.model import Action, Resource, Step


def execute(state: State, resource: Resource) -> Any:
    """Run a resource, once or for each of its rounds or items.

    While a round or an item is in scope, no other loop or list of items starts, whichever resource has it.
    """
    if resource.loop and "loop.index" not in state.iteration:
        return repetition.run_loop(state, resource, resource.loop, execute)
    if resource.items and "item" not in state.iteration:
        return repetition.run_items(state, resource, execute)
    state.visit.runs += 1
    if not resource.action and (stub := stubbing.find(state, resource)):
        return stubbing.output_of(state, stub)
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


def _respond_between_steps(state: State, resource: Resource, response: Action[ApiResponse]) -> Any:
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


def _run_own_action(state: State, action: Action[Any], resource: Resource) -> Any:
    if isinstance(action.spec, Chat) and state.shared.workflow.edition.responses_name_the_chat:
        _note_chat(state, action.spec.model)
    stub = stubbing.find(state, resource)
    if stub is None:
        return _run_unstubbed(state, action, resource)
    output = stubbing.output_of(state, stub)
    if isinstance(action.spec, ComponentCall) and output is not None:  # a call's result is there for its `after` steps
        state.outputs[str(resource.id)] = output
    return output


def _run_unstubbed(state: State, action: Action[Any], resource: Resource) -> Any:
    try:
        return _run_action(state, action, str(resource.id))
    except NotBuilt as gap:
        stub = f"`{{resource: {stubbing.name_of(state, resource)}, output: ...}}`"
        advice = f"{gap.help}; or put {stub} under this workflow's `stubs:` in kdeps-test.yaml"
        # As a plain `CannotRun` it gets no further advice from the resources around this one.
        raise CannotRun(gap.message, gap.location, advice) from gap


def _note_chat(state: State, model: str) -> None:
    """Remember the model and backend of a chat, which later responses name."""
    with suppress(ResourceError):
        guessed = evaluation.guess(state, model)
        model = guessed if isinstance(guessed, str) else model
    backend = {"backend": state.shared.runtime.environ.get("KDEPS_DEFAULT_BACKEND") or "file"}
    state.chat_details = backend | {"model": str(model)} if model else backend


def _run_action(state: State, action: Action[Any], caller_id: str) -> Any:
    try:
        if isinstance(action.spec, ApiResponse):
            return responses.build(state, action)
        _check_permission_mode(state, action)
        if isinstance(action.spec, ComponentCall):
            return components.call(state, action, caller_id, execute)
        if isinstance(action.spec, AgentCall):
            return agents.call(state, action)
        resource_type = registry.TYPES[action.kind].load()
        if resource_type.run is None:
            raise not_built(f"{action.kind} resources", action.location)
        if not state.shared.runtime.effects:
            refuse_effects(action.kind, action.fields, action.location)
        output = resource_type.run(action, Context(state, resource_type.scope, execute, components.call_as_tool))
        state.shared.runtime.learn_output(action.kind, output)
        return output
    except (ResourceError, CannotRun) as error:
        error.location = error.location or action.location
        raise


def _check_permission_mode(state: State, action: Action[Any]) -> None:
    """A mode lets v3 refuse some kinds of action, and which ones is not known."""
    if not state.shared.workflow.edition.permission_modes or isinstance(action.spec, Chat):
        return
    mode = state.shared.runtime.environ.get("KDEPS_PERMISSION_MODE", "")
    if mode not in ("", "danger-full-access"):
        raise not_built(f"actions under KDEPS_PERMISSION_MODE={mode}", action.location)
