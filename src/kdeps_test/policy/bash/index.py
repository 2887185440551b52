"""An index of one script, for the checks that look at all of it at once."""

from typing import Any, TypeVar

from kdeps_test.frozen import frozen
from kdeps_test.policy.bash.expansion import Expander
from kdeps_test.policy.bash.syntax import tree
from kdeps_test.policy.commands.analysis import Layer

Node = TypeVar("Node")


@frozen
class ExpandedCall:
    node: tree.Call
    words: Layer


class ScriptIndex:
    """The nodes of a script by their type, and its commands' arguments with the script's variables left unknown."""

    def __init__(self, statements: tree.Statements, expander: Expander) -> None:
        self.expander = expander
        self._nodes: dict[type, list[Any]] = {}
        for node in tree.walk(statements):
            self._nodes.setdefault(type(node), []).append(node)
        self.calls = [ExpandedCall(call, expander.expand_all(call.words)) for call in self.all(tree.Call) if call.words]
        self.declared = [argument for declaration in self.all(tree.Declaration) for argument in declaration.arguments]

    def all(self, kind: type[Node]) -> list[Node]:
        return self._nodes.get(kind, [])

    def has(self, *kinds: type) -> bool:
        return not self._nodes.keys().isdisjoint(kinds)
