"""The loader's checks of decoded values, as far as JSON Schema can state them for one file.

It cannot state what takes two values to tell, such as whether a required resource exists.
"""

from __future__ import annotations

from collections.abc import Iterable

from kdeps_test.workflow.actions.registry import ACTION_TYPES
from kdeps_test.workflow.editor.translation import Schema
from kdeps_test.workflow.loading import shapes
from kdeps_test.workflow.loading.formats import Format
from kdeps_test.workflow.model import METHODS
from kdeps_test.workflow.model.shapes import ListOf, Section, Shape

_NOT_NULL: Schema = {"not": {"type": "null"}}
_FILLED: Schema = {"not": {"enum": [None, "", []]}}
_DURATION = r"(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+"
_POSITIVE_DURATION: Schema = {"type": ["string", "null"], "pattern": rf"^$|^\+?(?=.*[1-9]){_DURATION}$"}
_ANY_CASE_METHODS = "|".join("".join(f"[{letter}{letter.lower()}]" for letter in method) for method in METHODS)


def has(key: str, value: Schema = _NOT_NULL) -> Schema:
    """A map that has the key, with such a value."""
    return {"type": "object", "required": [key], "properties": {key: value}}


def _at(path: str, value: Schema) -> Schema:
    """What holds for the value at a dotted path, if there is one."""
    for key in reversed(path.split(".")):
        value = {"properties": {key: value}}
    return value


def _unless_null(*rules: Schema) -> Schema:
    return {"if": {"type": "null"}, "else": {"allOf": list(rules)}}


def _has_any(keys: Iterable[str], value: Schema = _NOT_NULL) -> Schema:
    return {"anyOf": [has(key, value) for key in keys]}


def _only_known_keys(shape: Shape) -> Schema:
    if isinstance(shape, ListOf):
        return {"items": _only_known_keys(shape.item)}
    if isinstance(shape, Section):
        properties = {key: _only_known_keys(inner) for key, inner in shape.keys.items()}
        return {"properties": properties, "additionalProperties": False}
    return {}


_PATH_CHECK = _unless_null(
    has("path", {"type": "string", "pattern": r"^\$(\.(?!\*($|[.\[]))[^.\[]+|\[(\+?[0-9]+|-0+)\])*$"}),
    {"oneOf": [has("equals"), has("contains", _FILLED), has("exists")]},
)
_JUDGE = _unless_null(has("name", _FILLED), _has_any(("criteria", "graders"), _FILLED))
_GUARDRAILS: Schema = {
    "properties": {"judges": {"items": _JUDGE}},
    "not": {"allOf": [has("judges", _FILLED), has("judgePreset", _FILLED)]},
}
_CASE = _unless_null(
    has("name", _FILLED),
    has("request", has("path", _FILLED)),
    _at("request.method", {"type": ["string", "null"], "pattern": f"^({_ANY_CASE_METHODS})?$"}),
    _at("timeout", _POSITIVE_DURATION),
    _at("assert.status", {"anyOf": [{"const": 0}, {"minimum": 100, "maximum": 599}]}),
    _at("assert.body.jsonPath", {"items": _PATH_CHECK}),
    _at("judges", {"items": _JUDGE}),
    {"if": has("judges", {"contains": has("criteria", _FILLED)}), "then": has("judgeModel", has("name", _FILLED))},
)
_ACTIONS = {
    "httpClient": _unless_null(has("url", _FILLED), has("method", {"enum": list(METHODS)})),
    "sql": _unless_null(
        _has_any(("query", "queries"), _FILLED),
        has("connectionName", _FILLED),
        _at("format", {"enum": ["json", "csv", "table", "", None]}),
    ),
}


def resource_rules(written_in: Format) -> Schema:
    known = written_in.resource.shape.keys
    prompt = _FILLED
    for key in reversed(written_in.keys.in_chat("prompt").split(".")):
        prompt = has(key, prompt)
    types = [key for key in ACTION_TYPES if key in known]
    no_type = {"not": _has_any(types)}
    return _unless_null(
        has("actionId", _FILLED),
        has("name", _FILLED),
        {"oneOf": [*map(has, types), no_type]},
        {"if": no_type, "then": {"anyOf": [has("apiResponse"), _has_any(("before", "after"), _FILLED)]}},
        _at(f"{written_in.keys.flow}loop", _unless_null(has("while", _FILLED), _at("maxIterations", {"minimum": 0}))),
        _at("chat", _unless_null(prompt)),
        _at("chat.guardrails", _GUARDRAILS) if "flow" in known else {},
        *(_at(key, rule) for key, rule in _ACTIONS.items() if key in known),
    )


def uses_earlier_type(written_in: Format) -> Schema:
    """A resource with an action, its own or a step's, that only v2.15 allows outside a component."""
    known = written_in.resource.shape.keys
    own = _has_any(key for key, each in ACTION_TYPES.items() if key in known and not each.in_every_edition)
    return {"anyOf": [own, _has_any(("before", "after"), {"type": "array", "contains": own})]}


def manifest_rules(written_in: Format) -> Schema:
    keys = written_in.keys
    rules = [
        _at(keys.api_server, _unless_null(has("routes", _FILLED))),
        _at(keys.cases, {"items": _CASE}),
        _at("resources", {"items": resource_rules(written_in)}),
    ]
    if not written_in.closes_cases:
        rules.append(_at(keys.cases, _only_known_keys(ListOf(shapes.CASE))))
    if not written_in.allows_every_type:
        rules.append(_at("resources", {"items": {"not": uses_earlier_type(written_in)}}))
    if "deploy" in written_in.manifest.shape.keys:
        rules.append(_at("deploy.limits.timeout", _POSITIVE_DURATION))
        rules.append(_at("deploy.scale.idle", {"pattern": rf"^(0|\+?{_DURATION})?$"}))
        rules.append(_at("deploy.input", _has_any(("sources", "listen"), _FILLED)))
    return {"allOf": rules}
