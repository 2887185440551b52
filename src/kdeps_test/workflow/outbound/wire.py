"""HTTP/1.1 between a child process and the proxy, one exchange to a connection.

Python's servers are of no use here: they refuse targets that Go sends, and add headers that a workflow would see.
"""

from __future__ import annotations

import http.client
import socket
from io import BufferedReader

from kdeps_test.frozen import frozen
from kdeps_test.workflow.outbound.calls import Reply, canonical_name
from kdeps_test.workflow.outbound.transport import MAX_BODY_BYTES

_LONGEST_LINE = 2**20
# These describe one connection, and not the message.
_OF_CONNECTION = ("Connection", "Keep-Alive", "Proxy-Authorization", "Proxy-Connection", "Te", "Transfer-Encoding")
# The onward request gets its own. Clients also differ in the encodings that they offer, which would spoil recordings.
_MADE_ANEW = ("Accept-Encoding", "Content-Length", "Expect", "Host", "Http2-Settings", "Upgrade")


@frozen
class WireRequest:
    method: str
    target: str
    headers: dict[str, str]
    body: bytes
    offered_encodings: str


def read_request(connection: socket.socket) -> WireRequest | None:
    """None if the client sent nothing. Raises `ValueError` for what cannot be passed on."""
    with connection.makefile("rb") as stream:
        line = stream.readline(_LONGEST_LINE).decode(errors="surrogateescape")
        if not line:
            return None
        method, _, rest = line.partition(" ")
        target, _, version = rest.rpartition(" ")
        if not version.startswith("HTTP/1."):
            raise ValueError("it is not HTTP/1.1")
        headers = _read_headers(stream)
        if "Upgrade" in headers and headers["Upgrade"] != "h2c":
            raise ValueError(f"it asks for {headers['Upgrade']}, which stubs and recordings cannot hold")
        if headers.get("Expect", "").lower() == "100-continue":
            connection.sendall(b"HTTP/1.1 100 Continue\r\n\r\n")
        if "chunked" in headers.get("Transfer-Encoding", "").lower():
            body = _read_chunks(stream)
        else:
            body = _read_exactly(stream, int(headers.get("Content-Length", 0)), MAX_BODY_BYTES)
    kept = {name: value for name, value in headers.items() if name not in (*_OF_CONNECTION, *_MADE_ANEW)}
    return WireRequest(method, target, kept, body, headers.get("Accept-Encoding", ""))


def _read_headers(stream: BufferedReader) -> dict[str, str]:
    try:
        message = http.client.parse_headers(stream)
    except http.client.HTTPException as error:
        raise ValueError(str(error)) from None
    headers: dict[str, str] = {}
    for written, raw in message.items():
        name, value = canonical_name(written), raw.encode("latin-1").decode(errors="surrogateescape")
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    return headers


def _read_chunks(stream: BufferedReader) -> bytes:
    body = bytearray()
    while size := int(stream.readline(_LONGEST_LINE).partition(b";")[0], 16):
        body += _read_exactly(stream, size, MAX_BODY_BYTES - len(body))
        stream.readline(_LONGEST_LINE)
    _read_headers(stream)  # the trailers
    return bytes(body)


def _read_exactly(stream: BufferedReader, size: int, room: int) -> bytes:
    if not 0 <= size <= room:
        raise ValueError(f"its body is over the limit of {MAX_BODY_BYTES >> 20} MiB")
    data = stream.read(size)
    if len(data) < size:
        raise ValueError("its body was cut short")
    return data


def write_reply(connection: socket.socket, method: str, reply: Reply) -> None:
    """The end of the connection ends the body, so that the reply needs no header that it did not have."""
    headers = {name: value for name, value in reply.headers.items() if name not in _OF_CONNECTION}
    has_body = method != "HEAD"
    if has_body and "Content-Length" in headers:  # a recorded body may have lost a secret
        headers["Content-Length"] = str(len(reply.body))
    lines = [f"HTTP/1.1 {reply.status} {reply.reason}"]
    for name, values in headers.items():
        lines += [f"{name}: {value}" for value in values.split("\n")]
    head = "".join(" ".join(line.splitlines()) + "\r\n" for line in [*lines, "Connection: close", ""])
    connection.sendall(head.encode(errors="surrogateescape") + (reply.body if has_body else b""))
