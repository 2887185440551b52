"""A step's request: that of a kdeps case, and also forms, files and raw bodies."""

from __future__ import annotations

import html
import mimetypes
import re
from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import quote, quote_plus, urlencode

from urllib3 import encode_multipart_formdata

from kdeps_test.documents.nodes import Node
from kdeps_test.documents.watching import open_input
from kdeps_test.errors import InputError
from kdeps_test.frozen import frozen
from kdeps_test.golang.json import JsonError, encode
from kdeps_test.golang.values import to_bytes
from kdeps_test.workflow.cases.messages import HttpRequest, request_headers, request_target
from kdeps_test.workflow.model import METHODS, CaseRequest, Text
from kdeps_test.workflow.scenarios.placeholders import Encoder, Values, as_literal, as_text, fill, fill_text
from kdeps_test.workflow.scenarios.schema import fill_checked

MAX_FILE_BYTES = 64 * 2**20
_FORM = "application/x-www-form-urlencoded"
_BARE_MULTIPART = ("content-type", "multipart/form-data")
_URL_SYNTAX = "/?&=%:@!$'()*+,;[]"


@frozen
class _Body:
    content: bytes = b""
    content_type: str = ""
    described: Any = None  # what a judge is told that it was


@frozen
class _File:
    field: str
    name: str
    content: bytes


def build_request(node: Node, values: Values, token: str) -> tuple[CaseRequest, HttpRequest]:
    """The request as it was written, with its values filled in, and as it is sent. Raises `InputError`."""
    _refuse_two_bodies(node)
    files = _read_files(node.get("files"), values)
    method = _method(node.get("method"), values)
    headers = _headers(node.get("headers"), values)
    query = _texts(node.get("query"), values)
    path = _path(node.value["path"], values)
    body = _body(node, values, headers, files)
    if files:  # only the generated header names the boundary, without which no server can read the upload
        headers = {name: text for name, text in headers.items() if (name.lower(), text.lower()) != _BARE_MULTIPART}
    auth = node.get("auth")
    if auth and not fill_checked(auth, values, "flag").value:
        token = ""
    written = CaseRequest(method, path, headers, query, body.described, node.entry_location)
    sent_headers = request_headers(body.content_type, headers, token)
    return written, HttpRequest(method, request_target(path, query), sent_headers, body.content)


def _refuse_two_bodies(request: Node) -> None:
    keys = [key for key in ("body", "raw", "form", "files") if key in request.value]
    if len(keys) > 1 and keys != ["form", "files"]:
        message = f"a request has one body, so `{keys[0]}` and `{keys[1]}` exclude each other"
        advice = "keep one; the other fields of an upload go under `form`"
        raise InputError(message, request.value[keys[1]].entry_location, advice)


def _method(node: Node | None, values: Values) -> str:
    if node is None:
        return "GET"
    method = fill_text(node, values)
    if method.upper() not in METHODS:
        raise InputError(f'invalid method "{method}"', method.location, f"use one of: {', '.join(METHODS)}")
    return method.upper()


def _path(node: Node, values: Values) -> Text:
    """A value is one segment, or one value of the query. At the very start, it may be a whole path."""

    def encoded(value: Any, before: str) -> str:
        return quote(to_bytes(as_text(value)), safe="" if before else _URL_SYNTAX)

    path = fill_text(node, values, encoded)
    return Text(quote(to_bytes(path), safe=_URL_SYNTAX), path.location)


def _texts(node: Node | None, values: Values) -> dict[str, Text]:
    if not node:
        return {}
    texts = {}
    for key, child in node.children():
        name = fill_text(Node(key, child.file, child.line, child.column), values)
        texts[str(name)] = fill_text(child, values)
    return texts


def _headers(node: Node | None, values: Values) -> dict[str, Text]:
    headers = _texts(node, values)
    for name, value in headers.items():
        if re.search(r"[\0\r\n]", name + value.strip()):
            raise InputError(f'the header "{name}" holds a line break', value.location, "keep a header on one line")
    return {name: Text(value.strip(), value.location) for name, value in headers.items()}


def _body(request: Node, values: Values, headers: Mapping[str, str], files: list[_File]) -> _Body:
    form = _texts(request.get("form"), values)
    if files:
        return _multipart(form, files)
    if request.get("form"):
        pairs = [(to_bytes(name), to_bytes(value)) for name, value in form.items()]
        return _Body(urlencode(pairs).encode(), _FORM, {"form": form})
    if raw := request.get("raw"):
        text = fill_text(raw, values, _raw_encoder(raw, headers))
        return _Body(to_bytes(text), described={"raw": text})
    body = request.get("body")
    data = fill(body, values).plain() if body else None
    if body is None or data is None:
        return _Body()
    try:
        return _Body(encode(data).encode(), "application/json", data)
    except JsonError as error:
        raise InputError(f"the body is not JSON: {error}", body.entry_location, "put the value in quotes") from None


def _raw_encoder(raw: Node, headers: Mapping[str, str]) -> Encoder:
    """By the `Content-Type` header; without one, a text that starts like JSON is taken for it."""
    content_type = next((value.lower() for name, value in headers.items() if name.lower() == "content-type"), "")
    if "json" in content_type or (not content_type and raw.text.lstrip().startswith(("{", "["))):
        return as_literal
    if _FORM in content_type:
        return lambda value, _: quote_plus(to_bytes(as_text(value)))
    if "xml" in content_type or "html" in content_type:
        return lambda value, _: html.escape(as_text(value))
    return as_text


def _read_files(node: Node | None, values: Values) -> list[_File]:
    if not node:
        return []
    files = []
    for field, entry in node.children():
        if values.is_captured(entry):
            advice = "write the path, or give it in the rows of `each`"
            raise InputError("a captured value cannot choose a file", entry.entry_location, advice)
        paths = entry.value if isinstance(entry.value, list) else [entry]
        files += [_read_file(str(field), fill_text(path, values)) for path in paths]
    return files


def _read_file(field: str, written: Text) -> _File:
    path = Path(written.location.file).parent / written
    advice = "the path is relative to this scenarios file"
    try:
        if not path.is_file():
            raise InputError(f'there is no file "{written}" to upload', written.location, advice)
        if path.stat().st_size > MAX_FILE_BYTES:
            message = f'"{written}" is over the limit of {MAX_FILE_BYTES // 2**20} MiB for an upload'
            raise InputError(message, written.location, "upload a smaller file")
        with open_input(path) as stream:
            return _File(field, path.name, stream.read())
    except OSError as error:
        raise InputError(f'cannot read "{written}": {error.strerror}', written.location, advice) from None


def _multipart(form: Mapping[str, str], files: list[_File]) -> _Body:
    """The boundary follows from the content, so that the same upload is the same bytes in every run."""
    fields: list[tuple[str, Any]] = [(name, to_bytes(value)) for name, value in form.items()]
    fields += [(file.field, (file.name, file.content, _media_type(file.name))) for file in files]
    boundary = sha256(b"".join(file.content for file in files)).hexdigest()[:32]
    content, content_type = encode_multipart_formdata(fields, boundary)
    return _Body(content, content_type, {"form": form, "files": [file.name for file in files]})


@cache
def _media_type(name: str) -> str:
    """From Python's own table alone, since that of the system differs between machines."""
    return mimetypes.MimeTypes().guess_type(name)[0] or "application/octet-stream"
