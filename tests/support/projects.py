"""Small projects for the tests of the runner and the reports."""

import json
import textwrap

POLICY = """\
apiVersion: cyberboar.dev/v1
kind: Policy
metadata:
  name: baseline
spec:
  mcp:
    deny:
      - slack
    ask:
      - github/merge
"""
CALLS = {"deny": "slack/post", "ask": "github/merge", "allow": "github/read"}


def policy_cases(*cases):
    """Each case is (name, the decision that the policy gives, the one expected). Case n expects on line 3n + 4."""
    entries = (
        f"  - name: {json.dumps(name, ensure_ascii=False)}\n"
        f"    action: {{mcp: {CALLS[actual]}}}\n    expect: {expected}\n"
        for name, actual, expected in cases
    )
    return "tests:\n" + "".join(entries)


PASSING_POLICY = {"baseline.yaml": POLICY, "baseline.tests.yaml": policy_cases(("no slack", "deny", "deny"))}
FAILING_POLICY = {
    "baseline.yaml": POLICY,
    "baseline.tests.yaml": policy_cases(("reads pass", "allow", "allow"), ("posts ask", "deny", "ask")),
}

_MANIFEST = """\
apiVersion: kdeps.io/v1
kind: Workflow
metadata: {name: service, version: "1.0.0", targetActionId: out}
settings:
  apiServer:
    portNum: 16395
    routes:
      - {path: /api, methods: [GET]}
resources:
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
    """By default it passes, and asserts its status on line 18."""
    resources, tests = (textwrap.indent(textwrap.dedent(part).lstrip("\n"), "  ") for part in (resources, tests))
    return _MANIFEST + resources + (f"tests:\n{tests}" if tests else "")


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
