"""Walking a folder, and showing each kind of suite the files in it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import field
from pathlib import Path

from kdeps_test.config.settings import FILE_NAMES
from kdeps_test.documents.sniffing import ENVIRONMENT_MARKS, FOLDERS_PASSED_OVER, RawFile
from kdeps_test.frozen import frozen
from kdeps_test.kinds import KINDS
from kdeps_test.suites import Candidate
from kdeps_test.system import git

_SUFFIXES = (".yaml", ".yml", ".j2")
_TELLING_ENDS = (*_SUFFIXES, "pyvenv.cfg")


@frozen
class Scan:
    candidates: list[Candidate] = field(default_factory=list)
    settings_files: list[Path] = field(default_factory=list)


def scan(start: Path) -> Scan:
    """The files of ours below a folder, in the order of their paths, less those that git ignores."""
    candidates: dict[Path, Candidate] = {}
    settings_files = []
    for files in _folders(start):
        settings_files += [file.path for file in files if file.name in FILE_NAMES]
        others = [file for file in files if file.name not in FILE_NAMES]
        candidates |= {found.path: found for kind in KINDS for found in kind.recognise(others)}
    templates = [found.template for found in candidates.values() if found.template]
    ignored = _ignored_by_git({*candidates, *templates, *settings_files}, start)
    # What is rendered is often ignored, and then its template stands for it.
    kept = [found for path, found in sorted(candidates.items()) if not {path, found.template or path} <= ignored]
    return Scan(kept, sorted(set(settings_files) - ignored))


def _ignored_by_git(paths: set[Path], start: Path) -> set[Path]:
    """Nothing, if the start itself is ignored: then the user has asked for what is in it."""
    ignored = git.ignored({start, *paths}, start) if paths else set()
    return set() if start in ignored else ignored


def _folders(start: Path) -> Iterator[list[RawFile]]:
    """The YAML files and templates of each folder that has some. Python environments are passed over."""
    top = str(start)
    pending = [top]
    while pending:
        folder = pending.pop()
        entries = _telling_entries(folder)
        if folder != top and not ENVIRONMENT_MARKS.isdisjoint([entry.name for entry in entries]):
            continue
        files = []
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                if entry.name not in FOLDERS_PASSED_OVER:
                    pending.append(entry.path)
            elif entry.name.endswith(_SUFFIXES) and _is_file(entry):
                files.append(RawFile(entry.path))
        if files:
            yield files


def _telling_entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as listing:
            return [
                entry for entry in listing if entry.name.endswith(_TELLING_ENDS) or entry.is_dir(follow_symlinks=False)
            ]
    except OSError:
        return []  # git could not have checked a suite out into a folder that we cannot list


def _is_file(entry: os.DirEntry[str]) -> bool:
    """A link that leads nowhere counts, so that it is reported if it has the name of one of ours."""
    if entry.is_symlink():
        return os.path.isfile(entry) or not os.path.exists(entry)
    return entry.is_file()
