"""A report never replaces a file of the user's, and an older report never outlives a newer run."""

import json
import signal
import subprocess
import time

import pytest
from support.command import COMMAND, commit_all, environment
from support.policies import cases_text, policy_text
from support.workflows import manifest, settings_file

CASE = {"name": "ok", "request": {"path": "/t/a"}, "assert": {"status": 200}}
POLICY = {"p.yaml": policy_text({"mcp": {"deny": ["slack"]}}), "p.tests.yaml": cases_text(("mcp", "slack/a", "deny"))}
FORMATS = ["--json-file", "--junit-file", "--sarif-file", "--summary-file"]


@pytest.mark.parametrize(
    ("victim", "arguments"),
    [
        ("workflow.yaml", ["run", "--only", "policy"]),
        ("link", ["run"]),
        ("README.md", ["run"]),
        ("data.json", ["run"]),
        ("notes.md", ["run"]),
        ("cases.txt", ["policy", "test", "--policy", "p.yaml", "--cases", "cases.txt"]),
    ],
)
def test_a_report_does_not_replace_an_input(project, victim, arguments):
    resources = [{"actionId": "out", "name": "Out", "exec": {"command": "cat data.json"}}]
    commit_all(project.write({**POLICY, "workflow.yaml": manifest(resources, [CASE]), "README.md": "Hello"}).root)
    project.write({"data.json": "[1]", "notes.md": "Nothing names me", "cases.txt": POLICY["p.tests.yaml"]})
    (project.root / "link").symlink_to("p.yaml")
    before = project.read(victim)
    done = project.command(*arguments, "--junit-file", victim, "--json-file", "r.json")
    assert (done.returncode, project.read(victim)) == (2, before)
    assert "junit-file would overwrite" in done.stderr
    assert json.loads(project.read("r.json"))["exitCode"] == 2


def test_merge_keeps_the_reports_that_it_reads(project):
    project.write(POLICY).command("run", "--json-file", "shards/a.json")
    before = project.read("shards/a.json")
    assert project.command("merge", "shards", "--json-file", "shards/a.json").returncode == 2
    assert project.read("shards/a.json") == before


def test_a_tracked_report_and_an_empty_file_are_replaced(project):
    flags = [word for flag in FORMATS for word in (flag, flag.strip("-"))]
    project.write({**POLICY, "json-file": ""})
    assert project.command("run", *flags).returncode == 0
    commit_all(project.root)
    assert project.command("run", *flags).returncode == 0


def test_a_killed_run_leaves_no_older_report(project):
    flags = [word for flag in FORMATS for word in (flag, f"out/{flag}")]
    assert project.write({"workflow.yaml": manifest(tests=[CASE])}).command("run", *flags).returncode == 0
    waits = "touch started; until [ -e killed ]; do sleep 0.02; done"
    project.write({"kdeps-test.yaml": settings_file({"setup": [waits]})})
    with subprocess.Popen([*COMMAND, "run", *flags], cwd=project.root, env=environment(project.root)) as run:
        while not (project.root / "started").exists() and run.poll() is None:
            time.sleep(0.01)
        run.send_signal(signal.SIGKILL)
    (project.root / "killed").touch()
    assert list((project.root / "out").iterdir()) == []


def test_a_full_disk_leaves_no_older_report(project):
    assert project.write(POLICY).command("run", "--json-file", "r.json").returncode == 0
    limited = ["sh", "-c", 'ulimit -f 0; exec "$@"', "sh", *COMMAND, "run", "--json-file", "r.json"]
    done = subprocess.run(limited, cwd=project.root, env=environment(project.root), capture_output=True, text=True)
    assert "unwritable-report" in done.stdout
    assert sorted(path.name for path in project.root.iterdir()) == sorted(POLICY)


@pytest.mark.parametrize("command", [["run"], ["policy", "test", "--policy", "p.yaml", "--cases", "p.tests.yaml"]])
def test_a_dash_sends_the_report_alone_to_standard_output(project, command):
    project.write({**POLICY, "p.tests.yaml": cases_text(("mcp", "slack/a", "ask"))})
    done = project.command(*command, "--json-file", "-", GITHUB_ACTIONS="true")
    assert json.loads(done.stdout)["totals"]["failed"] == 1
    assert "FAIL" in done.stderr
    assert "::error" in done.stderr
    assert not (project.root / "-").exists()


def test_only_one_report_can_go_to_standard_output(project):
    assert project.write(POLICY).command("run", "--json-file", "-", "--junit-file", "-").returncode == 2
