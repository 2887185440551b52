"""The body of an outgoing request: JSON, a form, or a form with files."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from kdeps_test.errors import ResourceError
from kdeps_test.frozen import frozen
from kdeps_test.golang import json
from kdeps_test.golang.printing import plain_print
from kdeps_test.golang.values import to_bytes
from kdeps_test.workflow.actions.fields import not_built, prefixed
from kdeps_test.workflow.actions.filesystem import Disk

_FORM = "application/x-www-form-urlencoded"


@frozen
class Body:
    content_type: str
    content: bytes


def encode(data: Any, content_type: str) -> Body:
    """A form if the request's content type asks for one, and otherwise JSON."""
    if content_type == _FORM:
        return Body(_FORM, urlencode(_form_fields(data), errors="surrogateescape").encode())
    try:
        return Body("application/json", json.encode(data).encode())
    except ValueError as error:
        raise ResourceError(f"failed to marshal JSON: {error}") from error


def multipart(data: Any, files: Any, disk: Disk) -> Body:
    """The entries of `data` as fields, then the files. The same content gives the same bytes, so it can be replayed."""
    parts = [(f'name="{_escaped(name)}"', to_bytes(text)) for name, text in _form_fields(data)]
    for name, path in _uploads(files):
        heading = f'name="{_escaped(name)}"; filename="{_escaped(os.path.basename(path))}"'
        with prefixed(f"failed to read file {name}"):
            parts.append((f"{heading}\r\nContent-Type: application/octet-stream", disk.read(path)))
    boundary = "kdeps-form-boundary"
    if any(boundary.encode() in content for _, content in parts):
        boundary = hashlib.sha256(b"".join(content for _, content in parts)).hexdigest()
    encoded = [
        to_bytes(f"--{boundary}\r\nContent-Disposition: form-data; {heading}\r\n\r\n") + content + b"\r\n"
        for heading, content in parts
    ]
    return Body(f"multipart/form-data; boundary={boundary}", b"".join(encoded) + f"--{boundary}--\r\n".encode())


def _form_fields(data: Any) -> list[tuple[str, str]]:
    return sorted((name, plain_print(value)) for name, value in data.items()) if isinstance(data, dict) else []


def _uploads(files: Any) -> Iterator[tuple[str, str]]:
    """Each form field with the path of its file."""
    if not (isinstance(files, dict) and all(isinstance(path, str) for path in files.values())):
        raise not_built("http_request with `files` other than a map from form fields to paths", None)
    yield from sorted(files.items())


def _escaped(name: str) -> str:
    return name.replace("\\", "\\\\").replace('"', '\\"').replace("\r", "%0D").replace("\n", "%0A")
