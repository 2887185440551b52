"""Writing a user's files: in one step, and never over a change that we have not seen."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kdeps_test.errors import InputError
from kdeps_test.results import Location


def read_if_present(path: Path) -> bytes | None:
    """The file's bytes, or None if there is no such file. Keep them for `replace_if_unchanged`."""
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(f"cannot read this file: {_reason(error)}", Location(str(path))) from None


def replace_if_unchanged(path: Path, data: bytes, as_read: bytes | None) -> None:
    """Replace the file, which must still hold `as_read`; with None, create it, and it must still not exist.

    Raises `InputError`, and then the file is as it was.
    """
    where = Location(str(path))
    try:
        with _draft(path, data) as (draft, target):
            # Compared last, so that the moment in which an edit could be lost is as short as it can be.
            if read_if_present(path) != as_read:
                change = "exists already" if as_read is None else "changed while kdeps-test ran"
                raise InputError(f"this file {change}, so it was left as it is", where, "run the command again")
            os.replace(draft, target)
    except OSError as error:
        raise InputError(f"cannot write this file: {_reason(error)}", where, "it was left as it is") from None


def replace(path: Path, data: bytes) -> None:
    """Replace or create a file that is ours, such as a report. Raises `OSError`, and then the file is as it was."""
    with _draft(path, data) as (draft, target):
        os.replace(draft, target)


@contextmanager
def _draft(path: Path, data: bytes) -> Iterator[tuple[Path, Path]]:
    """A whole new file beside the one that it is to replace, and that one. A symbolic link stays a link."""
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".kdeps-test-{os.urandom(6).hex()}")
    try:
        with draft.open("xb") as stream:
            if target.exists():
                _copy_permissions(target, draft)
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())  # a full disk may show only now
        yield draft, target
    finally:
        with suppress(OSError):
            draft.unlink()


def _copy_permissions(original: Path, draft: Path) -> None:
    if not os.access(original, os.W_OK):  # a rename would get round the protection
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    status = original.stat()
    if hasattr(os, "chown"):  # Windows has none
        with suppress(PermissionError):  # only root may give a file away
            os.chown(draft, status.st_uid, status.st_gid)
    draft.chmod(stat.S_IMODE(status.st_mode))


def _reason(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
