"""What a resource or a step does."""

from __future__ import annotations

from typing import Any, NamedTuple

from kdeps_test.documents.nodes import Node
from kdeps_test.results import Location


class Action(NamedTuple):
    """An action or an `apiResponse`.

    `fields` holds the known keys that were written and not null, as their Go types: `Text`, int, float, bool, and
    lists and dicts of these. A nested section, such as `retry`, is a dict by the same rule. Free-form values
    (`response`, `data`, `with`, `params`) are plain data, in which an unquoted date is a Go time.
    """

    kind: str  # its YAML key: exec, httpClient, component, apiResponse...
    fields: dict[str, Any]
    location: Location
    node: Node

    def locate(self, *path: str | int) -> Location:
        """The line of a field, or of the nearest thing above it that was written."""
        return self.node.nearest(path).entry_location
