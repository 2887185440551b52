"""v3's rule that nil equals the literal `''`: kdeps reads `x == ''` as `(x ?? '') == ''`, and likewise for `!=`."""

from __future__ import annotations

from kdeps_test.workflow.expr.syntax import Node


def with_nil_as_empty(tree: Node) -> Node:
    """The tree with each such comparison rewritten. The given one is left as it is."""
    return _rewritten(tree, {})


def _rewritten(node: Node, done: dict[Node, Node]) -> Node:
    """Rewrite one node and those below it.

    `done` keeps a node that stands twice in the tree, as in `a < b < c`, one node.
    """
    if not node.children:
        return node
    if node not in done:
        children = [_rewritten(child, done) for child in node.children]
        if node.kind == "binary" and node.value in ("==", "!=") and any(map(_is_empty_text, children)):
            children = [_or_empty_text(child) for child in children]
        done[node] = Node(node.kind, node.value, children, node.offset)
    return done[node]


def _is_empty_text(node: Node) -> bool:
    return node.kind == "literal" and node.value == ""


def _or_empty_text(node: Node) -> Node:
    if _is_empty_text(node):
        return node
    return Node("binary", "??", [node, Node("literal", "", (), node.offset)], node.offset)
