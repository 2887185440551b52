"""Git Bash's own tree of paths, in which `/c` is a drive and `/tmp` is mounted on a Windows folder."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from kdeps_test.policy.platforms.drives import drive_root
from kdeps_test.policy.platforms.interface import RefusedPath

_ON_A_DRIVE = re.compile(r"(?:/cygdrive)?/([a-z])(?=/|\Z)", re.IGNORECASE | re.ASCII)


class Placed(NamedTuple):
    """A path as a canonical Windows folder, and the names that follow it as they were written."""

    folder: str
    rest: str


def on_a_drive(path: str) -> Placed | None:
    """Where `/c/x` or `/cygdrive/c/x` is. Those need no mount table."""
    match = _ON_A_DRIVE.match(path)
    return Placed(drive_root(match[1]), path[match.end() :]) if match else None


class Mounts:
    """The canonical folder of each mount point, which is empty if it is not known. No table is an empty one."""

    def __init__(self, folders: Mapping[str, str]) -> None:
        self._folders = {_lower_names(point): folder for point, folder in folders.items()}

    def place(self, path: str) -> Placed:
        """Where a cleaned path is. Raises `RefusedPath`."""
        if placed := on_a_drive(path):
            return placed
        names = _lower_names(path)
        points = [point for point in self._folders if names[: len(point)] == point]
        if not points:
            raise RefusedPath(path, "has no drive, and is not under any entry of `mounts` in the settings")
        longest = max(points, key=len)
        if not self._folders[longest]:
            raise RefusedPath(path, "is under a mount of Git Bash whose folder is not known")
        return Placed(self._folders[longest], "/".join(path.split("/")[len(longest) + 1 :]))

    def may_have_one_below(self, folder: str) -> bool:
        """Whether a drive or a mount point lies somewhere below a cleaned path."""
        names = _lower_names(folder)
        if names in ((), ("cygdrive",)):
            return True
        return any(len(point) > len(names) and point[: len(names)] == names for point in self._folders)


def _lower_names(path: str) -> tuple[str, ...]:
    return tuple(name.lower() for name in path.split("/") if name)
