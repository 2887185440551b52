"""Holds a scenarios file, or a part of one, to the schema that editors use."""

from __future__ import annotations

from kdeps_test.documents.nodes import Node
from kdeps_test.documents.schema import faults


def checked(node: Node, definition: str = "") -> Node:
    """Gives the node back, or raises `InputError`. A part is checked again once its placeholders are filled in."""
    for fault in faults("scenarios", node, definition=definition):
        raise fault.error()
    return node
