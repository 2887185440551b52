"""The ways in which a document breaks a schema, each said in plain words at its line."""

from __future__ import annotations

import json
from collections.abc import Collection
from typing import Any, NamedTuple

from kdeps_test.documents.nodes import Node, dotted
from kdeps_test.errors import InputError
from kdeps_test.results import Location
from kdeps_test.typos import likely_meant, suggest

KeyPath = tuple[str | int, ...]

WHOLE_FILE = "the file"  # what a message calls the empty path, unless only a part of a file is checked

_TYPE_NAMES = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "null": "empty",
    "number": "a number",
    "object": "a map",
    "string": "text",
}
_BOUNDS = {
    "minimum": "be at least {}",
    "maximum": "be at most {}",
    "exclusiveMinimum": "be more than {}",
    "minLength": "have at least {} character(s)",
    "maxLength": "have at most {} characters",
    "minItems": "have at least {} item(s)",
    "maxItems": "have at most {} items",
    "minProperties": "have at least {} key(s)",
    "maxProperties": "have at most {} key(s)",
}


class Fault(NamedTuple):
    path: KeyPath  # for an unknown or missing key, the key's own path
    location: Location
    message: str
    help: str

    def error(self, prefix: str = "") -> InputError:
        return InputError(prefix + self.message, self.location, self.help, "schema")


def unknown_key(holder: Node, path: KeyPath, key: str, known: Collection[str]) -> Fault:
    """The error for a key that has no meaning here. `holder` is the map at `path`."""
    where = holder.nearest([key]).entry_location
    return Fault((*path, key), where, f"unknown key `{_named((*path, key))}`", suggest(key, known))


def missing_key(holder: Node, path: KeyPath, key: str, known: Collection[str], whole: str = WHOLE_FILE) -> Fault:
    """The error for a required key that is absent.

    It points at a misspelling of the key if there is one, and otherwise at the map.
    """
    slip = likely_meant(key, (str(written) for written, _ in holder.children() if written not in known))
    where = holder.nearest([slip] if slip else []).entry_location
    advice = f"is `{slip}` meant to be `{key}`?" if slip else f"add `{key}:` to {_named(path) or whole}"
    return Fault((*path, key), where, f"`{_named((*path, key))}` is missing", advice)


def wrong_value(
    node: Node, path: KeyPath, value: Any, keyword: str, wanted: Any, usual_advice: str, whole: str = WHOLE_FILE
) -> Fault:
    """The error for a value that breaks this JSON Schema keyword, which asks for `wanted`."""
    demand, advice = _demand(keyword, wanted, value)
    message = f"{_named(path) or whole} is {_shown(value)}, but must {demand}"
    return Fault(path, node.entry_location, message, advice or usual_advice or "correct or remove it")


def _named(path: KeyPath) -> str:
    """A path as a message shows it. A key that starts with a dot, such as the folder `.`, gets quotes."""
    return dotted(f'"{step}"' if str(step).startswith(".") else step for step in path)


def _demand(keyword: str, wanted: Any, instance: Any) -> tuple[str, str]:
    if keyword == "type":
        types = [wanted] if isinstance(wanted, str) else wanted
        advice = "put it in quotes" if "string" in types and isinstance(instance, int | float) else ""
        if instance is None:
            advice = "give it a value, or remove the key"
            advice += "; a text that starts with `#` needs quotes" if "string" in types else ""
        return "be " + " or ".join(_TYPE_NAMES[name] for name in types), advice
    if keyword in ("enum", "const"):
        allowed = wanted if keyword == "enum" else [wanted]
        choices = [str(choice) for choice in allowed]
        match = likely_meant(str(instance), choices)
        advice = "write it without quotes" if match == instance else f"did you mean `{match}`?"
        return "be " + " or ".join(choices), advice if match else ""
    if keyword == "uniqueItems":
        return "hold no item twice", "remove the repeat"
    return (_BOUNDS[keyword].format(wanted) if keyword in _BOUNDS else "have another form"), ""


def _shown(value: Any) -> str:
    """A value as a message shows it.

    Long text is described and not cut, since a cut secret would slip past its mask.
    """
    if isinstance(value, str) and len(value) > 80:
        return f"text of {len(value):,} characters"
    if value is None:
        return _TYPE_NAMES["null"]
    if isinstance(value, dict | list):
        return _TYPE_NAMES["object" if isinstance(value, dict) else "array"]
    return json.dumps(value, ensure_ascii=False)
