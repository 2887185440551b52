"""A failed action points at the line that caused it."""

from support.command import cases_of, run_report, write
from support.probes import PYTHON
from support.workflows import manifest

RESOURCES = """
- actionId: inline
  name: Inline
  validations: {routes: [/t/inline]}
  python:
    script: |
      def share(count):
          return 1 / count
      print(share(0))
- {actionId: file, name: File, validations: {routes: [/t/file]}, python: {scriptFile: total.py}}
- actionId: orders
  name: Orders
  validations: {routes: [/t/orders]}
  sql:
    connectionName: main
    transaction: true
    queries:
      - query: SELECT 1
      - query: SELECT * FROM orders
- actionId: shell
  name: Shell
  validations: {routes: [/t/shell]}
  exec:
    timeout: 20s
    command: echo out of $((1 + 1)) disks >&2; exit 4
- {actionId: out, name: Out, requires: [inline, file, orders, shell], apiResponse: {response: ok}}
"""
CAUSES = {
    "inline": "return 1 / count",
    "file": "print(total)",
    "orders": "- query: SELECT * FROM orders",
    "shell": "command: echo out of $((1 + 1)) disks >&2; exit 4",
}


def test_the_cause_is_the_failing_line(tmp_path):
    tests = "\n".join(f"- {{name: {name}, request: {{path: /t/{name}}}, assert: {{status: 200}}}}" for name in CAUSES)
    text = manifest(RESOURCES, tests=tests, settings=PYTHON)
    write(tmp_path, {"workflow.yaml": text, "total.py": "import sys\nprint(total)\n"})
    _, report = run_report(tmp_path, KDEPS_SQL_CONNECTIONS_MAIN_CONNECTION="sqlite://shop.db")
    causes = {case["name"]: case["cause"] for case in cases_of(report)}
    lines = {name: (tmp_path / at["file"]).read_text().split("\n")[at["line"] - 1] for name, at in causes.items()}
    assert {name: line.strip() for name, line in lines.items()} == CAUSES
    assert causes["shell"]["message"].endswith("command failed: exit status 4\nout of 2 disks")
