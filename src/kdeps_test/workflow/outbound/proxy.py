"""A proxy on loopback that brings the requests of other processes to a suite's stubs and recordings."""

from __future__ import annotations

import json
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit

from kdeps_test.errors import CannotRun, InputError, TimedOut, crash
from kdeps_test.workflow.outbound.authority import Authority, own_bundles
from kdeps_test.workflow.outbound.calls import Call, Reply, Tls, TransportError
from kdeps_test.workflow.outbound.client import Client
from kdeps_test.workflow.outbound.wire import WireRequest, read_request, write_reply

HOST = "127.0.0.1"
_TLS_HANDSHAKE = b"\x16"  # the first byte of one
_SECONDS_TO_CLOSE = 1.0
_NO_ANSWER = Reply(HTTPStatus.BAD_GATEWAY, "Bad Gateway", {}, b"kdeps-test has no answer to this request\n")
_PASS_BY = "make it use the proxy's variables, such as SSL_CERT_FILE, or stub the whole resource"
_NODE_SCRIPT = Path(__file__).with_name("node_proxy.cjs")


@dataclass
class Watch:
    """The requests that come while one command or one case runs."""

    describe: Callable[[Call], Call]  # adds what only the watcher knows, such as the resource's line
    failures: list[CannotRun | InputError] = field(default_factory=list)
    unanswered: list[Call] = field(default_factory=list)
    requests: int = 0

    def settle(self) -> None:
        """Give the requests that are under way a moment to end, as when a command left one in the background."""
        deadline = time.monotonic() + _SECONDS_TO_CLOSE
        while self.unanswered and time.monotonic() < deadline:
            time.sleep(0.01)

    def raise_failure(self) -> None:
        """A child may ignore a failed request, and the case must not."""
        if self.failures:
            raise self.failures[0]


class Proxy:
    """Serves one suite, until `close`."""

    def __init__(self, client: Client, environ: Mapping[str, str], scratch: Path) -> None:
        self._client = client
        self._authority = Authority(scratch / "proxy-authorities.pem", environ)
        self._environ = environ
        self._watch = Watch(lambda call: call)
        self._closed = threading.Event()
        self._listener = socket.create_server((HOST, 0))
        self.port: int = self._listener.getsockname()[1]
        self.url = f"http://{HOST}:{self.port}"
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        with suppress(OSError):
            socket.create_connection((HOST, self.port), _SECONDS_TO_CLOSE).close()  # wakes the thread that accepts
        self._listener.close()

    def variables(self, environ: Mapping[str, str] | None = None) -> dict[str, str]:
        """Those that send a child's requests here. The user's own proxy and its exceptions apply from here on.

        `environ` is the child's, if that is not the workflow's.
        """
        node_options = (environ or self._environ).get("NODE_OPTIONS", "")
        return {
            **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), self.url),
            **dict.fromkeys(("NO_PROXY", "no_proxy"), ""),
            "NODE_USE_ENV_PROXY": "1",
            "NODE_OPTIONS": f"{node_options} --require {json.dumps(str(_NODE_SCRIPT), ensure_ascii=False)}".strip(),
            "KDEPS_TEST_PROXY": self.url,  # for that script
            **self._authority.variables(),
        }

    def watch(self, describe: Callable[[Call], Call]) -> Watch:
        """Count all requests from now on towards a new watch."""
        self._watch = Watch(describe)
        return self._watch

    def _accept(self) -> None:
        while not self._closed.is_set():
            with suppress(OSError):
                connection, _ = self._listener.accept()
                threading.Thread(target=self._serve, args=(connection, self._watch), daemon=True).start()

    def _serve(self, connection: socket.socket, watch: Watch) -> None:
        with connection:
            try:
                request = read_request(connection)
                if request and request.method == "CONNECT":
                    self._serve_tunnel(connection, request.target, watch)
                elif request:
                    self._answer(connection, request, request.target, watch)
            except ValueError as error:
                watch.failures.append(CannotRun(f"a request cannot go through the proxy: {error}", help=_PASS_BY))
            except (OSError, TimedOut):
                pass  # the child has gone, or soon will
            except Exception as error:
                watch.failures.append(crash(error))

    def _serve_tunnel(self, connection: socket.socket, address: str, watch: Watch) -> None:
        connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        if connection.recv(1, socket.MSG_PEEK) != _TLS_HANDSHAKE:  # Node tunnels plain HTTP too
            self._serve_origin(connection, f"http://{address.removesuffix(':80')}", watch)
            return
        with self._secured(connection, address, watch) as secured:
            self._serve_origin(secured, f"https://{address.removesuffix(':443')}", watch)

    @contextmanager
    def _secured(self, connection: socket.socket, address: str, watch: Watch) -> Iterator[ssl.SSLSocket]:
        context = self._authority.context_for(urlsplit(f"//{address}").hostname or "")
        # Noted beforehand, since a client that refuses the certificate may end before we learn of it.
        refusal = CannotRun(f"a request to {address} did not accept the certificate of the proxy", help=_PASS_BY)
        watch.failures.append(refusal)
        with context.wrap_socket(connection, server_side=True) as secured:
            watch.failures.remove(refusal)
            yield secured
            secured.settimeout(_SECONDS_TO_CLOSE)
            secured.unwrap()  # without this, a client takes the body for cut short

    def _serve_origin(self, connection: socket.socket, origin: str, watch: Watch) -> None:
        if request := read_request(connection):
            is_whole_url = request.target.startswith(("http://", "https://"))
            self._answer(connection, request, request.target if is_whole_url else origin + request.target, watch)

    def _answer(self, connection: socket.socket, request: WireRequest, url: str, watch: Watch) -> None:
        call = Call(request.method, url, request.headers, request.body or None, 0, relayed=True)
        call = watch.describe(call._replace(offered_encodings=request.offered_encodings))
        call = call._replace(tls=Tls(more_ca_files=own_bundles(call.environ or self._environ)))
        watch.requests += 1
        watch.unanswered.append(call)
        try:
            reply = self._client.send(call)
        except TransportError:
            return  # the child is to see a failure, and a closed connection is one
        except (CannotRun, InputError) as failure:
            watch.failures.append(failure)
            reply = _NO_ANSWER
        finally:
            watch.unanswered.remove(call)
        self._closed.wait(reply.delay)
        write_reply(connection, request.method, reply)
