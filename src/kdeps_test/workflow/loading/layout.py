"""v3's check of a file's layout: keys that have moved, and groups, which must be written-out maps of known keys."""

from __future__ import annotations

from collections.abc import Iterator

from kdeps_test.documents.nodes import Node
from kdeps_test.errors import InputError
from kdeps_test.results import Location
from kdeps_test.typos import suggest
from kdeps_test.workflow.model.shapes import ListOf, Section, Shape


def layout_errors(node: Node, shape: Shape) -> Iterator[InputError]:
    """Each fault in kdeps' words, those of a map before those of the maps inside it."""
    if isinstance(shape, ListOf) and isinstance(node.value, list):
        for entry in node.value:
            yield from layout_errors(entry, shape.item)
    elif isinstance(shape, Section) and shape.group and (node.is_alias or not isinstance(node.value, dict)):
        yield _error(node.entry_location, f"{shape.group} must be a mapping", _mapping_advice(node, shape))
    elif isinstance(shape, Section) and isinstance(node.value, dict):
        yield from _key_errors(node, shape)
        for key, child in node.value.items():
            inner = shape.keys.get(key)
            if isinstance(inner, Section | ListOf):
                yield from layout_errors(child, inner)


def _key_errors(node: Node, shape: Section) -> Iterator[InputError]:
    if shape.group and node.merge_key:
        advice = "kdeps does not accept `<<` here; write the keys out, and use an alias for each value"
        yield _error(node.merge_key.location, f"unknown key {shape.group}.<<", advice)
    for key, child in node.value.items():
        if key in shape.moved:
            yield _error(child.entry_location, shape.moved[key].message, shape.moved[key].advice)
        elif shape.group and key not in shape.keys:
            yield _error(child.entry_location, f"unknown key {shape.group}.{key}", suggest(key, shape.keys))


def _mapping_advice(node: Node, group: Section) -> str:
    if node.is_alias:
        return "kdeps does not accept an alias here; write the keys out, and use an alias for each value"
    if node.value is None:
        return "put keys under it, or remove it"
    return f"in v3 this value goes in `{group.group}.{next(iter(group.keys))}`"


def _error(location: Location, message: str, advice: str) -> InputError:
    return InputError(f"line {location.line}: {message}", location, advice, "schema")
