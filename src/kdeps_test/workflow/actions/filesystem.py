"""The disk as the local actions see it through Go: its messages, its order, its patterns and its descriptions."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from kdeps_test.errors import CannotRun, ResourceError
from kdeps_test.workflow.runtime.runtime import Runtime

MAX_FILE_BYTES = 64 * 2**20
PARENT_MODE = 0o750  # of the folders that are made on the way to a file

NameTest = Callable[[str], object]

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


class Disk:
    """The files of a workflow. Paths go in and come out as it writes them, relative to its working directory."""

    def __init__(self, runtime: Runtime) -> None:
        self.locate = runtime.path

    def exists(self, path: str) -> bool:
        return os.path.exists(self.locate(path))

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(self.locate(path))

    def stat(self, path: str) -> os.stat_result:
        with system_call("stat", path):
            return os.stat(self.locate(path))

    def read(self, path: str) -> bytes:
        with system_call("read" if self.is_folder(path) else "open", path), open(self.locate(path), "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        check_size(len(data), path)
        return data

    def save(self, path: str, data: bytes, access: str, mode: int) -> None:
        """Write or append. `mode` is for a file that is new."""

        def opener(name: str, flags: int) -> int:
            return os.open(name, flags, mode)

        with system_call("open", path), open(self.locate(path), access, opener=opener) as file:
            file.write(data)

    def make_folders(self, path: str, mode: int = PARENT_MODE) -> None:
        """Unlike `os.makedirs`, this gives the mode to every folder that it makes."""
        missing = []
        while path and not self.is_folder(path):
            missing.append(path)
            path = os.path.dirname(path)
        for folder in reversed(missing):
            if os.path.isfile(self.locate(folder)):
                raise ResourceError(f"mkdir {folder}: not a directory")
            with system_call("mkdir", folder):
                os.makedirs(self.locate(folder), mode, exist_ok=True)

    def walk(self, root: str, skips: NameTest | None = None) -> Iterator[tuple[str, os.stat_result]]:
        """The root and all below it, depth first in name order, but for the inner folders whose name it `skips`.

        Links are not followed, and what is unreadable is left out.
        """
        pending = [root]
        while pending:
            path = pending.pop()
            with suppress(OSError, ValueError):
                status = os.lstat(self.locate(path))
                is_folder = stat.S_ISDIR(status.st_mode)
                if is_folder and path != root and skips and skips(os.path.basename(path)):
                    continue
                yield path, status
                if is_folder:
                    names = sorted(os.listdir(self.locate(path)), reverse=True)
                    pending.extend(join(path, name) for name in names)

    def walk_files(self, root: str, skips: NameTest | None = None) -> Iterator[tuple[str, os.stat_result]]:
        return ((path, status) for path, status in self.walk(root, skips) if not stat.S_ISDIR(status.st_mode))


def check_size(size: int, path: str) -> None:
    if size > MAX_FILE_BYTES:
        raise CannotRun(
            f"{path} is over the limit of {MAX_FILE_BYTES // 2**20} MiB for what a resource reads",
            help="test with a smaller file",
        )


def join(folder: str, name: str) -> str:
    return os.path.normpath(os.path.join(folder, name))


def name_matcher(pattern: str) -> NameTest | None:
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
