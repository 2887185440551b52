"""The layers that can refuse a request: credentials, and the limits on rate, size and concurrency."""

from __future__ import annotations

from hmac import compare_digest

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kdeps_test.golang.values import to_bytes
from kdeps_test.results import Location
from kdeps_test.workflow.host.clock import Clock
from kdeps_test.workflow.http.bodies import is_multipart
from kdeps_test.workflow.http.envelopes import error_text, refusal
from kdeps_test.workflow.http.exchange import Exchange
from kdeps_test.workflow.http.middleware import Layer
from kdeps_test.workflow.http.routing import PathPattern
from kdeps_test.workflow.model import ApiServer

DEFAULT_BODY_BYTES = MULTIPART_BYTES = 10 * 2**20


def bearer_token(exchange: Exchange) -> str | None:
    header = exchange.header("Authorization")
    return header.removeprefix("Bearer ").strip() if header.startswith("Bearer ") else None


def is_token(offered: str, token: str) -> bool:
    return compare_digest(to_bytes(offered), to_bytes(token))


class Authentication(Layer):
    def __init__(self, app: ASGIApp, server: ApiServer, token: str) -> None:
        super().__init__(app)
        self._token = token
        self._public = [PathPattern(route.path) for route in server.routes if route.public]

    def intercept(self, exchange: Exchange) -> Response | None:
        if exchange.path == "/health" or exchange.path.startswith("/_kdeps"):
            return None
        bearer = bearer_token(exchange)
        offered = exchange.header("X-Api-Key") if bearer is None else bearer
        if is_token(offered, self._token) or (not offered and any(each.fits(exchange.path) for each in self._public)):
            return None
        if offered:
            exchange.blame(f"the request's {'bearer token' if bearer else 'X-Api-Key'} is not KDEPS_API_AUTH_TOKEN")
        else:
            exchange.blame("the request has neither `Authorization: Bearer TOKEN`, in that spelling, nor X-Api-Key")
        return refusal(exchange, 401, "UNAUTHORIZED", "authentication required")


class RateLimit(Layer):
    """Limits the rate of requests, with a token bucket for each client address."""

    def __init__(self, app: ASGIApp, server: ApiServer, location: Location, clock: Clock) -> None:
        super().__init__(app)
        self._clock = clock
        self._per_second = server.requests_per_minute / 60
        self._depth = server.burst if server.burst > 0 else server.requests_per_minute
        self._location = location
        self._buckets: dict[str, tuple[float, float]] = {}  # the tokens that were left, and when

    def intercept(self, exchange: Exchange) -> Response | None:
        now = self._clock.monotonic()
        left, then = self._buckets.get(exchange.client, (self._depth, now))
        tokens = min(self._depth, left + (now - then) * self._per_second)
        if tokens >= 1:
            self._buckets[exchange.client] = (tokens - 1, now)
            return None
        exchange.blame(
            f"earlier requests used up the rate limit's burst of {self._depth}, which all cases share", self._location
        )
        exchange.response_headers["retry-after"] = "60"
        return refusal(exchange, 429, "RATE_LIMITED", "rate limit exceeded — retry after 60 seconds")


class BodyLimit:
    """Reads the body. As in kdeps, one that is too long is cut and served, and the refusal trails the answer."""

    def __init__(self, app: ASGIApp, server: ApiServer, location: Location) -> None:
        self._app = app
        self._limit = server.max_body_bytes if server.max_body_bytes > 0 else DEFAULT_BODY_BYTES
        self._location = location

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange = Exchange.of(scope)
        multipart = is_multipart(exchange)
        await _read_body(exchange, Request(scope, receive), MULTIPART_BYTES if multipart else self._limit)
        if multipart or not exchange.body_was_cut:
            return await self._app(scope, receive, send)
        exchange.blame(f"the body was cut at the limit of {self._limit} bytes before it was read", self._location)

        async def send_with_refusal(message: Message) -> None:
            if message["type"] == "http.response.body":
                refused = f"request body exceeds limit of {self._limit} bytes"
                message["body"] += to_bytes(error_text(exchange, "REQUEST_TOO_LARGE", refused))
            await send(message)

        return await self._app(scope, receive, send_with_refusal)


class ConcurrencyLimit:
    def __init__(self, app: ASGIApp, server: ApiServer, location: Location) -> None:
        self._app = app
        self._free = server.max_concurrent
        self._location = location

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not self._free:
            exchange = Exchange.of(scope)
            exchange.blame("as many requests as are allowed were under way", self._location)
            response = refusal(exchange, 503, "SERVICE_UNAVAILABLE", "server is at capacity - retry shortly")
            return await response(scope, receive, send)
        self._free -= 1
        try:
            return await self._app(scope, receive, send)
        finally:
            self._free += 1


class MultipartLimit(Layer):
    def intercept(self, exchange: Exchange) -> Response | None:
        if not is_multipart(exchange) or exchange.length <= MULTIPART_BYTES:
            return None
        message = f"Request body too large: {exchange.length} bytes (max: {MULTIPART_BYTES})"
        return refusal(exchange, 413, "REQUEST_TOO_LARGE", message)


async def _read_body(exchange: Exchange, request: Request, limit: int) -> None:
    body = bytearray()
    async for chunk in request.stream():
        exchange.length += len(chunk)
        body += chunk[: limit - len(body)]
    exchange.body = bytes(body)
