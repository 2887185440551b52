"""For the tests of actions: a workflow in which each request runs one action, and a web server for it to call."""

import sys
from contextlib import contextmanager

import yaml

from support.command import cases_of, run_report, write
from support.servers import by_path, stub_server
from support.serving import serving
from support.workflows import manifest

BODY = {"n": 5, "s": "it's \\ é", "b": True, "l": [1, "a"]}
PYTHON_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
PYTHON = f"agentSettings: {{pythonVersion: '{PYTHON_VERSION}'}}"
ROUTINE_HEADERS = ("accept-encoding", "connection", "content-length", "host", "user-agent")


def resources_for(actions, shows):
    """`/t/N` runs the Nth action. The answer is its output, or what an expression shows of that output, `r`.

    Each action has `onError: continue`, so a failure is an output too, with the message that a workflow sees.
    """
    resources = []
    for number, (action, show) in enumerate(zip(actions, shows, strict=True)):
        gate = {"name": "Probe", "validations": {"routes": [f"/t/{number}"]}}
        answer = {"response": {"shown": f"{{{{ let r = get('action{number}'); {show} }}}}"}}
        resources.append({"actionId": f"action{number}", **gate, "onError": {"action": "continue"}, **action})
        resources.append({"actionId": f"/t/{number}", **gate, "requires": [f"action{number}"], "apiResponse": answer})
    requires = [f"/t/{number}" for number in range(len(actions))]
    answer = {"response": "{{ get(request.path).data }}"}
    resources.append({"actionId": "out", "name": "Out", "requires": requires, "apiResponse": answer})
    return yaml.safe_dump(resources, width=10**6)


def play(root, steps, edition="v2.15", calls=None, **env):
    """The steps, with `gives` or `fails`, and `sends`, replaced by what happened."""
    text = manifest(
        resources_for([step["run"] for step in steps], [step.get("show", "r") for step in steps]), settings=PYTHON
    )
    played = []
    with serving(root, text, "--edition", edition, **env) as server:
        for number, step in enumerate(steps):
            reply = server.ask(f"/t/{number}", step.get("body", BODY))
            assert reply.status == 200, (step, reply.text)
            given = {key: step[key] for key in ("run", "show", "body") if key in step}
            played.append(given | outcome(reply.data["shown"]) | ({"sends": calls[:]} if "sends" in step else {}))
            if calls:
                calls.clear()
    return played


def outcome(shown):
    return {"fails": shown["_error"]["message"]} if isinstance(shown, dict) and "_error" in shown else {"gives": shown}


def judge(root, actions, timeout="30s", settings=PYTHON, **env):
    """Under `run`, a case for each action that expects 200, which a gap of ours must turn into an error."""
    cases = [
        {"name": f"case {number}", "timeout": timeout, "request": {"path": f"/t/{number}"}, "assert": {"status": 200}}
        for number in range(len(actions))
    ]
    resources = resources_for(actions, ["r"] * len(actions))
    write(root, {"workflow.yaml": manifest(resources, tests=yaml.safe_dump(cases), settings=settings)})
    return cases_of(run_report(root, **env)[1])


@contextmanager
def upstream(replies, tls=None):
    """Yields its address, and a list that gains a line for each request. A path with no reply gets a 404."""
    calls = []
    reply_to = by_path(replies)

    def answer(request):
        headers = sorted((name.lower(), value) for name, value in request.headers.items())
        shown = [f"{name}: {value}" for name, value in headers if name not in ROUTINE_HEADERS]
        calls.append(" | ".join(filter(None, [f"{request.command} {request.path}", *shown, request.body.decode()])))
        return reply_to(request)

    with stub_server(answer, tls, keep_alive=any(reply.get("keepAlive") for reply in replies.values())) as server:
        yield server.address, calls
