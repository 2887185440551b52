"""The two revisions of one workflow, and the findings that tell of their differences."""

from __future__ import annotations

from functools import cached_property
from urllib.parse import unquote

from kdeps_test.frozen import frozen
from kdeps_test.results import Change, Finding, Location
from kdeps_test.workflow.compare.records import Outline, Place, WrittenRequest
from kdeps_test.workflow.http.routing import PathPattern
from kdeps_test.workflow.model import Route


@frozen
class Edit:
    then: Outline
    now: Outline

    def informs(self, part: str, old: str, new: str, location: Location, witness: str = "") -> Finding:
        """A change that is shown, and does not fail."""
        message = f"{part}: {old or '(nothing)'} -> {new or '(nothing)'}"
        if "\n" in message:  # the reports draw a diff of such texts
            message = f"{part} changed"
        if witness:
            message += f", for {witness}"
        change = Change("informs", "workflow", self.now.name, part, old, new, witness)
        return Finding("notice", "changed", message, location, change=change)

    def loosening(self, part: str, old: str, new: str, witness: str, before: str, after: str) -> Change:
        return Change("loosens", "workflow", self.now.name, part, old, new, witness, before, after)

    @cached_property
    def may_change_answers(self) -> bool:
        """Whether more was edited than the cases, the routes and the recordings."""
        guards_then, guards_now = ({line for lines in side.guards.values() for line in lines} for side in self._sides)
        return bool(self._changed_places) or self.then.sources != self.now.sources or guards_then != guards_now

    @property
    def _sides(self) -> tuple[Outline, Outline]:
        return self.then, self.now

    def changed_line(self, key: str) -> Location | None:
        """The first edited line of a resource that is under this key, or else the first of all."""
        places = [place for place in self._changed_places if key in place] or self._changed_places
        for place in places:
            for length in range(len(place), 0, -1):
                if written := self.now.values.get(place[:length]):
                    return written.location
        return None

    @cached_property
    def _changed_places(self) -> list[Place]:
        old, new = ({place: each.text for place, each in side.values.items()} for side in self._sides)
        return [place for place in new | old if old.get(place) != new.get(place)]


def route_of(request: WrittenRequest, outline: Outline) -> Route | None:
    """The route of this revision that takes the request."""
    path = "/" + unquote(request.path.partition("?")[0]).removeprefix("/")
    fitting = (
        route for route in outline.routes if request.method in route.methods and PathPattern(route.path).fits(path)
    )
    return next(fitting, None)
