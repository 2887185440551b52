"""Send one request with requests, as Go's client would. Imported only when a call goes live.

The adapter is used without a session, so there are no redirects, cookies, default headers or `.netrc`.
"""

from __future__ import annotations

import ipaddress
import os
import socket
import ssl
import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import requests
import urllib3
from requests.structures import CaseInsensitiveDict

from kdeps_test.errors import CannotRun
from kdeps_test.workflow.outbound import calls
from kdeps_test.workflow.outbound.calls import Call, Reply, TransportError
from kdeps_test.workflow.outbound.tls import TrustingAdapter

MAX_BODY_BYTES = 64 * 2**20
_CHUNK_BYTES = 2**16
_LONGEST_WAIT = 10**6  # seconds; a socket refuses the centuries that a Go duration can ask for
_COMPUTED_HEADERS = ("Host", "Content-Length", "Transfer-Encoding", "Trailer")
_FAILURES = (OSError, ValueError, urllib3.exceptions.HTTPError)  # requests' own are OSErrors
_CERTIFICATE_FAULTS = {
    10: "certificate has expired or is not yet valid",
    62: "certificate is not valid for this host name",
    64: "certificate is not valid for this address",
}

warnings.simplefilter("ignore", urllib3.exceptions.InsecureRequestWarning)  # the workflow asked for it


def exchange(call: Call, environ: Mapping[str, str]) -> Reply:
    """Raises `TransportError`, or `CannotRun` for a body past our limit."""
    asks_for_gzip = not {"accept-encoding", "range"} & {name.lower() for name in call.headers}
    with closing(_Adapter(call, environ)) as adapter, adapter.deadline():
        try:
            response = adapter.send(
                _prepared(call, asks_for_gzip),
                stream=True,
                timeout=adapter.seconds,
                proxies={"all": call.proxy} if call.proxy else proxies_for(call.url, environ),
            )
        except _FAILURES as error:
            raise adapter.failure(error, reading=False) from None
        with response:
            adapter.check_deadline(reading=False)
            try:
                reply = _read(call, response.raw, asks_for_gzip)
            except _FAILURES as error:
                raise adapter.failure(error, reading=True) from None
        adapter.check_deadline(reading=True)
        return reply


def proxies_for(url: str, environ: Mapping[str, str]) -> dict[str, str]:
    """From the environment alone: the system's look-up on macOS crashes in a forked process."""
    parts = urlsplit(url)
    proxies = {kind: _proxy_setting(kind, environ) for kind in (parts.scheme, "no")}
    host = parts.hostname or ""
    exempt = calls.is_loopback(host) or proxy_bypass_environment(calls.address(url), proxies)
    if (
        exempt
        or not proxies[parts.scheme]
        or any(_in_network(host, entry) for entry in proxies.get("no", "").split(","))
    ):
        return {}
    return {"all": proxies[parts.scheme]}


def _proxy_setting(kind: str, environ: Mapping[str, str]) -> str:
    return environ.get(f"{kind.upper()}_PROXY") or environ.get(f"{kind}_proxy", "")


def _in_network(host: str, network: str) -> bool:
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(network.strip(), strict=False)
    except ValueError:
        return False


def _prepared(call: Call, asks_for_gzip: bool) -> requests.PreparedRequest:
    url = urlsplit(call.url)
    host = url.netloc.rpartition("@")[2]
    headers: CaseInsensitiveDict[Any] = CaseInsensitiveDict(
        {
            "User-Agent": urllib3.util.SKIP_HEADER,
            "Accept-Encoding": "gzip" if asks_for_gzip else urllib3.util.SKIP_HEADER,
        }
    )
    headers.update(calls.basic_authorization(call.url))
    for name, value in call.headers.items():
        if (name := calls.canonical_name(name)) not in _COMPUTED_HEADERS:
            headers[name] = value.strip(" \t").encode(errors="surrogateescape")
    if call.body:
        headers["Content-Length"] = str(len(call.body))
    request = requests.PreparedRequest()
    request.method, request.url = call.method, f"{url.scheme}://{host}/"
    request.headers, request.body = headers, call.body or None
    return request


def _read(call: Call, raw: urllib3.BaseHTTPResponse, asks_for_gzip: bool) -> Reply:
    headers = {}
    for name in raw.headers:
        values = [value.encode("latin-1").decode(errors="replace").strip() for value in raw.headers.getlist(name)]
        headers[calls.canonical_name(name)] = "\n".join(values) if call.relayed else values[0]
    connection = headers.get("Connection", "").lower()
    hidden = {"Transfer-Encoding", *(["Connection"] if connection == "close" and raw.version > 10 else [])}
    if unzips := asks_for_gzip and headers.get("Content-Encoding", "").lower() == "gzip":
        hidden |= {"Content-Encoding", "Content-Length"}
    body = bytearray()
    for chunk in raw.stream(_CHUNK_BYTES, decode_content=unzips):
        body += chunk
        if 0 < call.max_bytes < len(body):
            del body[call.max_bytes + 1 :]
            break
        if len(body) > MAX_BODY_BYTES:
            message = f"{calls.address(call.url)} sent more than the limit of {MAX_BODY_BYTES >> 20} MiB for a body"
            raise CannotRun(message, call.location, "ask it for less, or stub it")
    shown = {name: value for name, value in headers.items() if name not in hidden}
    keeps_alive = connection != "close" if raw.version > 10 else connection == "keep-alive"
    return Reply(raw.status, raw.reason or "", shown, bytes(body), keeps_alive)


