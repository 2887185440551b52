"""One workflow's entry in `kdeps-test.yaml`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import field

from kdeps_test.documents.nodes import Node
from kdeps_test.errors import InputError
from kdeps_test.frozen import frozen
from kdeps_test.typos import suggest


@frozen
class Background:
    """A server that runs beside the cases."""

    command: Node
    port: Node


@frozen
class SuiteSettings:
    """Values stay nodes where a message may have to point at their line."""

    env: Mapping[str, Node] = field(default_factory=dict)
    setup: tuple[Node, ...] = ()
    background: Background | None = None
    allow_unreachable: bool = False
    stubs: tuple[Node, ...] = ()
    cases: Mapping[str, Node] = field(default_factory=dict)
    vary: tuple[Node, ...] = ()

    @classmethod
    def read(cls, entry: Node | None) -> SuiteSettings:
        """The entry has passed the schema."""
        if entry is None:
            return cls()
        background = entry.get("background")
        allowed = entry.get("allow-unreachable")
        return cls(
            env=_by_name(entry.get("env")),
            setup=_items(entry.get("setup")),
            background=Background(background.value["command"], background.value["port"]) if background else None,
            allow_unreachable=bool(allowed and allowed.value),
            stubs=_items(entry.get("stubs")),
            cases=_by_name(entry.get("cases")),
            vary=_items(entry.get("vary")),
        )

    @property
    def stubs_by_case(self) -> dict[str, tuple[Node, ...]]:
        return {name: _items(entry.get("stubs")) for name, entry in self.cases.items()}

    def check_case_names(self, names: Iterable[str]) -> None:
        """Raise `InputError` if the settings name a case that is not among all the workflow's cases."""
        known = dict.fromkeys(names)
        for name, entry in self.cases.items():
            if name not in known:
                raise InputError(f'the workflow has no case "{name}"', entry.entry_location, suggest(name, known))


def _items(node: Node | None) -> tuple[Node, ...]:
    return tuple(child for _, child in node.children()) if node else ()


def _by_name(node: Node | None) -> dict[str, Node]:
    return {str(name): child for name, child in node.children()} if node else {}
