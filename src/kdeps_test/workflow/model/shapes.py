"""The vocabulary for shapes. A shape says which keys kdeps knows in a part of a file, and the type of each."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple

AUTO = "auto"


class ListOf(NamedTuple):
    """A list whose entries all have one shape."""

    item: Shape


class MapOf(NamedTuple):
    """A map with keys of the user's choice."""

    value: Shape
    written_out: bool = False  # neither null nor an alias may stand for it


class Moved(NamedTuple):
    """The error for a key that a later format has renamed or put elsewhere."""

    message: str
    advice: str


class Section(NamedTuple):
    """A map with keys that kdeps knows."""

    keys: dict[str, Shape]
    always_present: bool = False  # when absent it reads as its zero values, and not as nil
    shorthand: str = ""  # the key that a bare scalar in its place stands for
    own_keys: Mapping[str, Shape] = {}  # keys that kdeps-test reads though kdeps does not decode them
    auto_keys: frozenset[str] = frozenset()  # the word `auto` may stand for these, which leaves them unset
    moved: Mapping[str, Moved] = {}  # keys whose mere presence fails the load
    group: str = ""  # its name in messages, if it is one of v3's groups: a written-out map with no unknown key


# When it is absent, an optional scalar is nil to kdeps, and any other is its zero value.
Scalar = Literal[
    "text", "integer", "number", "boolean", "optional integer", "optional number", "optional boolean", "any"
]
Shape = Scalar | ListOf | MapOf | Section

_GROUPS: dict[str, Shape] = {
    "text": "text",
    "integer": "integer",
    "number": "number",
    "boolean": "boolean",
    "optional_integer": "optional integer",
    "optional_number": "optional number",
    "optional_boolean": "optional boolean",
    "free": "any",
    "texts": ListOf("text"),
    "free_list": ListOf("any"),
    "text_map": MapOf("text"),
    "free_map": MapOf("any"),
}


def section(nested: dict[str, Shape] | None = None, /, **names_by_group: list[str]) -> Section:
    """A section with its simple keys grouped by type: `section({"retry": ...}, text=["url", "method"])`."""
    simple = {name: _GROUPS[group] for group, names in names_by_group.items() for name in names}
    return Section(simple | (nested or {}))


def present(shape: Section) -> Section:
    """The same section, which reads as its zero values when it is absent."""
    return shape._replace(always_present=True)
