"""Evaluating a chat's fields and decoding its JSON, with failures in kdeps' words."""

from __future__ import annotations

import re
from typing import Any

from kdeps_test.errors import ResourceError
from kdeps_test.golang import json
from kdeps_test.workflow.actions import fields
from kdeps_test.workflow.actions.context import ActionContext

_JSON_KINDS = {dict: "object", list: "array", str: "string", float: "number", bool: "bool"}
_GO_TYPES: dict[type, str] = {dict: "map[string]interface {}", list: "[]interface {}"}


def evaluate(context: ActionContext, source: str, what: str) -> str:
    """Text that kdeps takes for a path, such as `/a` or `Q: {{ q }}.`, is used as written."""
    if source.startswith("/") or (source.encode(errors="replace")[1:2] == b":" and re.search(r"[./\\]", source)):
        return source
    return fields.evaluate(context, source, what)


def decode(text: str, kind: type, *, first_only: bool = False) -> Any:
    """JSON that must be a `dict` or a `list`, or null. `first_only` ignores what follows, as a Go stream does."""
    try:
        value = json.decode(text, first_only)
    except ValueError as error:
        raise ResourceError(str(error)) from None
    if value is not None and not isinstance(value, kind):
        found = _JSON_KINDS[type(value)]
        raise ResourceError(f"json: cannot unmarshal {found} into Go value of type {_GO_TYPES[kind]}")
    return value


def dig(value: Any, *path: str | int) -> Any:
    """What is at the path in data of any shape, or None."""
    for step in path:
        if isinstance(step, int):
            value = value[step] if isinstance(value, list) and step < len(value) else None
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def text_at(value: Any, *path: str | int) -> str:
    """The text at the path. Empty if there is something else, or nothing."""
    found = dig(value, *path)
    return found if isinstance(found, str) else ""
