"""The policy commands without `fork` and POSIX signals, as on Windows."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from support.command import commit_all, environment, write
from support.policies import cases_text, policy_text
from support.workflows import manifest

AS_ON_WINDOWS = [sys.executable, "-I", str(Path(__file__).parents[1] / "support/as_on_windows.py")]
SPEC = {"commands": {"deny": ["git push"]}, "files": {"deny": ["**/.env"]}}
FILES = {
    "rules/p.yaml": policy_text(SPEC),
    "rules/p.tests.yaml": cases_text(("command", "ls; git push", "deny"), ("read", ".env", "deny")),
    "api/workflow.yaml": manifest(tests=[{"name": "ok", "request": {"path": "/t/a"}, "assert": {"status": 200}}]),
}
PAIR = "--policy rules/p.yaml --cases rules/p.tests.yaml"


def on_windows(root, line):
    env = environment(root)
    done = subprocess.run([*AS_ON_WINDOWS, *line.split()], cwd=root, env=env, capture_output=True, encoding="utf-8")
    assert "Traceback" not in done.stderr, done.stderr
    return done


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (f"policy test {PAIR}", "2 passed, 0 failed"),
        (f"policy mutate {PAIR}", "2 of 2"),
        ("policy check rules/p.yaml", "ok "),
        ("policy explain --policy rules/p.yaml --mcp slack/post", "ALLOW"),
        ("policy diff rules/p.yaml rules/p.yaml", "0 loosened"),
    ],
)
def test_each_policy_command_works(tmp_path, line, said):
    done = on_windows(write(tmp_path, FILES), line)
    assert said in done.stdout, done.stdout + done.stderr
    assert done.returncode == 0


def test_run_judges_policies_with_their_gates_and_writes_every_report(tmp_path):
    commit_all(write(tmp_path, FILES))
    write(tmp_path, {"rules/p.yaml": policy_text(SPEC | {"commands": {"ask": ["git push"]}})})
    reports = "--json-file r.json --junit-file r.xml --sarif-file r.sarif --summary-file r.md"
    done = on_windows(tmp_path, f"run --only policy --base main --mutate --debug {reports}")
    report = json.loads((tmp_path / "r.json").read_text(encoding="utf-8"))
    assert [case["status"] for case in report["suites"][0]["cases"]] == ["failed", "passed"]
    assert report["suites"][0]["file"] == "rules/p.tests.yaml"
    assert "loosened" in [finding["code"] for finding in report["findings"]]
    assert (done.returncode, len(list(tmp_path.glob("r.*")))) == (1, 4)


@pytest.mark.parametrize("line", ["run", "workflow test api", "workflow validate api", "workflow serve api", "init"])
def test_a_workflow_says_what_it_needs(tmp_path, line):
    done = on_windows(write(tmp_path, FILES), line)
    assert "use the container or WSL" in done.stdout + done.stderr
    assert done.returncode == 1


def test_a_base_with_a_link_and_with_settings_in_utf_16_is_still_compared(tmp_path):
    write(tmp_path, FILES)
    (tmp_path / "README").symlink_to("rules/p.yaml")
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/old-kdeps-test.yaml").write_text("# saved by PowerShell 5\n", encoding="utf-16")
    commit_all(tmp_path)
    write(tmp_path, {"rules/p.yaml": policy_text(SPEC | {"files": {"ask": ["**/.env"]}})})
    done = on_windows(tmp_path, "run --only policy --base main")
    assert "error[loosened] rules/p.yaml" in done.stdout, done.stdout


def test_init_writes_cases_that_guard_a_policy(tmp_path):
    commit_all(write(tmp_path, {"p.yaml": policy_text({"files": {"deny": ["D:\\keys\\**"]}})}))
    assert on_windows(tmp_path, "init").returncode == 0
    done = on_windows(tmp_path, "run --only policy --mutate")
    assert "the cases notice the loss of 1 of 1" in done.stdout
    assert done.returncode == 0
