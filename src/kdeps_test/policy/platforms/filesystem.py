"""All that a decision may ask of a file system: the real one, or a tree that exists only in memory.

Paths are canonical. Every call fails as the system call would, with the matching `OSError`.
"""

from __future__ import annotations

import errno
import os
import posixpath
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
        """The target of a link: a canonical path, or one relative to the link's folder."""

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
    """The files of this machine, which must be a POSIX one."""

    def kind(self, path: str, follow: bool = False) -> EntryKind:
        mode = os.stat(_system_path(path), follow_symlinks=follow).st_mode
        if stat.S_ISLNK(mode):
            return "symlink"
        return "folder" if stat.S_ISDIR(mode) else "file"

    def read_link(self, path: str) -> str:
        return _text(os.readlink(_system_path(path)))

    def entries(self, path: str, limit: int | None = None) -> list[tuple[str, EntryKind]]:
        with os.scandir(_system_path(path)) as listing:
            found = sorted(islice(listing, limit), key=lambda entry: entry.name)
        return [(_text(entry.name), _kind_on_disk(entry)) for entry in found]

    def home_of(self, user: str) -> str | None:
        home = posixpath.expanduser(f"~{user}")
        return None if home == f"~{user}" else home


def _kind_on_disk(entry: os.DirEntry[bytes]) -> EntryKind:
    if entry.is_symlink():
        return "symlink"
    return "folder" if entry.is_dir() else "file"


class _Entry:
    """A file, folder or link in memory. A link whose target is empty leads nowhere that can be told."""

    __slots__ = ("children", "kind", "name", "target")

    def __init__(self, name: str, kind: EntryKind, target: str = "") -> None:
        self.name = name
        self.kind = kind
        self.target = target
        self.children: dict[str, _Entry] = {}


class MemoryTree:
    """A file system that holds only what was added to it. Folders above an entry are implied."""

    root_depth = 0  # how many names at the start of a path `..` cannot remove
    error_below_file = errno.ENOTDIR  # what looking for a name below a regular file gives

    def __init__(self) -> None:
        self._root = _Entry("", "folder")

    def key(self, name: str) -> str:
        """What two names of one entry have in common."""
        return name

    def add(self, path: str, kind: EntryKind, target: str = "") -> None:
        """Add an entry at a cleaned path. It is an error to put one below, or in the place of, a file or link."""
        names = [name for name in path.split("/") if name]
        if kind == "folder":
            self._make_folder(names, path)
            return
        if len(names) <= self.root_depth:
            raise _error(errno.EEXIST, path)
        folder = self._make_folder(names[:-1], path)
        if self.key(names[-1]) in folder.children:
            raise _error(errno.EEXIST, path)
        folder.children[self.key(names[-1])] = _Entry(names[-1], kind, target)

    def kind(self, path: str, follow: bool = False) -> EntryKind:
        return self._find(path, follow).kind

    def read_link(self, path: str) -> str:
        link = self._find(path, follow=False)
        if link.kind != "symlink":
            raise _error(errno.EINVAL, path)
        return _target_of(link, path)

    def entries(self, path: str, limit: int | None = None) -> list[tuple[str, EntryKind]]:
        folder = self._find(path, follow=True)
        if folder.kind != "folder":
            raise _error(errno.ENOTDIR, path)
        found = sorted(islice(folder.children.values(), limit), key=lambda entry: _bytes(entry.name))
        return [(entry.name, entry.kind) for entry in found]

    def home_of(self, user: str) -> str | None:
        """There are no accounts, so that those of the machine decide nothing."""
        return None

    def _make_folder(self, names: list[str], path: str) -> _Entry:
        folder = self._root
        for name in names:
            if self.key(name) not in folder.children:
                folder.children[self.key(name)] = _Entry(name, "folder")
            folder = folder.children[self.key(name)]
            if folder.kind != "folder":
                raise _error(errno.ENOTDIR, path)
        return folder

    def _find(self, path: str, follow: bool) -> _Entry:
        if len(_system_path(path)) > MAX_PATH_BYTES:
            raise _error(errno.ENAMETOOLONG, path)
        trail = [self._root]
        pending = path.split("/")[::-1]
        links = 0
        while pending:
            name = pending.pop()
            if trail[-1].kind != "folder":
                raise _error(self.error_below_file, path)
            if name == ".." and len(trail) > 1 + self.root_depth:
                trail.pop()
            if name in ("", ".", ".."):
                continue
            entry = trail[-1].children.get(self.key(name))
            if entry is None:
                raise _error(errno.ENAMETOOLONG if len(_bytes(name)) > MAX_NAME_BYTES else errno.ENOENT, path)
            if entry.kind != "symlink" or not (pending or follow):
                trail.append(entry)
                continue
            links += 1
            if links > MAX_SYMLINKS:
                raise _error(errno.ELOOP, path)
            target = _target_of(entry, path)
            if target.startswith("/"):
                del trail[1:]
            pending += target.split("/")[::-1]
        return trail[-1]


def _target_of(link: _Entry, path: str) -> str:
    if not link.target:
        raise OSError(errno.EINVAL, "a link leads to no path on a drive", path)
    return link.target


def host_disk() -> FileSystem:
    """The files that a POSIX action sees when there is no fixture. A Windows host has none at POSIX paths."""
    return Disk() if os.name == "posix" else MemoryTree()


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
