"""Inputs that do not reach a component as their author expects, in the editions that give a call its own scope."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from kdeps_test.results import Finding
from kdeps_test.typos import likely_meant
from kdeps_test.workflow.actions.component import ComponentCall
from kdeps_test.workflow.expr.guess import expression_sign
from kdeps_test.workflow.expr.strings import split_blocks
from kdeps_test.workflow.expr.syntax import Node
from kdeps_test.workflow.lint.facts import Facts, warning
from kdeps_test.workflow.lint.sites import texts_in
from kdeps_test.workflow.model import Action, Component, Text

_TEXT_MAKERS = ("json", "toJSON", "string", "join")


def inputs_read_by_bare_name(facts: Facts) -> Iterator[Finding]:
    if not facts.workflow.edition.scoped_component_calls:
        return
    for read in facts.reads:
        component = facts.workflow.components.get(read.expression.site.resource.component or "")
        if read.source or component is None or facts.is_stored(read.name):
            continue
        if any(declared.name == read.name for declared in component.inputs):
            message = f"this does not read the component's input `{read.name}`, but the memory and then the request"
            yield warning("input-not-read", read.location, message, f"write `input('{read.name}')`")


def collections_passed_as_text(facts: Facts) -> Iterator[Finding]:
    makes_text = {id(expression.site.text) for expression in facts.expressions if _makes_text(expression.tree)}
    for call, component in _scoped_calls(facts):
        for declared in component.inputs:
            value: Any = call.spec.inputs.get(declared.name)
            if declared.type in ("array", "object") and _is_one_block(value) and id(value) not in makes_text:
                printed = "[a b]" if declared.type == "array" else "map[a:1]"
                message = (
                    f"an input that is a single `{{{{ }}}}` block is turned into text, "
                    f"so `{declared.name}` arrives as text like `{printed}`"
                )
                advice = "write the list or map out, with blocks inside it; those keep their types"
                yield warning("input-as-text", value.location, message, advice)


def request_data_guessed_again(facts: Facts) -> Iterator[Finding]:
    for call, component in _scoped_calls(facts):
        if not (component.shipped and component.name == "http_request"):
            continue
        for text in texts_in(call.spec.inputs.get("data"), enter_lists=False):
            sign = None if "{{" in text else expression_sign(str(text))
            if sign and "(" not in sign:  # a call that lacks its braces has a warning of its own
                message = f"because of `{sign}`, http_request takes this text for an expression, and evaluates it"
                yield warning(
                    "text-as-expression",
                    text.location,
                    message,
                    "reword the text, or put it in a list, whose entries are not evaluated",
                )


def misspelt_inputs(facts: Facts) -> Iterator[Finding]:
    """Warn of inputs that a shipped component does not know. Any other may read one that it does not declare."""
    for call, component in _scoped_calls(facts):
        given = call.node.get("with")
        if not (component.shipped and given):
            continue
        known = [str(declared.name) for declared in component.inputs]
        unused = [name for name in known if not given.get(name)]
        for name, value in given.children():
            meant = None if name in known else likely_meant(str(name), unused)
            if meant:
                message = f"the {component.name} component has no input `{name}`, and ignores it"
                yield warning("misspelt-key", value.entry_location, message, f"did you mean `{meant}`?")


def _scoped_calls(facts: Facts) -> Iterator[tuple[Action[ComponentCall], Component]]:
    workflow = facts.workflow
    if not workflow.edition.scoped_component_calls:
        return
    for action in facts.actions:
        if action.kind == "component" and action.spec.name in workflow.components:
            yield action, workflow.components[action.spec.name]


def _makes_text(tree: Node | None) -> bool:
    match tree:
        case Node("call", _, [Node("name", function), *_]) | Node("builtin", function):
            return function in _TEXT_MAKERS
    return False


def _is_one_block(value: Any) -> bool:
    return isinstance(value, Text) and "{{" in value and split_blocks(str(value), True).is_single


CHECKS = (inputs_read_by_bare_name, collections_passed_as_text, request_data_guessed_again, misspelt_inputs)
