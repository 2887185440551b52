"""One HTTP exchange, as an action sees it."""

from __future__ import annotations

import base64
import re
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote_to_bytes, urlsplit

from kdeps_test.frozen import frozen
from kdeps_test.results import Location

USER_AGENT = "KDeps/2.15.1"
_DEFAULT_PORTS = {"http": 80, "https": 443}

Source = Literal["live", "stub", "recording"]


class Tls(NamedTuple):
    verify: bool = True
    ca_file: str = ""
    cert_file: str = ""
    key_file: str = ""
    more_ca_files: tuple[str, ...] = ()  # trusted as well as the usual authorities


class ModelCall(NamedTuple):
    """What stubs and recordings need to know of a call to a model, whatever its protocol."""

    backend: str
    model: str
    prompt: str  # the text of all the messages
    answer: Callable[[str, Mapping[str, Any] | None], Any]  # a stub's `reply` and `call`, as this backend's JSON
    connect: Callable[[], str]  # makes the model ready and gives the URL; called only if the call goes live
    key_variable: str = ""  # the variable that holds this backend's key, if it needs one
    guidance: str = ""  # the system message that the engine added by itself, which recordings leave out
    retried_statuses: tuple[int, ...] = ()  # after these the chat tries again, so they do not yet mean a dead model


class NamedConnection(NamedTuple):
    """A named connection in kdeps' config, which a machine that replays may not have."""

    name: str
    headers: frozenset[str]  # the canonical names of those that it supplied


class Call(NamedTuple):
    """Redirects are not followed. Only `Host`, `Content-Length` and, as in Go, `Accept-Encoding` are added."""

    method: str
    url: str  # its path and query are sent as written
    headers: Mapping[str, str]
    body: bytes | None
    timeout: float  # seconds for the whole exchange; 0 is no limit
    location: Location | None = None
    max_bytes: int = 0  # the workflow's own limit, if any: reading stops at one byte more
    tls: Tls = Tls()
    proxy: str = ""  # replaces the proxies of the environment
    chat: ModelCall | None = None
    connection: NamedConnection | None = None
    purpose: Literal["workflow", "judge"] = "workflow"
    relayed: bool = False  # another process sent it through our proxy, and keeps its own time
    offered_encodings: str = ""  # the `Accept-Encoding` that the proxy took out of a relayed call
    environ: Mapping[str, str] | None = None  # the sender's, if its proxies and authorities are not the workflow's


class Reply(NamedTuple):
    status: int
    reason: str
    headers: Mapping[str, str]  # under Go's canonical names; the first value, or for a relayed call one to a line
    body: bytes
    keeps_alive: bool = True
    delay: float = 0  # seconds of a stub's delay that are still to be waited, for a relayed call


class TransportError(Exception):
    """No reply came. The text is Go's, such as `Get "http://host/": dial tcp host:80: connect: connection refused`."""

    def __init__(self, call: Call, cause: str, *, unreachable: bool = False, reading: bool = False) -> None:
        url = re.sub(r"^(\w+://[^/?#:]*):[^/?#]*@", r"\1:***@", call.url)
        super().__init__(f'{call.method.capitalize()} "{url}": {cause}')
        self.cause = cause
        self.unreachable = unreachable  # no connection was made
        self.reading = reading  # the head of the reply had arrived


class NoAddress(TransportError):
    """The URL names no server."""


class TooSlow(TransportError):
    """The call's timeout passed."""


@frozen
class Outgoing:
    """A call that was made, and either its reply or its failure."""

    call: Call
    source: Source
    reply: Reply | None = None
    error: TransportError | None = None


def refused(call: Call) -> TransportError:
    return TransportError(call, f"dial tcp {address(call.url)}: connect: connection refused", unreachable=True)


def timed_out(call: Call, *, unreachable: bool = False, reading: bool = False) -> TransportError:
    phase = "or context cancellation while reading body" if reading else "exceeded while awaiting headers"
    cause = "context deadline exceeded" if call.chat else f"context deadline exceeded (Client.Timeout {phase})"
    return TooSlow(call, cause, unreachable=unreachable, reading=reading)


def check(call: Call) -> None:
    """Raise `TransportError` for a request that Go would not try to send."""
    try:
        url = urlsplit(call.url)
        host, _ = url.hostname, url.port
    except ValueError:
        raise NoAddress(call, "dial tcp: invalid address") from None
    for name, value in call.headers.items():
        if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
            raise TransportError(call, f'net/http: invalid header field name "{name}"')
        if re.search(r"[\x00-\x08\x0a-\x1f\x7f]", value):
            raise TransportError(call, f'net/http: invalid header field value for "{canonical_name(name)}"')
    if url.scheme not in _DEFAULT_PORTS:
        raise NoAddress(call, f'unsupported protocol scheme "{url.scheme}"')
    if not host:
        raise NoAddress(call, "http: no Host in request URL")


def address(url: str) -> str:
    """`host:port`"""
    parts = urlsplit(url)
    host = parts.netloc.rpartition("@")[2]
    return host if parts.port is not None else f"{host.rstrip(':')}:{_DEFAULT_PORTS[parts.scheme]}"


def without_user_info(url: str) -> str:
    return re.sub(r"(?<=://)[^/?#\s\"]*@", "", url, count=1)


def basic_authorization(url: str) -> dict[str, str]:
    """The header that a URL's user and password become, if it has any."""
    user_info = urlsplit(url).netloc.rpartition("@")[0]
    if not user_info:
        return {}
    pair = unquote_to_bytes(user_info if ":" in user_info else f"{user_info}:")
    return {"Authorization": f"Basic {base64.b64encode(pair).decode()}"}


def is_loopback(host: str) -> bool:
    return re.fullmatch(r"localhost|127(\.\d+){3}|::1", host.lower()) is not None


def canonical_name(header: str) -> str:
    return "-".join(word.capitalize() for word in header.split("-"))
