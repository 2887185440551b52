"""`kdeps-test.yaml`: options, exclusions, silenced warnings, and what each suite needs."""

from __future__ import annotations

import os
import posixpath
import re
import stat
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

from kdeps_test.config.options import FILE, OF_EACH_WORKFLOW, OPTIONS, PATHS, SWITCH
from kdeps_test.documents import reader
from kdeps_test.documents.nodes import Node
from kdeps_test.documents.sniffing import RawFile
from kdeps_test.errors import InputError
from kdeps_test.kinds import KINDS
from kdeps_test.results import Finding, Location
from kdeps_test.suites import SuiteKind
from kdeps_test.system import git
from kdeps_test.system.paths import absolute, real, real_place

FILE_NAME = "kdeps-test.yaml"
# Settings under the other names are refused, since passing them over would drop their gates in silence.
FILE_NAMES = (FILE_NAME, "kdeps-test.yml", ".kdeps-test.yaml", ".kdeps-test.yml", "kdeps_test.yaml")
_TELLING_KEYS = (
    r"(?m)^(version: *1|exclude|ignore|policies|workflows|paths|strict|min-coverage|mutate|edition|engine)\b"
)


class SettingsFile:
    """One file. The paths in it are relative to its folder."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.folder = path.parent
        self.root = _load(path)
        self.ignore = self._texts("ignore")
        self._exclude = [posixpath.normpath(pattern).lstrip("/") for pattern in self._texts("exclude")]
        # By real place, so that a path through a link finds the same entry.
        self.entries = {kind: dict(self._entries(kind)) for kind in KINDS}

    def _texts(self, key: str) -> list[str]:
        node = self.root.get(key)
        return node.plain() if node else []

    def _entries(self, kind: SuiteKind) -> Iterator[tuple[Path, Node]]:
        section = self.root.get(kind.settings_section)
        if section is None:
            return
        for name, entry in section.children():
            path = absolute(str(name), self.folder)
            if not path.exists():
                message = f"{kind.settings_section} names {name}, which does not exist"
                raise InputError(message, entry.entry_location, "paths here are relative to the settings file")
            kind.check_entry(path, str(name), entry)
            yield real_place(path), entry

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

    def excludes(self, path: Path) -> bool:
        if not self._exclude:
            return False
        for file, folder in ((path, self.folder), (real_place(path), real(self.folder))):
            if file.is_relative_to(folder):
                relative = file.relative_to(folder).as_posix()
                forms = (form for glob in self._exclude for form in (glob, glob.removeprefix("**/")))
                return any(fnmatchcase(relative, form) for form in forms)
        return False


def _load(path: Path) -> Node:
    # For a quick start, since most runs have no settings.
    from kdeps_test.documents.schema import faults  # noqa: PLC0415

    document = reader.load(path, reader.OUR_FILES)
    if document.ignored:
        raise InputError(
            "a second YAML document starts here",
            document.ignored,
            ("remove the `---`, so that all the settings are in one document"),
        )
    root = document.root
    if root.value is None:
        root.value = {}
    for name, node in root.children():
        if name in OPTIONS and not OPTIONS[str(name)].in_settings:
            message = f"`{name}` cannot be in the settings, which a pull request can edit"
            raise InputError(message, node.entry_location, f"pass --{name}, or the action input of that name")
    for fault in faults("settings", root):
        raise fault.error()
    pair = [node for name, node in root.children() if name in ("policy", "cases")]
    if len(pair) == 1:
        raise InputError("policy and cases name one pair", pair[0].entry_location, "give both or neither")
    return root


def _file_in(folder: Path) -> Path | None:
    if folder.parts[-2:] == (".github", "workflows"):  # a file of our name there is the job that calls us
        return None
    if os.path.lexists(folder / FILE_NAME):
        return folder / FILE_NAME
    for name in FILE_NAMES:
        path = os.path.join(folder, name)
        if os.path.isfile(path) and re.search(_TELLING_KEYS, RawFile(path).text):
            raise InputError("settings under this name are not read", Location(path), f"rename it to {FILE_NAME}")
    return None


def _folders_up_from(folder: Path, root: Path) -> list[Path]:
    """The folder and those above it, as far as the top of the repository that holds it."""
    top = root if folder.is_relative_to(root) else git.repository_of(folder) or folder
    return [above for above in (folder, *folder.parents) if above.is_relative_to(top)]


def _above_without_repository(path: Path) -> Iterator[Path]:
    """Where no repository marks the project's top, the folders above, up to one that every user may write to."""
    if not path.exists() or git.repository_of(path if path.is_dir() else path.parent):
        return
    for folder in path.parents:
        if folder.stat().st_mode & stat.S_IWOTH:
            return
        yield folder


