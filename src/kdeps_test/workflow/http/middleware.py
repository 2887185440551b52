"""The layers that every request passes, whether or not the workflow has an `apiServer`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from uuid import uuid4

from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from kdeps_test.workflow.host.clock import Clock
from kdeps_test.workflow.http.envelopes import SESSION_COOKIE
from kdeps_test.workflow.http.exchange import Exchange
from kdeps_test.workflow.model import METHODS, Cors

FIXED_HEADERS = {
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
    "referrer-policy": "strict-origin-when-cross-origin",
    "permissions-policy": "camera=(), microphone=(), geolocation=()",
    "content-security-policy": "default-src 'none'; frame-ancestors 'none'; base-uri 'none'",
}
_CORS_METHODS = (*METHODS, "OPTIONS")
_CORS_HEADERS = ("Content-Type", "Authorization", "Accept", "X-Requested-With", "X-Session-Id")
_COOKIE_VALUE = r'("?)([ !#-:<-\[\]-~]*)\1'


class Layer:
    """ASGI middleware that looks at the exchange and then answers it or lets it pass."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self.intercept(Exchange.of(scope)) or self._app)(scope, receive, send)

    def intercept(self, exchange: Exchange) -> Response | None:
        raise NotImplementedError


class Identification(Layer):
    """Gives a request its fixed response headers, its id, its session id and its clock."""

    def __init__(self, app: ASGIApp, clock: Clock) -> None:
        super().__init__(app)
        self._clock = clock

    def intercept(self, exchange: Exchange) -> None:
        exchange.now = self._clock.now
        exchange.request_id = exchange.header("X-Request-Id") or str(uuid4())
        exchange.session_id = _session_cookie(exchange.header("Cookie")) or str(uuid4())
        exchange.response_headers |= FIXED_HEADERS
        exchange.response_headers["x-request-id"] = exchange.request_id


class TrustedProxies(Layer):
    def __init__(self, app: ASGIApp, entries: Iterable[str]) -> None:
        super().__init__(app)
        self._networks: list[IPv4Network | IPv6Network] = []
        for entry in entries:
            _, slash, bits = entry.strip().partition("/")
            if bits.isdigit() or not slash:  # Python would take a netmask too
                with suppress(ValueError):
                    self._networks.append(ip_network(entry.strip(), strict=False))

    def intercept(self, exchange: Exchange) -> None:
        if self._networks and (peer := _address(exchange.client)) and any(peer in each for each in self._networks):
            forwarded = _address(exchange.header("X-Forwarded-For").partition(",")[0])
            exchange.client = str(forwarded or _address(exchange.header("X-Real-Ip")) or peer)
            exchange.is_secure = exchange.header("X-Forwarded-Proto") == "https"


class CrossOrigin(Layer):
    """Adds the CORS headers. Unlike Starlette's own, this announces the rules to every caller and enforces none."""

    def __init__(self, app: ASGIApp, cors: Cors) -> None:
        super().__init__(app)
        self._origins = cors.allow_origins
        self._any_origin = not cors.allow_origins or "*" in cors.allow_origins
        self._headers = {
            "access-control-allow-methods": ", ".join(cors.allow_methods or _CORS_METHODS),
            "access-control-allow-headers": ", ".join(cors.allow_headers or _CORS_HEADERS),
        }
        if cors.allow_credentials and not self._any_origin:
            self._headers["access-control-allow-credentials"] = "true"

    def intercept(self, exchange: Exchange) -> Response | None:
        exchange.response_headers |= self._headers
        origin = exchange.header("Origin")
        if origin and (self._any_origin or origin in self._origins):
            exchange.response_headers |= {"access-control-allow-origin": origin, "vary": "Origin"}
        return exchange.respond(200) if exchange.method == "OPTIONS" else None


def _session_cookie(header: str) -> str:
    """The value of the first session cookie that is well-formed, without its quotes."""
    for pair in header.split(";"):
        name, _, value = pair.strip().partition("=")
        if name.rstrip() == SESSION_COOKIE and (match := re.fullmatch(_COOKIE_VALUE, value)):
            return match[2]
    return ""


def _address(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text.strip())
    except ValueError:
        return None
    if isinstance(address, IPv6Address):
        return None if address.scope_id else address.ipv4_mapped or address
    return address
