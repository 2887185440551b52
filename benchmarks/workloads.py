"""The files that the benchmark runs on. No two cases are alike, so that no cache can stand in for the work."""

import json
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import yaml

TOKEN = "token-for-the-benchmark"
PLACES = {"cwd": "/work/repo", "home": "/home/dev", "workspace": "/work/repo"}
RULES = {
    "files": {"deny": ["**/.env", "**/*.pem", "~/.ssh/**"], "ask": ["deploy/**"]},
    "commands": {"deny": ["terraform destroy", "kubectl delete"], "ask": ["git push"]},
    "mcp": {"deny": ["slack"], "ask": ["github/merge*"]},
}
# Four tenths files, four tenths commands, two tenths MCP.
ACTIONS = (
    ("read", "services/s{}/.env", "deny"),
    ("command", "git push origin topic-{}", "ask"),
    ("mcp", "slack/post{}", "deny"),
    ("write", "deploy/chart{}.yaml", "ask"),
    ("command", "terraform destroy -target module.m{}", "deny"),
    ("read", "src/module{}.py", "allow"),
    ("command", "pytest -q tests/test_{}.py", "allow"),
    ("mcp", "github/read{}", "allow"),
    ("read", "/home/dev/.ssh/key{}", "deny"),
    ("command", "kubectl delete pod web-{}", "deny"),
)
REGO = """\
package main

import rego.v1

path := p if { p := object.get(input, "read", object.get(input, "write", "")); startswith(p, "/") }
else := concat("/", [input.cwd, p]) if { p := object.get(input, "read", object.get(input, "write", "")); p != "" }

denied if { some pattern in ["**/.env", "**/*.pem", "/home/dev/.ssh/**"]; glob.match(pattern, ["/"], path) }
denied if { some start in ["terraform destroy", "kubectl delete"]; startswith(input.command, start) }
denied if startswith(input.mcp, "slack/")

asked if glob.match("/work/repo/deploy/**", ["/"], path)
asked if startswith(input.command, "git push")
asked if startswith(input.mcp, "github/merge")

decision := "deny" if denied
else := "ask" if asked
else := "allow"
"""
GREETING = [
    {
        "actionId": "greet",
        "name": "greet",
        "validations": {"check": ["get('who') != nil"], "error": {"code": 400, "message": "who is needed"}},
        "apiResponse": {"response": {"text": "Hello, {{ get('who') }}"}},
    },
    {
        "actionId": "out",
        "name": "out",
        "requires": ["greet"],
        "apiResponse": {"response": {"greeting": "{{ upper(get('greet').data.text) }}"}},
    },
]


def save(path: Path, data: Any) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    text = data if isinstance(data, str) else yaml.dump(data, Dumper=yaml.CSafeDumper, sort_keys=False)
    path.write_text(text)
    return path.parent


def policy_cases(count: int) -> list[dict[str, Any]]:
    return [
        {"name": f"case {n}", "action": {kind: text.format(n), **({} if kind == "mcp" else PLACES)}, "expect": decision}
        for n, (kind, text, decision) in enumerate(islice(cycle(ACTIONS), count))
    ]


def policy_suite(folder: Path, cases: list[dict[str, Any]], rules: dict[str, Any] = RULES, name: str = "bench") -> Path:
    policy = {"apiVersion": "cyberboar.dev/v1", "kind": "Policy", "metadata": {"name": name}, "spec": rules}
    save(folder / "bench.yaml", policy)
    return save(folder / "bench.tests.yaml", {"tests": cases})


def rego_suite(folder: Path, cases: list[dict[str, Any]]) -> Path:
    tests = (
        f'test_{n} if {{ decision == "{case["expect"]}" with input as {json.dumps(case["action"])} }}\n'
        for n, case in enumerate(cases)
    )
    save(folder / "policy/main_test.rego", "package main\n\nimport rego.v1\n\n" + "".join(tests))
    return save(folder / "policy/main.rego", REGO).parent


