"""The forms of a path: cleaned as text, and resolved as the kernel would."""

import errno
import posixpath
from functools import lru_cache
from typing import NamedTuple

from kdeps_test.policy.filesystem import MAX_SYMLINKS, FileSystem

# Below this length, "name too long" is about one name, which therefore cannot exist.
_SHORT_PATH_BYTES = 1024
_REMEMBERED_PATHS = 65_536


class Forms(NamedTuple):
    """`all` starts with the cleaned form and holds no repeats. With an `error`, it holds nothing else."""

    all: tuple[str, ...]
    resolved: str = ""
    midway: tuple[str, ...] = ()  # each link's target joined to the rest of the path
    error: str = ""

    @property
    def cleaned(self) -> str:
        return self.all[0]


def clean(path: str) -> str:
    """POSIX lets two leading slashes stand, and Go does not."""
    cleaned = posixpath.normpath(path)
    return cleaned[1:] if cleaned.startswith("//") else cleaned


class Resolver:
    def __init__(self, filesystem: FileSystem) -> None:
        self._filesystem = filesystem
        self._kind = lru_cache(_REMEMBERED_PATHS)(filesystem.kind)
        self.forms = lru_cache(_REMEMBERED_PATHS)(self._forms)

    def _forms(self, path: str) -> Forms:
        cleaned = clean(path)
        midway: list[str] = []
        try:
            resolved = [self._resolve(form, midway) for form in ([path, cleaned] if ".." in path else [path])]
        except OSError as error:
            return Forms((cleaned,), error=(error.strerror or "it cannot be read").lower())
        return Forms(tuple(dict.fromkeys([cleaned, *resolved])), resolved[0], tuple(midway))

    def _resolve(self, path: str, midway: list[str]) -> str:
        folder, pending, links = "", path.split("/")[::-1], 0
        while pending:
            name = pending.pop()
            if name in ("", ".", ".."):
                folder = folder.rpartition("/")[0] if name == ".." else folder
                continue
            here = f"{folder}/{name}"
            try:
                kind = self._kind(here)
            except OSError as error:
                if not _is_missing(error, folder):
                    raise
                return _joined(here, pending)
            if kind != "symlink":
                folder = here
                continue
            if (links := links + 1) > MAX_SYMLINKS:
                raise OSError(errno.ELOOP, f"it passes over the limit of {MAX_SYMLINKS} symlinks")
            target = self._filesystem.read_link(here)
            folder = "" if target.startswith("/") else folder
            pending += target.split("/")[::-1]
            midway.append(_joined(folder, pending))
        return folder or "/"


def _joined(start: str, pending: list[str]) -> str:
    return clean("/".join([start, *reversed(pending)]))


def _is_missing(error: OSError, folder: str) -> bool:
    if error.errno == errno.ENAMETOOLONG:
        return len(folder.encode(errors="replace")) < _SHORT_PATH_BYTES
    return error.errno == errno.ENOENT
