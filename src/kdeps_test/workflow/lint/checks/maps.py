"""Where the random order of a Go map can reach a result."""

from __future__ import annotations

from collections.abc import Iterator

from kdeps_test.results import Finding
from kdeps_test.workflow.expr.syntax import Node
from kdeps_test.workflow.lint.facts import Facts, warning

_LISTING = ("keys", "values", "toPairs")
_KEEPING_ORDER = ("map", "filter", "flatten", "uniq", "concat", "reverse")
_IGNORING_ORDER = (
    "len",
    "sort",
    "sortBy",
    "fromPairs",
    "all",
    "any",
    "none",
    "one",
    "count",
    "sum",
    "mean",
    "median",
    "max",
    "min",
)


def random_orders(facts: Facts) -> Iterator[Finding]:
    for expression in facts.expressions:
        if expression.tree and any(name in expression.source for name in _LISTING):
            for node in _listings(expression.tree, order_shows=True):
                message = f"kdeps gives `{node.value}()` in a random order, while here it is always sorted by key"
                advice = "put it inside `sort()` or `sortBy()`, or a case can pass here and fail there now and then"
                yield warning("map-order", expression.locate(node.offset), message, advice)


def _listings(node: Node, order_shows: bool) -> Iterator[Node]:
    function = node.value if node.kind == "builtin" else ""
    if function in _LISTING and order_shows:
        yield node
    for position, child in enumerate(node.children):
        if child.kind != "predicate" and function in (*_KEEPING_ORDER, *_IGNORING_ORDER):
            yield from _listings(child, order_shows and function in _KEEPING_ORDER)
        else:
            is_searched = (node.kind, node.value, position) == ("binary", "in", 1)
            yield from _listings(child, not is_searched)


CHECKS = (random_orders,)
