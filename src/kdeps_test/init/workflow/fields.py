"""What a workflow's validations ask of a request's fields, and values that meet it."""

from __future__ import annotations

import math
from collections.abc import Container, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from kdeps_test.init.workflow.patterns import matching_text
from kdeps_test.workflow.expr.errors import Fault
from kdeps_test.workflow.expr.parser import parse
from kdeps_test.workflow.expr.syntax import Node
from kdeps_test.workflow.model import Rule, Validations

FILLER = "example"
Place = Literal["any", "body", "query", "header"]

_LONGEST_TEXT = 1000
_LONGEST_LIST = 100
_SAMPLES: dict[str, Any] = {
    "boolean": True,
    "object": {"key": FILLER},
    "email": "someone@example.com",
    "url": "https://example.com/",
    "uuid": "00000000-0000-4000-8000-000000000000",
    "date": "2026-01-01",
}
_PLACES_IN_REQUEST: dict[str, Place] = {"body": "body", "query": "query", "headers": "header"}
_PLACES_BY_HINT: dict[str, Place] = {"param": "any", "query": "any", "body": "body", "header": "header"}
_KEEPING_THE_VALUE = ("default", "trim", "lower", "upper", "string", "int", "float")
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


@dataclass
class Field:
    """The demands on one field, gathered from all the validations that a request passes."""

    place: Place = "any"
    is_needed: bool = False  # a rule alone does not ask for the field to be there
    type: str = "string"
    choices: list[Any] = field(default_factory=list)
    minimum: float = -math.inf
    maximum: float = math.inf
    shortest: float = 0
    longest: float = math.inf
    pattern: str = ""
    parts: dict[str, str] = field(default_factory=dict)  # by operator: startsWith, contains or endsWith

    def sample(self) -> Any:
        if self.choices:
            return self.choices[0]
        if self.type in ("number", "integer"):
            number = min(max(1.0, self.minimum), self.maximum)
            return int(number) if float(number).is_integer() else number
        if self.type == "array":
            return [FILLER] * int(min(max(self.shortest, 1), self.longest, _LONGEST_LIST))
        shortest = int(min(self.shortest, _LONGEST_TEXT))
        matching = matching_text(self.pattern, shortest) if self.pattern else None
        if matching:
            return matching
        if self.type in _SAMPLES:
            return _SAMPLES[self.type]
        start, middle, end = (self.parts.get(name, "") for name in ("startsWith", "contains", "endsWith"))
        room = max(0, min(self.longest, _LONGEST_TEXT) - len(start + middle + end))
        filling = FILLER.ljust(shortest, "x")[: int(room)]
        return start + filling + middle + end


class Demands:
    """Reads validations. What it does not understand in a check, it leaves to the trial to show."""

    def __init__(self, validations: Iterable[Validations], resource_ids: Container[str]) -> None:
        self.fields: dict[str, Field] = {}
        self._resource_ids = resource_ids
        for each in validations:
            for name in each.required:
                self._field(name).is_needed = True
            for rule in each.rules:
                self._add_rule(rule)
            for condition in (*each.check, *each.expr):
                with suppress(Fault):
                    source = condition.strip().removeprefix("{{").removesuffix("}}")
                    self._add_condition(parse(source, in_scope=("get", "input")))

    def _field(self, name: str) -> Field:
        return self.fields.setdefault(str(name), Field())

    def _add_rule(self, rule: Rule) -> None:
        wanted = self._field(rule.field)
        wanted.type = str(rule.type) or wanted.type
        wanted.choices = list(rule.enum) or wanted.choices
        wanted.pattern = str(rule.pattern or wanted.pattern)
        if rule.minimum is not None:
            wanted.minimum = max(wanted.minimum, rule.minimum)
        if rule.maximum is not None:
            wanted.maximum = min(wanted.maximum, rule.maximum)
        wanted.shortest = max(wanted.shortest, rule.min_length or rule.min_items or 0)
        wanted.longest = min(wanted.longest, rule.max_length or rule.max_items or math.inf)

    def _add_condition(self, condition: Node) -> None:
        match condition:
            case Node("binary", "&&" | "and", [first, second]):
                self._add_condition(first)
                self._add_condition(second)
            case Node("binary", "||" | "or", [first, _]):
                self._add_condition(first)
            case Node("binary", "==", [_, Node("literal", None | "")]):
                pass  # it wants the field to be absent
            case Node("binary", operator, [Node("literal") as value, subject]) if operator in _MIRRORED:
                self._add_comparison(subject, _MIRRORED[operator], value)
            case Node("binary", operator, [subject, Node("literal" | "list") as value]):
                self._add_comparison(subject, operator, value)
            case _:
                self._need_all_in(condition)

    def _need_all_in(self, expression: Node) -> None:
        for node in expression.walk():
            self._field_read_by(node)

    def _add_comparison(self, subject: Node, operator: str, other: Node) -> None:
        is_length = _function_name(subject) == "len"
        wanted = self._field_read_by(_arguments(subject)[0] if is_length and _arguments(subject) else subject)
        value = other.value
        if wanted is None:
            self._need_all_in(subject)
        elif is_length:
            if _is_number(value):
                wanted.shortest, wanted.longest = _narrowed(wanted.shortest, wanted.longest, operator, value)
        elif operator == "in":
            wanted.choices = [item.value for item in other.children if item.kind == "literal"]
        elif operator == "==":
            wanted.choices = [value]
        elif _is_number(value):
            wanted.type = "number"
            wanted.minimum, wanted.maximum = _narrowed(wanted.minimum, wanted.maximum, operator, value)
        elif operator == "matches":
            wanted.pattern = str(value)
        else:
            wanted.parts[operator] = str(value)

    def _field_read_by(self, node: Node) -> Field | None:
        """The request field that the expression gives, which is thereby needed."""
        while node.kind == "chain" or (_function_name(node) in _KEEPING_THE_VALUE and _arguments(node)):
            node = node.children[0] if node.kind == "chain" else _arguments(node)[0]
        place: Place = "any"
        match node:
            case Node("call", _, [Node("name", "get" | "input"), Node("literal", str(name))]):
                if name in self._resource_ids:
                    return None
            case Node("call", _, [Node("name", "get" | "input"), Node("literal", str(name)), Node("literal", hint)]):
                if hint not in _PLACES_BY_HINT:
                    return None
                place = _PLACES_BY_HINT[hint]
            case Node("member", _, [Node("name", "input"), Node("literal", str(name))]):
                place = "body"
            case Node("member", _, [Node("member", _, [Node("name", "request"), part]), Node("literal", str(name))]):
                if part.value not in _PLACES_IN_REQUEST:
                    return None
                place = _PLACES_IN_REQUEST[part.value]
            case _:
                return None
        wanted = self._field(name)
        wanted.is_needed = True
        if place != "any":
            wanted.place = place
        return wanted


def _function_name(node: Node) -> str | None:
    match node:
        case Node("builtin", str(name)) | Node("call", _, [Node("name", str(name)), *_]):
            return name
    return None


def _arguments(call: Node) -> list[Node]:
    return list(call.children if call.kind == "builtin" else call.children[1:])


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _narrowed(least: float, most: float, operator: str, bound: float) -> tuple[float, float]:
    """The range, with `value OPERATOR bound` demanded too."""
    lower = {">": math.floor(bound) + 1, ">=": bound, "==": bound}.get(operator, least)
    upper = {"<": math.ceil(bound) - 1, "<=": bound, "==": bound}.get(operator, most)
    return max(least, lower), min(most, upper)
