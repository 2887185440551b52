"""The rewrites that expr-lang makes. They are here because each can change a result, or whether there is one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from kdeps_test.golang.numbers import quotient, wrap
from kdeps_test.golang.printing import type_name
from kdeps_test.workflow.expr.errors import Fault
from kdeps_test.workflow.expr.operators import ARITHMETIC, negate
from kdeps_test.workflow.expr.syntax import Kind, Node
from kdeps_test.workflow.expr.types import UNKNOWN, Type
from kdeps_test.workflow.expr.values import IntSet

Types = dict[Node, Type]
Rule = Callable[[Node, Types], Node | None]

# The operand that settles each logical operator.
DECISIVE = {"and": False, "&&": False, "or": True, "||": True}
# Two tests of one list become one loop: the function, what settles the operator, and the operator inside.
_MERGED_TESTS = {("all", False): "&&", ("any", True): "||", ("none", False): "||"}


def optimize(tree: Node, types: Types) -> Node:
    """Rewrite the tree as expr-lang's optimiser does. The new tree's nodes are added to `types`."""
    passes: list[list[Rule]] = [
        [_literal_set],
        [_fold],
        [_within_range, _fuse_mapping],
        [_fuse_reader, _merge_tests, _sum, _count],
    ]
    for rules in passes:
        tree = _rewrite(tree, rules, types)
    return tree


def _rewrite(node: Node, rules: Sequence[Rule], types: Types) -> Node:
    # A mapping that has joined a filter is rewritten no further.
    reached = 2 if node.kind == "builtin" and node.value == "filter" else len(node.children)
    children = [*[_rewrite(child, rules, types) for child in node.children[:reached]], *node.children[reached:]]
    known = types.get(node, UNKNOWN)
    if children != list(node.children):
        node = Node(node.kind, node.value, children, node.offset)
        types[node] = known
    if not children:
        return node
    for rule in rules:
        if replacement := rule(node, types):
            node = Node(replacement.kind, replacement.value, replacement.children, node.offset)
            types[node] = Type(type_name(node.value)) if node.kind == "literal" else known
    return node


def _node(kind: Kind, value: Any, *children: Node) -> Node:
    return Node(kind, value, children, 0)


def _is_literal(node: Node, *kinds: type) -> bool:
    return node.kind == "literal" and type(node.value) in kinds


def is_constant_list(node: Node) -> bool:
    return node.kind == "list" and all(_is_literal(child, int, float, str, bool) for child in node.children)


def _literal_set(node: Node, types: Types) -> Node | None:
    """Turn `x in [...]` into a search of a map, if the list holds only text or only integers.

    The map refuses a needle of another type.
    """
    match node:
        case Node("binary", "in", [needle, Node("list", _, [_, *_] as options)]):
            values = dict.fromkeys(option.value for option in options)
            if all(_is_literal(option, str) for option in options):
                return _node("binary", "in", needle, _node("literal", values))
            if types.get(needle, UNKNOWN).kind == "int" and all(_is_literal(option, int) for option in options):
                return _node("binary", "in", needle, _node("literal", IntSet(values)))
    return None


def _fold(node: Node, _: Types) -> Node | None:
    match node:
        case Node("unary", "-" | "+" as sign, [operand]) if _is_literal(operand, int, float):
            return _node("literal", negate(operand.value) if sign == "-" else operand.value)
        case Node("unary", "!" | "not", [operand]) if _is_literal(operand, bool):
            return _node("literal", not operand.value)
        case Node("binary", operator, [left, right]) if operator in DECISIVE:
            return _fold_logic(DECISIVE[operator], left, right)
        case Node("binary", operator, [Node("literal", left), Node("literal", right)]):
            return _fold_literals(operator, left, right, node.offset)
        case Node("builtin", "filter", [Node("builtin", "filter", [collection, first]), second]):
            both = _node("binary", "&&", first.children[0], second.children[0])
            body = _fold_logic(False, first.children[0], second.children[0]) or both
            return _node("builtin", "filter", collection, _node("predicate", None, body))
    return None


def _fold_logic(decisive: bool, left: Node, right: Node) -> Node | None:
    for side, other in ((left, right), (right, left)):
        if _is_literal(side, bool) and side.value is not decisive:
            return other
    return _node("literal", decisive) if _is_literal(left, bool) or _is_literal(right, bool) else None


def _fold_literals(operator: str, left: Any, right: Any, offset: int) -> Node | None:
    kinds = {type(left), type(right)}
    if operator == "==" and kinds in ({int}, {str}, {bool}):
        return _node("literal", left == right)
    if operator == "%" and kinds == {int} and right == 0:
        raise Fault("integer divide by zero", "the right side of `%` is zero", offset)
    foldable = {int} if operator == "%" else {int, float}
    if operator in ARITHMETIC and (kinds <= foldable or (operator == "+" and kinds == {str})):
        return _node("literal", ARITHMETIC[operator](left, right))
    return None


def _literal_range(node: Node) -> tuple[int, int] | None:
    match node:
        case Node("binary", "..", [first, last]) if _is_literal(first, int) and _is_literal(last, int):
            return first.value, last.value
    return None


def _within_range(node: Node, types: Types) -> Node | None:
    match node:
        case Node("binary", "in", [needle, span]) if _literal_range(span) and types.get(needle, UNKNOWN).kind == "int":
            first, last = span.children
            return _node("binary", "&&", _node("binary", ">=", needle, first), _node("binary", "<=", needle, last))
    return None


def _fuse_mapping(node: Node, _: Types) -> Node | None:
    match node:
        case Node("builtin", "map", [Node("builtin", "filter", [collection, test]), body]):
            if not any(part.kind == "pointer" and part.value == "index" for part in body.walk()):
                return _node("builtin", "filter", collection, test, body)
    return None


def _fuse_reader(node: Node, _: Types) -> Node | None:
    """Merge a `filter` with what reads its result, so that some elements are never tested or mapped."""
    if node.children[0].kind != "builtin" or node.children[0].value != "filter":
        return None
    inner = node.children[0].children
    match node:
        case Node("builtin", "len", [_]):
            return _node("builtin", "count", *inner[:2])
        case Node("builtin", "first" | "last" as end, [_]):
            return _node("builtin", "find" if end == "first" else "findLast", *inner)
        case Node("member", False, [_, index]) if _is_literal(index, int) and index.value in (0, -1):
            return _node("builtin", f"filter[{index.value}]", *inner)
    return None


def _merge_tests(node: Node, types: Types) -> Node | None:
    match node:
        case Node("binary", operator, [Node("builtin", name, [items, first]), Node("builtin", twin, [others, second])]):
            inside = _MERGED_TESTS.get((name, DECISIVE[operator])) if operator in DECISIVE else None
            if inside and name == twin and _shape(items) == _shape(others):
                body = _node("binary", inside, first.children[0], second.children[0])
                return _node("builtin", name, items, _node("predicate", None, _merge_tests(body, types) or body))
    return None


def _shape(tree: Node) -> list[tuple[str, str, int]]:
    return [(node.kind, repr(node.value), len(node.children)) for node in tree.walk()]


def _sum(node: Node, _: Types) -> Node | None:
    match node:
        case Node("builtin", "sum" | "reduce" as name, [collection, *rest]) if bounds := _literal_range(collection):
            first, last = bounds
            total = _sum_of_range(name, first, last, [*rest[0].children, *rest[1:]] if rest else [])
            return None if total is None or last < first else _node("literal", wrap(total))
        case Node("builtin", "sum", [Node("list", _, [_, _, *_] as terms) as written]) if not is_constant_list(written):
            return reduce(lambda later, term: _node("binary", "+", term, later), reversed(terms))
        case Node("builtin", "sum", [Node("builtin", "map", arguments)]):
            return _node("builtin", "sum", *arguments)
    return None


def _sum_of_range(name: str, first: int, last: int, arguments: Sequence[Node]) -> int | None:
    """Sum a range by formula, which uses none of the memory budget."""
    count = last - first + 1
    total = quotient(wrap(count * (first + last)), 2)
    match name, arguments:
        case "sum", [] | [Node("pointer", "")]:
            return total
        case "sum", [Node("binary", "+" | "-" | "*" as operator, sides)]:
            return _sum_of_linear(operator, sides, total, count)
        case "reduce", [Node("binary", "+", [Node("pointer", one), Node("pointer", other)]), *start]:
            if {one, other} == {"", "acc"} and all(_is_literal(value, int) for value in start):
                return total + sum(int(value.value) for value in start)
    return None


def _sum_of_linear(operator: str, sides: Sequence[Node], total: int, count: int) -> int | None:
    """Sum, over a range, an operation on `#` and one integer, in either order."""
    constants = [side for side in sides if _is_literal(side, int)]
    if len(constants) != 1 or not any(side.kind == "pointer" and not side.value for side in sides):
        return None
    constant = constants[0].value * (1 if operator == "*" else count)
    return int(ARITHMETIC[operator](*[constant if side in constants else total for side in sides]))


def _count(node: Node, _: Types) -> Node | None:
    """Rewrite a comparison with `count`, so that counting stops as soon as the result is settled."""
    match node:
        case Node("binary", ">" | ">=" | "<" | "<=" as operator, [Node("builtin", "count", [items, test]), bound]):
            enough = bound.value + (operator in (">", "<=")) if _is_literal(bound, int) else 0
            if enough == 1 and operator in (">", ">="):
                return _node("builtin", "any", items, test)
            if 1 < enough == wrap(enough):
                counting = Node("builtin", "count", [items, test, _node("literal", enough)], node.children[0].offset)
                return _node("binary", operator, counting, bound)
    return None
