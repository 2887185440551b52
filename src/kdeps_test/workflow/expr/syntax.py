"""The syntax tree: one kind of node, made for `match`, as in `case Node("call", _, [Node("name", "get"), key])`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, Literal

Kind = Literal[
    "literal",  # value: nil, a boolean, a number, text or bytes
    "name",  # value: the name
    "pointer",  # value: "", "index" or "acc", for `#`, `#index` and `#acc`
    "list",  # children: the elements
    "map",  # children: key, value, key, value...
    "unary",  # value: the operator; `a not in b` is `not` over `in`
    "binary",  # value: the operator as written
    "conditional",  # children: test, then, else
    "member",  # value: whether it is `?.`; children: object, key
    "chain",  # children: the accesses that a `?.` can cut short
    "slice",  # children: object, start, end
    "omitted",  # a bound that a slice leaves out
    "call",  # children: callee, arguments...
    "builtin",  # value: the name of a function of the language; children: arguments
    "predicate",  # children: the body
    "let",  # value: the name; children: its value, the body
    "sequence",  # children: the expressions
]


class Node:
    """One node of an expression's syntax tree.

    `offset` is that of the token at which a fault is reported: the operator, say, or the function's name.
    """

    __slots__ = ("children", "depth", "kind", "offset", "size", "value")
    __match_args__ = ("kind", "value", "children")

    def __init__(self, kind: Kind, value: Any, children: Sequence[Node], offset: int) -> None:
        self.kind = kind
        self.value = value
        self.children = children
        self.offset = offset
        self.depth: int = 1 + max([child.depth for child in children], default=0)
        # `a < b < c` and `a ?: b` use one child twice, and it counts twice here.
        self.size: int = 1 + sum([child.size for child in children])

    def walk(self) -> Iterator[Node]:
        """This node and each one below it, once."""
        pending, seen = [self], set()
        while pending:
            node = pending.pop()
            if node not in seen:
                seen.add(node)
                yield node
                pending.extend(reversed(node.children))
