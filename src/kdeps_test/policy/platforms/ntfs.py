"""The drives of a Windows machine, as a tree in memory."""

from __future__ import annotations

import errno

from kdeps_test.policy.platforms import drives
from kdeps_test.policy.platforms.filesystem import EntryKind, MemoryTree
from kdeps_test.policy.platforms.interface import RefusedPath

_DEVICE_PREFIXES = ("//?/", "/??/")  # a junction stores its target behind one of these


class DriveTree(MemoryTree):
    """Paths are canonical, names are found in any letter case, and `..` stops at the root of a drive."""

    root_depth = 1
    error_below_file = errno.ENOENT  # Windows says "path not found", as it does for a missing folder

    def add(self, path: str, kind: EntryKind, target: str = "") -> None:
        """Add an entry. The target of a link or junction is given as Windows writes it."""
        super().add(path, kind, _canonical_target(target, path))

    def key(self, name: str) -> str:
        return name.lower()


def _canonical_target(target: str, link: str) -> str:
    """The target as a canonical or a relative path. It is empty if it is on no drive, as a network share is."""
    slashed = drives.with_slashes(target)
    if slashed.startswith(_DEVICE_PREFIXES):
        slashed = slashed[len(_DEVICE_PREFIXES[0]) :]
        if not drives.has_drive(slashed):
            return ""
    elif slashed.startswith("/") and not slashed.startswith("//"):
        slashed = f"{link[1]}:{slashed}"
    try:
        return drives.read_path(slashed)
    except RefusedPath:
        return ""
