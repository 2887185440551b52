"""Which resources, and which results of each `check`, the cases reached."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from kdeps_test.results import GraphNode, Target
from kdeps_test.workflow.actions.component import ComponentCall
from kdeps_test.workflow.engine.order import Cycle, execution_order
from kdeps_test.workflow.engine.trace import Trace
from kdeps_test.workflow.model import Resource, Workflow


class Coverage:
    def __init__(self, workflow: Workflow) -> None:
        self._workflow = workflow
        self._reached: set[int] = set()
        self._failed: set[int] = set()
        self._checks: set[tuple[int, int, bool]] = set()

    def add(self, trace: Trace, case_passed: bool = True) -> None:
        """A resource that refuses a request has failed only if the case expected otherwise."""
        for identity, visit in trace.visits.items():
            if visit.runs or visit.ending != "skipped":
                self._reached.add(identity)
            if visit.ending in ("failed", "unfinished") or (visit.ending == "rejected" and not case_passed):
                self._failed.add(identity)
            self._checks.update((identity, position, passed) for position, passed in visit.checks)

    def targets(self) -> list[Target]:
        """Components count only if the workflow calls them, and a check only where kdeps evaluates it."""
        required, called = self._required(), self._called()
        validated = required | called if self._workflow.edition.scoped_component_calls else required
        targets = []
        for identity, resource in (self._listed(required) | called).items():
            name = f"{resource.component}/{resource.id}" if resource.component else str(resource.id)
            targets.append(Target("resource", name, resource.location, identity in self._reached))
            if identity in validated:
                targets.extend(self._check_targets(resource, name))
        return targets

    def graph(self) -> list[GraphNode]:
        return [
            GraphNode(str(resource.id), tuple(dict.fromkeys(map(str, resource.requires))), self._state(identity))
            for identity, resource in self._listed(self._required()).items()
        ]

    def _state(self, identity: int) -> Literal["ran", "failed", "never-ran"]:
        if identity in self._failed:
            return "failed"
        return "ran" if identity in self._reached else "never-ran"

    def _check_targets(self, resource: Resource, name: str) -> Iterator[Target]:
        for position, check in enumerate(resource.validations.check):
            for passed, result in ((True, "passed"), (False, "failed")):
                reached = (id(resource), position, passed) in self._checks
                yield Target("check", f"{name} check[{position}] {result}", check.location, reached)

    def _listed(self, required: dict[int, Resource]) -> dict[int, Resource]:
        """The workflow's own resources, and those of components that it requires like its own."""
        resources = self._workflow.resources.values()
        return {id(each): each for each in resources if each.component is None or id(each) in required}

    def _required(self) -> dict[int, Resource]:
        resources = self._workflow.resources
        try:
            ids = execution_order(self._workflow)
        except Cycle:
            ids = []
        return {id(resources[resource_id]): resources[resource_id] for resource_id in ids}

    def _called(self) -> dict[int, Resource]:
        called: dict[int, Resource] = {}
        uncalled = dict(self._workflow.components)
        callers = list(self._listed(self._required()).values())
        while callers:
            for action in callers.pop().actions():
                if isinstance(action.spec, ComponentCall) and action.spec.name in uncalled:
                    component = uncalled.pop(action.spec.name)
                    called.update((id(resource), resource) for resource in component.resources)
                    callers.extend(component.resources)
        return called
