"""In a container we are root, and what root leaves in the runner's folders breaks the job's later steps."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

# File times come from a coarser clock than ours.
_CLOCK_SLACK = 0.05
_ACTION_HOME = "/github/home"  # a folder of the runner, which is the home of every container action


def restore_ownership(root: Path, since: float, also: Iterable[Path] = ()) -> None:
    """Give the workspace's owner all that we or the resources created in it, and the other paths."""
    if not hasattr(os, "geteuid") or os.geteuid() != 0:  # Windows has no root
        return
    _hand_over(root, since - _CLOCK_SLACK, also)
    if os.environ.get("HOME") == _ACTION_HOME:
        _hand_over(Path(_ACTION_HOME), since - _CLOCK_SLACK, ())


def _hand_over(folder: Path, since: float, also: Iterable[Path]) -> None:
    if not folder.exists():
        return
    owner = folder.stat()
    if owner.st_uid == 0:
        return
    for path in (*_in_changed_folders(folder, since), *also):
        with suppress(OSError):
            if _is_new_and_ours(os.lstat(path), since):
                os.lchown(path, owner.st_uid, owner.st_gid)


def _is_new_and_ours(status: os.stat_result, since: float) -> bool:
    """A file with a second link may be one of the system's, and so may a device."""
    is_plain = status.st_nlink == 1 and not stat.S_ISCHR(status.st_mode)
    return status.st_uid == 0 and status.st_ctime >= since and (is_plain or stat.S_ISDIR(status.st_mode))


def _in_changed_folders(root: Path, since: float) -> Iterator[Path]:
    for folder, folders, files in os.walk(root):
        with suppress(OSError):
            if os.lstat(folder).st_ctime >= since:
                yield from (Path(folder, name) for name in (*folders, *files))
