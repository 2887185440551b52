"""Holds a scenarios file, or a part of one, to the schema that editors use."""

from __future__ import annotations

from kdeps_test.documents.nodes import Node
from kdeps_test.documents.schema import faults
from kdeps_test.workflow.scenarios.placeholders import Values, fill, names_in


def require_valid(node: Node, definition: str = "") -> Node:
    """Gives the node back, or raises `InputError`. `definition` names the schema's entry for a part of a file."""
    for fault in faults("scenarios", node, definition=definition):
        raise fault.error()
    return node


def fill_checked(node: Node, values: Values, definition: str) -> Node:
    """Fill in a part of a checked file. The schema let its placeholders pass, so what they give is checked now."""
    filled = fill(node, values)
    return require_valid(filled, definition) if any(names_in(node)) else filled