class _Adapter(TrustingAdapter):
    """Serves one call. requests bounds each read and not their sum, and re-escapes the URL; this mends both."""

    def __init__(self, call: Call, environ: Mapping[str, str]) -> None:
        super().__init__(environ, call.tls)
        self.call = call
        self.seconds = min(call.timeout, _LONGEST_WAIT) if call.timeout > 0 else _LONGEST_WAIT
        self.expired = False
        self.sockets: list[socket.socket] = []

    @contextmanager
    def deadline(self) -> Iterator[None]:
        timer = threading.Timer(self.seconds, self._expire)
        timer.daemon = True
        try:
            timer.start()
            yield
        finally:
            timer.cancel()
            for watched in self.sockets:
                watched.close()

    def check_deadline(self, *, reading: bool) -> None:
        """Headers, and a body with no stated length, seem whole when their socket is shut."""
        if self.expired:
            raise calls.timed_out(self.call, reading=reading)

    def watch(self, connected: socket.socket) -> None:
        """Have the deadline shut this connection. A copy is kept, since TLS lets no other thread touch the original."""
        self.sockets.append(socket.socket(fileno=os.dup(connected.fileno())))
        if self.expired:
            self._expire()

    def _expire(self) -> None:
        self.expired = True
        for watched in self.sockets:
            with suppress(OSError):
                watched.shutdown(socket.SHUT_RDWR)

    def get_connection_with_tls_context(self, *arguments: Any, **options: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*arguments, **options)
        adapter = self

        class Connection(pool.ConnectionCls):  # type: ignore[misc]
            has_sent_head = False

            def connect(self) -> None:
                super().connect()
                adapter.watch(self.sock)

            def send(self, data: Any) -> None:
                """The first data that is no request to a proxy for a tunnel is the head of ours."""
                if not self.has_sent_head and not data.startswith(b"CONNECT "):
                    self.has_sent_head = True
                    data = _with_target(data, adapter.call.url)
                super().send(data)

        pool.ConnectionCls = Connection
        return pool

    def failure(self, error: BaseException, *, reading: bool) -> TransportError:
        call, cause, unconnected = self.call, _root_cause(error), not self.sockets
        if self.expired or isinstance(cause, TimeoutError):
            return calls.timed_out(call, unreachable=unconnected, reading=reading)
        if isinstance(error, requests.exceptions.ProxyError):
            return TransportError(call, f"proxyconnect tcp: {_words(cause)}", unreachable=True)
        if isinstance(cause, socket.gaierror):
            return TransportError(
                call, f"dial tcp: lookup {urlsplit(call.url).hostname}: no such host", unreachable=True
            )
        if isinstance(cause, ssl.SSLError) and not reading:
            return TransportError(call, _tls_fault(cause), unreachable=True)
        if unconnected and not isinstance(cause, ConnectionResetError):
            return TransportError(
                call, f"dial tcp {calls.address(call.url)}: connect: {_words(cause)}", unreachable=True
            )
        if isinstance(cause, ConnectionResetError) and cause.errno:
            return TransportError(call, f"read tcp {calls.address(call.url)}: read: {_words(cause)}", reading=reading)
        return TransportError(call, "unexpected EOF" if reading else "EOF", reading=reading)


def _with_target(head: bytes, url: str) -> bytes:
    """Put the URL's path and query in a request for `/`, byte for byte: Go sends what Python would refuse."""
    parts = urlsplit(url)
    query = f"?{parts.query}" if "?" in url.partition("#")[0] else ""
    target = ((parts.path or "/") + query).encode(errors="surrogateescape")
    return head.replace(b"/ HTTP/1.1\r\n", target + b" HTTP/1.1\r\n", 1)


def _root_cause(error: BaseException) -> BaseException:
    """What the socket raised, under the wrappers of requests and urllib3."""
    while isinstance(error, requests.RequestException | urllib3.exceptions.HTTPError):
        wrapped = (inner for inner in error.args if isinstance(inner, BaseException))
        if not (inner := next(wrapped, None) or error.__cause__ or error.__context__):
            break
        error = inner
    return error


def _words(cause: BaseException) -> str:
    number = cause.errno if isinstance(cause, OSError) else None
    return os.strerror(number).lower() if number and number > 0 else str(cause)


def _tls_fault(error: ssl.SSLError) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        fault = _CERTIFICATE_FAULTS.get(error.verify_code, "certificate signed by unknown authority")
        return f"tls: failed to verify certificate: x509: {fault}"
    if error.reason in ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE"):
        return "http: server gave HTTP response to HTTPS client"
    return f"remote error: tls: {(error.reason or 'handshake failure').lower().replace('_', ' ')}"
