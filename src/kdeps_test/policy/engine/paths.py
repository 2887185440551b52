"""The forms of a path: cleaned as text, and resolved as the operating system would."""

import errno
from functools import lru_cache
from typing import NamedTuple

from kdeps_test.policy.platforms.filesystem import MAX_SYMLINKS, FileSystem
from kdeps_test.policy.platforms.interface import Platform
from kdeps_test.system.deadline import check_deadline

# Below this length, "name too long" is about one name, which therefore cannot exist.
_SHORT_PATH_BYTES = 1024
_REMEMBERED_PATHS = 65_536


class Forms(NamedTuple):
    """The paths under which one file is judged.

    `all` starts with the cleaned form and holds no repeats. With an `error`, it holds nothing else.
    """

    all: tuple[str, ...]
    resolved: str = ""
    midway: tuple[str, ...] = ()  # each link's target joined to the rest of the path
    error: str = ""

    @property
    def cleaned(self) -> str:
        return self.all[0]


class LinkResolver:
    """Finds the forms of canonical paths on one file system, and remembers them."""

    def __init__(self, platform: Platform, filesystem: FileSystem) -> None:
        self.platform = platform
        self.filesystem = filesystem
        self._kind = lru_cache(_REMEMBERED_PATHS)(filesystem.kind)
        self.forms = lru_cache(_REMEMBERED_PATHS)(self._forms)

    def _forms(self, path: str) -> Forms:
        cleaned = self.platform.clean(path)
        midway: list[str] = []
        try:
            resolved = self._resolve(path, midway)
            # A program may drop `..` as text before it follows links, and then reaches another file.
            cleaned_first = self._resolve(cleaned, midway) if ".." in path else resolved
        except OSError as error:
            return Forms((cleaned,), error=(error.strerror or "it cannot be read").lower())
        return Forms(tuple(dict.fromkeys([cleaned, resolved, cleaned_first])), resolved, tuple(midway))

    def _resolve(self, path: str, midway: list[str]) -> str:
        """Follow the links in a path, up to its first missing name."""
        folder = ""
        pending = path.split("/")[::-1]
        links = 0
        while pending:
            name = pending.pop()
            if name == "..":
                folder = self.platform.parent(folder).rstrip("/")
            if name in ("", ".", ".."):
                continue
            check_deadline()
            here = f"{folder}/{name}"
            try:
                kind = self._kind(here)
            except OSError as error:
                if not _is_missing(error, folder):
                    raise
                return self._join(here, pending)
            if kind != "symlink":
                folder = here
                continue
            links += 1
            if links > MAX_SYMLINKS:
                raise OSError(errno.ELOOP, f"it passes over the limit of {MAX_SYMLINKS} symlinks")
            target = self.filesystem.read_link(here)
            if target.startswith("/"):
                folder = ""
            pending += target.split("/")[::-1]
            midway.append(self._join(folder, pending))
        return folder or "/"

    def _join(self, start: str, pending: list[str]) -> str:
        names = [name for name in reversed(pending) if name]
        return self.platform.clean("/".join([start, *names]) or "/")


def _is_missing(error: OSError, folder: str) -> bool:
    if error.errno == errno.ENAMETOOLONG:
        return len(folder.encode(errors="replace")) < _SHORT_PATH_BYTES
    return error.errno == errno.ENOENT
