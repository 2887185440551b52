"""Free-form values as a workflow writes them."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

_NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_BOOLEANS = {
    **dict.fromkeys(["1", "t", "T", "true", "True", "TRUE"], True),
    **dict.fromkeys(["0", "f", "F", "false", "False", "FALSE"], False),
}


def map_texts(written: Any, change: Callable[[str], Any]) -> Any:
    """A copy with each text changed, at any depth. Keys only lose their positions."""
    if isinstance(written, str):
        return change(written)
    if type(written) is dict:
        return {str(key): map_texts(value, change) for key, value in written.items()}
    if type(written) is list:
        return [map_texts(value, change) for value in written]
    return written


def is_truthy(flag: Any) -> bool:
    """Whether kdeps takes this value of a `success` flag for true."""
    if isinstance(flag, str):
        return flag.strip().lower() in ("true", "yes", "1", "on")
    return type(flag) in (bool, int, float) and flag != 0


def as_scalar(text: str, kind: str) -> bool | int | float:
    """A `boolean`, `integer` or `number` as Go reads one. Raises `ValueError`."""
    if kind == "boolean" and text in _BOOLEANS:
        return _BOOLEANS[text]
    if kind != "boolean" and re.fullmatch(_NUMBER, text):
        if kind == "number":
            return float(text)
        if float(text).is_integer() and abs(float(text)) < 2**63:
            return int(text) if text.lstrip("+-").isdigit() else int(float(text))
    raise ValueError(text)
