"""The one HTTP server of the tests, which stands in for an API, a model, a proxy or a running kdeps."""

import copy
import json
import socket
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def stub_server(answer, tls=None, keep_alive=False):
    """Serve on a free loopback port. The server has `url`, `address` and `seen`, the requests so far.

    A request has `command`, `path`, `headers` and `body`. `answer(request)` gives JSON data, `(status, headers, body)`,
    or None to send nothing but what it wrote to `request.wfile`.
    """

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1" if keep_alive else "HTTP/1.0"

        def respond(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            server.seen.append(copy.copy(self))  # on a connection that stays open, the handler is used again
            with suppress(OSError):
                reply = answer(self)
                if reply is not None:
                    self.send(*(reply if isinstance(reply, tuple) else (200, {}, json.dumps(reply))))

        def send(self, status, headers, body):
            """A header whose value is a list is sent once for each item."""
            data = body.encode() if isinstance(body, str) else body
            self.send_response_only(status)
            for name, values in {"Content-Length": len(data), **headers}.items():
                for value in values if isinstance(values, list) else [values]:
                    self.send_header(name, str(value))
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(data)

        do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = respond

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.seen = []
        server.address = f"127.0.0.1:{server.server_port}"
        server.url = f"{'https' if tls else 'http'}://{server.address}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def by_path(replies):
    """An `answer` from a table of paths. A reply may have `status`, `headers`, `json` or `body`, and `delay`."""

    def answer(request):
        reply = replies.get(request.path.partition("?")[0], {"status": 404})
        time.sleep(reply.get("delay", 0))
        body = json.dumps(reply["json"]) if "json" in reply else reply.get("body", "")
        kind = "application/json" if "json" in reply else "text/plain"
        return reply.get("status", 200), {"Content-Type": kind, **reply.get("headers", {})}, body

    return answer


@contextmanager
def refusing_address():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"
