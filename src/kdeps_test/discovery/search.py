"""From a path to the suites that it yields, under the settings' exclusions."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from kdeps_test.config.settings import Settings
from kdeps_test.discovery.scan import scan
from kdeps_test.documents.nodes import Node
from kdeps_test.documents.sniffing import RawFile
from kdeps_test.kinds import KINDS
from kdeps_test.suites import Candidate, Found, SuiteKind
from kdeps_test.system import git


class Search:
    """Finds suites, and scans no folder twice. To the kinds it is their `Repository`."""

    def __init__(self, root: Path, settings: Settings) -> None:
        self.root = root
        self._settings = settings
        self.scan = cache(scan)
        self._below = cache(self._candidates_below)

    def suites(self, start: Path) -> list[Found]:
        """What a file or folder yields."""
        found = self._below(start) if start.is_dir() else self._named_file(start)
        return [suite for kind in KINDS for suite in kind.suites(_of_kind(kind, found), self)]

    def excluded(self, start: Path) -> list[Candidate]:
        """The files below a folder that `exclude` hides."""
        kept = {found.path for found in self._below(start)}
        return [found for found in self._all_below(start, self.scan(start).candidates) if found.path not in kept]

    def candidates_around(self, path: Path, kind: SuiteKind) -> list[Candidate]:
        top = self.root if path.is_relative_to(self.root) else git.repository_of(path)
        return _of_kind(kind, self._below(top or path.parent))

    def entry(self, kind: SuiteKind, file: Path) -> Node | None:
        return self._settings.entry(kind, file)

    def listed_for(self, kind: SuiteKind, files: Iterable[Path]) -> list[Path]:
        listed = (path for file in files for settings in self._settings.above(file) for path in settings.entries[kind])
        return [path for path in dict.fromkeys(listed) if not self.excludes(path)]

    def excludes(self, file: Path) -> bool:
        return self._settings.excludes(file, self.root)

    def _named_file(self, path: Path) -> list[Candidate]:
        if not path.is_file():
            return []
        file = RawFile(path)
        for kind in KINDS:
            if found := kind.recognise_named(file, has_entry=bool(self.entry(kind, path))):
                return [found]
        return []

    def _candidates_below(self, start: Path) -> list[Candidate]:
        def not_excluded(candidates: list[Candidate]) -> list[Candidate]:
            return [found for found in candidates if not self._settings.excludes(found.path, start)]

        scanned = self.scan(start)
        for path in scanned.settings_files:  # one that stands above no suite may still list cases files
            if not self._settings.excludes(path, start):
                self._settings.above(path)
        return not_excluded(self._all_below(start, not_excluded(scanned.candidates)))

    def _all_below(self, start: Path, scanned: list[Candidate]) -> list[Candidate]:
        """The scanned files, and the companions that they have below the start."""
        found = {candidate.path: candidate for candidate in scanned}
        for kind in KINDS:
            for companion in kind.companions(_of_kind(kind, scanned), self._settings.listed(kind, start)):
                if companion.path.is_relative_to(start):
                    found.setdefault(companion.path, companion)
        return list(found.values())


def _of_kind(kind: SuiteKind, candidates: list[Candidate]) -> list[Candidate]:
    return [candidate for candidate in candidates if candidate.kind is kind]