def wide_policy_suite(folder: Path) -> Path:
    """200 rules, and 1000 cases that between them guard every one."""
    forms = [("files", "read", "vault{}/**", "vault{}/key{}")] * 2
    forms += [("commands", "command", "tool{} wipe", "tool{} wipe disk{}")] * 2
    forms += [("mcp", "mcp", "server{}", "server{}/call{}")]
    rules: dict[str, Any] = {category: {"deny": []} for category in RULES}
    cases = []
    for n, (category, kind, pattern, action) in enumerate(islice(cycle(forms), 200)):
        rules[category]["deny"].append(pattern.format(n))
        for k in range(5):
            cases.append({"name": f"case {n} {k}", "action": {kind: action.format(n, k), **PLACES}, "expect": "deny"})
    cases.append({"name": "inline code", "action": {"command": "python -c pass", **PLACES}, "expect": "deny"})
    return policy_suite(folder, cases[1:], rules)


def edited_policy(folder: Path, category: str, old: str, new: str, count: int) -> Path:
    """Two policies, `old` and `new`, between which each of so many deny rules is edited."""
    for name, pattern in {"old": old, "new": new}.items():
        policy_suite(folder / name, [], {category: {"deny": [pattern.format(n) for n in range(count)]}})
    return folder


def audit_log(folder: Path, events: int) -> Path:
    """A log of which a sixth of the calls are distinct, and a tighter policy that changes three tenths of them."""
    files = {**RULES["files"], "deny": [*RULES["files"]["deny"], "src/**"]}
    commands = {**RULES["commands"], "deny": [*RULES["commands"]["deny"], "pytest", "git push"]}
    policy_suite(folder / "new", [], {**RULES, "files": files, "commands": commands})
    policy_suite(folder / "old", [])
    with (folder / "audit.jsonl").open("w") as log:
        for number in range(events):
            call = number % (events // 6)
            kind, text, decision = ACTIONS[call % len(ACTIONS)]
            event = {
                "time": "2026-03-02T09:00:00.123456Z",
                "id": f"01950000-0000-7000-8000-{number:012x}",
                "agent": "claude-code",
                "version": "v1.0.0-rc.3",
                "session": f"session-{number // 200}",
                "cwd": f"/home/dev/project{call % 50}",
                "actions": [logged_action(kind, text.format(call))],
                "decision": decision,
                "rule": "default",
                "reason": "the reason that the hook gave",
                "durationMs": 1.5,
                "policyName": "bench",
            }
            log.write(json.dumps(event) + "\n")
    return folder


def logged_action(kind: str, text: str) -> dict[str, str]:
    if kind == "mcp":
        server, tool = text.split("/")
        return {"tool": "mcp", "mcpServer": server, "mcpTool": tool}
    return {"tool": "shell", "command": text} if kind == "command" else {"tool": kind, "path": text}


def workflow(folder: Path, count: int, port: int = 16395, resources: list[dict[str, Any]] = GREETING) -> Path:
    cases = [
        {
            "name": f"case {n}",
            "request": {"method": "POST", "path": "/greet", "body": {"who": f"w{n}"}},
            "assert": {"status": 200, "body": {"jsonPath": [{"path": "$.data.greeting", "equals": f"HELLO, W{n}"}]}},
        }
        for n in range(count)
    ]
    manifest = {
        "apiVersion": "kdeps.io/v1",
        "kind": "Workflow",
        "metadata": {"name": "greeter", "version": "1.0.0", "targetActionId": "out"},
        "settings": {"apiServer": {"portNum": port, "routes": [{"path": "/greet", "methods": ["POST"]}]}},
        "resources": resources,
        **({"tests": cases} if cases else {}),
    }
    return save(folder / "workflow.yaml", manifest)


def chain(folder: Path, length: int) -> Path:
    links = [
        {
            "actionId": f"r{n}",
            "name": f"r{n}",
            "requires": [f"r{n - 1}" if n else "greet"],
            "apiResponse": {"response": n},
        }
        for n in range(length - 2)
    ]
    return workflow(folder, 1, resources=[GREETING[0], *links, {**GREETING[1], "requires": [f"r{length - 3}"]}])


def tavern_suite(folder: Path, count: int, port: int) -> Path:
    def test(n: int) -> dict[str, Any]:
        headers = {"Authorization": f"Bearer {TOKEN}"}
        request = {
            "url": f"http://127.0.0.1:{port}/greet",
            "method": "POST",
            "headers": headers,
            "json": {"who": f"w{n}"},
        }
        response = {"status_code": 200, "strict": ["json:off"], "json": {"data": {"greeting": f"HELLO, W{n}"}}}
        return {"test_name": f"case {n}", "stages": [{"name": "greet", "request": request, "response": response}]}

    return save(folder / "test_greet.tavern.yaml", yaml.safe_dump_all(map(test, range(count))))


def curl_requests(folder: Path, count: int, port: int) -> Path:
    requests = (
        f'url = "http://127.0.0.1:{port}/greet"\noauth2-bearer = "{TOKEN}"\njson = {{"who":"w{n}"}}\nfail\n'
        for n in range(count)
    )
    return save(folder / "requests.curl", "next\n".join(requests))


def monorepo(folder: Path, workflows: int, policies: int) -> Path:
    for n in range(workflows):
        workflow(folder / f"services/s{n}", 20)
    for n in range(policies):
        policy_suite(folder / f"policies/p{n}", policy_cases(20), name=f"bench-{n}")
    return folder


def large_tree(folder: Path, files: int) -> Path:
    """Twenty files a folder, and one in a hundred is some other tool's YAML."""
    for n in range(files):
        name = f"config{n}.yaml" if n % 100 == 0 else f"module{n}.py"
        save(folder / f"p{n // 2000}/d{n // 20}" / name, "name: other\nreplicas: 2\n")
    return folder


def large_reply(folder: Path, megabytes: int, port: int) -> Path:
    """A workflow that counts the rows in a JSON reply of this size. The reply is a file in the folder."""
    rows = (
        {"id": n, "name": f"item number {n}", "price": n * 7 / 100, "tags": ["a", "b"], "note": f"Lorem ipsum {n:x}"}
        for n in range(megabytes * 10_300)
    )
    folder.mkdir(parents=True)
    with (folder / "rows.json").open("w") as file:  # row by row, since a child's peak memory starts at ours
        file.write('{"rows":[')
        file.writelines(json.dumps(row, separators=(",", ":")) + "," for row in rows)
        file.write("{}]}")
    answer = {"response": {"greeting": "{{ len(output('call').data.rows) > 1 ? 'HELLO, W0' : '' }}"}}
    return workflow(folder, 1, resources=_calling(f"http://127.0.0.1:{port}/{folder.name}/rows.json", answer))


def replay_misses(folder: Path, count: int) -> Path:
    """Each case has a recording, and none fits, because the workflow's URL has changed."""
    cases = {
        f"case {n}": [{"request": {"method": "GET", "url": f"http://shop.invalid/old/w{n}"}, "response": {"body": ""}}]
        for n in range(count)
    }
    save(folder / "kdeps-test.recordings.yaml", {"version": 2, "cases": cases})
    return workflow(folder, count, resources=_calling("http://shop.invalid/new/{{ get('who') }}", {"response": 1}))


def _calling(url: str, answer: dict[str, Any]) -> list[dict[str, Any]]:
    call = {"name": "http_request", "with": {"method": "GET", "url": url}}
    return [
        {"actionId": "call", "name": "call", "component": call},
        {"actionId": "out", "name": "out", "requires": ["call"], "apiResponse": answer},
    ]
