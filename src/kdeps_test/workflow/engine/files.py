"""What `file()` and `get()` read from the disk and from a request's uploads."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kdeps_test.errors import CannotRun
from kdeps_test.golang.values import StringList
from kdeps_test.workflow.actions.context import Upload
from kdeps_test.workflow.actions.filesystem import name_matcher

MAX_FILE_BYTES = 64 * 2**20  # all that one call reads

_EXTENSIONS = (
    "txt|json|yaml|yml|xml|csv|log|md|html|css|js|py|go|rs|cpp|c|h|java|php|rb|sh|bat|cmd"
    "|doc|docx|xlsx|pptx|pdf|jpg|jpeg|png|gif|webp|svg|bmp|ico"
)
_FILE_NAME = re.compile(rf"[*/\\]|\A[^.]*\.(?:{_EXTENSIONS})\Z")
_GO_TYPES = {".xml": "text/xml", ".js": "text/javascript", ".webp": "image/webp"}  # where Python may differ
_UPLOAD_POSITION = re.compile(r".+\[\+?([0-9]{1,9})\]", re.DOTALL)


class Unreadable(Exception):
    """A file that a workflow cannot read. The message is kdeps'."""


def looks_like_file(name: str) -> bool:
    return _FILE_NAME.search(name) is not None


def find_upload(uploads: Sequence[Upload], name: str) -> Upload | None:
    """Find an upload by position (`any[1]`), field or file name. The usual field names stand for the first."""
    if not uploads:
        return None
    if (position := _UPLOAD_POSITION.fullmatch(name)) and int(position[1]) < len(uploads):
        return uploads[int(position[1])]
    candidates = [upload for upload in uploads if name and upload.field == name]
    candidates += [upload for upload in uploads if upload.name == name]
    if name in ("file", "files", "file[]"):
        candidates += uploads
    return candidates[0] if candidates else None


def read(base: Path, pattern: str, selectors: Sequence[str] = ()) -> Any:
    """A file's text, a folder's paths, or what the selectors pick among the matches of a pattern."""
    if pattern.startswith("agent:"):
        raise Unreadable(f"agent data access not yet implemented: {pattern} (feature planned for future release)")
    path = os.path.normpath(f"./{pattern}")
    if "*" not in pattern:
        return read_paths(base, [path])[0]

    paths, missing = _matches(base, path), f"no files match pattern: {pattern}"
    if selectors and selectors[0].startswith("mime:"):
        wanted, selectors = selectors[0].removeprefix("mime:"), selectors[1:]
        paths = [path for path in paths if _has_type(path, wanted)]
        missing = f"no files match MIME type {wanted} for pattern: {pattern}"
    selector = selectors[0] if selectors else "all"
    if selector == "count":
        return len(paths)
    if selector not in ("first", "last"):
        return read_paths(base, paths)
    if not paths:
        raise Unreadable(missing)
    return read_paths(base, [paths[0 if selector == "first" else -1]])[0]


def read_paths(base: Path, paths: Sequence[str]) -> list[Any]:
    contents: list[Any] = []
    room = MAX_FILE_BYTES
    for path in paths:
        if os.path.isdir(base / path):
            entries = sorted(_children(base, path))
            contents.append(
                StringList(
                    entry for entry in entries if os.path.islink(base / entry) or not os.path.isdir(base / entry)
                )
            )
            continue
        content = _read_bytes(base, path, room + 1)
        if (room := room - len(content)) < 0:
            raise CannotRun(
                f"reading {path} passes the limit of {MAX_FILE_BYTES >> 20} MiB for one call",
                help="test with fewer or smaller files",
            )
        contents.append(content.decode(errors="surrogateescape"))
    return contents


def _read_bytes(base: Path, path: str, limit: int) -> bytes:
    if not os.path.exists(base / path):
        raise Unreadable(f"file not found: {path}")
    try:
        with open(base / path, "rb") as file:
            return file.read(limit)
    except OSError as error:
        raise Unreadable(f"failed to read file: open {path}: {str(error.strerror).lower()}") from error


def _children(base: Path, folder: str) -> list[str]:
    try:
        return [os.path.normpath(os.path.join(folder, name)) for name in os.listdir(base / folder)]
    except (OSError, ValueError):
        return []


def _matches(base: Path, pattern: str) -> list[str]:
    """As Go's `filepath.Glob`: by name within each folder, dot-files included."""
    paths = ["."]
    for segment in pattern.split("/"):
        if segment == "..":
            paths = [os.path.normpath(os.path.join(path, segment)) for path in paths]
            continue
        if (matches := name_matcher(segment)) is None:
            raise Unreadable("glob pattern error: syntax error in pattern")
        paths = [child for path in paths for child in sorted(_children(base, path)) if matches(os.path.basename(child))]
    return paths


def _has_type(path: str, wanted: str) -> bool:
    import mimetypes  # noqa: PLC0415 - slow to import, and rarely needed

    name = f"file{os.path.basename(path).lower()}"
    actual = _GO_TYPES.get(os.path.splitext(name)[1]) or mimetypes.guess_type(name)[0] or ""
    wanted = wanted.partition(";")[0].strip()
    return bool(actual) and (actual == wanted or (wanted.endswith("/*") and actual.startswith(wanted[:-1])))
