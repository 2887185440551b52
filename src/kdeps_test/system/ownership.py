"""In a container we are root, and what root leaves in a workspace breaks the job's next checkout."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

# File times come from a coarser clock than ours.
_CLOCK_SLACK = 0.05


def give_back(root: Path, since: float, also: Iterable[Path] = ()) -> None:
    """Give the workspace's owner all that we or the resources created in it, and the other paths."""
    if os.geteuid() != 0 or not root.exists() or (workspace := root.stat()).st_uid == 0:
        return
    for path in (*_changed(root, since - _CLOCK_SLACK), *also):
        with suppress(OSError):
            status = os.lstat(path)
            made_here = stat.S_ISDIR(status.st_mode) or (status.st_nlink == 1 and not stat.S_ISCHR(status.st_mode))
            if status.st_uid == 0 and status.st_ctime >= since - _CLOCK_SLACK and made_here:
                os.lchown(path, workspace.st_uid, workspace.st_gid)


def _changed(root: Path, since: float) -> Iterator[Path]:
    """The entries of each folder that has changed."""
    for folder, folders, files in os.walk(root):
        with suppress(OSError):
            if os.lstat(folder).st_ctime >= since:
                yield from (Path(folder, name) for name in (*folders, *files))
