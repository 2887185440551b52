"""`${name}` in a scenario: where its value comes from, and how it is written into its place."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import field
from typing import Any

from kdeps_test.documents.nodes import Node
from kdeps_test.errors import InputError
from kdeps_test.frozen import frozen
from kdeps_test.typos import likely_meant
from kdeps_test.workflow.model import Text

# Writes a value into a text, given the value and the text so far.
Encoder = Callable[[Any, str], str]

PENDING: Any = object()  # while a file is being checked, the value of a name that a step will capture
_PLACEHOLDER = re.compile(r"\$\$\{|\$\{(?P<name>[^{}]*)\}")
_UNCLOSED = re.compile(r"\$\{\w++(?![^{}]*+\})")
_ESCAPED = "${"


class NotCapturedYet(Exception):
    """A part of a step cannot be built before the scenario runs."""


@frozen
class _Number:
    """A number as a row wrote it. Where a text is wanted, `1.10` and `01234` must stay what they are."""

    value: float
    text: str


def written_value(node: Node) -> Any:
    """The value of an entry of a row or of `with`, for `Values`."""
    return _Number(node.value, node.text) if type(node.value) in (int, float) else node.plain()


@frozen
class Values:
    written: Mapping[str, Any]  # a row of `each`
    captured: dict[str, Any] = field(default_factory=dict)
    given: Mapping[str, Any] = field(default_factory=dict)  # the `with` of shared steps
    from_captures: frozenset[str] = frozenset()  # the names in `given` that hand on a captured value

    def names(self) -> list[str]:
        return [*self.written, *self.captured, *self.given]

    def get(self, name: str) -> Any:
        value = self._find(name)
        return value.value if isinstance(value, _Number) else value

    def get_for_text(self, name: str) -> Any:
        value = self._find(name)
        return value.text if isinstance(value, _Number) else value

    def _find(self, name: str) -> Any:
        value = next(source[name] for source in (self.given, self.captured, self.written) if name in source)
        if value is PENDING:
            raise NotCapturedYet
        return value

    def is_captured(self, node: Node) -> bool:
        """Whether the node holds a value that a server chose."""
        captured = (self.captured.keys() - self.given.keys()) | self.from_captures
        return any(name in captured for name, _ in names_in(node))


def as_text(value: Any, before: str = "") -> str:
    """Text as it is, and any other value as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def as_literal(value: Any, before: str) -> str:
    """For JSON, a JSONPath or an expression: escaped inside quotes, and outside them a whole JSON value."""
    quote = _open_quote(before)
    if not quote:
        return as_text(value) if before.endswith(".") else json.dumps(value, ensure_ascii=False)
    escaped = json.dumps(as_text(value), ensure_ascii=False)[1:-1]
    return escaped if quote == '"' else escaped.replace('\\"', '"').replace("'", "\\'")


def _open_quote(text: str) -> str:
    """The quotation mark that is still open at the end of the text, if any."""
    unclosed = re.sub(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'""", "", text)
    quote = re.search("[\"']", unclosed)
    return quote[0] if quote else ""


def as_pattern(value: Any, before: str) -> str:
    """A regular expression that matches just this text."""
    return re.sub(r"[\\.+*?()|\[\]{}^$-]", r"\\\g<0>", as_text(value))


def stands_alone(node: Node) -> bool:
    match = _PLACEHOLDER.fullmatch(node.value) if isinstance(node.value, str) else None
    return bool(match and match["name"] is not None)


def names_in(root: Node) -> Iterator[tuple[str, Node]]:
    """Each name that is used in a key or a value, with the node that holds it."""
    for path, node in root.walk():
        key = path[-1] if path else None
        for text in (key, node.value):
            if isinstance(text, str) and _ESCAPED in text:
                matches = _PLACEHOLDER.finditer(text)
                yield from ((match["name"], node) for match in matches if match["name"] is not None)


def check_names(root: Node, known: Collection[str]) -> None:
    for _, node in root.walk():
        if isinstance(node.value, str) and _UNCLOSED.search(node.value.replace("$${", "")):
            advice = "end the name with `}`, and put the whole text in quotes; `$${` stands for a plain `${`"
            raise InputError("this `${` is never closed", node.entry_location, advice)
    for name, node in names_in(root):
        if name not in known:
            meant = likely_meant(name, known)
            advice = "capture it in an earlier step, or give it in every row of `each`; `$${` stands for a plain `${`"
            message = f"`${{{name}}}` has no value here"
            raise InputError(message, node.entry_location, f"did you mean `${{{meant}}}`?" if meant else advice)


def fill_text(node: Node, values: Values, encode: Encoder = as_text) -> Text:
    """A scalar as text. A placeholder that stands alone is the whole text, and so is not encoded."""
    if stands_alone(node):
        encode = as_text
    written = node.value if isinstance(node.value, str) else node.text
    return Text(_filled(written, values, encode), node.entry_location)


def fill_pattern(node: Node, values: Values) -> Text:
    """A regular expression. A row may give the whole of it, but a captured value is always taken literally."""
    if stands_alone(node) and values.is_captured(node):
        return Text(_filled(node.value, values, as_pattern), node.entry_location)
    return fill_text(node, values, as_pattern)


def fill(node: Node, values: Values) -> Node:
    """A copy of data, in which a placeholder that stands alone keeps the type of its value."""
    if stands_alone(node):
        name = node.value[2:-1]
        filled = _holding(values.get(name), node)
        if filled.text:
            filled.text = as_text(values.get_for_text(name))
        return filled
    if isinstance(node.value, dict):
        entries = {_filled(key, values, as_text): fill(child, values) for key, child in node.value.items()}
        return _in_place_of(node, entries)
    if isinstance(node.value, list):
        return _in_place_of(node, [fill(child, values) for child in node.value])
    return _in_place_of(node, _filled(node.value, values, as_text)) if isinstance(node.value, str) else node


def _filled(text: str, values: Values, encode: Encoder) -> str:
    result, position = "", 0
    for match in _PLACEHOLDER.finditer(text):
        result += text[position : match.start()]
        if match["name"] is None:
            result += _ESCAPED
        elif encode is as_literal and not _open_quote(result):
            result += encode(values.get(match["name"]), result)
        else:
            result += encode(values.get_for_text(match["name"]), result)
        position = match.end()
    return result + text[position:]


def _holding(data: Any, place: Node) -> Node:
    if isinstance(data, dict):
        return _in_place_of(place, {key: _holding(item, place) for key, item in data.items()})
    if isinstance(data, list):
        return _in_place_of(place, [_holding(item, place) for item in data])
    return _in_place_of(place, data)


def _in_place_of(place: Node, value: Any) -> Node:
    text = "" if value is None or isinstance(value, dict | list) else as_text(value)
    node = Node(value, place.file, place.line, place.column, text)
    node.key = place.key
    return node
