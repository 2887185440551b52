"""How a built-in function is declared: what it does, and what the checker demands of its arguments."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from typing import Any, NamedTuple

from kdeps_test.workflow.expr.errors import Fault
from kdeps_test.workflow.expr.frame import Frame
from kdeps_test.workflow.expr.scope import Signature
from kdeps_test.workflow.expr.types import ANY, Type, check_call
from kdeps_test.workflow.expr.values import as_int, as_text

# Given the function's name and the types and offsets of its arguments, it gives the result's type or raises `Fault`.
Check = Callable[[str, Sequence[Type], Sequence[int]], Type]

ANY_COUNT = range(1, 2**31)
NUMBER_KINDS = ("int", "int64", "uint8", "float64")
LIST_KINDS = ("slice", "array")

_CONVERSIONS: dict[str, Callable[[Any], Any]] = {"string": as_text, "int": as_int}


class Builtin(NamedTuple):
    call: Callable[..., Any]
    check: Check
    counts: Container[int] = (1,)
    # Whether the list that it gives is charged to the memory budget.
    is_charged: bool = False
    wants_frame: bool = False

    def runner(self, name: str, count: int) -> Callable[[Frame, list[Any]], Any]:
        call = self.call

        def refuse(_: Frame, __: list[Any]) -> Any:
            raise Fault(f"invalid number of arguments for {name} (got {count})")

        if count not in self.counts:
            return refuse
        if self.wants_frame:
            return lambda frame, arguments: call(frame, *arguments)
        if self.is_charged:
            return lambda frame, arguments: frame.admit(call(*arguments))
        return lambda _, arguments: call(*arguments)


def overloads(result: str, *forms: tuple[str, ...]) -> Check:
    """Make the type check of a function that has several forms.

    The arguments must fit one list of parameters; otherwise the fault is that of the last.
    """

    def check(name: str, arguments: Sequence[Type], offsets: Sequence[int]) -> Type:
        faults = []
        for form in forms:
            try:
                return check_call(name, Signature(form, result=result), arguments, offsets)
            except Fault as fault:
                faults.append((len(form) == len(arguments), fault))
        nearest = next((fault for has_count, fault in faults if has_count), faults[-1][1])
        raise Fault(faults[-1][1].message, nearest.explanation, faults[-1][1].offset)

    return check


def typed(call: Callable[..., Any], result: str, *forms: tuple[str, ...]) -> Builtin:
    """A function that gets its `string` arguments as text and its `int` ones as integers, or fails."""
    conversions = {len(form): [_CONVERSIONS.get(name, _unchanged) for name in form] for form in forms}

    def converted(*arguments: Any) -> Any:
        return call(*[convert(value) for convert, value in zip(conversions[len(arguments)], arguments, strict=True)])

    return Builtin(converted, overloads(result, *forms), counts=conversions)


def _unchanged(value: Any) -> Any:
    return value


def demand_count(name: str, arguments: Sequence[Type], count: int) -> None:
    if len(arguments) != count:
        explanation = f"{name} takes {count} argument{'s' * (count != 1)}, not {len(arguments)}"
        raise Fault(f"invalid number of arguments (expected {count}, got {len(arguments)})", explanation)


def demand_kind(name: str, argument: Type, kinds: Container[str], complaint: str) -> None:
    if not argument.is_unknown and argument.kind not in kinds:
        shown = "%!s(<nil>)" if argument.is_nil else argument.name
        raise Fault(complaint.format(name=name, type=shown), f"{name} does not work on {argument.in_words}")


def bare(argument: Type) -> Type:
    """The type without what is known of its elements."""
    return ANY if argument.is_unknown else Type(argument.name)


def one_of_kinds(
    kinds: Container[str],
    result: Type | Callable[[Type], Type],
    complaint: str = "invalid argument for {name} (type {type})",
) -> Check:
    def check(name: str, arguments: Sequence[Type], _: Sequence[int]) -> Type:
        demand_count(name, arguments, 1)
        demand_kind(name, arguments[0], kinds, complaint)
        return result if isinstance(result, Type) else result(arguments[0])

    return check
