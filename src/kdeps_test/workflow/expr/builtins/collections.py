"""The functions on lists and maps."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import Any

from kdeps_test.golang.printing import plain_print, type_name
from kdeps_test.golang.values import AnyMap, NilList, Record
from kdeps_test.workflow.expr.access import fetch, map_key, take_slice
from kdeps_test.workflow.expr.builtins.declaring import (
    ANY_COUNT,
    LIST_KINDS,
    Builtin,
    bare,
    demand_count,
    demand_kind,
    one_of_kinds,
    overloads,
)
from kdeps_test.workflow.expr.errors import Fault
from kdeps_test.workflow.expr.frame import Frame
from kdeps_test.workflow.expr.methods import bound_method
from kdeps_test.workflow.expr.operators import equal
from kdeps_test.workflow.expr.ordering import ordered
from kdeps_test.workflow.expr.types import ANY, INT, LIST, UNKNOWN, Type, reflect_kind
from kdeps_test.workflow.expr.values import (
    NUMBERS,
    Pair,
    PairList,
    as_int,
    as_text,
    describe,
    elements_of,
    is_nil,
    size_of,
)

_SORTABLE = (LIST.name, "[]float64", "[]string", "[]int")


def _length(value: Any) -> int:
    if not isinstance(value, str | list | bytes | Mapping):
        hint = "; give it a fallback, as in len(x ?? '')" if value is None else ""
        raise Fault(f"invalid argument for len (type {type_name(value)})", f"{describe(value)} has no length{hint}")
    return len(value)


def _at_end(index: int, value: Any) -> Any:
    try:
        return fetch(value, index)
    except Fault:
        return None


def _get(owner: Any, key: Any) -> Any:
    """Like `owner[key]`, but nil where that finds nothing."""
    if isinstance(owner, Mapping):
        return owner.get(map_key(owner, key))
    if size_of(owner) is not None:
        return _at_end(as_int(key), owner)
    if reflect_kind(owner) in ("struct", "ptr"):
        as_text(key)
    if isinstance(owner, Record):
        return owner.fields.get(key)
    return bound_method(owner, key) if isinstance(key, str) else None


def _check_get(name: str, arguments: Sequence[Type], offsets: Sequence[int]) -> Type:
    demand_count(name, arguments, 2)
    owner, key = arguments
    if owner.is_unknown:
        return UNKNOWN
    if not owner.is_list and owner.kind != "map":
        raise Fault(f"type {owner} does not support indexing", f"cannot index {owner.in_words}", offsets[0])
    if owner.is_list and not (key.is_unknown or key.is_integer):
        raise Fault(f"non-integer slice index {key}", offset=offsets[1])
    if owner.kind == "map" and not (key.is_unknown or key.fits(owner.key)):
        raise Fault(f"cannot use {key} to get an element from {owner}", offset=offsets[1])
    return owner.element


def _elements(value: Any, complaint: str) -> list[Any]:
    elements = elements_of(value)
    if elements is None:
        raise Fault(complaint.format(type=reflect_kind(value)), f"this needs a list, but got {describe(value)}")
    return elements


def _take(value: Any, count: Any) -> Any:
    _elements(value, "cannot take from {type}")
    if reflect_kind(count) not in ("int", "int64"):
        explanation = f"take needs an integer, but got {describe(count)}; convert it with int()"
        raise Fault(f"cannot take {reflect_kind(count)} elements", explanation)
    if isinstance(value, Pair):
        raise Fault("reflect.Value.Slice: slice of unaddressable array", "take does not work on a pair")
    if count < 0:
        raise Fault("reflect.Value.Slice: slice index out of bounds", "cannot take fewer than no elements")
    return take_slice(value, int(count), 0)


def _check_take(name: str, arguments: Sequence[Type], _: Sequence[int]) -> Type:
    demand_count(name, arguments, 2)
    demand_kind(name, arguments[0], LIST_KINDS, "cannot take from {type}")
    demand_kind(name, arguments[1], ("int", "int64"), "cannot take {type} elements")
    return bare(arguments[0])


def _concat(frame: Frame, *values: Any) -> Any:
    lists = [_elements(value, "cannot concat {type}") for value in values]
    frame.spend(sum(map(len, lists)))
    return frame.check_size([element for elements in lists for element in elements] or NilList())


def _check_concat(name: str, arguments: Sequence[Type], _: Sequence[int]) -> Type:
    if not arguments:
        raise Fault("invalid number of arguments (expected at least 1, got 0)")
    for argument in arguments:
        demand_kind(name, argument, LIST_KINDS, "cannot concat {type}")
    return LIST


def _flatten(elements: list[Any], flat: list[Any]) -> list[Any]:
    for element in elements:
        if (inner := elements_of(element)) is None:
            flat.append(element)
        else:
            _flatten(inner, flat)
    return flat


def _unique(elements: list[Any]) -> list[Any]:
    kept = []
    alike: dict[Hashable, list[Any]] = {}
    for element in elements:
        candidates = alike.setdefault(_fingerprint(element), [])
        if not any(equal(element, candidate) for candidate in candidates):
            kept.append(element)
            # What holds a NaN or a function equals nothing, and would only lengthen later searches.
            candidates += [element] if equal(element, element) else []
    return kept


def _fingerprint(value: Any) -> int:
    """A hash that is the same for any two values that are equal."""
    if type(value) in NUMBERS:
        return hash(float(value))
    if is_nil(value) or size_of(value) == 0:
        return 0
    if (elements := elements_of(value)) is not None:
        return hash(tuple([_fingerprint(element) for element in elements]))
    if isinstance(value, Mapping):
        return sum([hash((key, _fingerprint(member))) for key, member in value.items()])
    return hash(value if isinstance(value, str | int) else getattr(value, "nanoseconds", 0))


def _sort(value: Any, order: Any = "asc") -> list[Any]:
    if not isinstance(order, str):
        raise Fault(f"sort order argument must be a string (got {type_name(order)})")
    if order not in ("asc", "desc"):
        raise Fault(f"invalid order {order}, expected asc or desc")
    if type_name(value) not in _SORTABLE:
        return NilList()
    return ordered(value, value, order == "desc")


def _from_pairs(value: Any) -> AnyMap:
    result = AnyMap()
    for pair in _elements(value, "cannot transform {type} from pairs"):
        parts = elements_of(pair)
        if parts is None or len(parts) != 2:
            message = f"invalid pair {'' if parts is None else 'length '}{plain_print(pair)}"
            raise Fault(message, "fromPairs needs a list of [key, value] lists")
        result[map_key(result, parts[0])] = parts[1]
    return result


def _on_list(function: Callable[[list[Any]], Any], complaint: str, is_charged: bool = True) -> Builtin:
    check = one_of_kinds(LIST_KINDS, LIST, complaint)
    return Builtin(lambda value: function(_elements(value, complaint)), check, is_charged=is_charged)


def _on_entries(function: Callable[[list[tuple[Any, Any]]], Any], complaint: str) -> Builtin:
    """Make a built-in of a function over a map's entries.

    Go gives a map's entries in random order; here they come by key.
    """

    def call(value: Any) -> Any:
        if not isinstance(value, Mapping):
            raise Fault(complaint.format(type=reflect_kind(value)), f"this needs a map, but got {describe(value)}")
        return function(sorted(value.items(), key=lambda entry: plain_print(entry[0])))

    return Builtin(call, one_of_kinds(("map",), LIST, complaint))


def _declared_element(collection: Type) -> Type:
    return ANY if collection.is_unknown else bare(collection).element


BUILTINS = {
    "len": Builtin(_length, one_of_kinds((*LIST_KINDS, "map", "string"), INT)),
    "get": Builtin(_get, _check_get, counts=(2,)),
    **{
        name: Builtin(
            partial(_at_end, index),
            one_of_kinds(LIST_KINDS, _declared_element, "cannot get {name} element from {type}"),
        )
        for name, index in (("first", 0), ("last", -1))
    },
    "take": Builtin(_take, _check_take, counts=(2,)),
    "concat": Builtin(_concat, _check_concat, ANY_COUNT, wants_frame=True),
    "reverse": _on_list(lambda elements: elements[::-1], "cannot reverse {type}"),
    "flatten": _on_list(lambda elements: _flatten(elements, []), "cannot flatten {type}"),
    "uniq": _on_list(_unique, "cannot uniq {type}", is_charged=False),
    "sort": Builtin(
        _sort,
        overloads(LIST.name, *[(name, *order) for order in (("string",), ()) for name in _SORTABLE]),
        counts=(1, 2),
        is_charged=True,
    ),
    "keys": _on_entries(lambda entries: [key for key, _ in entries], "cannot get keys from {type}"),
    "values": _on_entries(lambda entries: [value for _, value in entries], "cannot get values from {type}"),
    "toPairs": _on_entries(lambda entries: PairList(map(Pair, entries)), "cannot transform {type} to pairs"),
    "fromPairs": Builtin(
        _from_pairs, one_of_kinds(LIST_KINDS, Type(AnyMap.go_type), "cannot transform {type} from pairs")
    ),
}
