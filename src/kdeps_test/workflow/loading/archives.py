"""Unpacking `.kdeps` packages and `.komponent` archives, which are gzipped tar files."""

from __future__ import annotations

import gzip
import os
import shutil
import tarfile
import tempfile
import zlib
from pathlib import Path

from kdeps_test.errors import InputError
from kdeps_test.results import Location
from kdeps_test.workflow.loading.sources import shown_name, unpacking_folder

MAX_ARCHIVE_ENTRIES = 10_000
MAX_ARCHIVE_BYTES = 512 * 1024 * 1024
_MAX_READ_BYTES = 512 * 1024  # under the chunk in which newer Pythons read a header


class _BoundedGzip(gzip.GzipFile):
    """`tarfile` reads an extended header whole, however large it claims to be."""

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= _MAX_READ_BYTES:
            raise ValueError(f"an entry's header is over the limit of {_MAX_READ_BYTES:,} bytes")
        return super().read(size)


def unpack(archive: Path, scratch: Path) -> Path:
    """A new folder under `scratch` with the archive's folders and files. Links and devices are never made."""
    folder = unpacking_folder(Path(tempfile.mkdtemp(dir=scratch)), archive)
    try:
        folder.mkdir(parents=True)
        with _BoundedGzip(archive) as stream, tarfile.open(fileobj=stream, mode="r:") as tar:
            _extract(tar, folder)
    except (OSError, EOFError, ValueError, RecursionError, tarfile.TarError, zlib.error) as error:
        message = f"cannot unpack {archive.name}: {getattr(error, 'strerror', None) or error}"
        raise InputError(message, Location(shown_name(archive)), "build it again with `kdeps bundle package`") from None
    return folder


def _extract(tar: tarfile.TarFile, folder: Path) -> None:
    size = 0
    for count, member in enumerate(tar, 1):
        size += max(member.size, 0)
        if count > MAX_ARCHIVE_ENTRIES or size > MAX_ARCHIVE_BYTES:
            raise ValueError(f"it is over the limit of {MAX_ARCHIVE_ENTRIES:,} entries or {MAX_ARCHIVE_BYTES:,} bytes")
        name = Path(os.path.normpath(member.name))
        if name.is_absolute() or ".." in name.parts:
            raise ValueError(f"invalid archive path: {member.name}")
        target = folder / name
        if member.isdir():
            target.mkdir(parents=True, exist_ok=True)
        elif member.isfile() and (content := tar.extractfile(member)):
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("wb") as output:
                shutil.copyfileobj(content, output)
