"""Which resources run, which always run before which, and for which requests."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from kdeps_test.workflow.engine.order import Cycle, execution_order
from kdeps_test.workflow.engine.validations import route_matches
from kdeps_test.workflow.model import METHODS, Resource, Workflow


class Graph:
    """A set of resources is an integer with a bit for each, which keeps a chain of thousands cheap."""

    def __init__(self, workflow: Workflow) -> None:
        self.cycle: list[str] = []
        self.running: list[Resource] = []  # the target and what it requires, in the order of execution
        try:
            self.running = [workflow.resources[each] for each in execution_order(workflow)]
        except Cycle as cycle:
            self.cycle = cycle.ids
        self._methods = {method for route in workflow.routes for method in route.methods}
        self._paths = [route.path for route in workflow.routes]
        self._bits: dict[str, int] = {resource.id: 1 << position for position, resource in enumerate(self.running)}
        self._required: dict[str, int] = {}
        for resource in self.running:
            self._required[resource.id] = self.set_of(resource.requires)
            for required in resource.requires:
                self._required[resource.id] |= self._required[required]
        self._earlier = self._required
        if workflow.edition.fixed_order:
            self._earlier = {resource_id: bit - 1 for resource_id, bit in self._bits.items()}

    def runs(self, resource: Resource) -> bool:
        """Whether it is part of a request. A component's resource may share its id with one that is."""
        bit = self._bits.get(resource.id, 0)
        return bool(bit) and self.running[bit.bit_length() - 1] is resource

    def set_of(self, ids: Iterable[str]) -> int:
        found = 0
        for each in ids:
            found |= self._bits.get(each, 0)
        return found

    def requires(self, resource: Resource, other: Resource) -> bool:
        """Whether it requires the other, directly or not."""
        return bool(self._required.get(resource.id, 0) & self.set_of([other.id]))

    def follows(self, resource: Resource, others: int) -> bool:
        """Whether it always runs after at least one of the others."""
        return bool(self._earlier.get(resource.id, 0) & others)

    def unordered(self, resource: Resource, others: int) -> Iterator[Resource]:
        """Those of the others that we run before it, but that kdeps may run after it."""
        remaining = others & ~self._earlier[resource.id] & (self._bits[resource.id] - 1)
        while remaining:
            position = remaining.bit_length() - 1
            remaining ^= 1 << position
            yield self.running[position]

    def may_run_without(self, resource: Resource, other: Resource) -> bool:
        """Whether the other's validations can skip it in a request for which the resource runs."""
        own, theirs = resource.validations, other.validations
        return bool(
            set(theirs.skip) - set(own.skip)
            or (theirs.methods and self._methods.intersection(own.methods or METHODS) - set(theirs.methods))
            or (theirs.routes and not all(_admits(theirs.routes, path) for path in own.routes or self._paths))
        )


def may_run_together(first: Resource, second: Resource) -> bool:
    """Whether one request can run both resources. Two resources that both have a `skip` are taken for alternatives."""
    one, other = first.validations, second.validations
    if (one.skip and other.skip) or set(one.methods or METHODS).isdisjoint(other.methods or METHODS):
        return False
    return (
        not (one.routes and other.routes)
        or any(_admits(one.routes, path) for path in other.routes)
        or any(_admits(other.routes, path) for path in one.routes)
    )


def _admits(routes: Iterable[str], path: str) -> bool:
    return any(route == path or ("*" in route and route_matches(route, path)) for route in routes)
