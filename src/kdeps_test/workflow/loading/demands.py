"""Demands on a YAML value, as a JSON Schema makes them, and the first one that a file breaks.

They are checked here and not by jsonschema, which would take longer than the run itself for a thousand cases.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import field, replace
from functools import cached_property
from typing import Any

from kdeps_test.documents import faults
from kdeps_test.documents.faults import Fault, KeyPath
from kdeps_test.documents.nodes import Node
from kdeps_test.frozen import frozen
from kdeps_test.typos import likely_meant, suggest
from kdeps_test.workflow.model.shapes import AUTO, ListOf, MapOf, Section, Shape


@frozen
class Demand:
    """With no field set, it allows anything. A limit applies only to a value of the type that it is about."""

    type: str = ""  # a JSON type
    choices: tuple[str | int, ...] = ()
    or_auto: bool = False  # the word `auto` may stand in its place
    or_null: bool = False
    minimum: float | None = None
    maximum: float | None = None
    pattern: str = ""
    filled: bool = False  # a text or list may not be empty
    unique: bool = False  # a list may hold no text twice
    each: Demand | None = None  # on every entry of a list, or every value of a map
    keys: Mapping[str, Demand] = field(default_factory=dict)
    required: tuple[str, ...] = ()
    closed: bool = False  # a map may have no key but `keys`
    homes: Mapping[str, str] = field(default_factory=dict)  # where keys belong that are unknown here
    advice: str = ""

    @cached_property
    def allows_any_text(self) -> bool:
        return self.type in ("", "string") and not (self.choices or self.pattern or self.filled)

    def where(self, changes: Mapping[str, Demand]) -> Demand:
        """A copy with other demands at these dotted paths, which pass through lists."""
        changed = self
        for path, demand in changes.items():
            changed = changed._with(path.split("."), demand)
        return changed

    def _with(self, path: list[str], demand: Demand) -> Demand:
        if not path:
            return replace(demand, or_auto=self.or_auto)
        if self.each:
            return replace(self, each=self.each._with(path, demand))
        inner = self.keys.get(path[0], FREE)._with(path[1:], demand)
        return replace(self, keys={**self.keys, path[0]: inner})

    def requiring(self, *keys: str) -> Demand:
        return replace(self, required=keys)


FREE = Demand()
_JSON_TYPES = {"text": "string", "integer": "integer", "number": "number", "boolean": "boolean", "any": ""}
_PYTHON_TYPES: dict[str, type] = {"string": str, "boolean": bool, "array": list, "object": dict}


def typed(shape: Shape, closed: bool = False, homes: Mapping[str, str] | None = None) -> Demand:
    """The demand that every value has exactly the type of its shape: no null, and no number in the place of text."""
    if isinstance(shape, ListOf):
        return Demand("array", each=typed(shape.item, closed, homes))
    if isinstance(shape, MapOf):
        return Demand("object", each=typed(shape.value, closed, homes))
    if isinstance(shape, Section):
        keys = {key: typed(inner, closed, homes) for key, inner in shape.keys.items()}
        keys |= {key: replace(keys[key], or_auto=True) for key in shape.auto_keys}
        return Demand("object", keys=keys, closed=closed, homes=homes or {})
    return Demand(_JSON_TYPES[shape.removeprefix("optional ")])


def first_fault(root: Node, demand: Demand) -> Fault | None:
    """The fault that stands first in the file."""
    return _first_fault(root, demand, ())


def _first_fault(node: Node, demand: Demand, path: KeyPath) -> Fault | None:
    value = node.value
    if (demand.or_auto and value == AUTO) or (demand.or_null and value is None):
        return None
    if broken := _broken_keyword(value, demand):
        return faults.wrong_value(node, path, value, *broken, demand.advice)
    if not isinstance(value, (list, dict)):
        return None
    first = _first_faulty_entry(node, demand, path)
    for key in demand.required:
        if isinstance(value, dict) and key not in value:
            missing = faults.missing_key(node, path, key, demand.keys)
            if first is None or missing.location < first.location:
                first = missing
    return first


def _first_faulty_entry(node: Node, demand: Demand, path: KeyPath) -> Fault | None:
    if not (demand.each or demand.keys):
        return None
    for step, child in node.children():
        inner = demand.each or demand.keys.get(str(step))
        if inner is None and demand.closed:
            advice = misplaced_key_advice(str(step), demand.keys, demand.homes)
            return faults.unknown_key(node, path, str(step), demand.keys)._replace(help=advice)
        if inner is None or (inner.allows_any_text and type(child.value) is str):
            continue  # most values of a large file are such text
        if fault := _first_fault(child, inner, (*path, step)):
            return fault
    return None


def misplaced_key_advice(key: str, known: Collection[str], homes: Mapping[str, str]) -> str:
    """Where an unknown key belongs, or else what it may be a misspelling of."""
    if key in homes and not likely_meant(key, known):
        return f"it belongs under `{homes[key]}`"
    return suggest(key, known)


def _broken_keyword(value: Any, demand: Demand) -> tuple[str, Any] | None:
    """The JSON Schema keyword that the value breaks, with what that keyword asks for."""
    if demand.choices and value not in demand.choices:
        return "enum", demand.choices
    if demand.type and not _has_type(value, demand.type):
        return "type", demand.type
    if isinstance(value, str):
        if demand.filled and not value:
            return "minLength", 1
        if demand.pattern and not re.search(demand.pattern, value):
            return "pattern", demand.pattern
    elif isinstance(value, list):
        if demand.filled and not value:
            return "minItems", 1
        if demand.unique and len({entry.text for entry in value}) < len(value):
            return "uniqueItems", True
    elif _has_type(value, "number"):
        if demand.minimum is not None and value < demand.minimum:
            return "minimum", demand.minimum
        if demand.maximum is not None and value > demand.maximum:
            return "maximum", demand.maximum
    return None


def _has_type(value: Any, json_type: str) -> bool:
    if json_type == "number":
        return type(value) in (int, float)
    if json_type == "integer":
        return type(value) is int or (type(value) is float and value.is_integer())
    return isinstance(value, _PYTHON_TYPES[json_type])
