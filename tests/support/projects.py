"""Small projects for the tests of the runner and the reports."""

import json

from support.policies import cases_text, policy_text
from support.workflows import manifest

POLICY = policy_text({"mcp": {"deny": ["slack"], "ask": ["github/merge"]}})
CALLS = {"deny": "slack/post", "ask": "github/merge", "allow": "github/read"}


def policy_cases(*cases):
    """Cases for `POLICY`. Each is (name, the decision that the policy gives, the one expected)."""
    entries = [{"name": name, "action": {"mcp": CALLS[actual]}, "expect": expected} for name, actual, expected in cases]
    return cases_text(*entries)


PASSING_POLICY = {"baseline.yaml": POLICY, "baseline.tests.yaml": policy_cases(("no slack", "deny", "deny"))}
FAILING_POLICY = {
    "baseline.yaml": POLICY,
    "baseline.tests.yaml": policy_cases(("reads pass", "allow", "allow"), ("posts ask", "deny", "ask")),
}

_SERVER = """\
portNum: 16395
routes:
  - {path: /api, methods: [GET]}
"""
_ANSWER = """\
- actionId: out
  name: out
  apiResponse:
    response: {ok: true}
"""
_CASE = """\
- name: answers
  request: {path: /api}
  assert:
    status: 200
"""


def workflow(resources=_ANSWER, tests=_CASE):
    """A manifest with the route `/api`. By default it has one case, which passes."""
    return manifest(resources, tests, server=_SERVER, name="service")


def shell_workflow(tests):
    """Runs the query's `command` in a shell and answers with its output. It needs the edition v2.15."""
    resources = """
        - actionId: shell
          name: shell
          exec:
            command: "{{ get('command', 'param') }}"
        - actionId: out
          name: out
          requires: [shell]
          apiResponse:
            response: {output: "{{ exec.stdout('shell') }}"}
        """
    return workflow(resources, tests)


def shell_case(name, command, timeout="30s", check="{status: 200}"):
    request = json.dumps({"path": "/api", "query": {"command": command}})
    return f"- name: {name}\n  timeout: {timeout}\n  request: {request}\n  assert: {check}\n"


def under(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}
