"""The order that `sort` and `sortBy` give."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

from kdeps_test.errors import CannotRun
from kdeps_test.golang.printing import plain_print
from kdeps_test.golang.times import Time
from kdeps_test.golang.values import to_bytes
from kdeps_test.workflow.expr.operators import equal, less

# Go promises no order among ties, but keeps the given one in a list no longer than this.
MAX_STABLE_SORT = 12


def ordered(elements: list[Any], keys: list[Any], descending: bool) -> list[Any]:
    """The elements in the order of their keys. There is no verdict where that order is Go's to choose."""
    if len(keys) < 2:
        return list(elements)
    ranks = _ranks(keys, descending)
    order = sorted(range(len(keys)), key=ranks.__getitem__, reverse=descending)
    for one, other in pairwise(order if len(keys) > MAX_STABLE_SORT else ()):
        if ranks[one] == ranks[other] and _differ(elements[one], elements[other]):
            message = f"kdeps puts equal keys in no set order in a sort of more than {MAX_STABLE_SORT} elements"
            raise CannotRun(message, help="sort by a key that tells all the elements apart")
    return [elements[position] for position in order]


def _ranks(keys: list[Any], descending: bool) -> list[Any]:
    """Turn sort keys into ones that Python orders as Go does."""
    for position, (earlier, later) in enumerate(pairwise(keys)):
        if position == 0 or type(earlier) is not type(later):
            less(*((earlier, later) if descending else (later, earlier)))  # fails if the two have no order
    if any(key != key for key in keys):
        raise CannotRun("kdeps sorts NaN into no set place", help="filter it out first")
    if isinstance(keys[0], Time):
        return [key.nanoseconds for key in keys]
    return [to_bytes(key) for key in keys] if isinstance(keys[0], str) else keys


def _differ(one: Any, other: Any) -> bool:
    return one is not other and not (equal(one, other) and plain_print(one) == plain_print(other))
