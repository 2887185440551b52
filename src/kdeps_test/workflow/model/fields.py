"""A decoded section of a YAML file, from which the rest of the model is built."""

from __future__ import annotations

from typing import Any

from kdeps_test.documents.nodes import Node
from kdeps_test.results import Location
from kdeps_test.workflow.model.text import Text


class Fields(dict[str, Any]):
    """A section's known keys that were written and not null, with the node that it came from."""

    __slots__ = ("node",)

    def __init__(self, node: Node) -> None:
        self.node = node

    def text(self, key: str) -> Text:
        found: Text | None = self.get(key)
        return Text("", self.node.entry_location) if found is None else found

    def entries(self, key: str) -> tuple[Any, ...]:
        return tuple(self.get(key, ()))

    def section(self, key: str) -> Fields:
        """Empty if it is absent."""
        found: Fields | None = self.get(key)
        return Fields(self.node) if found is None else found

    def locate(self, *path: str | int) -> Location:
        """The line of a key, or of the nearest thing above it that was written."""
        return self.node.nearest(path).entry_location
