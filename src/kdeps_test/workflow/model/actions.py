"""What a resource or a step does."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Generic

from kdeps_test.documents.nodes import Node
from kdeps_test.frozen import frozen_unique
from kdeps_test.results import Location

if TYPE_CHECKING:  # a default needs Python 3.13 at run time
    from typing_extensions import TypeVar

    Spec = TypeVar("Spec", covariant=True, default=Any)
else:
    from typing import TypeVar

    Spec = TypeVar("Spec", covariant=True)


@frozen_unique
class Action(Generic[Spec]):
    """An action or an `apiResponse`.

    `spec` is the dataclass that its resource type declares. `fields` holds the same values under their YAML keys, for
    the checks that treat all types alike; it lacks the keys that were not written, or were null.
    """

    kind: str  # its YAML key: exec, httpClient, component, apiResponse...
    spec: Spec
    fields: dict[str, Any]
    location: Location
    node: Node

    def locate(self, *path: str | int) -> Location:
        """The line of a field, or of the nearest thing above it that was written."""
        return self.node.nearest(path).entry_location
