"""Calling a shipped component. In kdeps each posts its inputs, as JSON, to a tool inside the process."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from kdeps_test.documents.nodes import Node
from kdeps_test.errors import CannotRun, ResourceError
from kdeps_test.golang import json
from kdeps_test.golang.printing import plain_print, quote
from kdeps_test.golang.values import to_bytes
from kdeps_test.results import Location
from kdeps_test.workflow.actions.context import ActionContext, ShippedComponent
from kdeps_test.workflow.actions.fields import not_built
from kdeps_test.workflow.host.effects import refuse_effects
from kdeps_test.workflow.model import Action
from kdeps_test.workflow.model.shapes import ListOf, MapOf, Section, Shape

MAX_INPUT_BYTES = 2**20  # kdeps' limit
_DECLARED_TYPES = {"text": "string", "any": "object"}
_WANTED: dict[str, tuple[type, str]] = {
    "integer": (int, "a whole number"),
    "number": (float, "a number"),
    "boolean": (bool, "true or false"),
    "array": (list, "a list"),
    "object": (dict, "a map"),
}


def input_types(component: ShippedComponent[Any]) -> dict[str, str]:
    """The type that a `component.yaml` would declare for each input."""
    if component.inputs is None:
        return dict.fromkeys(component.required, "string")
    return {name: _declared_type(shape) for name, shape in component.inputs.shape.keys.items()}


def call(
    component: ShippedComponent[Any], inputs: Mapping[str, Any], node: Node, location: Location, context: ActionContext
) -> Any:
    """The component's result, with a failure in kdeps' words. `node` is where the inputs were written."""
    try:
        return call_tool(component, inputs, node, location, context)
    except ResourceError as error:
        url = f"http://kdeps.api/apis/tools.kdeps.io/v1/tools/{component.name}/call"
        cause = f"HTTP 400 Bad Request from POST {url}: {json.encode({'message': error.message})}"
        raise ResourceError(f'component {quote(component.name)} resource "call" failed: {cause}') from error


def call_tool(
    component: ShippedComponent[Any], inputs: Mapping[str, Any], node: Node, location: Location, context: ActionContext
) -> Any:
    """The result of the tool behind the component. Whole numbers go in and come out as floats."""
    if component.inputs is None or component.run is None:
        raise not_built(f"the {component.name} component", location)
    if not context.runtime.effects:
        refuse_effects(component.name, inputs, location)
    posted = _encoded(inputs, "inputs")
    if len(to_bytes(posted)) > MAX_INPUT_BYTES:
        explanation = f"kdeps takes at most {MAX_INPUT_BYTES >> 20} MiB of inputs for a shipped component"
        raise ResourceError("http: request body too large", location, explanation)
    fields = _fitted(json.decode(posted), component.inputs.shape, "with", location)
    action = Action(component.name, component.inputs.build(fields), fields, location, node)
    result = component.run(action, context)
    context.runtime.learn_output(component.name, result)
    try:
        return json.round_trip(result)
    except ValueError as error:
        raise ResourceError(f"failed to marshal result: {error}") from error


def _encoded(value: Any, what: str) -> str:
    try:
        return json.encode(value)
    except ValueError as error:
        raise ResourceError(f"failed to marshal {what}: {error}") from error


def _declared_type(shape: Shape) -> str:
    if isinstance(shape, str):
        return _DECLARED_TYPES.get(shape, shape.removeprefix("optional "))
    return "array" if isinstance(shape, ListOf) else "object"


def _fitted(value: Any, shape: Shape, name: str, location: Location) -> Any:
    """The value as a field of this shape. What kdeps makes of one that does not fit is not known."""
    if shape == "any":
        return value
    if shape == "text":
        return plain_print(value)
    kind, words = _WANTED[_declared_type(shape)]
    if kind is int and isinstance(value, float) and value.is_integer():
        return int(value)
    if type(value) is not kind:
        advice = (
            "an input that is a single `{{ }}` block arrives as text; "
            "write the list or map in YAML, with blocks inside it"
        )
        raise CannotRun(f"{name} is {plain_print(value)}, which is not {words}", location, advice)
    entries: Any = value
    if isinstance(shape, ListOf):
        return [_fitted(entry, shape.item, f"{name}[{index}]", location) for index, entry in enumerate(entries)]
    if isinstance(shape, MapOf):
        return {key: _fitted(entry, shape.value, f"{name}.{key}", location) for key, entry in entries.items()}
    if isinstance(shape, Section):
        known = [key for key in entries if key in shape.keys and entries[key] is not None]
        return {key: _fitted(entries[key], shape.keys[key], f"{name}.{key}", location) for key in known}
    return value