class Settings:
    """The main file, which alone gives options, and those that stand nearer to a suite.

    With `root` unset, there is the main file only.
    """

    def __init__(self, main: Path | None, root: Path | None = None) -> None:
        self.main = SettingsFile(main) if main else None
        self._root = root
        self._real = cache(real)
        self._applying: dict[Path, list[SettingsFile]] = {}
        self._by_folder: dict[Path, SettingsFile | None] = {real(self.main.folder): self.main} if self.main else {}

    @classmethod
    def find(cls, start: Path, root: Path, named: Sequence[Path] = ()) -> Settings:
        """The main file is the nearest at or above the starting folder, else above the one path that was named."""
        folders = [start, *(parent for parent in start.parents if parent.is_relative_to(root))]
        if len(named) == 1:
            folders += _folders_up_from(named[0] if named[0].is_dir() else named[0].parent, root)
        if not os.environ.get("GITHUB_WORKSPACE"):
            folders += _above_without_repository(real(named[0]) if len(named) == 1 else start)
        return cls(next(filter(None, map(_file_in, folders)), None), root)

    def options(self) -> dict[str, Any]:
        return self.main.options() if self.main else {}

    def above(self, path: Path) -> list[SettingsFile]:
        """The files that apply to a path, nearest first: those above it as it is written, and where it really is."""
        folder = path.parent
        if folder not in self._applying:
            files = [*self._files_up_from(folder), *self._files_up_from(self._real(folder))]
            nested = [file for file in dict.fromkeys(files) if file]
            self._applying[folder] = [*nested, self.main] if self.main and self.main not in nested else nested
        return self._applying[folder]

    def _files_up_from(self, start: Path) -> Iterator[SettingsFile | None]:
        if self._root is None:
            return
        for folder in _folders_up_from(start, self._root):
            if self._real(folder) not in self._by_folder:
                path = _file_in(folder)
                self._by_folder[self._real(folder)] = SettingsFile(path) if path else None
            yield self._by_folder[self._real(folder)]

    def entry(self, kind: SuiteKind, file: Path) -> Node | None:
        """The suite's entry. A file that is a link has that of its target, unless it has one of its own."""
        paths = [file, real(file)] if file.is_symlink() else [file]
        for path in paths:
            names = kind.entry_paths(self._real(path.parent) / path.name)
            for settings in self.above(path):
                for name in names:
                    if entry := settings.entries[kind].get(name):
                        return entry
        return None

    def listed(self, kind: SuiteKind, folder: Path) -> list[Path]:
        """The paths below a folder that have an entry in any file read so far."""
        top = self._real(folder)
        paths = [path for file in self.files() for path in file.entries[kind]]
        return [folder / path.relative_to(top) for path in paths if path.is_relative_to(top)]

    def edition(self, kind: SuiteKind, file: Path) -> str | None:
        return self.pinned("edition", kind, file)

    def pinned(self, option: str, kind: SuiteKind, file: Path) -> str | None:
        """The value that the suite's entry gives an option, or else the main file."""
        for holder in (self.entry(kind, file), self.main and self.main.root):
            if holder and (pinned := holder.get(option)):
                return pinned.text
        return None

    def files(self) -> list[SettingsFile]:
        """All that have been read."""
        return [file for file in self._by_folder.values() if file]

    def excludes(self, file: Path, start: Path) -> bool:
        """Only what lies below the start can be excluded, so a path named by hand always runs."""
        return self._excluding(file, start) is not None

    def _excluding(self, file: Path, start: Path) -> SettingsFile | None:
        """From the top down, so that no settings are read inside a folder that is excluded."""
        below = [path for path in (file, *file.parents) if path != start and path.is_relative_to(start)]
        matches = (settings for path in reversed(below) for settings in self.above(path) if settings.excludes(path))
        return next(matches, None)

    def location_of(self, key: str, excluded: Path | None = None) -> Location | None:
        """Where the main file has the key; for `exclude`, where the file that hides `excluded` has it."""
        file = self.main
        if key == "exclude" and excluded:
            file = self._excluding(excluded, Path(excluded.anchor)) or file
        return file.root.nearest([key]).entry_location if file else None

    def nested_options(self, suite_files: Sequence[Path], searched: Sequence[Path]) -> Iterator[Finding]:
        """An error for each option in a nested file above these suites or in these folders: it has no effect."""
        above = [settings for path in suite_files for settings in self.above(path)]
        inside = [settings for settings in self.files() if any(map(settings.path.is_relative_to, searched))]
        for file in dict.fromkeys(above + inside):
            if file is self.main:
                continue
            for name in file.options():
                message = f"`{name}` has no effect, because only the main settings file gives options"
                advice = f"move it to the {FILE_NAME} of the folder where the run starts, or run this folder alone"
                if name in OF_EACH_WORKFLOW:
                    advice = f"move it into the workflow's entry, as in `workflows: {{.: {{{name}: ...}}}}`"
                yield Finding("error", "nested-option", message, file.root.value[name].entry_location, advice)
