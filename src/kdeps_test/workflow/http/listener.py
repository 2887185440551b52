"""What Go's server does between the socket and kdeps' router, and what `serve` says about each request."""

from __future__ import annotations

import re
from collections.abc import Callable

from starlette.requests import ClientDisconnect
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kdeps_test.errors import CannotRun, crash
from kdeps_test.golang.values import to_text
from kdeps_test.results import Note
from kdeps_test.workflow.http.encodings import TOKEN, unescape
from kdeps_test.workflow.http.envelopes import refusal
from kdeps_test.workflow.http.exchange import Exchange

GAP_HEADER = "x-kdeps-test-gap"  # marks a 501 that is ours, so that no live case can take it for an answer
_CONSUMED_HEADERS = (b"host", b"transfer-encoding")
_FRAMING_HEADERS = (b"content-length", b"transfer-encoding")


class Listener:
    def __init__(self, app: ASGIApp, report: Callable[[Exchange, int, Note | None], None]) -> None:
        """`report` is told of every answer, with the gap behind it if it is a 501 of ours."""
        self._app = app
        self._report = report

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            scope["path"] = unescape(to_text(scope["raw_path"]))
        except ValueError:
            return await PlainTextResponse("400 Bad Request", 400)(scope, receive, send)
        scope["headers"] = [(name, value) for name, value in scope["headers"] if name not in _CONSUMED_HEADERS]
        exchange = Exchange(scope)
        if exchange.header("Pragma") == "no-cache":
            exchange.headers.setdefault("Cache-Control", "no-cache")
        wire, gap = _Wire(send), None
        try:
            await self._app(scope, receive, wire.send)
        except ClientDisconnect:
            return None
        except (CannotRun, Exception) as error:
            cause = error if isinstance(error, CannotRun) else crash(error)
            gap = Note(cause.message, cause.location)
            exchange.response_headers.pop("content-length", None)
            exchange.response_headers[GAP_HEADER] = "true"
            await refusal(exchange, 501, "NOT_IMPLEMENTED", cause.message)(scope, receive, wire.send)
        return self._report(exchange, wire.status, gap)


class _Wire:
    """Makes an answer fit to send. A workflow may choose any status and any text for a header."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._headers: list[tuple[bytes, bytes]] = []
        self._declared_length = b""
        self.status = 0

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.status = 200 if message["status"] == 100 else message["status"]  # Go sends 100 and then 200
            if self.status < 200:
                raise CannotRun(f"kdeps-test cannot serve the interim status {self.status}")
            self._declared_length = dict(message["headers"]).get(b"content-length", b"")
            self._headers = [
                (name, re.sub(rb"[\0\n\v\f\r]", b" ", value).strip())
                for name, value in message["headers"]
                if re.fullmatch(TOKEN, to_text(name)) and name not in _FRAMING_HEADERS
            ]
            return
        body = message["body"]
        length = b"%d" % len(body)
        if self._declared_length.isdigit() and self._declared_length.lstrip(b"0") != length.lstrip(b"0"):
            raise CannotRun(
                f"the workflow's Content-Length is not {len(body)}, so kdeps sends a broken answer",
                help="remove that header",
            )
        headers = [*self._headers, (b"content-length", length)]
        if self.status in (204, 304):
            dropped = b"content-type" if self.status == 304 else b""
            body, headers = b"", [(name, value) for name, value in self._headers if name != dropped]
        await self._send({"type": "http.response.start", "status": self.status, "headers": headers})
        await self._send({"type": "http.response.body", "body": body})
