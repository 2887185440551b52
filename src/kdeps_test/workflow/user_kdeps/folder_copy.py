"""A copy of a workflow's folder, so that a second run of its suite finds the files as the first did."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

MAX_FILES = 5_000
MAX_BYTES = 128 * 2**20


class FolderCopy:
    """Make it before the first run. A folder past the limits, or one that cannot be read, is not copied."""

    def __init__(self, folder: Path, root: Path) -> None:
        """The copy's path is `root` followed by the folder's whole path."""
        self._folder = folder
        self._root = root
        self._copy = self._mirrored(folder)
        self._before = None
        # The scratch folder may lie inside the workflow's, and is no part of it.
        self._left_out = {path for path in root.parents if folder in path.parents}
        with suppress(OSError):
            listing = self._listing()
            if listing is not None:
                shutil.copytree(folder, self._copy, symlinks=True, ignore=self._ignored)
                self._before = listing

    def for_second_run(self, yet_to_be_written: Iterable[Path]) -> Path | None:
        """The copy, if the first run changed the folder. `yet_to_be_written` are files that the second run renders."""
        with suppress(OSError):
            if self._before is not None and self._listing() != self._before:
                for parent in self._folder.parents:  # so that a path with `..` still leads where it did
                    self._link_all(parent)
                self._link(yet_to_be_written)
                return self._copy
        return None

    def as_in_original(self, text: str) -> str:
        """The text with each path into the copy turned into the original's."""
        return text.replace(str(self._root), "")

    def _mirrored(self, path: Path) -> Path:
        return self._root / path.relative_to(path.anchor)

    def _ignored(self, parent: str, names: list[str]) -> list[str]:
        return [name for name in names if Path(parent, name) in self._left_out]

    def _listing(self) -> dict[str, tuple[int, int]] | None:
        """The size and time of each file, and zeros for each folder. None past the limits."""
        listing, total = {}, 0
        for parent, folders, files in os.walk(self._folder):
            folders[:] = set(folders).difference(self._ignored(parent, folders))
            listing[parent] = (0, 0)
            for name in files:
                status = os.lstat(os.path.join(parent, name))
                listing[os.path.join(parent, name)] = (status.st_size, status.st_mtime_ns)
                total += status.st_size
            if len(listing) > MAX_FILES or total > MAX_BYTES:
                return None
        return listing

    def _link_all(self, parent: Path) -> None:
        with suppress(PermissionError):
            self._link(parent.iterdir())

    def _link(self, paths: Iterable[Path]) -> None:
        for path in paths:
            with suppress(FileExistsError, FileNotFoundError):
                self._mirrored(path).symlink_to(path)
