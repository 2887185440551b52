"""A resource's decoded fields as a `Resource`."""

from __future__ import annotations

from typing import Any

from kdeps_test.workflow.actions.registry import ACTION_TYPES, TYPES
from kdeps_test.workflow.loading.formats import Format
from kdeps_test.workflow.model import Action, CheckError, Fields, Loop, OnError, Resource, Rule, Step, Text, Validations

_ACTION_RANKS = {kind: rank for rank, kind in enumerate(ACTION_TYPES)}
_NO_VALIDATIONS = Validations()


def build_resource(decoded: Fields, written_in: Format, component: str | None = None) -> Resource:
    fields = written_in.flatten_resource(decoded)
    return Resource(
        id=fields.text("actionId"),
        name=fields.text("name"),
        requires=fields.entries("requires"),
        validations=_validations(fields["validations"]) if "validations" in fields else _NO_VALIDATIONS,
        items=fields.entries("items"),
        loop=_loop(fields["loop"]) if "loop" in fields else None,
        on_error=_on_error(fields["onError"]) if "onError" in fields else None,
        before=tuple(map(_step, fields.entries("before"))),
        action=_first_action(fields),
        after=tuple(map(_step, fields.entries("after"))),
        response=_action(fields, "apiResponse"),
        component=component,
        location=fields.text("actionId").location,
        node=fields.node,
    )


def _action(holder: Fields, kind: str) -> Action[Any] | None:
    fields = holder.get(kind)
    if fields is None:
        return None
    return Action(kind, TYPES[kind].load().layout.build(fields), fields, fields.node.entry_location, fields.node)


def _first_action(holder: Fields) -> Action[Any] | None:
    kinds = [key for key in holder if key in _ACTION_RANKS]
    return _action(holder, min(kinds, key=_ACTION_RANKS.__getitem__)) if kinds else None


def _step(fields: Fields) -> Step:
    return Step(fields.text("text"), _first_action(fields) or _action(fields, "apiResponse"), fields.node.location)


def _loop(fields: Fields) -> Loop:
    return Loop(
        condition=fields.text("while"),
        max_iterations=fields.get("maxIterations", 0),
        every=fields.text("every"),
        at=fields.entries("at"),
        max_iterations_location=fields.locate("maxIterations"),
        location=fields.node.entry_location,
    )


def _on_error(fields: Fields) -> OnError:
    return OnError(
        action=fields.text("action"),
        max_retries=fields.get("maxRetries", 0),
        retry_delay=fields.text("retryDelay"),
        fallback=fields.get("fallback"),
        expr=fields.entries("expr"),
        when=fields.entries("when"),
        location=fields.node.entry_location,
    )


def _validations(fields: Fields) -> Validations:
    error = fields.section("error")
    by_name = fields.get("properties") or fields.get("fields") or {}
    rules = list(by_name.items()) or [(rule.text("field"), rule) for rule in fields.entries("rules")]
    return Validations(
        methods=fields.entries("methods"),
        routes=fields.entries("routes"),
        headers=fields.entries("headers"),
        params=fields.entries("params"),
        skip=fields.entries("skip"),
        check=fields.entries("check"),
        error=CheckError(error.get("code", 0), error.text("message"), error.node.entry_location)
        if "error" in fields
        else None,
        required=fields.entries("required"),
        rules=tuple(_rule(name, rule) for name, rule in rules),
        expr=fields.entries("expr"),
        location=fields.locate(),
    )


def _rule(name: Text, fields: Fields) -> Rule:
    return Rule(
        field=name,
        type=fields.text("type"),
        min_length=fields.get("minLength"),
        max_length=fields.get("maxLength"),
        pattern=fields.get("pattern"),
        minimum=fields.get("minimum", fields.get("min")),
        maximum=fields.get("maximum", fields.get("max")),
        min_items=fields.get("minItems"),
        max_items=fields.get("maxItems"),
        enum=fields.entries("enum"),
        message=fields.text("message"),
        location=fields.node.entry_location,
    )
