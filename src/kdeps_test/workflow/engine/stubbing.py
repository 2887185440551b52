"""Stubs that stand in for a resource, which they name by its `actionId`."""

from __future__ import annotations

from typing import Any

from kdeps_test.errors import InputError, ResourceError
from kdeps_test.golang import json
from kdeps_test.results import Finding
from kdeps_test.typos import suggest
from kdeps_test.workflow.engine.state import State
from kdeps_test.workflow.model import Resource, Workflow
from kdeps_test.workflow.outbound.exchanges import CannedExchange
from kdeps_test.workflow.outbound.sent import compact_json
from kdeps_test.workflow.outbound.stubs import Stubs


def check_names(stubs: Stubs, workflow: Workflow) -> None:
    """Raise `InputError` for a stub that names no resource, before the real one can run in its place."""
    for stub in stubs:
        if stub.resource and stub.resource not in (names := _names(workflow)):
            where = stub.node.nearest(["resource"]).entry_location
            raise InputError(f'the workflow has no resource "{stub.resource}"', where, suggest(stub.resource, names))


def find(state: State, resource: Resource) -> CannedExchange | None:
    """The stub whose turn it is to stand in for the resource, if there is one."""
    stubs = state.shared.runtime.outbound.upstreams.stubs
    if not stubs.has_any:
        return None
    return stubs.for_resource(name_of(state, resource))


def name_of(state: State, resource: Resource) -> str:
    """What a stub calls the resource."""
    agent = state.shared.agent_name
    return f"{agent}/{resource.qualified_id}" if agent else resource.qualified_id


def output_of(state: State, stub: CannedExchange) -> Any:
    """The stub's output, with floats for its numbers as from JSON. Raises its `error`, if it has one."""
    runtime, location = state.shared.runtime, stub.node.location
    state.visit.stub = location
    runtime.clock.faces_stand_in = True
    message = f'a stub stood in for the resource "{stub.resource}", so its real work was not tested'
    runtime.warn_once(Finding("notice", "resource-stubbed", message, location))
    if "error" in stub.written:
        raise ResourceError(stub.written["error"], location, f"this stub fails it with: {stub.written['error']}")
    return json.decode(compact_json(stub.written["output"]))


def _names(workflow: Workflow) -> list[str]:
    names = [resource.qualified_id for resource in workflow.all_resources()]
    for agent in (workflow.agents or {}).values():
        names += [f"{agent.name}/{name}" for name in _names(agent)]
    return list(dict.fromkeys(names))
