"""The editor schema of a manifest, a resource file or a component, for one edition or for whichever the file shows."""

from __future__ import annotations

import json
from typing import Any

from kdeps_test.workflow.editor import validation
from kdeps_test.workflow.editor.translation import Schema, ShapeTranslator, demand_schema
from kdeps_test.workflow.editor.validation import has
from kdeps_test.workflow.loading import shapes
from kdeps_test.workflow.loading.edition_choice import FORMATS
from kdeps_test.workflow.loading.formats import Format
from kdeps_test.workflow.loading.v2 import V2, V2_15
from kdeps_test.workflow.loading.v3 import V3

DESCRIPTIONS = {
    "workflow": "A workflow's manifest, with its cases.",
    "resource": "One file under resources/. kdeps checks it more strictly than an inline resource.",
    "component": "A component's manifest.",
}
_SUBJECTS = {"workflow": "workflow", "resource": "resource", "component": "componentFile"}  # in descriptions.yaml
_INDENTED_LEVELS = 4  # down to the keys of a definition, each of which then takes one line
_IS_V3_RESOURCE = {
    "anyOf": [has("flow", {}), has("chat", has("context", {})), has("chat", has("model", {"type": "object"}))]
}


def editor_schema(kind: str, edition: str | None = None) -> str:
    """The schema's text. `kind` is a key of `DESCRIPTIONS`."""
    translator = ShapeTranslator()
    rules = _one_edition(kind, FORMATS[edition], translator) if edition else _any_edition(kind, translator)
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$comment": "Generated from the loader's own description of these files.",
        "title": f"kdeps {edition} {kind}" if edition else f"kdeps {kind}",
        "description": DESCRIPTIONS[kind],
        "properties": _overview(translator.definitions, kind),
        **rules,
        "$defs": translator.definitions,
    }
    return _json_text(schema, level=0) + "\n"


def _overview(definitions: dict[str, Schema], kind: str) -> Schema:
    """The described top-level keys of all the editions, for a tool that does not follow `if` and `allOf`."""
    overview = {}
    for name, definition in definitions.items():
        if name.partition("-")[0] == _SUBJECTS[kind]:
            for key, rule in definition["properties"].items():
                if "description" in rule and "not" not in rule:
                    overview[key] = {"description": rule["description"]}
    return overview


def _one_edition(kind: str, written_in: Format, translator: ShapeTranslator) -> Schema:
    """A file must pass the loader's three steps: kdeps' schema, decoding, and the checks of the decoded values."""
    if kind == "workflow":
        file_format, checks = written_in.manifest, validation.manifest_rules(written_in)
    elif kind == "resource":
        file_format, checks = written_in.resource, validation.resource_rules(written_in)
    else:
        file_format = written_in.component
        checks = {"properties": {"resources": {"items": validation.resource_rules(written_in)}}}
    name = written_in.edition.name
    return {
        "allOf": [
            translator.translate(file_format.shape, _SUBJECTS[kind]),
            translator.define(f"{name}-schema-step", demand_schema(file_format.schema)),
            translator.define(f"{name}-checks", checks),
        ]
    }


def _any_edition(kind: str, translator: ShapeTranslator) -> Schema:
    """Tell the edition as the loader does. Where that takes a second file, use the one that refuses less."""
    v3 = _one_edition(kind, V3, translator)
    if kind == "component":
        is_v3 = has("resources", {"type": "array", "contains": _IS_V3_RESOURCE})
        return {"if": is_v3, "then": v3, "else": _one_edition(kind, V2, translator)}
    v2_15 = _one_edition(kind, V2_15, translator)
    if kind == "resource":
        only_in_v2 = [key for key in V2_15.resource.shape.keys if key not in V3.resource.shape.keys]
        has_v2_key = {"anyOf": [has(key, {}) for key in dict.fromkeys([*shapes.FLOW.keys, *only_in_v2, "chat"])]}
        return {"if": {"allOf": [has_v2_key, {"not": _IS_V3_RESOURCE}]}, "then": v2_15, "else": v3}
    only_in_v3 = [key for key in V3.manifest.shape.keys if key not in V2.manifest.shape.keys]
    is_a_v2 = {"required": ["settings"], "not": {"anyOf": [has(key, {}) for key in only_in_v3]}}
    is_late = has("resources", {"type": "array", "minItems": 1, "items": {"not": validation.uses_earlier_type(V2_15)}})
    either_v2 = {"if": is_late, "then": _one_edition(kind, V2, translator), "else": v2_15}
    return {"if": is_a_v2, "then": either_v2, "else": v3}


def _json_text(value: Any, level: int) -> str:
    if level >= _INDENTED_LEVELS or not isinstance(value, dict) or not value:
        return json.dumps(value, ensure_ascii=False)
    indent = "  " * level
    entries = [f"{indent}  {json.dumps(key)}: {_json_text(inner, level + 1)}" for key, inner in value.items()]
    return "{\n" + ",\n".join(entries) + f"\n{indent}}}"
