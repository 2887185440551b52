"""The application: kdeps' middleware in its order, its routes, and the endpoint that runs the workflow."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import Any

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.responses import Response

from kdeps_test.workflow.actions.context import Upload
from kdeps_test.workflow.engine.outcome import Outcome
from kdeps_test.workflow.engine.request import Request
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
from kdeps_test.workflow.runtime.runtime import Runtime

Handler = Callable[[Request, Trace], Awaitable[Outcome]]


def build_app(
    workflow: Workflow, token: str, handler: Handler, runtime: Runtime, outermost: Sequence[Middleware] = ()
) -> Starlette:
    """Build the ASGI application that answers a workflow's requests.

    The application itself never waits for anything, so it needs no event loop unless its handler does. Each scope must
    hold an `Exchange`, from the caller or from `outermost`.
    """
    endpoint = _WorkflowEndpoint(handler, runtime)
    server = workflow.api_server
    declared = server.routes if server else ()
    own = [MethodRoute(method, str(route.path), endpoint, route) for route in declared for method in route.methods]
    routes = by_precedence([*built_in_routes(workflow, runtime.environ), *own])
    app = Starlette(routes=routes, middleware=[*outermost, *_middleware(workflow, token, runtime)])
    app.router.redirect_slashes = False
    app.router.default = NoRoute(routes, server.routes_location if server else workflow.settings_location)
    return app


def _middleware(workflow: Workflow, token: str, runtime: Runtime) -> Iterator[Middleware]:
    server = workflow.api_server
    yield Middleware(Identification, runtime.clock)
    if server and server.trusted_proxies:
        yield Middleware(TrustedProxies, server.trusted_proxies)
    yield Middleware(CrossOrigin, server.cors if server else Cors())
    if not server:
        return
    yield Middleware(guards.Authentication, server, token)
    if server.requests_per_minute > 0:
        yield Middleware(guards.RateLimit, server, server.rate_limit_location, runtime.clock)
    yield Middleware(guards.BodyLimit, server, server.max_body_bytes_location)
    if server.max_concurrent > 0:
        yield Middleware(guards.ConcurrencyLimit, server, server.max_concurrent_location)
    yield Middleware(guards.MultipartLimit)


class _WorkflowEndpoint:
    def __init__(self, handler: Handler, runtime: Runtime) -> None:
        self._handler = handler
        self._runtime = runtime

    async def __call__(self, exchange: Exchange) -> Response:
        if not is_multipart(exchange):
            return await self._run(exchange, parse_body(exchange), ())
        # Few requests hold an upload.
        from kdeps_test.workflow.http.uploads import UploadFailed, received  # noqa: PLC0415

        try:
            with received(exchange, self._runtime.scratch) as (fields, uploads):
                return await self._run(exchange, fields, uploads)
        except UploadFailed as error:
            exchange.blame(
                "the body is not a multipart form; a manifest's case always sends JSON, "
                "so write a scenario to upload a file"
            )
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
        outcome = await self._handler(request, exchange.trace)
        return answer(exchange, outcome, debugging=self._runtime.environ.get("DEBUG") in ("true", "1"))
