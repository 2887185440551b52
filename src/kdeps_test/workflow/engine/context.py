"""The engine as an action sees it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from kdeps_test.errors import ResourceError
from kdeps_test.golang.printing import plain_print
from kdeps_test.workflow.actions import registry
from kdeps_test.workflow.actions.context import ShippedComponent, Upload
from kdeps_test.workflow.actions.resource_type import Scope
from kdeps_test.workflow.engine import evaluation, lookups
from kdeps_test.workflow.engine.state import State
from kdeps_test.workflow.engine.visits import Execute, visit
from kdeps_test.workflow.model import Component, Workflow
from kdeps_test.workflow.runtime.runtime import Runtime

CallComponent = Callable[[State, Component, Mapping[str, Any], Execute], Any]


class Context:
    """The `ActionContext` of one scope. `execute` and `call_component` run what is behind a tool."""

    def __init__(self, state: State, scope: Scope, execute: Execute, call_component: CallComponent) -> None:
        self._state = state
        self._place = evaluation.PLACES[scope]
        self._execute = execute
        self._call_component = call_component

    @property
    def workflow(self) -> Workflow:
        return self._state.shared.workflow

    @property
    def runtime(self) -> Runtime:
        return self._state.shared.runtime

    @property
    def uploads(self) -> tuple[Upload, ...]:
        return self._state.request.uploads

    @property
    def deadline(self) -> float:
        return self._state.deadline

    def text(self, source: str) -> str:
        return plain_print(self.interpolate(source))

    def interpolate(self, source: str) -> Any:
        return self.guess(source) if "{{" in source else str(source)

    def guess(self, source: str) -> Any:
        return evaluation.guess(self._state, source, self._place)

    def guess_without_scope(self, source: str) -> Any:
        return evaluation.guess_without_scope(self._state, source)

    def pass_over(self, error: ResourceError) -> None:
        self._state.visit.pass_over(error)

    def suspect(self, error: ResourceError) -> None:
        self._state.visit.suspect = error

    def shipped_component(self, name: str) -> ShippedComponent[Any] | None:
        return registry.shipped_component(name)

    def recall(self, key: str) -> Any:
        return lookups.recall(self._state, key)

    def remember(self, key: str, value: Any) -> bool:
        self._state.location = self._state.visit.resource.location
        return lookups.store(self._state, key, value, "memory")

    def has_resource(self, resource_id: str) -> bool:
        return resource_id in self.workflow.resources

    def run_tool(self, resource_id: str) -> Any:
        return visit(self._state, self.workflow.resources[resource_id], self._execute)

    def call_component(self, name: str, inputs: Mapping[str, Any]) -> Any:
        return self._call_component(self._state, self.workflow.components[name], inputs, self._execute)
