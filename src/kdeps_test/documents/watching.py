"""Seeing which files a suite reads, and giving it texts that exist only in memory in place of some."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

_Opener = Callable[[Path], BinaryIO | None]
_WATCHER: ContextVar[_Opener | None] = ContextVar("watcher", default=None)


def open_input(path: os.PathLike[str] | str) -> BinaryIO:
    """Open a user's file for reading."""
    watcher = _WATCHER.get()
    stand_in = watcher(Path(os.path.abspath(path))) if watcher else None
    return stand_in or open(path, "rb")


@contextmanager
def watched(overlay: Mapping[Path, str], on_read: Callable[[Path], None]) -> Iterator[None]:
    """Inside the block, `open_input` tells `on_read` of each absolute path, and prefers the overlay to the disk."""

    def watcher(path: Path) -> BinaryIO | None:
        on_read(path)
        return BytesIO(overlay[path].encode()) if path in overlay else None

    token = _WATCHER.set(watcher)
    try:
        yield
    finally:
        _WATCHER.reset(token)
