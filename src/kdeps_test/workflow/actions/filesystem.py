"""The disk as the local actions see it through Go: its messages, its order, its patterns and its descriptions."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from kdeps_test.errors import CannotRun, ResourceError

MAX_FILE_BYTES = 64 * 2**20

_CLASS_CHARACTER = r"(?:\\.|[^\\\]-])"
_CLASS_RANGE = re.compile(f"({_CLASS_CHARACTER})(?:-({_CLASS_CHARACTER}))?", re.DOTALL)
_PATTERN_PART = re.compile(rf"\[\^?+(?:{_CLASS_CHARACTER}(?:-{_CLASS_CHARACTER})?)+\]|\\.|[^\[\\]", re.DOTALL)
_KINDS = {stat.S_IFDIR: "d", stat.S_IFBLK: "D", stat.S_IFCHR: "Dc", stat.S_IFIFO: "p", stat.S_IFSOCK: "S"}
_SPECIAL_BITS = {stat.S_ISUID: "u", stat.S_ISGID: "g", stat.S_ISVTX: "t"}


@contextmanager
def system_call(name: str, path: str) -> Iterator[None]:
    """Fail as Go does: `open a.txt: no such file or directory`."""
    try:
        yield
    except OSError as error:
        raise ResourceError(f"{name} {path}: {str(error.strerror).lower()}") from error
    except ValueError as error:  # a NUL byte
        raise ResourceError(f"{name} {path}: invalid argument") from error


def read(path: str) -> bytes:
    with system_call("read" if os.path.isdir(path) else "open", path), open(path, "rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    check_size(len(data), path)
    return data


def check_size(size: int, path: str) -> None:
    if size > MAX_FILE_BYTES:
        raise CannotRun(f"{path} is over the limit of {MAX_FILE_BYTES // 2**20} MiB for what a resource reads")


def join(folder: str, name: str) -> str:
    return os.path.normpath(os.path.join(folder, name))


def walk(root: str) -> Iterator[tuple[str, os.stat_result]]:
    """The root and all below it, depth first in name order. Links are not followed; what is unreadable is left out."""
    pending = [root]
    while pending:
        path = pending.pop()
        with suppress(OSError, ValueError):
            status = os.lstat(path)
            yield path, status
            if stat.S_ISDIR(status.st_mode):
                pending.extend(join(path, name) for name in sorted(os.listdir(path), reverse=True))


def walk_files(root: str) -> Iterator[tuple[str, os.stat_result]]:
    return ((path, status) for path, status in walk(root) if not stat.S_ISDIR(status.st_mode))


def name_matcher(pattern: str) -> Callable[[str], object] | None:
    """Go's `filepath.Match`, or None for a malformed pattern. The empty pattern matches every name."""
    parts = _PATTERN_PART.findall(pattern or "*")
    if "".join(parts) != (pattern or "*"):
        return None
    runs = [""]
    for part in parts:
        if part == "*":
            runs.append("")
        else:
            runs[-1] += _part_regex(part)
    # Taking each inner run at its first place keeps the time linear, however many stars there are.
    inner = "".join(f"(?>.*?{run})" for run in runs[1:-1])
    return re.compile(f"{runs[0]}{inner}.*{runs[-1]}" if len(runs) > 1 else runs[0], re.DOTALL).fullmatch


def _part_regex(part: str) -> str:
    if not part.startswith("["):
        return "." if part == "?" else re.escape(part[-1])
    negated = part.startswith("[^")
    ranges = [(low[-1], (high or low)[-1]) for low, high in _CLASS_RANGE.findall(part[2 if negated else 1 : -1])]
    members = "|".join(f"[{re.escape(low)}-{re.escape(high)}]" for low, high in ranges if low <= high) or "(?!)"
    return f"(?{'!' if negated else '='}{members})."


def mode_text(mode: int) -> str:
    """Go's `FileMode.String`, which puts the special bits first."""
    special = "".join(letter for bit, letter in _SPECIAL_BITS.items() if mode & bit)
    return (_KINDS.get(stat.S_IFMT(mode), "") + special or "-") + stat.filemode(mode & 0o777)[1:]
