"""One HTTP exchange, as an action sees it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from kdeps_test.results import Location


class Tls(NamedTuple):
    verify: bool = True
    ca_file: str = ""
    cert_file: str = ""
    key_file: str = ""


class Chat(NamedTuple):
    """What stubs and recordings need to know of a call to a model, whatever its protocol."""

    backend: str
    model: str
    prompt: str  # the text of all the messages
    answer: Callable[[Any], Any]  # a stub's `reply`, as the JSON body that this backend would send
    connect: Callable[[], str]  # makes the model ready and gives the URL; called only if the call goes live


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
    chat: Chat | None = None


class Reply(NamedTuple):
    status: int
    reason: str
    headers: Mapping[str, str]  # the first value of each, under Go's canonical names
    body: bytes
    keeps_alive: bool = True


class TransportError(Exception):
    """No reply came. The text is Go's, such as `Get "http://host/": dial tcp host:80: connect: connection refused`."""

    def __init__(self, call: Call, cause: str, *, unreachable: bool = False) -> None:
        super().__init__(f'{call.method.capitalize()} "{call.url}": {cause}')
        self.cause = cause
        self.unreachable = unreachable


def canonical_name(header: str) -> str:
    return "-".join(word.capitalize() for word in header.split("-"))
