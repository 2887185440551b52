"""A YAML value that remembers where and how it was written."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from kdeps_test.results import Location


class Node:
    """A YAML value with its place in a file.

    `value` is a scalar, a list of nodes, or a dict from each key's text to a node.
    """

    __slots__ = ("column", "file", "is_alias", "key", "line", "merge_key", "style", "text", "value")

    def __init__(self, value: Any, file: str, line: int, column: int, text: str = "", style: str = "") -> None:
        self.value = value
        self.file = file
        self.line = line
        self.column = column
        self.text = text  # a scalar as written, less its quotes
        self.style = style  # "" if plain or a block collection; else the quote, `|`, `>`, or "flow"
        self.is_alias = False
        self.key: Node | None = None
        self.merge_key: Node | None = None  # the `<<` of a map that has one

    @property
    def location(self) -> Location:
        """Where the value starts."""
        return Location(self.file, self.line, self.column)

    @property
    def entry_location(self) -> Location:
        """Where its key stands, if it has one: the line that a person would point at."""
        node = self.key or self
        return Location(node.file, node.line, node.column)

    def get(self, *path: str | int) -> Node | None:
        node = self
        for step in path:
            value = node.value
            if isinstance(value, dict):
                exists = step in value
            else:
                exists = isinstance(value, list) and isinstance(step, int) and 0 <= step < len(value)
            if not exists:
                return None
            node = value[step]
        return node

    def nearest(self, path: Iterable[str | int]) -> Node:
        """The node at the path, or its deepest ancestor that exists."""
        node = self
        for step in path:
            if (child := node.get(step)) is None:
                break
            node = child
        return node

    def plain(self) -> Any:
        """The value as ordinary dicts, lists and scalars."""
        if isinstance(self.value, dict):
            return {key: child.plain() for key, child in self.value.items()}
        if isinstance(self.value, list):
            return [child.plain() for child in self.value]
        return self.value

    def children(self) -> Iterable[tuple[str | int, Node]]:
        if isinstance(self.value, dict):
            return self.value.items()
        return enumerate(self.value) if isinstance(self.value, list) else ()

    def entries(self, *path: str) -> list[tuple[str, Node]]:
        """The children of the node at the path, each with its key as text; none if the path leads nowhere."""
        section = self.get(*path)
        return [(str(key), child) for key, child in section.children()] if section else []

    def texts(self) -> Iterator[str]:
        """The values at any depth that are text, in no set order."""
        pending = [self]
        while pending:
            value = pending.pop().value
            if isinstance(value, str):
                yield value
            elif isinstance(value, dict):
                pending += value.values()
            elif isinstance(value, list):
                pending += value

    def walk(self) -> Iterator[tuple[tuple[str | int, ...], Node]]:
        """This node and all below it, with their paths, in file order."""
        pending: list[tuple[tuple[str | int, ...], Node]] = [((), self)]
        while pending:
            path, node = pending.pop()
            yield path, node
            pending.extend(reversed([((*path, step), child) for step, child in node.children()]))


def dotted(path: Iterable[str | int]) -> str:
    """A path as people write it: `spec.files.deny[1]`."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")
