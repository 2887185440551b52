"""What the operators do to values."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from typing import Any

from kdeps_test.golang import regex
from kdeps_test.golang.durations import Duration
from kdeps_test.golang.numbers import MAX_INT, MIN_INT, power, remainder, wrap
from kdeps_test.golang.printing import type_name
from kdeps_test.golang.times import Time, Zone
from kdeps_test.golang.values import Record, to_bytes, to_text
from kdeps_test.workflow.expr.errors import Fault
from kdeps_test.workflow.expr.limits import check_value_size
from kdeps_test.workflow.expr.scope import Function
from kdeps_test.workflow.expr.values import (
    INTEGERS,
    NUMBERS,
    Byte,
    as_text,
    describe,
    elements_of,
    is_nil,
    mend,
    wrong_type,
)

Operator = Callable[[Any, Any], Any]

_ANY_LIST = "[]interface {}"
_COMPARABLE_WITH_ANY_LIST = (_ANY_LIST, "[]string", "[]int", "[]uint8")
_FACTORS = NUMBERS | {Duration}


def mismatch_hint(symbol: str, type_names: set[str]) -> str:
    if symbol == "%" and "float64" in type_names:
        return "; numbers from JSON are floats, so convert with int()"
    if "string" in type_names and type_names & {"int", "int64", "float64"}:
        return "; convert one side with string(), int() or float()"
    if "<nil>" in type_names:
        return "; give it a fallback, as in (x ?? 0)"
    return "; join lists with concat()" if symbol == "+" and _ANY_LIST in type_names else ""


def _mismatch(left: Any, symbol: str, right: Any) -> Fault:
    hint = mismatch_hint(symbol, {type_name(left), type_name(right)})
    explanation = f"`{symbol}` does not work on {describe(left)} and {describe(right)}{hint}"
    return Fault(f"invalid operation: {type_name(left)} {symbol} {type_name(right)}", explanation)


def equal(left: Any, right: Any) -> bool:
    """Evaluate `==`. 1 equals 1.0, in lists too, but not inside maps."""
    if isinstance(left, (str, Time)):
        return bool(left == right)
    if type(left) in NUMBERS and type(right) in NUMBERS:
        return bool(left == right if type(left) is type(right) else float(left) == float(right))
    names = (type_name(left), type_name(right))
    if _ANY_LIST in names and names[0] in _COMPARABLE_WITH_ANY_LIST and names[1] in _COMPARABLE_WITH_ANY_LIST:
        return _all_pairs(equal, elements_of(left) or [], elements_of(right) or [])
    return (is_nil(left) and is_nil(right)) or _identical(left, right)


def _all_pairs(test: Operator, left: list[Any], right: list[Any]) -> bool:
    if len(left) != len(right):
        return False
    # A loop, because recursion through `all` would use the C stack.
    for pair in zip(left, right, strict=True):  # noqa: SIM110
        if not test(*pair):
            return False
    return True


def _identical(left: Any, right: Any) -> bool:
    if type_name(left) != type_name(right) or is_nil(left) != is_nil(right) or isinstance(left, Function):
        return False
    if isinstance(left, list):
        return _all_pairs(_identical, left, right)
    if isinstance(left, Mapping):
        shared = [right[key] for key in left if key in right]
        return len(left) == len(right) and _all_pairs(_identical, list(left.values()), shared)
    if isinstance(left, Record):
        return _identical(left.fields, right.fields)
    if isinstance(left, Time | Zone):
        return str(left) == str(right)
    return bool(left == right)


def equal_as(name: str) -> Operator:
    """Make the `==` for two sides that were inferred to be of this type. A side of another type is a fault."""

    def equal_or_fail(left: Any, right: Any) -> bool:
        for side in (left, right):
            if type_name(side) != name:
                raise wrong_type(side, name)
        return bool(left == right)

    return equal_or_fail


def _ordering(symbol: str, compare: Operator) -> Operator:
    def ordered(left: Any, right: Any) -> Any:
        if type(left) in NUMBERS and type(right) in NUMBERS:
            return compare(left, right) if type(left) is type(right) else compare(float(left), float(right))
        if isinstance(left, str) and isinstance(right, str):
            return compare(to_bytes(left), to_bytes(right))
        if isinstance(left, Time) and isinstance(right, Time):
            return compare(left.nanoseconds, right.nanoseconds)
        if isinstance(left, Duration) and isinstance(right, Duration):
            return compare(left, right)
        raise _mismatch(left, symbol, right)

    return ordered


def _wrapped(number: Any) -> Any:
    return wrap(number) if type(number) is int else number


def add(left: Any, right: Any) -> Any:
    if type(left) in NUMBERS and type(right) in NUMBERS:
        return _wrapped(left + right)
    if isinstance(left, str) and isinstance(right, str):
        check_value_size(len(left) + len(right))
        return left + right if left[-1:].isascii() else mend(left + right)
    for span, other in ((left, right), (right, left)):
        if isinstance(span, Duration) and isinstance(other, Time):
            return Time(other.nanoseconds + span, other.zone)
    if isinstance(left, Duration) and isinstance(right, Duration):
        return Duration(wrap(left + right))
    raise _mismatch(left, "+", right)


def subtract(left: Any, right: Any) -> Any:
    if type(left) in NUMBERS and type(right) in NUMBERS:
        return _wrapped(left - right)
    if isinstance(left, Time) and isinstance(right, Time):
        return Duration(max(MIN_INT, min(MAX_INT, left.nanoseconds - right.nanoseconds)))
    if isinstance(left, Time | Duration) and isinstance(right, Duration):
        return add(left, Duration(wrap(-right)))
    raise _mismatch(left, "-", right)


def _multiply(left: Any, right: Any) -> Any:
    if type(left) not in _FACTORS or type(right) not in _FACTORS:
        raise _mismatch(left, "*", right)
    product = _wrapped(left * right)
    return Duration(product) if type(product) is int and Duration in (type(left), type(right)) else product


def _divide(left: Any, right: Any) -> float:
    if type(left) not in NUMBERS or type(right) not in NUMBERS:
        raise _mismatch(left, "/", right)
    return float(left) / float(right) if right else float(left) * math.copysign(math.inf, right)


def _modulo(left: Any, right: Any) -> int:
    if type(left) not in INTEGERS or type(right) not in INTEGERS:
        raise _mismatch(left, "%", right)
    if right == 0:
        raise Fault("runtime error: integer divide by zero", "the right side of `%` is zero")
    return remainder(left, right)


def _raise_to(base: Any, exponent: Any) -> float:
    for side in (base, exponent):
        if type(side) not in NUMBERS:
            raise Fault(f"invalid operation: float({type_name(side)})", f"a power needs numbers, not {describe(side)}")
    return power(float(base), float(exponent))


def negate(value: Any) -> Any:
    if type(value) not in NUMBERS:
        raise Fault(f"invalid operation: - {type_name(value)}", f"`-` needs a number, but got {describe(value)}")
    return Byte(-value % 256) if isinstance(value, Byte) else type(value)(_wrapped(-value))


def _text_test(test: Callable[[bytes, bytes], bool]) -> Operator:
    return lambda text, part: (
        not (is_nil(text) or is_nil(part)) and test(to_bytes(as_text(text)), to_bytes(as_text(part)))
    )


def matches(text: Any, pattern: Any) -> bool:
    if is_nil(text) or is_nil(pattern):
        return False
    if not isinstance(text, str | bytes):
        raise Fault(wrong_type(text, "[]uint8").message, wrong_type(text, "string").explanation)
    try:
        return regex.matches(as_text(pattern), text if isinstance(text, str) else to_text(text))
    except regex.RegexError as error:
        raise Fault(str(error), f"{error}; patterns are RE2, which has no lookaround or back references") from None


less = _ordering("<", operator.lt)
greater = _ordering(">", operator.gt)

ARITHMETIC: dict[str, Operator] = {
    "+": add,
    "-": subtract,
    "*": _multiply,
    "/": _divide,
    "%": _modulo,
    "**": _raise_to,
    "^": _raise_to,
}
TESTS: dict[str, Operator] = {
    "<": less,
    ">": greater,
    "<=": _ordering("<=", operator.le),
    ">=": _ordering(">=", operator.ge),
    "contains": _text_test(operator.contains),
    "startsWith": _text_test(bytes.startswith),
    "endsWith": _text_test(bytes.endswith),
    "matches": matches,
}
