"""Reaching into values: fields, indexes, slices, membership and calls. No Python attribute is ever reached."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from kdeps_test.errors import NotBuilt
from kdeps_test.golang.durations import Duration
from kdeps_test.golang.printing import plain_print, type_name
from kdeps_test.golang.times import ZERO_TIME, Time, Zone
from kdeps_test.golang.values import AnyMap, NilList, Record, StringMap, to_bytes, to_text
from kdeps_test.workflow.expr.errors import Fault
from kdeps_test.workflow.expr.methods import bound_method
from kdeps_test.workflow.expr.operators import equal
from kdeps_test.workflow.expr.scope import ANY, STRING, Function
from kdeps_test.workflow.expr.values import (
    NUMBERS,
    Byte,
    Groups,
    IntSet,
    Pair,
    as_int,
    describe,
    describe_type,
    elements_of,
    size_of,
)

_ZERO_VALUES = {STRING: "", "int": 0, "time.Duration": Duration(0), "time.Time": ZERO_TIME, "[]uint8": b""}


def _zero_value(owner: Mapping[Any, Any]) -> Any:
    """What this map gives for a key that it lacks."""
    if isinstance(owner, StringMap):
        return ""
    return NilList() if isinstance(owner, Groups) else None


def fetch(owner: Any, key: Any) -> Any:
    if type(owner) is dict and type(key) is str:
        return owner.get(key)
    if isinstance(owner, Mapping):
        return owner.get(map_key(owner, key), _zero_value(owner))
    if isinstance(owner, list | str | bytes):
        return _element(owner, key)
    if isinstance(key, str):
        if isinstance(owner, Record) and key in owner.fields:
            return owner.fields[key]
        if method := bound_method(owner, key):
            return method
    shown = plain_print(key)
    explanation = (f"cannot read `{shown}` of {describe(owner)}") + (
        "; write `?.` if it may be missing" if owner is None else ""
    )
    raise Fault(f"cannot fetch {shown} from {type_name(owner)}", explanation)


def _element(owner: list[Any] | str | bytes, key: Any) -> Any:
    if type(key) not in NUMBERS:
        explanation = f"{describe(owner)} has only positions, and no field `{plain_print(key)}`"
        raise Fault(f"invalid operation: int({type_name(key)})", explanation)
    elements = to_bytes(owner) if isinstance(owner, str) else owner
    written = as_int(key)
    index = written + len(elements) if written < 0 else written
    if not 0 <= index < len(elements):
        explanation = f"there is no position {written} in {describe(owner)} of length {len(elements)}"
        raise Fault(f"index out of range: {index} (array length is {len(elements)})", explanation)
    return Byte(elements[index]) if isinstance(elements, bytes) else elements[index]


def map_key(owner: Mapping[Any, Any], key: Any) -> Any:
    """Check that this map can have the key, and give the key as the map holds it. Nil stands for "" or 0."""
    if isinstance(owner, AnyMap):
        if isinstance(key, Pair | Zone):
            raise NotBuilt("a pair or a time zone as the key of a map is not supported")
        if isinstance(key, list | Mapping | bytes | Function | Record):
            raise Fault(f"hash of unhashable type: {type_name(key)}", f"{describe(key)} cannot be a key")
        return key
    wanted = "int" if isinstance(owner, IntSet) else STRING
    if key is not None and type_name(key) != wanted:
        message = f"reflect.Value.MapIndex: value of type {type_name(key)} is not assignable to type {wanted}"
        raise Fault(message, f"this looks for {describe(key)} where there can only be {describe_type(wanted)}")
    return _ZERO_VALUES[wanted] if key is None else key


def length_for_slice(owner: Any) -> int:
    size = size_of(owner)
    if size is None:
        raise Fault(f"invalid argument for len (type {type_name(owner)})", f"cannot slice {describe(owner)}")
    return size


def take_slice(owner: Any, end: Any, start: Any) -> Any:
    """Evaluate `owner[start:end]`. Text is cut by bytes. The operands come in the order in which they are evaluated."""
    if not isinstance(owner, list | str | bytes):
        raise Fault(f"cannot slice {plain_print(start)}", f"cannot slice {describe(owner)}")
    bounds = slice(as_int(start), as_int(end))
    if isinstance(owner, str):
        return to_text(to_bytes(owner)[bounds])
    return owner[bounds] if isinstance(owner, Pair | bytes) else type(owner)(owner[bounds])


def is_in(needle: Any, owner: Any) -> bool:
    if isinstance(owner, Mapping):
        return map_key(owner, needle) in owner
    if isinstance(owner, list | bytes):
        return any(equal(element, needle) for element in elements_of(owner) or [])
    if isinstance(owner, Record | Time | Zone):
        if not isinstance(needle, str):
            raise Fault(f"cannot use {type_name(needle)} as field name of {type_name(owner)}")
        return isinstance(owner, Record) and needle in owner.fields
    if owner is None:
        return False
    hint = "; write `text contains part`" if isinstance(owner, str) else ""
    explanation = f"`in` looks through a list or a map, not {describe(owner)}{hint}"
    raise Fault(f'operator "in" not defined on {type_name(owner)}', explanation)


def call(callee: Any, arguments: Sequence[Any]) -> Any:
    """Call a function with the arguments, which must fit its signature.

    A nil argument becomes the zero value of its parameter's type.
    """
    if not isinstance(callee, Function):
        what = "nil" if callee is None else f"non-function of type {type_name(callee)}"
        raise Fault(f"invalid operation: cannot call {what}", f"this is {describe(callee)}, not a function")
    parameters, variadic = callee.signature.parameters, callee.signature.variadic
    if len(arguments) < len(parameters) or (len(arguments) > len(parameters) and not variadic):
        counts = f"expected {'at least ' if variadic else ''}{len(parameters)}, got {len(arguments)}"
        raise Fault(f"invalid number of arguments: {counts}")
    fitted = list(arguments)
    for position, argument in enumerate(arguments):
        wanted = parameters[position] if position < len(parameters) else variadic or ANY
        if argument is None:
            fitted[position] = _ZERO_VALUES.get(wanted)
        elif wanted != ANY and (found := type_name(argument)) != wanted:
            is_fixed = position < len(parameters)
            message = (
                f"Call using {found} as type {wanted}" if is_fixed else f"cannot use {found} as type {wanted} in Call"
            )
            explanation = f"argument {position + 1} must be {describe_type(wanted)}, but is {describe(argument)}"
            raise Fault(f"reflect: {message}", explanation)
    return callee.call(*fitted)
