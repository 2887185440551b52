"""A multipart request's fields, and its files on disk for as long as the request lasts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from kdeps_test.golang.values import to_text
from kdeps_test.workflow.actions.context import Upload
from kdeps_test.workflow.http.encodings import parse_pairs
from kdeps_test.workflow.http.exchange import Exchange
from kdeps_test.workflow.http.multipart import MalformedUpload, Part, split
from kdeps_test.workflow.http.sniffing import UNKNOWN_TYPE, sniff

_STANDARD_FIELDS = {"file[]": None, "files": None, "file": 1}  # in order of preference, with how many files each takes
_UNSAFE_CHARACTERS = r'[\x00-\x1f<>:"/\\|?*]'
_DEVICES = ["CON", "PRN", "AUX", "NUL", "CLOCK$", "$IDLE$"]
_PORTS = [device + digit for device in ("COM", "LPT") for digit in "0123456789¹²³"]
_NTFS_FILES = [
    "$AttrDef",
    "$BadClus",
    "$Bitmap",
    "$Boot",
    "$LogFile",
    "$Mft",
    "$MftMirr",
    "$Secure",
    "$UpCase",
    "$Volume",
]
_RESERVED_NAMES = {name.lower(): name for name in _DEVICES + _PORTS + _NTFS_FILES}


class UploadFailed(Exception):
    """An upload that kdeps would refuse. Its text is the message of the 400."""


@contextmanager
def received(exchange: Exchange, scratch: Path) -> Iterator[tuple[dict[str, str], tuple[Upload, ...]]]:
    try:
        parts = split(exchange.header("Content-Type"), exchange.body)
        if fault := parse_pairs(exchange.query)[1]:
            raise MalformedUpload(fault)
    except MalformedUpload as error:
        raise UploadFailed(f"File upload failed: failed to parse multipart form: {error}") from None
    fields = {part.field: to_text(part.content) for part in reversed(parts) if not part.file_name}
    with TemporaryDirectory(dir=scratch) as folder:
        yield fields, tuple(_store(part, Path(folder), number) for number, part in enumerate(_chosen_files(parts)))


def _chosen_files(parts: list[Part]) -> list[Part]:
    files = [part for part in parts if part.file_name]
    for field, most in _STANDARD_FIELDS.items():
        if chosen := [part for part in files if part.field == field]:
            return chosen[:most]
    return files


def _store(part: Part, folder: Path, number: int) -> Upload:
    name = _safe_name(part.file_name)
    path = folder / f"{number:016x}_{name}"
    try:
        path.write_bytes(part.content)
    except OSError as error:
        raise UploadFailed(f"File upload failed: failed to process file: {error.strerror}") from None
    declared = part.content_type not in ("", UNKNOWN_TYPE)
    return Upload(part.field, name, part.content_type if declared else sniff(part.content), str(path))


def _safe_name(sent: str) -> str:
    """The name under which kdeps stores an upload: only what Windows too would allow."""
    name = re.sub(_UNSAFE_CHARACTERS, "", PurePosixPath(sent).name).strip().rstrip(". ")
    stem, dot, extensions = name.partition(".")
    reserved = _RESERVED_NAMES.get(stem.rstrip().lower())
    return f"{reserved}_{dot}{extensions}" if reserved else name or "file"
