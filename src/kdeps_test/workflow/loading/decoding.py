"""Nodes to typed values, by the rules with which Go's YAML reader fills a struct."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

from kdeps_test.documents.nodes import Node, dotted
from kdeps_test.documents.scalars import Timestamp
from kdeps_test.errors import InputError
from kdeps_test.golang.time_layouts import RFC3339
from kdeps_test.golang.time_parsing import parse_time
from kdeps_test.workflow.model import Fields, Text
from kdeps_test.workflow.model.shapes import AUTO, ListOf, MapOf, Section, Shape

Path = tuple[str | int, ...]

BOOLEAN_WORDS = {
    spelling: word in ("y", "yes", "on")
    for word in ("y", "yes", "on", "n", "no", "off")
    for spelling in (word, word.title(), word.upper())
}
_WANTED = {"text": "text", "integer": "a whole number", "number": "a number", "boolean": "true or false"}


def decode(node: Node, shape: Section, path: Path = ()) -> Fields:
    """The known keys of a map, as their types. `path` is where the map stands, for messages."""
    fields = Fields(node)
    if isinstance(node.value, dict):
        for key, child in node.value.items():
            known = shape.keys.get(key)
            if key in shape.auto_keys and child.value == AUTO:
                continue
            if known and (child.value is not None or (isinstance(known, MapOf) and known.written_out)):
                fields[key] = _value(child, known, (*path, key))
    elif node.value is not None:
        if not shape.shorthand or isinstance(node.value, list):
            raise _mismatch(node, path, "a map", "write it as `key: value` lines")
        fields[shape.shorthand] = _text(node)
    return fields


def _value(node: Node, shape: Shape, path: Path) -> Any:
    if shape == "text" and type(node.value) is str:  # most values of a large file
        return _text(node)
    if shape == "any":
        return free_value(node)
    if isinstance(shape, str):
        return _scalar(node, shape.removeprefix("optional "), path)
    if isinstance(shape, Section):
        return decode(node, shape, path)
    if isinstance(shape, ListOf):
        if not isinstance(node.value, list):
            raise _mismatch(node, path, "a list", "write each entry on a line of its own, after `- `")
        return [
            _value(item, shape.item, (*path, index))
            for index, item in enumerate(node.value)
            if item.value is not None or shape.item == "any"
        ]
    if not isinstance(node.value, dict):
        raise _mismatch(node, path, "a map", "write it as `key: value` lines")
    if shape.written_out and node.is_alias:
        message = f"{dotted(path)} is an alias, which kdeps does not follow here"
        raise InputError(message, node.entry_location, "write the map out; each of its values may be an alias", "type")
    return {_key(key, child): _value(child, shape.value, (*path, key)) for key, child in node.value.items()}


def _scalar(node: Node, kind: str, path: Path) -> Any:
    value = node.value
    if isinstance(value, dict | list):
        advice = "quote text that holds `: `, or starts with `[` or `{`" if kind == "text" else "write a single value"
        raise _mismatch(node, path, _WANTED[kind], advice)
    if kind == "text":
        return _text(node)
    if kind == "boolean":
        if isinstance(value, bool) or value in BOOLEAN_WORDS:
            return BOOLEAN_WORDS.get(value, value)
    elif type(value) in (int, float):
        if kind == "number":
            return float(value)
        if -(2**63) <= value < 2**63:
            return int(value)
    raise _mismatch(node, path, _WANTED[kind], f"write {_WANTED[kind]}, without quotes; no expression is read here")


def _text(node: Node) -> Text:
    return Text("" if node.value is None else node.text, node.location, node.style == "|")


def _key(key: str, child: Node) -> Text:
    return Text(key, child.entry_location)


def free_value(node: Node) -> Any:
    """A value that has no declared type, as plain data in which every string knows its line."""
    value = node.value
    if isinstance(value, dict):
        return {_key(key, child): free_value(child) for key, child in value.items()}
    if isinstance(value, list):
        return [free_value(child) for child in value]
    if isinstance(value, Timestamp):
        return parse_time(RFC3339, value)
    return _text(node) if isinstance(value, str) else value


def _mismatch(node: Node, path: Path, wanted: str, advice: str) -> InputError:
    kinds = {dict: "a map", list: "a list", bool: "a boolean", int: "a number", float: "a number", type(None): "empty"}
    found = kinds.get(type(node.value), "quoted text" if node.style else "text")
    message = f"{dotted(path) or 'the file'} is {found}, but must be {wanted}"
    return InputError(message, node.entry_location, advice, "type")


def check_encodable(root: Node) -> None:
    """kdeps turns a file into JSON to check its schema, and so refuses what JSON cannot hold."""
    pending = [root]
    while pending:
        node = pending.pop()
        value = node.value
        if isinstance(value, dict):
            pending.extend(reversed(value.values()))
            if node is not root:
                _check_keys_are_text(value)
        elif isinstance(value, list):
            pending.extend(reversed(value))
        elif isinstance(value, float) and not math.isfinite(value):
            raise InputError(f"`{node.text}` is not a number that JSON can hold", node.location, "quote it", "type")


def _check_keys_are_text(entries: dict[str, Node]) -> None:
    for entry in entries.values():
        if entry.key and type(entry.key.value) is not str:
            raise InputError(f"the key `{entry.key.text}` is not text", entry.key.location, "put it in quotes", "type")


def unknown_keys(node: Node, shape: Shape, path: Path = ()) -> Iterator[tuple[Path, Node, Section]]:
    """Each key that kdeps ignores: its path, its value, and the section that it stands in."""
    if isinstance(shape, str):
        return
    for step, child in node.children():
        if not isinstance(shape, Section):
            yield from unknown_keys(child, shape.item if isinstance(shape, ListOf) else shape.value, (*path, step))
        elif step in shape.keys:
            yield from unknown_keys(child, shape.keys[str(step)], (*path, step))
        elif step not in shape.own_keys:
            yield (*path, step), child, shape
