"""Calling a component: its inputs, its set-up and teardown, and its resources from top to bottom."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from kdeps_test.errors import ResourceError
from kdeps_test.golang import json
from kdeps_test.golang.printing import plain_print, quote
from kdeps_test.secrets.known import Secrets
from kdeps_test.workflow.actions import registry
from kdeps_test.workflow.actions.component import ComponentCall
from kdeps_test.workflow.actions.fields import not_built
from kdeps_test.workflow.actions.shipped import calling
from kdeps_test.workflow.engine import evaluation, lookups, responses, validations
from kdeps_test.workflow.engine.context import Context
from kdeps_test.workflow.engine.failures import Prefixed
from kdeps_test.workflow.engine.lookups import scoped_variable
from kdeps_test.workflow.engine.state import RunningComponent, State
from kdeps_test.workflow.engine.values import as_scalar, map_texts
from kdeps_test.workflow.engine.visits import SKIPPED, Execute, visit
from kdeps_test.workflow.model import Action, Component, Resource, Text

COMMAND_SECONDS = 300  # kdeps' limit for one setup or teardown command


def call(state: State, action: Action[ComponentCall], caller_id: str, execute: Execute) -> Any:
    """The component's result. `execute` runs one of its resources."""
    component = _resolve(state, action)
    written = _with_defaults(component, action.spec.inputs)
    evaluation.mark_item(state)
    is_scoped = state.shared.workflow.edition.scoped_component_calls
    if not is_scoped:
        for name, value in written.items():
            _save_input(state, name, _as_text(state, value), [caller_id, component.name])
        with _entered(state, component, {}):
            output = _run_resources(state, component, execute)
    else:
        inputs = _typed_inputs(state, component, written)
        for name, value in inputs.items():
            _save_input(state, name, value, [caller_id])
        if component.shipped:
            output = _call_shipped(state, action, inputs, execute)
        else:
            with _entered(state, component, inputs):
                output = _run_scoped(state, component, execute)
    if output is not None and (component.resources or is_scoped):
        state.outputs[caller_id] = output
    return output


def call_as_tool(state: State, component: Component, arguments: Mapping[str, Any], execute: Execute) -> Any:
    """The result of a component that a model has called. The model's arguments are its inputs."""
    with _entered(state, component, _with_defaults(component, arguments)):
        return _run_scoped(state, component, execute)


def _call_shipped(state: State, action: Action[ComponentCall], inputs: dict[str, Any], execute: Execute) -> Any:
    shipped = registry.shipped_component(action.spec.name)
    assert shipped
    node = action.node.get("with") or action.node
    output = calling.call(shipped, inputs, node, action.location, Context(state, "engine", execute, call_as_tool))
    if state.is_past_deadline:
        feature = "a shipped component past deploy.limits.timeout, since kdeps may or may not interrupt it"
        raise not_built(feature, action.location)
    return output


def _resolve(state: State, action: Action[ComponentCall]) -> Component:
    name, pinned = action.spec.name, action.spec.version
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


def _with_defaults(component: Component, given: Mapping[str, Any]) -> dict[str, Any]:
    defaults: dict[str, Any] = {
        declared.name: declared.default for declared in component.inputs if declared.default is not None
    }
    written: dict[str, Any] = {**defaults, **given}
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


def _save_input(state: State, name: str, value: Any, owners: list[str]) -> None:
    state.location = name.location if isinstance(name, Text) else None
    for owner in owners:
        lookups.store(state, f"{owner}.{name}", value, "memory")


def _typed_inputs(state: State, component: Component, written: dict[str, Any]) -> dict[str, Any]:
    """Convert a call's inputs to their declared types.

    Lists and maps keep their shape. A scalar becomes text, and then its declared type if it can.
    """
    types: dict[str, str] = {declared.name: declared.type for declared in component.inputs}
    inputs = {}
    for name, value in written.items():
        if isinstance(value, list | dict):
            inputs[name] = map_texts(value, lambda text: evaluation.interpolate_or_keep(state, text))
        else:
            inputs[name] = _converted(_as_text(state, value), types.get(name, ""))
    return inputs


def _converted(text: str, declared: str) -> Any:
    if declared == "integer":
        return int(text) if re.fullmatch(r"[+-]?[0-9]{1,18}", text.strip()) else text
    if declared in ("boolean", "number"):
        with suppress(ValueError):
            return as_scalar(text.strip(), declared)
    return text


def _as_read_back(value: Any) -> Any:
    """An input as the component reads it.

    kdeps keeps an input as JSON, so its numbers are floats when they are read.
    """
    with suppress(ValueError):
        return json.decode(json.encode(value))
    return value


@contextmanager
def _entered(state: State, component: Component, inputs: dict[str, Any]) -> Iterator[None]:
    """Make the call the current one, between the component's set-up and its teardown."""
    outer = state.call
    readable = {str(name): _as_read_back(value) for name, value in inputs.items()}
    qualified = {f"{component.name}.{name}": value for name, value in readable.items()}
    state.call = RunningComponent(
        str(component.name), dotenv_variables(component), readable, {**outer.qualified_inputs, **qualified}
    )
    runtime = state.shared.runtime
    Secrets(announce=runtime.secret).add_variables(state.call.variables)
    runtime.secrets.add_stock_passwords(state.call.variables)
    for name, value in state.call.variables.items():
        runtime.component_variables[scoped_variable(component.name, name)] = value
    try:
        _set_up(state, component)
        try:
            yield
        finally:
            _tear_down(state, component)
    finally:
        state.call = outer


def _run_scoped(state: State, component: Component, execute: Execute) -> Any:
    """Run a component in a scope of its own. It can read earlier outputs, but its own are dropped when it ends."""
    outer, state.outputs = state.outputs, state.outputs.copy()
    try:
        last = _run_resources(state, component, partial(_execute_validated, execute))
        if component.output is None:
            return last
        with Prefixed(f"component {quote(component.name)} output failed"):
            return responses.evaluate(state, component.output)
    finally:
        state.outputs = outer


def _run_resources(state: State, component: Component, run: Execute) -> Any:
    last = None if component.resources else {"status": "component_no_resources"}
    for resource in component.resources:
        with Prefixed(f"component {quote(component.name)} resource {quote(resource.id)} failed"):
            output = visit(state, resource, run)
        if output is not None and output is not SKIPPED:
            last = state.outputs[str(resource.id)] = output
    return last


def _execute_validated(execute: Execute, state: State, resource: Resource) -> Any:
    if validations.skips(state, resource):
        return SKIPPED
    validations.check(state, resource)
    return execute(state, resource)


def _set_up(state: State, component: Component) -> None:
    """Run a component's set-up. Only the first call tries, even if it fails."""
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
    ended = runtime.run([shell, "-c", command], location=command.location, timeout=COMMAND_SECONDS)
    if ended.failure:
        cause = f"command failed: {ended.failure}; output: {(ended.stdout + ended.stderr).strip()}"
        raise ResourceError(f"setup command {quote(command)} failed: {cause}", command.location, cause)


def dotenv_variables(component: Component) -> dict[str, str]:
    """The `KEY=value` lines of its `.env`, less one pair of quotes."""
    variables = {}
    with suppress(OSError):
        for line in (component.folder / ".env").read_bytes().decode(errors="surrogateescape").split("\n"):
            key, equals, value = (part.strip() for part in line.partition("="))
            if key and equals and not key.startswith("#"):
                quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "'\""
                variables[key] = value[1:-1] if quoted else value
    return variables
