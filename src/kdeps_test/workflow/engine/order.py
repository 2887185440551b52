"""The order in which a request runs resources.

Dependencies come first. Where that leaves a choice, v3 follows the `requires` lists. Earlier editions choose at random,
and we follow the files.
"""

from __future__ import annotations

import heapq
from collections.abc import Mapping

from kdeps_test.workflow.model import Resource, Workflow


class Cycle(Exception):
    """Each of `ids` requires the next, and the last requires the first."""

    def __init__(self, ids: list[str]) -> None:
        super().__init__(ids)
        self.ids = ids


def execution_order(workflow: Workflow) -> list[str]:
    """The target and all that it requires. Raises `Cycle` even for one that the target does not need."""
    resources, target = workflow.resources, workflow.target
    ordered = _sorted(resources)
    if len(ordered) < len(resources):
        raise Cycle(_cycle(resources, set(ordered)))
    if workflow.edition.fixed_order:
        return _depth_first(resources, target)
    needed: set[str] = {target}
    for resource_id in reversed(ordered):
        if resource_id in needed:
            needed.update(resources[resource_id].requires)
    return [resource_id for resource_id in ordered if resource_id in needed]


def _depth_first(resources: Mapping[str, Resource], target: str) -> list[str]:
    """Each resource after all that it requires, in the order of its `requires` list."""
    ordered: dict[str, None] = {}
    pending = [(target, False)] if target in resources else []
    while pending:
        resource_id, is_ready = pending.pop()
        if is_ready:
            ordered[resource_id] = None
        elif resource_id not in ordered:
            pending.append((resource_id, True))
            pending.extend((required, False) for required in reversed(resources[resource_id].requires))
    return list(ordered)


def _sorted(resources: Mapping[str, Resource]) -> list[str]:
    """All the resources that no cycle holds up."""
    ids = list(resources)
    waiting = [len(resource.requires) for resource in resources.values()]
    dependents: dict[str, list[int]] = {resource_id: [] for resource_id in ids}
    for position, resource in enumerate(resources.values()):
        for required in resource.requires:
            dependents[required].append(position)

    ready = [position for position, count in enumerate(waiting) if not count]
    ordered = []
    while ready:
        ordered.append(ids[heapq.heappop(ready)])
        for position in dependents[ordered[-1]]:
            waiting[position] -= 1
            if not waiting[position]:
                heapq.heappush(ready, position)
    return ordered


def _cycle(resources: Mapping[str, Resource], free: set[str]) -> list[str]:
    """Find a cycle among the resources that could not be sorted.

    Every resource that is held up requires another such, so following them must come round.
    """
    path: dict[str, int] = {}
    current = next(resource_id for resource_id in resources if resource_id not in free)
    while current not in path:
        path[current] = len(path)
        current = next(required for required in resources[current].requires if required not in free)
    return list(path)[path[current] :]
