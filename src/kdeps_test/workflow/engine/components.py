"""Calling a component: its inputs, its set-up and teardown, and its resources from top to bottom."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from kdeps_test.errors import ResourceError
from kdeps_test.golang.printing import plain_print, quote
from kdeps_test.workflow.actions import shipped
from kdeps_test.workflow.actions.processes import run_child
from kdeps_test.workflow.engine import evaluation, lookups, responses, validations
from kdeps_test.workflow.engine.execution import SKIPPED, Context, execute, visit
from kdeps_test.workflow.engine.failures import Prefixed
from kdeps_test.workflow.engine.state import Call, State
from kdeps_test.workflow.engine.values import as_scalar, map_texts
from kdeps_test.workflow.model import Action, Component, Resource, Text

COMMAND_SECONDS = 300  # kdeps' limit for one setup or teardown command


def call(state: State, action: Action, caller_id: str) -> Any:
    component = _resolve(state, action)
    written = _written_inputs(component, action)
    evaluation.mark_item(state)
    if not state.shared.workflow.edition.scoped_component_calls:
        _save_inputs(state, written, [caller_id, component.name])
        output = _enter(state, component, {}, _run_shared)
    elif component.shipped:
        output = shipped.run(
            component.name, _typed_inputs(state, component, written), action.location, Context(state, "")
        )
    else:
        inputs = _typed_inputs(state, component, written)
        prefixes = (f"{caller_id}.", f"{component.name}.", "")
        named = {prefix + name: value for prefix in prefixes for name, value in inputs.items()}
        output = _enter(state, component, named, _run_scoped)
    if output is not None and (component.resources or state.shared.workflow.edition.scoped_component_calls):
        state.outputs[caller_id] = output
    return output


def _resolve(state: State, action: Action) -> Component:
    name, pinned = action.fields.get("name", ""), action.fields.get("version", "")
    components = state.shared.workflow.components
    if not name:
        raise ResourceError("component call requires a non-empty name")
    if (component := components.get(name)) is None:
        known = f"the loaded ones are {', '.join(sorted(components))}" if components else "none is loaded"
        raise ResourceError(
            f"component {quote(name)} not found; install it with 'kdeps component install {name}'",
            action.locate("name"),
            f"no component has the metadata.name {quote(name)}; {known}",
        )
    if pinned and component.version and pinned != component.version:
        raise ResourceError(
            f"component {quote(name)} version mismatch: pinned {quote(pinned)}, loaded {quote(component.version)}",
            action.locate("version"),
        )
    return component


def _written_inputs(component: Component, action: Action) -> dict[str, Any]:
    defaults = {declared.name: declared.default for declared in component.inputs if declared.default is not None}
    written: dict[str, Any] = defaults | action.fields.get("with", {})
    for declared in component.inputs:
        if declared.required and declared.name not in written:
            raise ResourceError(
                f"component {quote(component.name)} requires input {quote(declared.name)}"
                " but it was not provided in with"
            )
    return written


def _as_text(state: State, written: Any) -> str:
    source = written if isinstance(written, str) else plain_print(written)
    return plain_print(evaluation.interpolate_or_keep(state, source))


def _save_inputs(state: State, written: dict[str, Any], owners: list[str]) -> None:
    for name, value in written.items():
        text = _as_text(state, value)
        state.location = name.location if isinstance(name, Text) else None
        for owner in owners:
            lookups.store(state, f"{owner}.{name}", text)


def _typed_inputs(state: State, component: Component, written: dict[str, Any]) -> dict[str, Any]:
    """Lists and maps keep their shape. A scalar becomes text, and then its declared type if it can."""
    types: dict[str, str] = {declared.name: declared.type for declared in component.inputs}
    return {
        str(name): map_texts(value, lambda text: evaluation.interpolate_or_keep(state, text))
        if isinstance(value, list | dict)
        else _converted(_as_text(state, value), types.get(name, ""))
        for name, value in written.items()
    }


def _converted(text: str, declared: str) -> Any:
    if declared in ("boolean", "integer", "number"):
        with suppress(ValueError):
            return as_scalar(text, declared)
    return text


def _enter(state: State, component: Component, inputs: dict[str, Any], run: Callable[[State, Component], Any]) -> Any:
    outer = state.call
    state.call = Call(str(component.name), _variables(component), inputs)
    try:
        _set_up(state, component)
        try:
            return run(state, component)
        finally:
            _tear_down(state, component)
    finally:
        state.call = outer


def _run_shared(state: State, component: Component) -> Any:
    return _run_resources(state, component, execute)


def _run_scoped(state: State, component: Component) -> Any:
    """The call reads the outputs before it, and its own end with it."""
    outer, state.outputs = state.outputs, state.outputs.copy()
    try:
        last = _run_resources(state, component, _execute_gated)
        if component.output is None:
            return last
        with Prefixed(f"component {quote(component.name)} output failed"):
            return responses.evaluate(state, component.output)
    finally:
        state.outputs = outer


def _run_resources(state: State, component: Component, run: Callable[[State, Resource], Any]) -> Any:
    last = None if component.resources else {"status": "component_no_resources"}
    for resource in component.resources:
        with Prefixed(f"component {quote(component.name)} resource {quote(resource.id)} failed"):
            output = visit(state, resource, run)
        if output is not None and output is not SKIPPED:
            last = state.outputs[str(resource.id)] = output
    return last


def _execute_gated(state: State, resource: Resource) -> Any:
    if validations.skips(state, resource):
        return SKIPPED
    validations.check(state, resource)
    return execute(state, resource)


def _set_up(state: State, component: Component) -> None:
    """Only the first call tries, even if it fails."""
    if not component.setup_commands:
        return
    with state.shared.set_up_lock, Prefixed(f"component {quote(component.name)} setup failed"):
        if component.name not in state.shared.set_up:
            state.shared.set_up.add(component.name)
            for command in component.setup_commands:
                _run_command(state, command)


def _tear_down(state: State, component: Component) -> None:
    for command in component.teardown_commands:
        try:
            _run_command(state, command)
        except ResourceError as error:
            state.visit.pass_over(error)


def _run_command(state: State, command: Text) -> None:
    runtime = state.shared.runtime
    shell = "bash" if "bash" in runtime.environ.get("SHELL", "") else "sh"
    ended = run_child(runtime, [shell, "-c", command], command.location, timeout=COMMAND_SECONDS)
    if ended.failure:
        cause = f"command failed: {ended.failure}; output: {(ended.stdout + ended.stderr).strip()}"
        raise ResourceError(f"setup command {quote(command)} failed: {cause}", command.location, cause)


def _variables(component: Component) -> dict[str, str]:
    """The `KEY=value` lines of its `.env`, less one pair of quotes."""
    variables = {}
    with suppress(OSError):
        for line in (component.folder / ".env").read_bytes().decode(errors="surrogateescape").split("\n"):
            key, equals, value = (part.strip() for part in line.partition("="))
            if key and equals and not key.startswith("#"):
                quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "'\""
                variables[key] = value[1:-1] if quoted else value
    return variables
