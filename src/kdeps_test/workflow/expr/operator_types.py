"""Which types each operator takes, and which it gives."""

from __future__ import annotations

from kdeps_test.workflow.expr.errors import Fault
from kdeps_test.workflow.expr.operators import mismatch_hint
from kdeps_test.workflow.expr.types import BOOL, DURATION, FLOAT, INT, LIST, NIL, STRING, TIME, UNKNOWN, Type, list_of

_INTEGER, _FLOAT, _TEXT, _TIME, _SPAN = "integer", FLOAT.name, STRING.name, TIME.name, DURATION.name
_Results = dict[tuple[str, str], Type]


def _numbers(whole: Type, fractional: Type) -> _Results:
    mixed = dict.fromkeys([(_INTEGER, _FLOAT), (_FLOAT, _INTEGER), (_FLOAT, _FLOAT)], fractional)
    return {(_INTEGER, _INTEGER): whole, **mixed}


_SUMS = _numbers(INT, FLOAT) | {(_SPAN, _SPAN): DURATION}
_SCALED = dict.fromkeys([(_SPAN, _INTEGER), (_SPAN, _FLOAT), (_INTEGER, _SPAN), (_FLOAT, _SPAN)], DURATION)
_ORDERED = _numbers(BOOL, BOOL) | {(same, same): BOOL for same in (_TEXT, _TIME, _SPAN)}

# The result for each pair of known types, and the result when a side is unknown and the other could fit.
_RULES: dict[str, tuple[_Results, Type]] = {
    **dict.fromkeys(["and", "&&", "or", "||"], ({(BOOL.name, BOOL.name): BOOL}, BOOL)),
    **dict.fromkeys(["<", ">", "<=", ">="], (_ORDERED, BOOL)),
    **dict.fromkeys(["/", "**", "^"], (_numbers(FLOAT, FLOAT), FLOAT)),
    **dict.fromkeys(["contains", "startsWith", "endsWith"], ({(_TEXT, _TEXT): BOOL}, BOOL)),
    "matches": ({(_TEXT, _TEXT): BOOL, ("[]uint8", _TEXT): BOOL}, BOOL),
    "+": (_SUMS | {(_TEXT, _TEXT): STRING, (_TIME, _SPAN): TIME, (_SPAN, _TIME): TIME}, UNKNOWN),
    "-": (_SUMS | {(_TIME, _TIME): DURATION, (_TIME, _SPAN): TIME}, UNKNOWN),
    "*": (_SUMS | _SCALED, UNKNOWN),
    "%": ({(_INTEGER, _INTEGER): INT}, INT),
    "..": ({(_INTEGER, _INTEGER): list_of(INT)}, list_of(INT)),
}


def unary_type(operator: str, operand: Type) -> Type:
    if operator in ("!", "not"):
        if operand.is_unknown or operand == BOOL:
            return BOOL
    elif operand.is_unknown or operand.is_number:
        return UNKNOWN if operand.is_unknown else operand
    hint = f"; it binds tightly, so write {operator} (a > b)" if operator in ("!", "not") else ""
    explanation = f"`{operator}` does not work on {operand.in_words}{hint}"
    raise Fault(f"invalid operation: {operator} (mismatched type {operand})", explanation)


def binary_type(operator: str, left: Type, right: Type) -> Type:
    left, right = (Type(side.name[1:]) if side.kind == "ptr" else side for side in (left, right))
    if operator == "??":
        if left.is_nil:
            return right
        return left if right.is_nil or right.fits(left) else UNKNOWN
    if operator in ("==", "!=", "in"):
        are_comparable = _can_hold(right, left) if operator == "in" else left.can_equal(right)
        result = BOOL if are_comparable else None
    else:
        result = _by_rule(operator, left, right)
    if result is None:
        hint = mismatch_hint(operator, {left.name, right.name})
        if operator == "in" and right == STRING:
            hint = "; write `text contains part`"
        explanation = f"`{operator}` does not work on {left.in_words} and {right.in_words}{hint}"
        raise Fault(f"invalid operation: {operator} (mismatched types {left} and {right})", explanation)
    return result


def _by_rule(operator: str, left: Type, right: Type) -> Type | None:
    results, when_unknown = _RULES[operator]
    known = [_INTEGER if side.is_integer else side.name for side in (left, right) if not side.is_unknown]
    if len(known) == 2:
        return results.get((known[0], known[1]))
    return when_unknown if all((name, name) in results or (name, _SPAN) in results for name in known) else None


def _can_hold(owner: Type, needle: Type) -> bool:
    if owner.kind == "map" and not needle.is_unknown and not needle.fits(owner.key):
        explanation = f"this looks for {needle.in_words} among the keys of a map, which are text"
        raise Fault(f"cannot use {needle} as type {owner.key} in map key", explanation)
    if owner.is_list and not needle.can_equal(owner.element):
        explanation = f"this looks for {needle.in_words} in a list in which each element is {owner.element.in_words}"
        raise Fault(f"cannot use {needle} as type {owner.element} in array", explanation)
    if owner.kind == "struct":
        return needle.is_unknown or needle == STRING
    return owner.is_list or owner.kind == "map" or owner.is_unknown or (owner == STRING and needle.is_unknown)


def either_type(first: Type, second: Type) -> Type:
    """The type of a conditional that has these two branches."""
    if NIL in (first, second):
        return second if first.is_nil else first
    if not first.fits(second):
        return UNKNOWN
    if (
        first.is_list
        and second.is_list
        and not (first.element.fits(second.element) and second.element.fits(first.element))
    ):
        return LIST
    return first
