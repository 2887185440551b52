"""The request that a case stands for, and the answer that it gets."""

from __future__ import annotations

import re
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, NamedTuple, Protocol
from urllib.parse import urlencode

from kdeps_test.errors import CannotRun
from kdeps_test.golang.json import encode
from kdeps_test.golang.printing import quote
from kdeps_test.workflow.http.encodings import unescape
from kdeps_test.workflow.model import CaseRequest
from kdeps_test.workflow.outbound.calls import canonical_name

if TYPE_CHECKING:
    from kdeps_test.workflow.http.exchange import Exchange

_NOT_IN_A_TARGET = re.compile(r"[\0- \x7f]")


class Outgoing(NamedTuple):
    method: str
    target: str  # the path and the query, still escaped
    headers: dict[str, str]
    body: bytes


class Answer(NamedTuple):
    status: int
    headers: dict[str, str]  # the first value of each, by lower-case name
    body: bytes


class Transport(Protocol):
    exchange: Exchange | None  # the inside of the last request, if it was served in this process

    def turn(self) -> AbstractContextManager[None]:
        """Held around each case. The wait for it is not on the case's clock."""

    def send(self, request: Outgoing) -> Answer: ...


def build_request(declared: CaseRequest, token: str) -> Outgoing:
    has_body = declared.body is not None
    headers = {"Content-Type": "application/json"} if has_body else {}
    headers |= {canonical_name(name): value for name, value in declared.headers.items()}
    if token and not (headers.get("Authorization") or headers.get("X-Api-Key")):
        headers["Authorization"] = f"Bearer {token}"
    return Outgoing(declared.method, _target(declared), headers, encode(declared.body).encode() if has_body else b"")


def _target(declared: CaseRequest) -> str:
    path = declared.path
    try:
        unescape(path.partition("?")[0])
        if _NOT_IN_A_TARGET.search(path):
            raise ValueError("a space or a control character")
    except ValueError as error:
        message = f"kdeps test crashes on the path {quote(path)}: {error}"
        raise CannotRun(message, path.location, "write a space as %20, and a percent sign as %25") from None
    query = f"?{urlencode(sorted(declared.query.items()))}" if declared.query else ""
    return f"/{path.removeprefix('/')}{query}"
