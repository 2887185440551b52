"""A resource: its validations, its steps and how it repeats or recovers."""

from __future__ import annotations

from typing import Any, NamedTuple

from kdeps_test.documents.nodes import Node
from kdeps_test.results import Location
from kdeps_test.workflow.model.actions import Action
from kdeps_test.workflow.model.text import Text


class Step(NamedTuple):
    """An entry of `before` or `after`. With neither text nor an action, it fails when it is reached."""

    text: Text  # empty unless the step is a scalar
    action: Action | None
    location: Location


class Rule(NamedTuple):
    """From `properties`, `fields` or `rules`, whichever wins; `minimum` and `maximum` have replaced `min` and `max`."""

    field: Text
    type: Text
    min_length: int | None
    max_length: int | None
    pattern: Text | None
    minimum: float | None
    maximum: float | None
    min_items: int | None
    max_items: int | None
    enum: tuple[Any, ...]
    message: Text
    location: Location


class CheckError(NamedTuple):
    """`validations.error`: the answer to a false `check`."""

    code: int
    message: Text
    location: Location


class Validations(NamedTuple):
    methods: tuple[Text, ...] = ()
    routes: tuple[Text, ...] = ()
    headers: tuple[Text, ...] = ()
    params: tuple[Text, ...] = ()
    skip: tuple[Text, ...] = ()
    check: tuple[Text, ...] = ()
    error: CheckError | None = None
    required: tuple[Text, ...] = ()
    rules: tuple[Rule, ...] = ()
    expr: tuple[Text, ...] = ()
    location: Location | None = None  # None if the resource has no such section


class Loop(NamedTuple):
    condition: Text  # `while`
    max_iterations: int  # 0 stands for the default
    max_iterations_location: Location
    every: Text
    at: tuple[Text, ...]
    location: Location


class OnError(NamedTuple):
    action: Text
    max_retries: int
    retry_delay: Text
    fallback: Any
    expr: tuple[Text, ...]
    when: tuple[Text, ...]
    location: Location


class Resource(NamedTuple):
    id: Text
    name: Text
    requires: tuple[Text, ...]
    validations: Validations  # empty if there is no such section
    items: tuple[Text, ...]
    loop: Loop | None
    on_error: OnError | None
    before: tuple[Step, ...]
    action: Action | None  # never an `apiResponse`
    after: tuple[Step, ...]
    response: Action | None  # fields: success, response, headers, statusCode, model, backend
    component: str | None  # the name of the component that it belongs to
    location: Location  # of its `actionId`
    node: Node

    @property
    def qualified_id(self) -> str:
        """Its name in reports and stubs: `component/id` for a component's resource."""
        return f"{self.component}/{self.id}" if self.component else str(self.id)

    def actions(self) -> list[Action]:
        """Its own action, its response and those of its steps, in the order of execution."""
        found = [self.action]
        if self.before or self.after:
            found = [step.action for step in self.before] + found + [step.action for step in self.after]
        return list(filter(None, [*found, self.response]))
