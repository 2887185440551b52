"""Splits a multipart body into its parts, and words its faults as Go does."""

from __future__ import annotations

import re
from binascii import a2b_qp
from typing import NamedTuple

from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError, MultipartParseError

from kdeps_test.errors import NotBuilt
from kdeps_test.golang.printing import quote
from kdeps_test.golang.values import to_bytes, to_text
from kdeps_test.workflow.http.encodings import parse_media_type

MAX_PARTS = 1000  # Go's own limit


class MalformedUpload(Exception):
    """A multipart body that cannot be read. The message is Go's."""


class Part(NamedTuple):
    field: str
    file_name: str
    content_type: str
    content: bytes


def split(content_type: str, body: bytes) -> list[Part]:
    """The parts that are fields of a form."""
    boundary = _boundary(content_type)
    body = _from_first_boundary(body, boundary)
    reader = _Reader()
    try:
        reader.read(boundary, body)
    except FormParserError as error:
        raise _fault(error, body) from None
    if reader.in_content:
        raise MalformedUpload("unexpected EOF")
    return reader.parts


def _boundary(content_type: str) -> bytes:
    kind, parameters = parse_media_type(content_type) or ("", {})
    if kind != "multipart/form-data":
        raise MalformedUpload("request Content-Type isn't multipart/form-data")
    if "boundary" not in parameters:
        raise MalformedUpload("no multipart boundary param in Content-Type")
    if not parameters["boundary"]:
        raise MalformedUpload("multipart: boundary is empty")
    return to_bytes(parameters["boundary"])


def _from_first_boundary(body: bytes, boundary: bytes) -> bytes:
    """The body from its first boundary on.

    Go passes over any preamble, and takes bare line feeds for line ends if the first boundary has one.
    """
    delimiter = rb"(?:\A|\n)--" + re.escape(boundary)
    first = re.search(delimiter + rb"(\r?\n|--)", body)
    if not first:
        raise MalformedUpload("multipart: NextPart: EOF")
    body = body[first.start() :]
    if first[1] != b"\n":
        return body
    return re.sub(delimiter + rb"(?:\n(?:.+\n)*\n?|--\n?)", lambda framing: framing[0].replace(b"\n", b"\r\n"), body)


def _fault(error: FormParserError, body: bytes) -> BaseException:
    if isinstance(error, MultipartParseError):
        line = body[body.rfind(b"\n", 0, error.offset) + 1 :].partition(b"\r\n")[0]
        if "in header" in str(error) and b":" not in line:
            return MalformedUpload(f"malformed MIME header: missing colon: {quote(to_text(line))}")
    return NotBuilt(f"kdeps-test cannot tell how kdeps would read this multipart body: {error}")


class _Reader:
    def __init__(self) -> None:
        self.parts: list[Part] = []
        self.in_content = False
        self._begun = 0
        self._headers: dict[str, str] = {}
        self._name, self._value, self._content = bytearray(), bytearray(), bytearray()

    def read(self, boundary: bytes, body: bytes) -> None:
        parser = MultipartParser(
            boundary,
            {
                "on_part_begin": self._begin_part,
                "on_header_field": lambda data, start, end: self._name.extend(data[start:end]),
                "on_header_value": lambda data, start, end: self._value.extend(data[start:end]),
                "on_header_end": self._end_header,
                "on_headers_finished": self._begin_content,
                "on_part_data": lambda data, start, end: self._content.extend(data[start:end]),
                "on_part_end": self._end_part,
            },
        )
        parser.logger.disabled = True  # it would print each fault as well as raise it
        parser.write(body)

    def _begin_part(self) -> None:
        self._begun += 1
        if self._begun > MAX_PARTS:
            raise MalformedUpload("multipart: message too large")
        self._headers.clear()
        self._content.clear()

    def _end_header(self) -> None:
        name, value = to_text(bytes(self._name)), to_text(bytes(self._value))
        if re.search(r"[\0-\x08\n-\x1f\x7f]", value):
            raise MalformedUpload(f"malformed MIME header line: {quote(f'{name}: {value}')}")
        self._headers.setdefault(name.lower(), value.strip())
        self._name.clear()
        self._value.clear()

    def _begin_content(self) -> None:
        self.in_content = True

    def _end_part(self) -> None:
        self.in_content = False
        disposition, parameters = parse_media_type(self._headers.get("content-disposition", "")) or ("", {})
        if disposition == "form-data" and (field := parameters.get("name")):
            is_quoted = self._headers.get("content-transfer-encoding", "").lower() == "quoted-printable"
            content = a2b_qp(self._content) if is_quoted else bytes(self._content)
            self.parts.append(
                Part(field, parameters.get("filename", ""), self._headers.get("content-type", ""), content)
            )
