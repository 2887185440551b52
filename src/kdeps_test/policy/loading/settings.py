"""A policy suite's entry in kdeps-test.yaml: default places, a file-system fixture, mounts and pinned rules."""

import os
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from kdeps_test.documents.nodes import Node
from kdeps_test.errors import InputError
from kdeps_test.policy.engine.inspector import Inspector
from kdeps_test.policy.model import PLACES, Places
from kdeps_test.policy.platforms import drives, posix
from kdeps_test.policy.platforms.filesystem import MemoryTree, host_disk
from kdeps_test.policy.platforms.interface import InvalidPlace
from kdeps_test.policy.platforms.ntfs import DriveTree
from kdeps_test.policy.platforms.windows import canonical_place
from kdeps_test.typos import likely_meant


class SuiteSettings(NamedTuple):
    places: Places  # those that the settings give
    inspector: Inspector  # has the files and mounts that the cases see
    pins: dict[str, Node]  # the rule id that must decide the cases of each name
    at_least: bool = False  # a stricter decision than the expected one passes too


def process_places() -> Places:
    """The places of an action that gives none. As in CyberBoar, the workspace is where the process runs."""
    home = os.environ.get("HOME", "")
    if os.name == "nt":
        home = os.environ.get("USERPROFILE") or home
    return Places(cwd=_working_directory(), home=home, workspace=_working_directory())


def _working_directory() -> str:
    """The working directory as Go finds it: by its name in `$PWD`, symlinks included, while that still leads here."""
    named = os.environ.get("PWD", "")
    with suppress(OSError):
        if os.name == "posix" and named.startswith("/") and os.path.samefile(named, "."):
            return named
    return os.getcwd()


def read_settings(entry: Node | None, case_names: Collection[str]) -> SuiteSettings:
    fields: dict[str, Node] = entry.value if entry and entry.value else {}
    places = Places(**{key: fields[key].text for key in PLACES if key in fields})
    mounts = _read_mounts(fields["mounts"]) if "mounts" in fields else {}
    if "files" in fields:
        inspector = Inspector(*_read_fixture(fields["files"]), mounts)
    else:
        inspector = Inspector(host_disk(), mounts=mounts)
    pins = _read_pins(fields["rules"], case_names) if "rules" in fields else {}
    at_least = "at-least" in fields and fields["at-least"].value
    return SuiteSettings(places, inspector, pins, at_least)


def _read_pins(rules: Node, case_names: Collection[str]) -> dict[str, Node]:
    pins: dict[str, Node] = rules.value
    for name, pin in pins.items():
        if name not in case_names:
            match = likely_meant(name, case_names)
            advice = f'did you mean "{match}"?' if match else "remove it, or bring the case back"
            raise InputError(f'a rule is pinned to "{name}", but no case has that name', pin.entry_location, advice)
    return pins


def _read_fixture(files: Node) -> tuple[MemoryTree, DriveTree]:
    """The tree that POSIX cases see, and the one that Windows cases see."""
    posix_tree, drive_tree = MemoryTree(), DriveTree()
    for written, node in files.value.items():
        if drives.has_drive(written):
            tree: MemoryTree = drive_tree
            path = _windows_path(written, node)
        else:
            tree = posix_tree
            path = posix.clean(written)
        target = node.get("symlink")
        try:
            if target:
                tree.add(path, "symlink", target.text)
            else:
                tree.add(path, node.value)
        except OSError:
            message = f"the fixture cannot hold {written}: one path would have to be both a folder and a file or link"
            raise InputError(
                message, node.entry_location, "declare each entry once, and none below a file or a link"
            ) from None
    return posix_tree, drive_tree


def _read_mounts(table: Node) -> dict[str, str]:
    """The canonical folder of each mount point of Git Bash, which is empty if it is not known."""
    folders: dict[str, str] = {}
    for point, node in (table.value or {}).items():
        if point != posix.clean(point):
            message = f"the mount point {point} is not in its shortest form"
            raise InputError(message, node.entry_location, f"write {posix.clean(point)}")
        if point.lower() in folders:
            message = f"the mount point {point} is given twice, since letter case does not count"
            raise InputError(message, node.entry_location, "keep one")
        folders[point.lower()] = _windows_path(node.text, node) if node.text else ""
    return folders


def _windows_path(written: str, node: Node) -> str:
    """The canonical form of a path that can exist on a drive."""
    advice = "write it like 'C:\\Users\\kim', in single quotes"
    try:
        path = canonical_place(written)
    except InvalidPlace as fault:
        raise InputError(f"{written} {fault}", node.entry_location, advice) from None
    if not drives.FORBIDDEN_CHARACTERS.isdisjoint(path):
        raise InputError(f"{written} has a character that no name on Windows can have", node.entry_location, advice)
    return path
