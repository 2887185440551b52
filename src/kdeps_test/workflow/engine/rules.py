"""`validations.required` and the rules on fields, with kdeps' messages."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from kdeps_test.golang import regex
from kdeps_test.golang.printing import plain_print, type_name
from kdeps_test.results import Location
from kdeps_test.workflow.engine import formats
from kdeps_test.workflow.model import Rule, Validations

Faults = Iterator[tuple[str, str]]  # the limit that was broken, and the stock message

_HINTS = {
    "expected integer, got float64": "kdeps reads every JSON number as a float, so use type: number",
    "expected number, got string": "a value from the query, a header or a form is always text",
    "expected boolean, got string": "a value from the query, a header or a form is always text",
}


class Violation(NamedTuple):
    field: str
    kind: str
    stock_message: str
    message: str
    value: Any
    location: Location

    def entry(self) -> dict[str, Any]:
        """This fault as the answer lists it."""
        entry = {"field": self.field, "message": self.message, "type": self.kind}
        return entry if self.value is None else entry | {"value": self.value}

    def explanation(self) -> str:
        if self.kind == "required":
            return f'the required field "{self.field}" is missing or empty'
        hint = _HINTS.get(self.stock_message)
        return f'the field "{self.field}" breaks this rule: {self.stock_message}' + (f" ({hint})" if hint else "")


def violations(validations: Validations, data: dict[str, Any]) -> list[Violation]:
    found = []
    for field in validations.required:
        if data.get(field) in (None, "", [], {}):
            message = f"field '{field}' is required"
            found.append(Violation(str(field), "required", message, message, None, field.location))
    for rule in validations.rules:
        if rule.field in data and (fault := next(_faults(rule, data[rule.field]), None)):
            kind, stock = fault
            message = str(rule.message or stock)
            found.append(Violation(str(rule.field), kind, stock, message, data[rule.field], rule.location))
    return found


def _faults(rule: Rule, value: Any) -> Faults:
    if (kind := _TYPES.get(rule.type)) is None:
        return
    if not isinstance(value, kind.accepted) or (isinstance(value, bool) and bool not in kind.accepted):
        yield "type", f"expected {kind.wanted}, got {type_name(value)}"
    elif kind.format_fault and (message := kind.format_fault(value)):
        yield "type", message
    elif kind.limits:
        yield from kind.limits(rule, value)


def _text_limits(rule: Rule, text: str) -> Faults:
    length = len(text.encode(errors="surrogateescape"))
    if rule.min_length is not None and length < rule.min_length:
        yield "minLength", f"must be at least {rule.min_length} characters"
    if rule.max_length is not None and length > rule.max_length:
        yield "maxLength", f"must be at most {rule.max_length} characters"
    if rule.pattern is not None and not _matches(rule.pattern, text):
        yield "pattern", "does not match required pattern"
    if rule.enum and text not in map(plain_print, rule.enum):
        yield "enum", f"must be one of: {plain_print(list(rule.enum))}"


def _matches(pattern: str, text: str) -> bool:
    try:
        return regex.matches(pattern, text)
    except ValueError:
        return False


def _number_limits(rule: Rule, number: float) -> Faults:
    if rule.minimum is not None and number < rule.minimum:
        yield "min", f"must be at least {plain_print(float(rule.minimum))}"
    if rule.maximum is not None and number > rule.maximum:
        yield "max", f"must be at most {plain_print(float(rule.maximum))}"


def _list_limits(rule: Rule, entries: list[Any]) -> Faults:
    if rule.min_items is not None and len(entries) < rule.min_items:
        yield "minItems", f"must have at least {rule.min_items} items"
    if rule.max_items is not None and len(entries) > rule.max_items:
        yield "maxItems", f"must have at most {rule.max_items} items"


class _Type(NamedTuple):
    wanted: str
    accepted: tuple[type, ...]
    limits: Callable[[Rule, Any], Faults] | None = None
    format_fault: Callable[[Any], str] | None = None


_TYPES = {
    "string": _Type("string", (str,), _text_limits),
    "integer": _Type("integer", (int,), _number_limits),
    "number": _Type("number", (int, float), _number_limits),
    "boolean": _Type("boolean", (bool,)),
    "array": _Type("array", (list,), _list_limits),
    "object": _Type("object", (dict,)),
    "email": _Type("string for email", (str,), _text_limits, formats.email_fault),
    "url": _Type("string for URL", (str,), _text_limits, formats.url_fault),
    "uuid": _Type("string for UUID", (str,), None, formats.uuid_fault),
    "date": _Type("string for date", (str,), None, formats.date_fault),
}
