"""One name for a file that several paths lead to."""

from __future__ import annotations

import os
from pathlib import Path


def absolute(path: str | Path, folder: Path | None = None) -> Path:
    """The path as seen from the folder, or from the working directory. Links stay as they are written."""
    return Path(os.path.abspath(os.path.join(folder or "", path)))


def real(path: Path) -> Path:
    """The path with every link followed."""
    return Path(os.path.realpath(path))


def real_place(path: Path) -> Path:
    """The path with the links to folders followed. Two links to one file stay two files."""
    return real(path) if path.is_dir() else real(path.parent) / path.name


def relative_name(path: str | Path, start: str | Path = ".") -> str:
    """The path from the start, with `/` on every platform. On another drive of Windows it stays absolute."""
    try:
        return Path(os.path.relpath(path, start)).as_posix()
    except ValueError:
        return absolute(path).as_posix()


def within(root: Path, path: Path) -> Path:
    """The path as one below the root, if it gets there through a link, as `$PWD` may. The root holds no link."""
    if path.is_relative_to(root):
        return path
    for folder in reversed((path, *path.parents)):
        if real(folder).is_relative_to(root):
            return real(folder) / path.relative_to(folder)
    return path
