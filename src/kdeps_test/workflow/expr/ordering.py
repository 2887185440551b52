"""The order that `sort` and `sortBy` give."""

from __future__ import annotations

from typing import Any

from kdeps_test.workflow.expr import limits
from kdeps_test.workflow.expr.operators import less
from kdeps_test.workflow.expr.values import NUMBERS
from kdeps_test.workflow.golang.durations import Duration
from kdeps_test.workflow.golang.times import Time
from kdeps_test.workflow.golang.values import to_bytes

_ALWAYS_STABLE = 12


def ordered(keys: list[Any], descending: bool, ties_matter: bool) -> list[int]:
    """The positions of the keys in their order. Go's own algorithm runs only where the outcome depends on it."""
    plain = _plain_keys(keys)
    if plain is not None and (not ties_matter or len(keys) <= _ALWAYS_STABLE or len(set(plain)) == len(keys)):
        return sorted(range(len(keys)), key=plain.__getitem__, reverse=descending)
    if len(keys) > limits.MAX_TIED_SORT:
        raise limits.past_limit("a sort with equal or mixed keys", limits.MAX_TIED_SORT, "elements")

    from kdeps_test.workflow.golang.sorting import sort_order

    if descending:
        return sort_order(len(keys), lambda first, second: less(keys[second], keys[first]))
    return sort_order(len(keys), lambda first, second: less(keys[first], keys[second]))


def _plain_keys(keys: list[Any]) -> list[Any] | None:
    """Keys that Python orders as Go does, or None if some two have no order."""
    kinds = set(map(type, keys))
    if kinds <= NUMBERS or kinds == {Duration}:
        return None if any(key != key for key in keys) else keys
    if kinds == {Time}:
        return [key.nanoseconds for key in keys]
    return [to_bytes(key) for key in keys] if all(issubclass(kind, str) for kind in kinds) else None
