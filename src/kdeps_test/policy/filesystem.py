"""All that a decision may ask of a file system: the real one, or a tree that exists only in memory.

Paths are absolute. Every call fails as the system call would, with the matching `OSError`.
"""

from __future__ import annotations

import errno
import os
import pwd
import stat
from itertools import islice
from typing import Literal, Protocol

EntryKind = Literal["file", "folder", "symlink"]

MAX_SYMLINKS = 40
MAX_NAME_BYTES = 255
MAX_PATH_BYTES = 4095


class FileSystem(Protocol):
    def kind(self, path: str, follow: bool = False) -> EntryKind:
        """As `lstat`, or as `stat` with `follow`. Devices, pipes and sockets count as files."""

    def read_link(self, path: str) -> str:
        """The target as it is written in the link."""

    def entries(self, path: str, limit: int | None = None) -> list[tuple[str, EntryKind]]:
        """A folder's names in byte order, with their kinds. Reading stops after `limit` of them."""

    def home_of(self, user: str) -> str | None:
        """The home folder of an account, if there is one of that name."""


def is_folder(filesystem: FileSystem, path: str) -> bool:
    """Whether the path leads to a folder, through links if need be."""
    try:
        return filesystem.kind(path, follow=True) == "folder"
    except OSError:
        return False


def exists(filesystem: FileSystem, path: str) -> bool:
    """Whether the name is there. A dangling link is."""
    try:
        filesystem.kind(path)
    except OSError:
        return False
    return True


class Disk:
    def kind(self, path: str, follow: bool = False) -> EntryKind:
        mode = os.stat(_system_path(path), follow_symlinks=follow).st_mode
        return "folder" if stat.S_ISDIR(mode) else "symlink" if stat.S_ISLNK(mode) else "file"

    def read_link(self, path: str) -> str:
        return _text(os.readlink(_system_path(path)))

    def entries(self, path: str, limit: int | None = None) -> list[tuple[str, EntryKind]]:
        with os.scandir(_system_path(path)) as listing:
            found = sorted(islice(listing, limit), key=lambda entry: entry.name)
        return [
            (_text(entry.name), "symlink" if entry.is_symlink() else "folder" if entry.is_dir() else "file")
            for entry in found
        ]

    def home_of(self, user: str) -> str | None:
        try:
            return pwd.getpwnam(user).pw_dir
        except (KeyError, ValueError):
            return None


class _Link(str):
    __slots__ = ()


class _Folder(dict[str, "_Folder | _Link | None"]):
    """Its entries by name; a file is None."""

    __slots__ = ()


class MemoryTree:
    """A file system that holds only what was added to it. Folders above an entry are implied."""

    def __init__(self) -> None:
        self._root = _Folder()

    def add(self, path: str, kind: EntryKind, target: str = "") -> None:
        """Add an entry at a cleaned path. It is an error to put one below, or in the place of, a file or link."""
        folder = self._root
        names = [name for name in path.split("/") if name]
        if kind != "folder" and not names:
            raise _error(errno.EEXIST, path)
        for name in names if kind == "folder" else names[:-1]:
            child = folder.setdefault(name, _Folder())
            if not isinstance(child, _Folder):
                raise _error(errno.ENOTDIR, path)
            folder = child
        if kind != "folder":
            if names[-1] in folder:
                raise _error(errno.EEXIST, path)
            folder[names[-1]] = _Link(target) if kind == "symlink" else None

    def kind(self, path: str, follow: bool = False) -> EntryKind:
        return _kind_of(self._find(path, follow))

    def read_link(self, path: str) -> str:
        if not isinstance(link := self._find(path, follow=False), _Link):
            raise _error(errno.EINVAL, path)
        return str(link)

    def entries(self, path: str, limit: int | None = None) -> list[tuple[str, EntryKind]]:
        if not isinstance(folder := self._find(path, follow=True), _Folder):
            raise _error(errno.ENOTDIR, path)
        return [(name, _kind_of(folder[name])) for name in sorted(islice(folder, limit), key=_bytes)]

    def home_of(self, user: str) -> str | None:
        """It has no accounts, so that those of the machine decide nothing."""
        return None

    def _find(self, path: str, follow: bool) -> _Folder | _Link | None:
        if len(_system_path(path)) > MAX_PATH_BYTES:
            raise _error(errno.ENAMETOOLONG, path)
        trail: list[_Folder | _Link | None] = [self._root]
        pending = path.split("/")[::-1]
        links = 0
        while pending:
            name, folder = pending.pop(), trail[-1]
            if not isinstance(folder, _Folder):
                raise _error(errno.ENOTDIR, path)
            if name in ("", ".", ".."):
                trail = trail[:-1] or trail if name == ".." else trail
            elif name not in folder:
                raise _error(errno.ENAMETOOLONG if len(_bytes(name)) > MAX_NAME_BYTES else errno.ENOENT, path)
            elif isinstance(entry := folder[name], _Link) and (pending or follow):
                if (links := links + 1) > MAX_SYMLINKS:
                    raise _error(errno.ELOOP, path)
                trail = trail[:1] if entry.startswith("/") else trail
                pending += entry.split("/")[::-1]
            else:
                trail.append(entry)
        return trail[-1]


def _kind_of(entry: _Folder | _Link | None) -> EntryKind:
    return "file" if entry is None else "symlink" if isinstance(entry, _Link) else "folder"


def _system_path(path: str) -> bytes:
    if "\0" in path:
        raise _error(errno.EINVAL, path)
    return _bytes(path)


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _text(name: bytes) -> str:
    return name.decode(errors="surrogateescape")


def _error(number: int, path: str) -> OSError:
    return OSError(number, os.strerror(number), path)
