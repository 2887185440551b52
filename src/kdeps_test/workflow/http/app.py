"""The application: kdeps' middleware in its order, its routes, and the endpoint that runs the workflow."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.responses import Response

from kdeps_test.results import Location
from kdeps_test.workflow.engine.request import Outcome, Request, Upload
from kdeps_test.workflow.engine.trace import Trace
from kdeps_test.workflow.http import guards
from kdeps_test.workflow.http.bodies import is_multipart, parse_body
from kdeps_test.workflow.http.built_ins import built_in_routes
from kdeps_test.workflow.http.encodings import parse_pairs
from kdeps_test.workflow.http.envelopes import answer, refusal
from kdeps_test.workflow.http.exchange import Exchange
from kdeps_test.workflow.http.middleware import CrossOrigin, Identification, TrustedProxies
from kdeps_test.workflow.http.routing import MethodRoute, NoRoute, by_precedence
from kdeps_test.workflow.model import Cors, Workflow

Handler = Callable[[Request, Trace], Awaitable[Outcome]]


def build_app(
    workflow: Workflow, token: str, handler: Handler, scratch: Path, outermost: Sequence[Middleware] = ()
) -> Starlette:
    """The application itself never waits for anything, so with such a handler it needs no event loop.

    Each scope must hold an `Exchange`, from the caller or from `outermost`. Uploads go under `scratch`.
    """
    endpoint = _WorkflowEndpoint(handler, scratch)
    declared = workflow.api_server.routes if workflow.api_server else ()
    own = [MethodRoute(method, str(route.path), endpoint, route) for route in declared for method in route.methods]
    routes = by_precedence([*built_in_routes(workflow), *own])
    app = Starlette(routes=routes, middleware=[*outermost, *_middleware(workflow, token)])
    app.router.redirect_slashes = False
    app.router.default = NoRoute(routes, _setting(workflow, "routes"))
    return app


def _middleware(workflow: Workflow, token: str) -> Iterator[Middleware]:
    server = workflow.api_server
    yield Middleware(Identification)
    if server and server.trusted_proxies:
        yield Middleware(TrustedProxies, server.trusted_proxies)
    yield Middleware(CrossOrigin, server.cors if server else Cors())
    if not server:
        return
    yield Middleware(guards.Authentication, server, token)
    if server.requests_per_minute > 0:
        yield Middleware(guards.RateLimit, server, _setting(workflow, "rateLimit"))
    yield Middleware(guards.BodyLimit, server, _setting(workflow, "maxBodyBytes"))
    if server.max_concurrent > 0:
        yield Middleware(guards.ConcurrencyLimit, server, _setting(workflow, "maxConcurrent"))
    yield Middleware(guards.MultipartLimit)


def _setting(workflow: Workflow, key: str) -> Location:
    return workflow.node.nearest(["settings", "apiServer", key]).entry_location


class _WorkflowEndpoint:
    def __init__(self, handler: Handler, scratch: Path) -> None:
        self._handler = handler
        self._scratch = scratch

    async def __call__(self, exchange: Exchange) -> Response:
        if not is_multipart(exchange):
            return await self._run(exchange, parse_body(exchange), ())
        from kdeps_test.workflow.http.uploads import UploadFailed, received

        try:
            with received(exchange, self._scratch) as (fields, uploads):
                return await self._run(exchange, fields, uploads)
        except UploadFailed as error:
            exchange.blame("the body is no multipart form; that of a case never is, as it is always sent as JSON")
            return refusal(exchange, 400, "BAD_REQUEST", str(error))

    async def _run(self, exchange: Exchange, body: dict[str, Any] | None, uploads: tuple[Upload, ...]) -> Response:
        request = Request(
            method=exchange.method,
            path=exchange.path,
            headers=exchange.headers,
            query=parse_pairs(exchange.query)[0],
            body=body,
            raw_body=exchange.body,
            uploads=uploads,
            ip=exchange.client,
            session_id=exchange.session_id,
        )
        return answer(exchange, await self._handler(request, exchange.trace))
