"""`kdeps-test.yaml`: options, exclusions, silenced warnings, and what each suite needs."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from kdeps_test.config.options import FILE, OPTIONS, PATHS, SWITCH
from kdeps_test.documents import reader
from kdeps_test.documents.nodes import Node
from kdeps_test.errors import InputError
from kdeps_test.results import Finding, Kind, Location
from kdeps_test.workflow.loading.manifest import manifest_in

FILE_NAME = "kdeps-test.yaml"
# Settings under the other names are refused, since passing them over would drop their gates in silence.
FILE_NAMES = (FILE_NAME, "kdeps-test.yml", ".kdeps-test.yaml", ".kdeps-test.yml", "kdeps_test.yaml")
_TELLING_KEYS = rb"(?m)^(version: *1|exclude|ignore|policies|workflows|paths|strict|min-coverage|mutate|edition)\b"
_SECTIONS: dict[Kind, str] = {"policy": "policies", "workflow": "workflows"}


def absolute(path: str | Path, folder: Path | None = None) -> Path:
    return Path(os.path.abspath(os.path.join(folder or "", path)))


def _file_in(folder: Path) -> Path | None:
    if folder.parts[-2:] == (".github", "workflows"):  # a file of our name there is the job that calls us
        return None
    if os.path.lexists(folder / FILE_NAME):
        return folder / FILE_NAME
    for path in (os.path.join(folder, name) for name in FILE_NAMES):
        if os.path.isfile(path) and os.access(path, os.R_OK) and re.search(_TELLING_KEYS, Path(path).read_bytes()):
            raise InputError("settings under this name are not read", Location(path), f"rename it to {FILE_NAME}")
    return None


class SettingsFile:
    """One file. The paths in it are relative to its folder."""

    def __init__(self, path: Path) -> None:
        from kdeps_test.documents.schema import faults

        self.folder = path.parent
        self.root, ignored = reader.load(path, reader.OUR_FILES)
        if ignored:
            raise InputError("a second YAML document starts here", ignored, "keep all the settings in one")
        if self.root.value is None:
            self.root.value = {}
        for name, node in self.root.children():
            if name in OPTIONS and not OPTIONS[str(name)].in_settings:
                message = f"`{name}` cannot be in the settings, which a pull request can edit"
                raise InputError(message, node.entry_location, f"pass --{name}, or the action input of that name")
        for fault in faults("settings", self.root):
            raise fault.error()
        if len(pair := [node for name, node in self.root.children() if name in ("policy", "cases")]) == 1:
            raise InputError("policy and cases name one pair", pair[0].entry_location, "give both or neither")
        self.entries = {kind: dict(self._entries(section)) for kind, section in _SECTIONS.items()}

    def _entries(self, section: str) -> Iterator[tuple[Path, Node]]:
        for name, entry in self.root.value[section].children() if section in self.root.value else ():
            if not (path := absolute(name, self.folder)).exists():
                message = f"{section} names {name}, which does not exist"
                raise InputError(message, entry.entry_location, "paths here are relative to the settings file")
            if section == "workflows" and path.is_dir() and not manifest_in(path, "workflow"):
                message = f"workflows names {name}, which holds no workflow.yaml"
                raise InputError(message, entry.entry_location, "name a manifest, or the folder that it stands in")
            yield path, entry

    def options(self) -> dict[str, Any]:
        return {name: self._option(name, node) for name, node in self.root.value.items() if name in OPTIONS}

    def _option(self, name: str, node: Node) -> Any:
        form = OPTIONS[name].form
        if form is PATHS:
            return tuple(str(absolute(path, self.folder)) for path in node.plain())
        if form is FILE:
            return str(absolute(node.value, self.folder))
        try:
            return node.value if form is SWITCH else OPTIONS[name].read(node.text)
        except ValueError as error:
            raise InputError(str(error), node.entry_location) from None

    def texts(self, key: str) -> list[str]:
        node = self.root.get(key)
        return node.plain() if node else []

    def excludes(self, path: Path) -> bool:
        if not path.is_relative_to(self.folder):
            return False
        relative = path.relative_to(self.folder).as_posix()
        patterns = (os.path.normpath(pattern).lstrip("/") for pattern in self.texts("exclude"))
        return any(fnmatchcase(relative, form) for glob in patterns for form in (glob, glob.removeprefix("**/")))


class Settings:
    """The main file, which alone gives options, and those that stand nearer to a suite.

    With `root` unset, there is the main file only.
    """

    def __init__(self, main: Path | None, root: Path | None = None) -> None:
        self.main = SettingsFile(main) if main else None
        self._root = root
        self._applying: dict[Path, list[SettingsFile]] = {}
        self._by_folder: dict[Path, SettingsFile | None] = {self.main.folder: self.main} if self.main else {}

    @classmethod
    def find(cls, start: Path, root: Path, paths: tuple[str, ...] = ()) -> Settings:
        """The main file is in the starting folder or above it, else in the one folder that was named."""
        named = [absolute(paths[0], start)] if len(paths) == 1 else []
        folders = [start, *(parent for parent in start.parents if parent.is_relative_to(root)), *named]
        return cls(next(filter(None, map(_file_in, folders)), None), root)

    def options(self) -> dict[str, Any]:
        return self.main.options() if self.main else {}

    def above(self, path: Path) -> list[SettingsFile]:
        """The files that apply to a path, nearest first."""
        if (parent := path.parent) not in self._applying:
            files = [file for folder in self._folders_above(path) if (file := self._in_folder(folder))]
            self._applying[parent] = [*files, self.main] if self.main and self.main not in files else files
        return self._applying[parent]

    def _folders_above(self, path: Path) -> list[Path]:
        if self._root is None:
            return []
        return [folder for folder in path.parents if folder.is_relative_to(self._root)] or [path.parent]

    def _in_folder(self, folder: Path) -> SettingsFile | None:
        if folder not in self._by_folder:
            path = _file_in(folder)
            self._by_folder[folder] = SettingsFile(path) if path else None
        return self._by_folder[folder]

    def entry(self, kind: Kind, file: Path) -> Node | None:
        """A workflow may be named by its folder."""
        names = (file, file.parent) if kind == "workflow" else (file,)
        entries = (settings.entries[kind].get(name) for settings in self.above(file) for name in names)
        return next(filter(None, entries), None)

    def edition(self, manifest: Path) -> str | None:
        entry = self.entry("workflow", manifest)
        pinned = (entry and entry.get("edition")) or (self.main and self.main.root.get("edition"))
        return pinned.text if pinned else None

    def files(self) -> list[SettingsFile]:
        """All that have been read."""
        return [file for file in self._by_folder.values() if file]

    def excludes(self, file: Path, start: Path) -> bool:
        """Only what lies below the start can be excluded, so a path named by hand always runs."""
        below = [path for path in (file, *file.parents) if path != start and path.is_relative_to(start)]
        return any(settings.excludes(path) for path in reversed(below) for settings in self.above(path))

    def silenced(self, file: Path) -> set[str]:
        return {code for settings in self.above(file) for code in settings.texts("ignore")}

    def warnings(self) -> Iterator[Finding]:
        for settings in self.files():
            for name in settings.options() if settings is not self.main else ():
                yield Finding(
                    "warning",
                    "nested-option",
                    f"`{name}` has no effect, because only the main settings file gives options",
                    settings.root.value[name].entry_location,
                    f"move it to the {FILE_NAME} of the folder where the run starts",
                )
