"""Turning a shipped component's inputs into a native action, and the action's output into the component's."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from kdeps_test.documents.nodes import Node
from kdeps_test.errors import CannotRun, ResourceError
from kdeps_test.golang import json
from kdeps_test.golang.printing import plain_print
from kdeps_test.results import Location
from kdeps_test.workflow import actions
from kdeps_test.workflow.actions.context import ActionContext
from kdeps_test.workflow.actions.fields import not_built
from kdeps_test.workflow.actions.shipped import Shipped
from kdeps_test.workflow.model import Action

_TYPES: dict[str, Any] = {"string": str, "integer": int, "boolean": bool, "array": list, "object": dict, "any": object}
# What the inputs with parts are made of. `*` stands for any key of a map.
_SHAPES: dict[str, Any] = {
    "args": [str],
    "packages": [str],
    "paths": [str],
    "env": {"*": str},
    "headers": {"*": str},
    "cache": {"key": str},
    "retry": {"maxAttempts": int, "backoff": str, "maxBackoff": str, "retryOn": [int]},
    "tls": {"insecureSkipVerify": bool, "certFile": str, "keyFile": str},
    "queries": [{"query": str, "params": list, "paramsBatch": object}],
}
_WORDS = {int: "a whole number", bool: "true or false", list: "a list", dict: "a map"}


def run(name: str, component: Shipped, inputs: dict[str, Any], location: Location, context: ActionContext) -> Any:
    if not component.kind:
        raise not_built(f"the {name} component", location)
    shape = {key: _SHAPES.get(key, _TYPES[declared.type]) for key, declared in component.inputs.items()}
    action = Action(component.kind, _fit(inputs, shape, "with", location), location, Node(None, *location))
    return _ADAPTERS.get(component.kind, actions.run)(action, context)


def _fit(value: Any, shape: Any, name: str, location: Location) -> Any:
    """The value as the action's field. What kdeps makes of one of another shape is not known."""
    kind: Any = shape if isinstance(shape, type) else type(shape)
    if kind is str:
        return "" if value is None else plain_print(value)
    if kind is int and isinstance(value, float) and value.is_integer():
        return int(value)
    if not isinstance(value, kind):
        raise CannotRun(f"{name} is {plain_print(value)}, which is not {_WORDS[kind]}", location)
    if isinstance(shape, list):
        return [_fit(entry, shape[0], f"{name}[{index}]", location) for index, entry in enumerate(value)]
    if isinstance(shape, dict):
        parts = {key: shape.get(key, shape.get("*")) for key in value if value[key] is not None}
        return {key: _fit(value[key], part, f"{name}.{key}", location) for key, part in parts.items() if part}
    return value


def _through_json(output: Any) -> Any:
    """Whole numbers come back as floats."""
    try:
        return json.decode(json.encode(output))
    except ValueError as error:
        raise ResourceError(f"failed to marshal result: {error}") from error


def _exec(action: Action, context: ActionContext) -> Any:
    from kdeps_test.workflow.actions import exec

    if not action.fields.get("command", "").strip():
        raise ResourceError("command cannot be empty")
    return _through_json(exec.perform(action, context))


def _python(action: Action, context: ActionContext) -> Any:
    from kdeps_test.workflow.actions import python

    stdout = python.perform(action, context)
    with suppress(ValueError):
        return json.decode(stdout)
    return stdout


def _http_request(action: Action, context: ActionContext) -> Any:
    from kdeps_test.workflow.actions import http_client

    fields = action.fields
    for option in ("files", "saveTo"):
        if fields.get(option):
            raise not_built(f"http_request with {option}", action.location)
    output = http_client.perform(action._replace(fields=fields | {"method": fields.get("method", "").upper()}), context)
    if fields.get("failOnError") and ("error" in output or output["statusCode"] >= 400):
        raise ResourceError(output.get("error") or f"HTTP request failed: {output['status']}")
    return _through_json(output)


def _sql(action: Action, context: ActionContext) -> Any:
    from kdeps_test.workflow.actions import sql

    statements = [
        sql.Statement(entry.get("query", ""), entry.get("paramsBatch", entry.get("params", [])), "paramsBatch" in entry)
        for entry in sql.entries(action.fields)
    ]
    return _through_json(sql.perform(action, context, statements, portable=True))


# The local actions evaluate nothing, so they need no adapter.
_ADAPTERS: dict[str, Callable[[Action, ActionContext], Any]] = {
    "exec": _exec,
    "python": _python,
    "httpClient": _http_request,
    "sql": _sql,
}
