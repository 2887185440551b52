"""Shapes and demands as JSON Schema."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import yaml

from kdeps_test.workflow.loading import v3_chat
from kdeps_test.workflow.loading.decoding import BOOLEAN_WORDS
from kdeps_test.workflow.loading.demands import Demand
from kdeps_test.workflow.model.shapes import AUTO, ListOf, MapOf, Section, Shape

Schema = dict[str, Any]

# What decoding accepts: any scalar as text, a fraction as an integer, and null as absent.
_SCALARS: dict[str, Schema] = {
    "text": {"type": ["string", "number", "boolean", "null"]},
    "integer": {"type": ["number", "null"]},
    "number": {"type": ["number", "null"]},
    "boolean": {
        "anyOf": [{"type": ["boolean", "null"]}, {"pattern": f"^({'|'.join(BOOLEAN_WORDS)})$", "type": "string"}]
    },
    "any": {},
}
# The section of descriptions.yaml for the value of a key, where that is not the key itself.
_SUBJECTS = {
    **dict.fromkeys(("resources", "before", "after", "flow"), "resource"),
    **dict.fromkeys(("tests", "evals"), "case"),
    **dict.fromkeys(("rules", "fields", "properties"), "rule"),
    **dict.fromkeys(("scenario", "fewShot", "examples"), "message"),
    "deploy": "settings",
    "runtime": "agentSettings",
}
_FLAT_CHAT_FIELDS = {f"chat.{path}": field for field, path in v3_chat.PATHS.items()}


class ShapeTranslator:
    """Gives the schema of what decoding and the layout check accept. Equal sections share one of `definitions`."""

    def __init__(self) -> None:
        self.definitions: dict[str, Schema] = {}
        text = Path(__file__).with_name("descriptions.yaml").read_text(encoding="utf-8")
        self._descriptions: dict[str, dict[str, str]] = yaml.safe_load(text)

    def translate(self, shape: Shape, subject: str) -> Schema:
        if isinstance(shape, ListOf):
            return {"type": ["array", "null"], "items": self.translate(shape.item, subject)}
        if isinstance(shape, MapOf):
            types = "object" if shape.written_out else ["object", "null"]
            return {"type": types, "additionalProperties": self.translate(shape.value, subject)}
        if isinstance(shape, Section):
            return self.define(subject, self._section(shape, subject))
        scalar = shape.removeprefix("optional ")
        return self.define(scalar, _SCALARS[scalar]) if _SCALARS[scalar] else {}

    def define(self, name: str, schema: Schema) -> Schema:
        """A reference to the schema, which is kept under this name or, if that is taken, a numbered one."""
        numbered, number = name, 1
        while self.definitions.setdefault(numbered, schema) != schema:
            number += 1
            numbered = f"{name}-{number}"
        return {"$ref": f"#/$defs/{numbered}"}

    def _section(self, shape: Section, subject: str) -> Schema:
        properties: Schema = {}
        for key, inner in {**shape.keys, **shape.own_keys}.items():
            schema = self.translate(inner, _SUBJECTS.get(key, key))
            if key in shape.auto_keys:
                schema = {"anyOf": [{"const": AUTO}, schema]}
            description = self._description(shape, subject, key)
            properties[key] = {"description": description, **schema} if description else schema
        for key, moved in shape.moved.items():
            properties[key] = {"description": moved.message, "not": {}, "doNotSuggest": True}
        if shape.group:
            return {"type": "object", "properties": properties, "additionalProperties": False}
        scalars = ["string", "number", "boolean"] if shape.shorthand else []
        return {"type": ["object", "null", *scalars], "properties": properties}

    def _description(self, shape: Section, subject: str, key: str) -> str:
        if shape is v3_chat.SHAPE:
            subject = "chatGroups"
        elif f"{shape.group}.{key}" in _FLAT_CHAT_FIELDS:
            subject, key = "chat", _FLAT_CHAT_FIELDS[f"{shape.group}.{key}"]
        return self._descriptions.get(subject, {}).get(key, "")


def demand_schema(demand: Demand) -> Schema:
    """The schema that accepts exactly the values that meet the demand."""
    schema: Schema = {}
    if demand.type:
        schema["type"] = [demand.type, "null"] if demand.or_null else demand.type
    if demand.choices:
        schema["enum"] = list(demand.choices)
    if demand.minimum is not None:
        schema["minimum"] = demand.minimum
    if demand.maximum is not None:
        schema["maximum"] = demand.maximum
    if demand.pattern:
        schema["pattern"] = demand.pattern
    if demand.filled:
        schema["minItems" if demand.type == "array" else "minLength"] = 1
    if demand.unique:
        schema["uniqueItems"] = True
    schema |= _inner_demands(demand)
    return {"anyOf": [{"const": AUTO}, schema]} if demand.or_auto else schema


def _inner_demands(demand: Demand) -> Schema:
    schema: Schema = {}
    if demand.each:
        schema["items" if demand.type == "array" else "additionalProperties"] = demand_schema(demand.each)
    if demand.keys:
        schema["properties"] = {key: demand_schema(inner) for key, inner in demand.keys.items()}
    if demand.required:
        schema["required"] = list(demand.required)
    if demand.closed:
        schema["additionalProperties"] = False
    return schema
