"""For the tests of chats, stubs and models: a scripted server, small suites, and a network of their own."""

import json
import shlex
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import yaml

from support.command import COMMAND, environment, findings_of, need

_LOOPBACK_UP = "import fcntl, socket, struct; fcntl.ioctl(socket.socket(), 0x8914, struct.pack('16sH22x', b'lo', 1))"
_UNSHARE = ["unshare", "--map-root-user", "--net"]


@contextmanager
def scripted_server(answer, tls=None):
    """`answer(request)` gives JSON data, `(status, headers, body)`, or None once it has written to `request.wfile`."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            server.seen.append(self)
            with suppress(OSError):
                if (reply := answer(self)) is None:
                    return
                status, headers, body = reply if isinstance(reply, tuple) else (200, {}, json.dumps(reply).encode())
                self.send_response_only(status)
                for name, value in {"Content-Length": len(body), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

        do_GET = do_POST = respond

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.seen, server.url = [], f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def refusing_address():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def says(content, **more):
    return {"choices": [{"message": {"role": "assistant", "content": content, **more}}]}


def case(name, expected=None, **query):
    """Passes when the output of `ask`, as Go's JSON, is the expected value; with none, on any 200."""
    wanted = json.dumps(expected, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    wanted = wanted.replace("<", "\\u003c").replace(">", "\\u003e")
    checks = {} if expected is None else {"body": {"jsonPath": [{"path": "$.data.output", "equals": wanted}]}}
    return {"name": name, "request": {"path": "/api", "query": query}, "assert": {"status": 200, **checks}}


def suite(ask, cases, others=(), **settings):
    """The files of a workflow that answers with the output of the resource `ask`."""
    answer = {"response": {"output": "{{ json(output('ask')) }}"}}
    manifest = {
        "apiVersion": "kdeps.io/v1",
        "kind": "Workflow",
        "metadata": {"name": "desk", "version": "1.0.0", "targetActionId": "out"},
        "settings": {"apiServer": {"portNum": 16395, "routes": [{"path": "/api", "methods": ["GET"]}]}},
        "resources": [
            {"actionId": "ask", "name": "ask", **ask},
            *others,
            {"actionId": "out", "name": "out", "requires": ["ask"], "apiResponse": answer},
        ],
        "tests": cases,
    }
    entry = {"edition": "v2.15"} | {key.replace("_", "-"): value for key, value in settings.items()}
    entry |= {"cases": entry.pop("by-case")} if "by-case" in entry else {}
    files = {"workflow.yaml": manifest, "kdeps-test.yaml": {"version": 1, "workflows": {".": entry}}}
    return {
        name: yaml.safe_dump(json.loads(json.dumps(data)), sort_keys=False).encode() for name, data in files.items()
    }


def verdicts(report):
    return {case["name"]: (case["status"], case.get("message", "")) for s in report["suites"] for case in s["cases"]}


def warnings_of(report):
    return [finding for finding in findings_of(report) if finding["level"] != "notice"]


def line_of(path, text):
    return next(number for number, line in enumerate(path.read_text().splitlines(), 1) if text in line)


@cache
def _can_unshare():
    return subprocess.run(["sh", "-c", shlex.join([*_UNSHARE, "true"])], capture_output=True).returncode == 0


def in_own_network(root, script, **env):
    """Run a shell script where no default port can be taken, or reach anything. `run` gives the JSON report."""
    need(_can_unshare(), "network namespaces")
    report = root.parent / f"{root.name}-report.json"
    command = shlex.join([*COMMAND, "run", "--json-file", str(report)])
    prelude = f"""set -e
        {shlex.join([sys.executable, "-c", _LOOPBACK_UP])}
        run() {{ rm -f {shlex.quote(str(report))}; {command} "$@" || true; }}
        run_in_background() {{ {command} "$@" & }}
        """
    argv = [*_UNSHARE, "sh", "-c", prelude + script]
    done = subprocess.run(argv, cwd=root, env=environment(root, **env), capture_output=True, text=True, timeout=400)
    assert (done.returncode, report.exists()) == (0, True), done.stdout + done.stderr
    return done, json.loads(report.read_text())
