"""The functions that turn a value into another type."""

from __future__ import annotations

import base64
import re
from collections.abc import Callable
from typing import Any

from kdeps_test.errors import NotBuilt
from kdeps_test.golang import json
from kdeps_test.golang.numbers import parse_float, parse_int
from kdeps_test.golang.printing import plain_print, quote, type_name
from kdeps_test.golang.values import to_bytes, to_text
from kdeps_test.workflow.expr.builtins.declaring import NUMBER_KINDS, Builtin, one_of_kinds, typed
from kdeps_test.workflow.expr.errors import Fault
from kdeps_test.workflow.expr.scope import ANY, STRING
from kdeps_test.workflow.expr.types import FLOAT, INT, reflect_kind
from kdeps_test.workflow.expr.values import NUMBERS, as_int, describe

_TYPE_WORDS = {"invalid": "nil", "int64": "int", "uint8": "uint", "float64": "float", "slice": "array"}
_BASE64_START = r"(?:[A-Za-z0-9+/]{4})*+(?P<tail>[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?"


def _type(value: Any) -> str:
    name, kind = type_name(value).removeprefix("*"), reflect_kind(value)
    return name if "." in name and kind not in ("slice", "map", "func") else _TYPE_WORDS.get(kind, kind)


def _cannot_convert(name: str, value: Any) -> Fault:
    if isinstance(value, str):
        wanted = "a whole number; int(float(x)) cuts off a fraction" if name == "int" else "a number"
        return Fault(f"invalid operation: {name}({value})", f"{quote(value)} is not {wanted}")
    explanation = f"{name} cannot convert {describe(value)}"
    if value is None and name == "int":
        return Fault("reflect: call of reflect.Value.Type on zero Value", explanation)
    return Fault(f"invalid operation: {name}({type_name(value)})", explanation)


def _to_int(value: Any) -> int:
    if isinstance(value, float):
        return as_int(value)
    number = parse_int(value) if isinstance(value, str) else value
    if isinstance(number, bool) or not isinstance(number, int):
        raise _cannot_convert("int", value)
    return int(number)


def _to_float(value: Any) -> float:
    number: Any = parse_float(value) if isinstance(value, str) else value
    if type(number) not in NUMBERS:
        raise _cannot_convert("float", value)
    return float(number)


def _to_string(value: Any) -> str:
    if type_name(value).endswith("time.Location"):
        raise NotBuilt(
            "string() of a time zone prints Go's memory, which is not supported", alternative="use .String()"
        )
    return plain_print(value)


def _from_base64(text: str) -> str:
    compact = text.replace("\r", "").replace("\n", "")
    valid = re.match(_BASE64_START, compact)
    end = valid.end() if valid else 0
    if end < len(compact):
        stray = None if valid and valid["tail"] else re.search("[^A-Za-z0-9+/]", compact[end:])
        position = end + (stray.start() if stray else 0)
        raise Fault(f"illegal base64 data at input byte {position}", "the text is not standard base64 with `=` padding")
    return to_text(base64.b64decode(compact))


def _with_json_faults(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def call(value: Any) -> Any:
        try:
            return function(value)
        except json.JsonError as error:
            raise Fault(str(error)) from None

    return call


BUILTINS = {
    "type": typed(_type, STRING, (ANY,)),
    "int": Builtin(_to_int, one_of_kinds((*NUMBER_KINDS, STRING), INT)),
    "float": Builtin(_to_float, one_of_kinds((*NUMBER_KINDS, STRING), FLOAT)),
    "string": typed(_to_string, STRING, (ANY,)),
    "toBase64": typed(lambda text: base64.b64encode(to_bytes(text)).decode(), STRING, (STRING,)),
    "fromBase64": typed(_from_base64, STRING, (STRING,)),
    "toJSON": typed(_with_json_faults(lambda value: json.encode(value, "  ")), STRING, (ANY,)),
    "fromJSON": typed(_with_json_faults(json.decode), ANY, (STRING,)),
}
