"""For the tests of chats, stubs and models: small suites, and a network of their own."""

import json
import shlex
import subprocess
import sys
from functools import cache

from support.command import COMMAND, environment, findings_of, need
from support.workflows import manifest, settings_file

_LOOPBACK_UP = "import fcntl, socket, struct; fcntl.ioctl(socket.socket(), 0x8914, struct.pack('16sH22x', b'lo', 1))"
_UNSHARE = ["unshare", "--map-root-user", "--net"]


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
    resources = [
        {"actionId": "ask", "name": "ask", **ask},
        *others,
        {"actionId": "out", "name": "out", "requires": ["ask"], "apiResponse": answer},
    ]
    server = {"portNum": 16395, "routes": [{"path": "/api", "methods": ["GET"]}]}
    entry = {"edition": "v2.15"} | {key.replace("_", "-"): value for key, value in settings.items()}
    entry |= {"cases": entry.pop("by-case")} if "by-case" in entry else {}
    text = manifest(resources, cases, server=server, name="desk", v3=entry["edition"] == "v3")
    return {"workflow.yaml": text.encode(), "kdeps-test.yaml": settings_file(entry).encode()}


def verdicts(report):
    return {case["name"]: (case["status"], case.get("message", "")) for s in report["suites"] for case in s["cases"]}


def warnings_of(report):
    return [finding for finding in findings_of(report) if finding["level"] != "notice"]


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
