"""Which resources, and which results of each `check`, the cases reached."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from kdeps_test.results import GraphNode, Target
from kdeps_test.workflow.actions.agent import AgentCall
from kdeps_test.workflow.actions.component import ComponentCall
from kdeps_test.workflow.engine.order import Cycle, execution_order
from kdeps_test.workflow.engine.trace import Trace
from kdeps_test.workflow.model import Action, Resource, Workflow


class _Part(NamedTuple):
    """The workflow itself, or an agent that it calls."""

    workflow: Workflow
    prefix: str  # of its resources' names
    required: dict[int, Resource]  # those that the target needs, by their identity
    listed: dict[int, Resource]  # its own, and those of components that it requires like its own


class Coverage:
    def __init__(self, workflow: Workflow) -> None:
        self._reached: set[int] = set()
        self._failed: set[int] = set()
        self._checks: set[tuple[int, int, bool]] = set()
        self._parts = [_part(workflow, ""), *(_part(agent, f"{agent.name}/") for agent in _called_agents(workflow))]

    def add(self, trace: Trace, case_passed: bool = True) -> None:
        """A resource that refuses a request has failed only if the case expected otherwise."""
        for identity, visit in trace.visits.items():
            if visit.runs or visit.ending != "skipped":
                self._reached.add(identity)
            if visit.ending in ("failed", "unfinished") or (visit.ending == "rejected" and not case_passed):
                self._failed.add(identity)
            self._checks.update((identity, position, passed) for position, passed in visit.checks)

    def targets(self) -> list[Target]:
        """List all that the cases could reach.

        Components and agents count only if the workflow calls them, and a check only where kdeps evaluates it.
        """
        return [target for part in self._parts for target in self._targets_of(part)]

    def graph(self) -> list[GraphNode]:
        """A resource that calls another agent depends on that agent's target."""
        target_of = {str(part.workflow.name): part.prefix + part.workflow.target for part in self._parts}
        nodes = []
        for part in self._parts:
            for identity, resource in part.listed.items():
                needs = [part.prefix + required for required in resource.requires]
                needs += [target_of[name] for name in _agent_names(resource.actions()) if name in target_of]
                nodes.append(GraphNode(part.prefix + resource.id, tuple(dict.fromkeys(needs)), self._state(identity)))
        ids = {node.id for node in nodes}
        return [node._replace(requires=tuple(each for each in node.requires if each in ids)) for node in nodes]

    def _targets_of(self, part: _Part) -> Iterator[Target]:
        required, called = part.required, _called(part)
        validated = required | called if part.workflow.edition.scoped_component_calls else required
        for identity, resource in (part.listed | called).items():
            name = part.prefix + resource.qualified_id
            yield Target("resource", name, resource.location, identity in self._reached)
            if identity in validated:
                yield from self._check_targets(resource, name)

    def _state(self, identity: int) -> Literal["ran", "failed", "never-ran"]:
        if identity in self._failed:
            return "failed"
        return "ran" if identity in self._reached else "never-ran"

    def _check_targets(self, resource: Resource, name: str) -> Iterator[Target]:
        for position, check in enumerate(resource.validations.check):
            for passed, result in ((True, "passed"), (False, "failed")):
                reached = (id(resource), position, passed) in self._checks
                yield Target("check", f"{name} check[{position}] {result}", check.location, reached)


def _part(workflow: Workflow, prefix: str) -> _Part:
    required = _required(workflow)
    listed = {id(each): each for each in workflow.resources.values() if each.component is None or id(each) in required}
    return _Part(workflow, prefix, required, listed)


def _required(workflow: Workflow) -> dict[int, Resource]:
    try:
        resources = [workflow.resources[resource_id] for resource_id in execution_order(workflow)]
    except Cycle:
        return {}
    return {id(resource): resource for resource in resources}


def _called(part: _Part) -> dict[int, Resource]:
    """The resources of the components that it calls, at any depth."""
    called: dict[int, Resource] = {}
    uncalled = dict(part.workflow.components)
    callers = list(part.listed.values())
    while callers:
        for action in callers.pop().actions():
            if isinstance(action.spec, ComponentCall) and action.spec.name in uncalled:
                component = uncalled.pop(action.spec.name)
                called.update((id(resource), resource) for resource in component.resources)
                callers.extend(component.resources)
    return called


def _called_agents(workflow: Workflow) -> Iterator[Workflow]:
    """The other agents that it calls, at any depth."""
    uncalled = dict(workflow.agents or {})
    callers = [workflow]
    while callers and uncalled:
        for name in _agent_names(callers.pop().actions()):
            if name in uncalled:
                callers.append(uncalled.pop(name))
                yield callers[-1]


def _agent_names(actions: list[Action]) -> list[str]:
    return [action.spec.name for action in actions if isinstance(action.spec, AgentCall)]
