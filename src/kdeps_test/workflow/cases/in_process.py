"""Sends a case straight to the application: no port, no event loop and no thread."""

from __future__ import annotations

from contextlib import closing, nullcontext, suppress

from starlette.types import Message, Scope

from kdeps_test.golang.values import to_bytes, to_text
from kdeps_test.workflow.cases.messages import Answer, Outgoing
from kdeps_test.workflow.engine.core import Engine
from kdeps_test.workflow.engine.outcome import Outcome
from kdeps_test.workflow.engine.request import Request
from kdeps_test.workflow.engine.trace import Trace
from kdeps_test.workflow.http.app import build_app
from kdeps_test.workflow.http.encodings import unescape
from kdeps_test.workflow.http.exchange import Exchange
from kdeps_test.workflow.model import Workflow
from kdeps_test.workflow.runtime.runtime import Runtime

_PEER = ("192.0.2.1", 1234)  # what Go's test requests claim; nothing connects to it


class InProcess:
    def __init__(self, workflow: Workflow, token: str, engine: Engine, runtime: Runtime) -> None:
        async def handle(request: Request, trace: Trace) -> Outcome:
            return engine.handle(request, trace)

        self._app = build_app(workflow, token, handle, runtime)
        self.exchange: Exchange | None = None

    def turn(self) -> nullcontext[None]:
        self.exchange = None
        return nullcontext()

    def send(self, request: Outgoing) -> Answer:
        scope = _scope(request)
        self.exchange = Exchange(scope)
        sent: list[Message] = []

        async def receive() -> Message:
            return {"type": "http.request", "body": request.body}

        async def send(message: Message) -> None:
            sent.append(message)

        # Nothing in the application waits, so its first step is also its last.
        with closing(self._app(scope, receive, send)) as call, suppress(StopIteration):
            call.send(None)
        start, content = sent
        headers = {to_text(name): to_text(value) for name, value in reversed(start["headers"])}
        return Answer(start["status"], headers, content["body"])


def _scope(request: Outgoing) -> Scope:
    path, _, query = request.target.partition("?")
    return {
        "type": "http",
        "method": request.method,
        "path": unescape(path),
        "query_string": to_bytes(query),
        "headers": [(to_bytes(name.lower()), to_bytes(value)) for name, value in request.headers.items()],
        "client": _PEER,
    }
