"""kdeps' route patterns, as routes for Starlette's router."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable, Iterable

from starlette.responses import Response
from starlette.routing import BaseRoute, Match
from starlette.types import Receive, Scope, Send

from kdeps_test.results import Location
from kdeps_test.workflow.http.exchange import Exchange
from kdeps_test.workflow.model import Route

Endpoint = Callable[[Exchange], Awaitable[Response]]


class PathPattern:
    """The path of a route, ready to match.

    `:name` and `*` stand for one segment, and a final `*` for any number of them.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        segments = text.split("/")
        rest = ""
        if segments[-1] == "*":
            segments.pop()
            rest = "(?s:/.*)?"
        expression = "/".join(map(_segment_expression, segments)) + rest
        self.is_exact = expression == re.escape(text)
        self.fits: Callable[[str], object] = text.__eq__ if self.is_exact else re.compile(expression).fullmatch


class MethodRoute(BaseRoute):
    def __init__(self, method: str, path: str, endpoint: Endpoint, declared: Route | None = None) -> None:
        self.method = method
        self.pattern = PathPattern(path)
        self.declared = declared
        self._endpoint = endpoint

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        """Never a partial match, because a 405 names the methods of all the routes that fit."""
        return Match.FULL if scope["method"] == self.method and self.pattern.fits(scope["path"]) else Match.NONE, {}

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange = Exchange.of(scope)
        exchange.route = self.declared
        response = await self._endpoint(exchange)
        await response(scope, receive, send)


def by_precedence(routes: Iterable[MethodRoute]) -> list[MethodRoute]:
    """Order the routes as kdeps tries them.

    A route replaces an earlier one just like it. Exact paths come first, and then the longer pattern.
    """
    distinct = {(route.method, route.pattern.text): route for route in routes}
    return sorted(distinct.values(), key=lambda route: (not route.pattern.is_exact, -len(route.pattern.text)))


class NoRoute:
    """The router's last resort: 405 or 404."""

    def __init__(self, routes: list[MethodRoute], location: Location) -> None:
        self._routes = routes
        self._location = location

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange = Exchange.of(scope)
        fitting = [route for route in self._routes if route.pattern.fits(exchange.path)]
        response = self._other_method(exchange, fitting) if fitting else self._not_found(exchange)
        await response(scope, receive, send)

    def _other_method(self, exchange: Exchange, fitting: list[MethodRoute]) -> Response:
        allowed = exchange.response_headers["allow"] = ", ".join(sorted({route.method for route in fitting}))
        location = next((route.declared.location for route in fitting if route.declared), None)
        exchange.blame(f"{exchange.path} takes {allowed}, and the request's method is {exchange.method}", location)
        return exchange.respond_plainly(405, "Method Not Allowed")

    def _not_found(self, exchange: Exchange) -> Response:
        from difflib import get_close_matches  # noqa: PLC0415 - only a 404 needs it

        declared = {str(route.declared.path): route.declared for route in self._routes if route.declared}
        message = f"no route of the apiServer that has `methods` matches {exchange.path}"
        for path in get_close_matches(exchange.path[:200], declared, n=1):
            exchange.blame(f"{message}; the nearest is {path}", declared[path].location)
        exchange.blame(message, self._location)
        return exchange.respond_plainly(404, "404 page not found")


def _segment_expression(segment: str) -> str:
    return "[^/]*" if segment == "*" or segment.startswith(":") else re.escape(segment)
