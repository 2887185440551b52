"""JSON values: following a path, comparing as strictly as Go, and saying where two of them part."""

from __future__ import annotations

import json
from itertools import zip_longest
from typing import Any

from kdeps_test.documents.nodes import dotted
from kdeps_test.frozen import frozen
from kdeps_test.golang.json import JsonError, decode, encode

Steps = tuple[str | int, ...]

_KEYS_LISTED = 12
_LONG_TEXT = 60
_MISSING = object()
_KINDS = ((type(None), "null"), (bool, "boolean"), (int, "integer"), (float, "number"), (list, "list"), (dict, "map"))
_ADVICE = {
    ("integer", "number"): "inside a list or map kdeps matches a JSON number only with a float, such as 1.0",
    ("date", "string"): "an unquoted date is a YAML timestamp, which matches nothing: put it in quotes",
}


@frozen
class Shown:
    """A value as a report gives it."""

    text: str
    kind: str


ABSENT = Shown("nothing", "absent")


def shown(value: Any) -> Shown:
    """A string as it is, and anything else as JSON without Go's escapes."""
    if value is _MISSING:
        return ABSENT
    text = str(value) if isinstance(value, str) else json.dumps(json.loads(encode(value)), ensure_ascii=False)
    return Shown(text, _kind(value))


def follow(value: Any, steps: Steps) -> tuple[int, Any]:
    """How many of the steps can be taken, and the value that they lead to."""
    for depth, step in enumerate(steps):
        if (child := _child(value, step)) is _MISSING:
            return depth, value
        value = child
    return len(steps), value


def dead_end(steps: Steps, depth: int, value: Any) -> str:
    """Why the step at that depth cannot be taken from the value."""
    path, step = _path(steps[:depth]), steps[depth]
    if isinstance(value, list):
        advice = f"; write [{step}] to index it" if isinstance(step, str) and step.isdigit() else ""
        return f"{path} is a list of length {len(value)}{advice}"
    if not isinstance(value, dict):
        return f"{path} is {_phrase(value)}, which has no {'keys' if isinstance(step, str) else 'items'}"
    if depth == 0 and "success" in value and _child(value.get("data"), step) is not _MISSING:
        return f"kdeps wraps the result in an envelope: write {_path(('data', *steps))}"
    keys = sorted(value)
    listed = ", ".join(keys[:_KEYS_LISTED]) + (", ..." if len(keys) > _KEYS_LISTED else "")
    return f"{path} is a map with the keys {listed}" if keys else f"{path} is an empty map"


@frozen
class UnequalPart:
    steps: Steps
    expected: Any
    actual: Any

    def describe(self, base: Steps, as_in_go: bool = True) -> str:
        """Empty if the two values, set side by side, say it all."""
        expected, actual = self.expected, self.actual
        remarks = []
        if self.steps:
            place = _path((*base, *self.steps))
            remarks.append(f"the first difference is at {place}: expected {_phrase(expected)}, got {_phrase(actual)}")
        if isinstance(expected, str) and isinstance(actual, str) and (texts := _text_difference(expected, actual)):
            remarks.append(texts)
        advice = _ADVICE.get((_kind(expected), _kind(actual)))
        if advice and as_in_go:
            remarks.append(advice)
        return "; ".join(remarks)


def first_difference(expected: Any, actual: Any, steps: Steps = ()) -> UnequalPart | None:
    """Types count, so that 1 is neither 1.0 nor true."""
    if _kind(expected) != _kind(actual):
        return UnequalPart(steps, expected, actual)
    if not isinstance(expected, dict | list):
        return None if expected == actual else UnequalPart(steps, expected, actual)
    children = [*(expected | actual)] if isinstance(expected, dict) else range(max(len(expected), len(actual)))
    for step in children:
        if difference := first_difference(_child(expected, step), _child(actual, step), (*steps, step)):
            return difference
    return None


def body_difference(expected: str, actual: str) -> str:
    try:
        difference = first_difference(decode(expected), decode(actual))
    except JsonError:
        difference = None
    return difference.describe(()) if difference else _text_difference(expected, actual)


def near_miss(wanted: str, body: str) -> str:
    """Why a text that seems to be in the body is not."""
    reasons = {
        encode(wanted)[1:-1].replace('\\"', '"'): "kdeps escapes it",
        wanted.replace('": ', '":').replace(', "', ',"'): "kdeps writes JSON without spaces",
    }
    return next((f"{why}: the body has {text}" for text, why in reasons.items() if text in body), "")


def _text_difference(expected: str, actual: str) -> str:
    if actual == expected + "\n":
        return "the actual text ends with a newline"
    if max(len(expected), len(actual)) < _LONG_TEXT:
        return ""
    position = next(number for number, (one, other) in enumerate(zip_longest(expected, actual), 1) if one != other)
    return f"the texts first differ at character {position}"


def _child(value: Any, step: str | int) -> Any:
    if isinstance(step, str):
        return value.get(step, _MISSING) if isinstance(value, dict) else _MISSING
    return value[step] if isinstance(value, list) and -len(value) <= step < len(value) else _MISSING


def _kind(value: Any) -> str:
    if isinstance(value, str):
        return "string"
    if value is _MISSING:
        return ABSENT.kind
    return next((name for kind, name in _KINDS if type(value) is kind), "date")


def _phrase(value: Any) -> str:
    described = shown(value)
    text, kind = described.text, described.kind
    if kind in ("null", "absent"):
        return text
    if kind in ("list", "map"):
        return f"a {kind}"
    return f"the {kind} {json.dumps(text, ensure_ascii=False) if kind == 'string' else text}"


def _path(steps: Steps) -> str:
    return dotted(("$", *steps))
