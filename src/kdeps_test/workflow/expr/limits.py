"""How large an expression may be. Past expr-lang's limits it fails as in kdeps; past ours there is no verdict."""

from __future__ import annotations

from collections.abc import Mapping, Sized
from typing import Any

from kdeps_test.errors import CannotRun

# expr-lang's own.
MAX_NODES = 10_000
MEMORY_BUDGET = 1_000_000

# Ours.
MAX_NESTING = 1_000
MAX_EXPANDED_NODES = 50_000
MAX_CPU_SECONDS = 3
MAX_VALUE_SIZE = 16 << 20
MAX_TOTAL_SIZE = 128 << 20
# Far past this, Go's dates overflow.
MAX_DATE_SHIFT = 1_000_000_000

# Sizes count characters; this is what an element of a list or map adds.
ELEMENT_SIZE = 16
WEIGHTLESS = frozenset({bool, int, float, type(None)})

Weights = dict[int, tuple[int, Any]]  # by identity, with the value so that its identity is not reused


def past_limit(what: str, limit: int, unit: str) -> CannotRun:
    message = f"{what} is past the limit of {limit:,} {unit}"
    return CannotRun(message, help="split the expression, or move the work to a script")


def check_value_size(size: int) -> None:
    if size > MAX_VALUE_SIZE:
        raise past_limit("a value that an expression builds", MAX_VALUE_SIZE, "characters")


def weigh(value: Any, known: Weights) -> int:
    """The size of a value when written out, in which a part that it holds twice counts twice."""
    if type(value) is str:  # the commonest kind is spared the slow questions below
        return len(value)
    if type(value) in WEIGHTLESS or not isinstance(value, Sized):
        return 0
    if not isinstance(value, (dict, list, Mapping)):
        return len(value)
    if id(value) not in known:
        parts = value if isinstance(value, list) else [*value, *value.values()]
        known[id(value)] = ELEMENT_SIZE * len(value) + sum([weigh(part, known) for part in parts]), value
    return known[id(value)][0]
