"""Sends a case straight to the application: no port, no event loop and no thread."""

from __future__ import annotations

from contextlib import closing, nullcontext
from functools import partial

from starlette.types import Message, Scope

from kdeps_test.errors import CannotRun
from kdeps_test.golang.values import to_bytes
from kdeps_test.workflow.cases.messages import Answer, HttpRequest
from kdeps_test.workflow.cases.observation import Inside
from kdeps_test.workflow.engine.core import Engine
from kdeps_test.workflow.engine.outcome import Outcome
from kdeps_test.workflow.engine.request import Request
from kdeps_test.workflow.engine.trace import Trace
from kdeps_test.workflow.http.app import build_app
from kdeps_test.workflow.http.encodings import unescape
from kdeps_test.workflow.http.exchange import Exchange
from kdeps_test.workflow.model import Workflow
from kdeps_test.workflow.runtime.runtime import Runtime

_LOOPBACK_PEER = ("127.0.0.1", 1234)
_PEER = ("192.0.2.1", 1234)  # what Go's test requests claim; nothing connects to it


class InProcess:
    sees_calls = True

    def __init__(
        self, workflow: Workflow, token: str, engine: Engine, runtime: Runtime, *, as_if_on_loopback: bool = False
    ) -> None:
        """`as_if_on_loopback` gives requests the address that they have at a kdeps which we started."""

        async def handle(request: Request, trace: Trace) -> Outcome:
            return engine.handle(request, trace)

        self._engine = engine
        self._peer = _LOOPBACK_PEER if as_if_on_loopback else _PEER
        self._new_app = partial(build_app, workflow, token, handle, runtime)
        self._app = self._new_app()
        self._is_fresh = True

    def turn(self) -> nullcontext[None]:
        return nullcontext()

    def forget(self) -> None:
        if not self._is_fresh:
            self._engine.forget()
            self._app = self._new_app()  # the rate limit starts afresh too
            self._is_fresh = True

    def send(self, request: HttpRequest, inside: Inside) -> Answer:
        self._is_fresh = False
        scope = _scope(request, self._peer)
        exchange = Exchange(scope)
        exchange.trace = inside.trace
        try:
            start, content = self._call(scope, request.body)
        finally:
            inside.route, inside.cause = exchange.route, exchange.cause
        return Answer.of(start["status"], start["headers"], content["body"])

    def _call(self, scope: Scope, body: bytes) -> list[Message]:
        """Nothing in the application waits, so the first step of its coroutine is also the last."""
        sent: list[Message] = []

        async def receive() -> Message:
            return {"type": "http.request", "body": body}

        async def send(message: Message) -> None:
            sent.append(message)

        with closing(self._app(scope, receive, send)) as call:
            try:
                call.send(None)
            except StopIteration:
                return sent
        advice = "install the version of Starlette that kdeps-test was released with, and report this"
        raise CannotRun("Starlette waited for an event loop, which cases do not have", help=advice)


def _scope(request: HttpRequest, peer: tuple[str, int]) -> Scope:
    path, _, query = request.target.partition("?")
    return {
        "type": "http",
        "method": request.method,
        "path": unescape(path),
        "query_string": to_bytes(query),
        "headers": [(to_bytes(name.lower()), to_bytes(value)) for name, value in request.headers.items()],
        "client": peer,
    }
