"""One request and its answer, as all the layers of the application see them."""

from __future__ import annotations

import time
from collections.abc import Callable

from starlette.responses import Response
from starlette.types import Scope

from kdeps_test.golang.values import to_bytes, to_text
from kdeps_test.results import Location, Note
from kdeps_test.workflow.engine.trace import Trace
from kdeps_test.workflow.model import Route
from kdeps_test.workflow.outbound.calls import canonical_name

SCOPE_KEY = "kdeps_test.exchange"


class Exchange:
    """One incoming request, and what the layers learn while they answer it.

    Whoever calls the application puts one in the scope, and afterwards reads from it why the answer was given.
    """

    def __init__(self, scope: Scope) -> None:
        self.method: str = scope["method"]
        self.path: str = scope["path"]
        self.query = to_text(scope["query_string"])
        self.headers: dict[str, str] = {}  # the first value of each, under its canonical name
        for name, value in scope["headers"]:
            self.headers.setdefault(canonical_name(to_text(name)), to_text(value))
        self.client: str = scope["client"][0]
        self.is_secure = False
        self.now: Callable[[], int] = time.time_ns  # the first layer puts the workflow's clock here
        self.request_id = self.session_id = ""
        self.body = b""  # no more of it than the limit allows
        self.length = 0  # of the body as it was sent
        self.response_headers: dict[str, str] = {}  # by lower-case name
        self.route: Route | None = None
        self.trace = Trace()
        self.cause: Note | None = None  # set when this layer decided the answer, and not the engine
        scope[SCOPE_KEY] = self

    @staticmethod
    def of(scope: Scope) -> Exchange:
        exchange: Exchange = scope[SCOPE_KEY]
        return exchange

    @property
    def body_was_cut(self) -> bool:
        return self.length > len(self.body)

    def header(self, name: str) -> str:
        return self.headers.get(name, "")

    def blame(self, message: str, location: Location | None = None) -> None:
        """Record why the answer is what it is. The first cause stands, since later ones follow from it."""
        self.cause = self.cause or Note(message, location)

    def respond(self, status: int, body: str = "", content_type: str | None = None) -> Response:
        """An answer with all the headers that the layers have set so far, and no others."""
        if content_type is not None:
            self.response_headers["content-type"] = content_type
        response = Response(to_bytes(body), status)
        response.raw_headers = [(to_bytes(name), to_bytes(value)) for name, value in self.response_headers.items()]
        return response

    def respond_plainly(self, status: int, line: str) -> Response:
        return self.respond(status, line + "\n", "text/plain; charset=utf-8")
