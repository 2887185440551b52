"""The values that only expressions make, and the demands that operations put on their operands."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from kdeps_test.golang.numbers import truncate
from kdeps_test.golang.printing import type_name
from kdeps_test.golang.time_layouts import MONTHS, WEEKDAYS
from kdeps_test.golang.values import AnyMap, Int64, NilList, NilMap, to_bytes, to_text
from kdeps_test.workflow.expr.errors import Fault
from kdeps_test.workflow.expr.limits import ELEMENT_SIZE, check_value_size


class Byte(int):
    go_type = "uint8"


class Month(int):
    go_type = "time.Month"

    def __str__(self) -> str:
        return MONTHS[self - 1]


class Weekday(int):
    go_type = "time.Weekday"

    def __str__(self) -> str:
        return WEEKDAYS[self]


class Pair(list[Any]):
    go_type = "[2]interface {}"


class PairList(list[Any]):
    go_type = "[][2]interface {}"


class Groups(AnyMap):
    go_type = "map[interface {}][]interface {}"


class IntSet(dict[int, None]):
    go_type = "map[int]struct {}"


# By exact type: to Go, a boolean, a duration or a month is no number.
INTEGERS = frozenset({int, Int64, Byte})
NUMBERS = INTEGERS | {float}

_PLAIN_WORDS = {
    "<nil>": "nil",
    "bool": "a boolean",
    "int": "an integer",
    "int64": "an integer",
    "uint8": "a byte",
    "float64": "a float",
    "string": "text",
    "time.Time": "a date",
    "time.Duration": "a duration",
    "time.Month": "a month",
    "time.Weekday": "a weekday",
    "*time.Location": "a time zone",
    "interface {}": "a value",
    "unknown": "a value",
}


def describe_type(name: str) -> str:
    """Plain words for one of Go's names of types."""
    for prefix, words in (("[", "a list"), ("map[", "a map"), ("func(", "a function")):
        if name.startswith(prefix):
            return words
    return _PLAIN_WORDS.get(name, f"a {name}")


def describe(value: Any) -> str:
    return "nil (a missing value)" if value is None else describe_type(type_name(value))


def is_nil(value: Any) -> bool:
    return value is None or isinstance(value, NilList | NilMap)


def elements_of(value: Any) -> list[Any] | None:
    """The elements of a list or of bytes; None for anything else."""
    if isinstance(value, bytes):
        check_value_size(ELEMENT_SIZE * len(value))
        return [Byte(byte) for byte in value]
    return value if isinstance(value, list) else None


def size_of(value: Any) -> int | None:
    """How many elements, entries or bytes there are; None if the value has none."""
    if isinstance(value, str):
        return len(to_bytes(value))
    return len(value) if isinstance(value, list | bytes | Mapping) else None


def mend(text: str) -> str:
    """Make characters of any bytes that were apart and have come together."""
    return text if text.isascii() else to_text(to_bytes(text))


def wrong_type(value: Any, wanted: str) -> Fault:
    found = "nil" if value is None else type_name(value)
    explanation = f"this needs {describe_type(wanted)}, but got {describe(value)}"
    if wanted == "bool":
        explanation += "; compare the value, as in `x != nil`, or choose a fallback with `??`"
    return Fault(f"interface conversion: interface {{}} is {found}, not {wanted}", explanation)


def as_text(value: Any) -> str:
    if not isinstance(value, str):
        raise wrong_type(value, "string")
    return value


def as_boolean(value: Any) -> bool:
    if not isinstance(value, bool):
        raise wrong_type(value, "bool")
    return value


def as_int(value: Any) -> int:
    """Convert a number to an integer. A float is truncated."""
    if type(value) not in NUMBERS:
        raise Fault(f"invalid operation: int({type_name(value)})", f"this needs a number, but got {describe(value)}")
    return truncate(value) if isinstance(value, float) else int(value)
