"""A file's text, as written or rendered, with the way back to the lines that were written."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from kdeps_test.documents.reader import KDEPS, read_text
from kdeps_test.errors import InputError
from kdeps_test.results import Location

TEMPLATE_SUFFIX = ".j2"
_UNPACKED = "kdeps-test-unpacked"


class Source(NamedTuple):
    text: str
    file: str
    lines: tuple[int, ...] = ()  # for rendered text, the line of the file that each of its lines came from

    def written_line(self, line: int) -> int:
        return self.lines[min(line, len(self.lines)) - 1] if self.lines else line

    def at_line(self, line: int) -> Location:
        return Location(self.file, self.written_line(line))


def unpacking_folder(parent: Path, archive: Path) -> Path:
    """It ends in the archive's own path, from which `shown_name` names the files in it."""
    return parent / _UNPACKED / os.path.abspath(archive).lstrip("/")


def shown_name(path: Path) -> str:
    """A file that came out of an archive is shown inside it, as in `shop.kdeps/workflow.yaml`."""
    return str(path).rpartition(f"/{_UNPACKED}")[2]


def read_source(path: Path) -> Source:
    name = shown_name(path)
    if path.exists() and not path.is_file():
        raise InputError(f"open {name}: not a regular file", Location(name), "put a file there", "unreadable")
    return Source(read_text(path, KDEPS.max_bytes), name)
