"""What a module declares to make a resource type, or a component that comes with kdeps."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Generic, Literal

from kdeps_test.errors import InputError
from kdeps_test.frozen import frozen_unique
from kdeps_test.typos import likely_meant
from kdeps_test.workflow.actions.context import ActionContext, ShippedComponent
from kdeps_test.workflow.actions.layouts import Layout, Spec
from kdeps_test.workflow.model import Action, Workflow
from kdeps_test.workflow.runtime.runtime import Runtime

# Which names an expression finds in the type's fields. `engine/evaluation.py` lists them.
Scope = Literal["script", "command", "chat", "engine"]


@frozen_unique
class ResourceType(Generic[Spec]):
    layout: Layout[Spec]
    # Gives the output, or raises `ResourceError` or `CannotRun`. None if the engine runs the type, or nothing does.
    run: Callable[[Action[Spec], ActionContext], Any] | None = None
    scope: Scope = "script"
    # kdeps' check of a resource's own action at load. Raises `InputError`.
    check: Callable[[Action[Spec]], None] | None = None
    # Slow set-up, before the first case's clock starts. Raises `InputError`.
    prepare: Callable[[Workflow, Runtime], None] | None = None
    # The component that takes the type's place in later editions.
    component: ShippedComponent[Any] | None = None
    has_success_key: bool = False  # in its output, which kdeps then takes for an envelope


def require(action: Action[Any], *keys: str) -> None:
    """For a `check`: at least one of the keys must have a value."""
    if not any(map(action.fields.get, keys)):
        message = " or ".join(f"{action.kind}.{key}" for key in keys) + " is required"
        raise InputError(message, action.locate(keys[0]), f"add `{keys[0]}:` under `{action.kind}:`")


def require_choice(action: Action[Any], key: str, choices: Sequence[str], subject: str) -> None:
    """For a `check`: the key's value, if it has one, must be among the choices."""
    value = action.fields.get(key)
    if value and value not in choices:
        message = f"invalid {subject}: {value}. Available options: [{', '.join(choices)}]"
        match = likely_meant(value, choices)
        raise InputError(message, value.location, f"did you mean `{match}`?" if match else "no expression is read here")
