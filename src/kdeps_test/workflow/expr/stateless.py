"""kdeps' own functions that depend on nothing but their arguments."""

from __future__ import annotations

import hmac
from collections.abc import Callable
from typing import Any

from kdeps_test.golang import json
from kdeps_test.golang.numbers import parse_float
from kdeps_test.golang.printing import plain_print, type_name
from kdeps_test.golang.urls import query_escape
from kdeps_test.golang.values import Struct, to_bytes
from kdeps_test.workflow.expr.html_selection import select, selected_text
from kdeps_test.workflow.expr.scope import ANY, MAP, STRING, Function, Signature
from kdeps_test.workflow.expr.values import as_text

_LIST = "[]interface {}"
_NUMBERS = ("int", "int64", "float64")


def walk(value: Any, keys: list[str]) -> Any:
    """What lies at the end of a path through ordinary maps, or None."""
    for key in keys:
        if type_name(value) != MAP:
            return None
        value = value.get(key)
    return value


def _without_functions(value: Any) -> Any:
    """A copy, in which a list or map that was never allocated is an empty one."""
    name = type_name(value)
    if name == MAP and not isinstance(value, Struct):
        return {key: _without_functions(member) for key, member in value.items() if not isinstance(member, Function)}
    return [_without_functions(element) for element in value] if name == _LIST else value


def _json(value: Any) -> str:
    try:
        return json.encode(_without_functions(value))
    except json.JsonError:
        return plain_print(value)


def _debug(value: Any) -> str:
    try:
        return json.encode(value, indent="  ")
    except json.JsonError as error:
        return f"(error marshaling: {error})"


def _from_json(value: Any) -> Any:
    try:
        return json.decode(plain_print(value))
    except json.JsonError:
        return None


def _where(rows: Any, key: str, minimum: Any) -> Any:
    threshold = parse_float(minimum) if isinstance(minimum, str) else minimum
    if type_name(rows) != _LIST or type_name(threshold) not in _NUMBERS:
        return rows
    return [row for row in rows if type_name(score := walk(row, [key])) in _NUMBERS and not score < threshold]


def _hmac_sha256(key: Any, data: Any) -> str:
    return hmac.new(to_bytes(plain_print(key)), to_bytes(plain_print(data)), "sha256").hexdigest()


def _html_text(page: Any, selector: Any) -> str:
    # Unlike a parameter that is declared as text, `as_text` does not take nil for empty text.
    return selected_text(as_text(page), as_text(selector))


def _html_find(page: Any, selector: Any) -> list[dict[str, str]]:
    return [element.attributes | {"text": element.text.strip()} for element in select(as_text(page), as_text(selector))]


def _function(call: Callable[..., Any], *parameters: str) -> Function:
    return Function(Signature(parameters), call)


FUNCTIONS = {
    "json": _function(_json, ANY),
    "toJSON": _function(_json, ANY),
    "fromJSON": _function(_from_json, ANY),
    "debug": _function(_debug, ANY),
    "urlencode": _function(lambda value: query_escape(plain_print(value)), ANY),
    "safe": _function(lambda value, path: walk(value, path.split(".")) if path else None, ANY, STRING),
    "where": _function(_where, ANY, STRING, ANY),
    "ternary": _function(lambda test, then, otherwise: then if test is True else otherwise, ANY, ANY, ANY),
    "default": _function(lambda value, fallback: fallback if value is None or value == "" else value, ANY, ANY),
}
LATER_FUNCTIONS = {
    "hmacSHA256": _function(_hmac_sha256, ANY, ANY),
    "htmlText": _function(_html_text, ANY, ANY),
    "htmlFind": _function(_html_find, ANY, ANY),
}
