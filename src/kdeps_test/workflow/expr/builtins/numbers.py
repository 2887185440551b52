"""The functions on numbers."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

from kdeps_test.golang.numbers import wrap
from kdeps_test.golang.printing import type_name
from kdeps_test.workflow.expr.builtins.declaring import (
    ANY_COUNT,
    NUMBER_KINDS,
    Builtin,
    bare,
    demand_kind,
    one_of_kinds,
    overloads,
)
from kdeps_test.workflow.expr.errors import Fault
from kdeps_test.workflow.expr.frame import Frame
from kdeps_test.workflow.expr.operators import Operator, greater, less, negate
from kdeps_test.workflow.expr.types import ANY, FLOAT, Type
from kdeps_test.workflow.expr.values import INTEGERS, NUMBERS, describe, elements_of

_BITS = 64


def _invalid(name: str, value: Any) -> Fault:
    hint = "; convert it with int() or float()" if isinstance(value, str) else ""
    explanation = f"{name} needs a number, but got {describe(value)}{hint}"
    return Fault(f"invalid argument for {name} (type {type_name(value)})", explanation)


def _absolute(value: Any) -> Any:
    if type(value) not in NUMBERS:
        raise _invalid("abs", value)
    return negate(value) if value < 0 else value


def _rounding(name: str, to_whole: Callable[[float], float]) -> Builtin:
    def call(value: Any) -> float:
        if type(value) not in NUMBERS:
            raise _invalid(name, value)
        return math.copysign(to_whole(float(value)), value) if math.isfinite(value) else float(value)

    return Builtin(call, one_of_kinds(NUMBER_KINDS, FLOAT))


def _half_away_from_zero(number: float) -> float:
    fraction, whole = math.modf(abs(number))
    return whole + (fraction >= 0.5)


def _is_numeric(value: Any) -> bool:
    """Whether it is a number. Durations, months and weekdays count here."""
    return isinstance(value, int | float) and not isinstance(value, bool)


def _extreme(name: str, is_beaten: Operator, *arguments: Any, in_list: bool = False) -> Any:
    best = None
    for argument in arguments:
        candidate = argument
        if (elements := elements_of(argument)) is not None:
            candidate = _extreme(name, is_beaten, *elements, in_list=True)
        elif type(argument) not in NUMBERS and (in_list or (len(arguments) > 1 and not _is_numeric(argument))):
            raise _invalid(name, argument)
        if best is None or (candidate is not None and is_beaten(best, candidate)):
            best = candidate
    return best


def _floats(name: str, values: Sequence[Any], found: list[float]) -> list[float]:
    for value in values:
        if _is_numeric(value):
            found.append(float(value))
        elif (elements := elements_of(value)) is not None:
            _floats(name, elements, found)
        else:
            raise _invalid(name, value)
    return found


def _mean(*arguments: Any) -> float:
    numbers = _floats("mean", arguments, [])
    # Not `sum`, which rounds differently from Python 3.12 on.
    return reduce(operator.add, numbers, 0.0) / max(len(numbers), 1)


def _median(*arguments: Any) -> float:
    numbers = sorted(_floats("median", arguments, []), key=lambda number: (number == number, number)) or [0.0]
    middle = len(numbers) // 2
    return numbers[middle] if len(numbers) % 2 else (numbers[middle - 1] + numbers[middle]) / 2


def _check_aggregate(name: str, arguments: Sequence[Type], _: Sequence[int]) -> Type:
    """Check the argument types of a function such as `max`.

    The result is believed to be of the first argument's type, even that of `mean`.
    """
    if not arguments:
        raise Fault(f"not enough arguments to call {name}")
    for argument in arguments:
        if argument.is_unknown or argument.is_list:
            return ANY
        demand_kind(name, argument, NUMBER_KINDS, "invalid argument for {name} (type {type})")
    return arguments[0]


def _aggregate(function: Callable[..., Any]) -> Builtin:
    def call(frame: Frame, *arguments: Any) -> Any:
        return function(*frame.check_size(list(arguments)))

    return Builtin(call, _check_aggregate, ANY_COUNT, wants_frame=True)


def _bitwise(name: str, function: Callable[..., int], count: int = 2) -> Builtin:
    def call(*arguments: Any) -> int:
        for argument in arguments:
            if type(argument) not in INTEGERS:
                explanation = f"{name} needs integers, but got {describe(argument)}; convert it with int()"
                raise Fault(f"cannot use {type_name(argument)} as argument (type int) to call {name}", explanation)
        return wrap(function(*[int(argument) for argument in arguments]))

    return Builtin(call, overloads("int", ("int",) * count), counts=(count,))


def _distance(bits: int) -> int:
    if bits < 0:
        raise Fault(f"invalid operation: negative shift count {bits} (type int)")
    return min(bits, _BITS)


_BITWISE: dict[str, Callable[[int, int], int]] = {
    "bitand": operator.and_,
    "bitor": operator.or_,
    "bitxor": operator.xor,
    "bitnand": lambda number, mask: number & ~mask,
    "bitshl": lambda number, bits: number << _distance(bits),
    "bitshr": lambda number, bits: number >> _distance(bits),
    "bitushr": lambda number, bits: number % (1 << _BITS) >> _distance(bits),
}

BUILTINS = {
    "abs": Builtin(_absolute, one_of_kinds(NUMBER_KINDS, bare)),
    "ceil": _rounding("ceil", math.ceil),
    "floor": _rounding("floor", math.floor),
    "round": _rounding("round", _half_away_from_zero),
    "max": _aggregate(partial(_extreme, "max", less)),
    "min": _aggregate(partial(_extreme, "min", greater)),
    "mean": _aggregate(_mean),
    "median": _aggregate(_median),
    "bitnot": _bitwise("bitnot", operator.invert, count=1),
    **{name: _bitwise(name, function) for name, function in _BITWISE.items()},
}
