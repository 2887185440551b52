"""A policy suite's entry in kdeps-test.yaml: default places, a file-system fixture, and pinned rules."""

import os
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from kdeps_test.documents.nodes import Node
from kdeps_test.documents.schema import nearest
from kdeps_test.errors import InputError
from kdeps_test.policy.engine.paths import clean
from kdeps_test.policy.filesystem import Disk, FileSystem, MemoryTree
from kdeps_test.policy.loading.cases import PLACES, Places


class SuiteSettings(NamedTuple):
    places: Places  # those that the settings give
    filesystem: FileSystem
    pins: dict[str, Node]  # the rule id that must decide the cases of each name

    def defaults(self) -> Places:
        """As in CyberBoar, the workspace is where the process runs, not where the case does."""
        return self.places.over(Places(working_directory(), os.environ.get("HOME", ""), working_directory()))


def working_directory() -> str:
    """As Go finds it: by the name in `$PWD`, symlinks included, while that still leads here."""
    with suppress(OSError):
        if (named := os.environ.get("PWD", "")).startswith("/") and os.path.samefile(named, "."):
            return named
    return os.getcwd()


def read_settings(entry: Node | None, case_names: Collection[str]) -> SuiteSettings:
    fields: dict[str, Node] = entry.value if entry and entry.value else {}
    places = Places(*(fields[key].text if key in fields else "" for key in PLACES))
    pins: dict[str, Node] = fields["rules"].value if "rules" in fields else {}
    for name, pin in pins.items():
        if name not in case_names:
            match = nearest(name, case_names)
            advice = f'did you mean "{match}"?' if match else "remove it, or bring the case back"
            raise InputError(f'a rule is pinned to "{name}", but no case has that name', pin.entry_location, advice)
    return SuiteSettings(places, _fixture(fields["files"]) if "files" in fields else Disk(), pins)


def _fixture(files: Node) -> MemoryTree:
    tree = MemoryTree()
    for path, node in files.value.items():
        target = node.get("symlink")
        try:
            tree.add(clean(path), "symlink" if target else node.value, target.text if target else "")
        except OSError:
            message = f"the fixture cannot hold {path}: a file or link is, or has to be, a folder as well"
            raise InputError(message, node.entry_location, "declare each entry once, at its real place") from None
    return tree
