"""How large an expression may be. Past expr-lang's limits it fails as in kdeps; past ours there is no verdict."""

from __future__ import annotations

from kdeps_test.workflow.errors import CannotRun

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


def past_limit(what: str, limit: int, unit: str) -> CannotRun:
    message = f"{what} is past the limit of {limit:,} {unit}"
    return CannotRun(message, help="split the expression, or move the work to a script")


def check_value_size(size: int) -> None:
    if size > MAX_VALUE_SIZE:
        raise past_limit("a value that an expression builds", MAX_VALUE_SIZE, "characters")
