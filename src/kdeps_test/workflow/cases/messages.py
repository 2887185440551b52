"""The HTTP request that a case sends, and the answer that it gets."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from kdeps_test.errors import CannotRun
from kdeps_test.frozen import frozen
from kdeps_test.golang.json import decode, encode
from kdeps_test.golang.printing import quote
from kdeps_test.golang.values import to_text
from kdeps_test.workflow.http.encodings import unescape
from kdeps_test.workflow.model import CaseRequest, Text
from kdeps_test.workflow.outbound.calls import canonical_name

_NOT_IN_A_TARGET = re.compile(r"[\0- \x7f]")


@frozen
class HttpRequest:
    method: str
    target: str  # the path and the query, still escaped
    headers: Mapping[str, str]
    body: bytes


@frozen
class Answer:
    status: int
    headers: Mapping[str, str]  # the first value of each, by lower-case name
    body: bytes
    cookies: tuple[str, ...] = ()  # every `Set-Cookie` header

    @classmethod
    def of(cls, status: int, headers: list[tuple[bytes, bytes]], body: bytes) -> Answer:
        """The answer with these headers, as they came over the wire."""
        pairs = [(to_text(name).lower(), to_text(value)) for name, value in headers]
        cookies = tuple(value for name, value in pairs if name == "set-cookie")
        return cls(status, dict(reversed(pairs)), body, cookies)

    @cached_property
    def text(self) -> str:
        return to_text(self.body)

    @cached_property
    def go_json(self) -> Any:
        """The body as Go decodes it, with every number a float. Raises `JsonError`."""
        return decode(self.text)


def build_request(declared: CaseRequest, token: str) -> HttpRequest:
    """The request that kdeps makes of a case."""
    has_body = declared.body is not None
    headers = request_headers("application/json" if has_body else "", declared.headers, token)
    body = encode(declared.body).encode() if has_body else b""
    return HttpRequest(declared.method, request_target(declared.path, declared.query), headers, body)


def request_headers(content_type: str, written: Mapping[str, str], token: str) -> dict[str, str]:
    """The written headers over the content type, and the token unless they hold a credential of their own."""
    headers = {"Content-Type": content_type} if content_type else {}
    headers |= {canonical_name(name): value for name, value in written.items()}
    if token and not (headers.get("Authorization") or headers.get("X-Api-Key")):
        headers["Authorization"] = f"Bearer {token}"
    return headers


def request_target(path: Text, query: Mapping[str, str]) -> str:
    try:
        unescape(path.partition("?")[0])
        if _NOT_IN_A_TARGET.search(path):
            raise ValueError("a space or a control character")
    except ValueError as error:
        message = f"kdeps test crashes on the path {quote(path)}: {error}"
        raise CannotRun(message, path.location, "write a space as %20, and a percent sign as %25") from None
    encoded_query = f"?{urlencode(sorted(query.items()))}" if query else ""
    return f"/{path.removeprefix('/')}{encoded_query}"
