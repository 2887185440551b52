"""Whatever goes wrong, the reports are complete, the exit code is 1, and nothing is left behind."""

import json
import os
import signal
import subprocess
import sys
import time
from xml.etree import ElementTree

import psutil
import pytest
from support.command import COMMAND, cases_of, environment, findings_of, kdeps_test, run_report, write
from support.projects import PASSING_POLICY, shell_case, shell_workflow

LATER = shell_case("later", "true")
ESCAPING_CHILD = "python -c 'import os, time; os.setsid(); time.sleep(600)'"


def project(root, *cases):
    files = {
        "workflow.yaml": shell_workflow("".join(cases)),
        "page.txt.j2": "text",
        "kdeps-test.yaml": "edition: v2.15",
    }
    return write(root, files)


def assert_nothing_is_left(root):
    inside = [p.info for p in psutil.process_iter(["cwd", "cmdline"]) if (p.info["cwd"] or "").startswith(str(root))]
    assert inside == []
    assert sorted(os.listdir(root)) == ["kdeps-test.yaml", "page.txt.j2", "workflow.yaml"]


def outcome(root):
    done, report = run_report(root)
    assert done.returncode == 1
    assert_nothing_is_left(root)
    warnings = [finding["code"] for finding in findings_of(report) if finding["level"] == "warning"]
    return [(case["status"], case["message"]) for case in cases_of(report)], warnings


def test_a_killed_worker_is_replaced(tmp_path):
    project(tmp_path, shell_case("kills", f"{ESCAPING_CHILD} & kill -KILL $PPID; sleep 600"), LATER)
    killed = ("error", "the process that ran this suite was killed by SIGKILL")
    assert outcome(tmp_path) == ([killed, ("passed", "")], ["memory-lost"])


def test_a_worker_that_cannot_stop_its_case_is_killed(tmp_path):
    project(tmp_path, shell_case("freezes", "kill -STOP $PPID; sleep 600", timeout="1s"), LATER)
    assert outcome(tmp_path) == ([("failed", "timed out after 1s"), ("passed", "")], ["memory-lost"])


def test_a_timeout_stops_children_that_ignore_sigterm_or_leave_the_session(tmp_path):
    project(tmp_path, shell_case("lingers", f"trap '' TERM; {ESCAPING_CHILD} & sleep 600", timeout="500ms"), LATER)
    assert outcome(tmp_path) == ([("failed", "timed out after 500ms"), ("passed", "")], [])


def test_a_child_that_keeps_the_pipe_open_ends_with_its_resource(tmp_path):
    project(tmp_path, shell_case("forks", f"{ESCAPING_CHILD} & echo started"), LATER)
    manifest = tmp_path / "workflow.yaml"
    manifest.write_text(manifest.read_text().replace("    exec:\n", "    exec:\n      timeout: 1s\n"))
    assert outcome(tmp_path) == ([("failed", "expected status 200, got 500"), ("passed", "")], [])


def test_what_a_passing_case_left_running_is_stopped(tmp_path):
    project(tmp_path, shell_case("leaves", "env -i sleep 600 >/dev/null 2>&1 &"))
    assert kdeps_test(tmp_path, "run").returncode == 0
    assert_nothing_is_left(tmp_path)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_cancelling_writes_the_reports(tmp_path, number):
    root, out = tmp_path / "checkout", tmp_path
    hangs = shell_case("hangs", f"trap '' TERM INT; touch {out}/started; sleep 600")
    project(root, shell_case("earlier", "true"), hangs, LATER)
    env = environment(root, GITHUB_ACTIONS="true", GITHUB_OUTPUT=f"{out}/output", GITHUB_STEP_SUMMARY=f"{out}/summary")
    argv = [*COMMAND, "run", "--json-file", out / "r.json", "--junit-file", out / "r.xml"]
    with subprocess.Popen(argv, cwd=root, env=env, stdout=subprocess.PIPE, text=True) as process:
        while not (out / "started").exists() and process.poll() is None:
            time.sleep(0.02)
        assert any("PASS  earlier" in line for line in process.stdout)
        process.send_signal(number)
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 1
    report = json.loads((out / "r.json").read_text())
    assert [case["status"] for case in cases_of(report)] == ["passed", "error", "skipped"]
    assert "cancelled" in report["exitReasons"]
    assert ElementTree.parse(out / "r.xml").getroot().get("skipped") == "1"
    assert "cancelled" in (out / "summary").read_text()
    assert (out / "output").read_text().splitlines()[1] == "1"
    assert_nothing_is_left(root)


def test_an_unwritable_report_is_an_error_that_the_others_tell(tmp_path):
    write(tmp_path, PASSING_POLICY)
    done, report = run_report(tmp_path, "--junit-file", "baseline.yaml/junit.xml", "--summary-file", "out/summary.md")
    assert (done.returncode, report["exitReasons"]) == (1, ["unwritable-report"])
    assert "cannot write junit-file to " in done.stdout
    assert "kdeps-test failed" in (tmp_path / "out/summary.md").read_text()


def test_resources_see_none_of_the_jobs_variables(tmp_path):
    pattern = "^(ACTIONS_|INPUT_|GITHUB_(OUTPUT|ENV|PATH|STATE|STEP_SUMMARY|ARTIFACTS|NEW))"
    project(tmp_path, shell_case("looks", f"test $KEPT && ! env | grep -E '{pattern}'"))
    job = dict.fromkeys(("KEPT", "ACTIONS_RUNTIME_TOKEN", "INPUT_X", "GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH"), "x")
    job |= {"GITHUB_ARTIFACTS": "x", "GITHUB_ARTIFACTS_LIST": "x", "GITHUB_NEW": "/github/file_commands/new_1"}
    assert kdeps_test(tmp_path, "run", **job).returncode == 0


def test_what_root_creates_goes_to_the_workspaces_owner(tmp_path):
    if os.geteuid() != 0:
        pytest.skip("only root can give a file away")
    project(tmp_path, shell_case("writes", "mkdir -p made/deep && touch made/deep/file"))
    subprocess.run(["chown", "-R", "1234:5678", tmp_path], check=True)
    assert kdeps_test(tmp_path, "run", "--junit-file", "results/junit.xml").returncode == 0
    assert (tmp_path / "made/deep/file").exists()
    assert {(path.stat().st_uid, path.stat().st_gid) for path in tmp_path.rglob("*")} == {(1234, 5678)}


def test_a_signal_during_the_imports_still_leaves_the_reports(tmp_path):
    script = (
        "import os, sys; from kdeps_test.cli import main;"
        "sys.addaudithook(lambda event, about: event == 'import' and about[0] == 'yaml' and os.kill(os.getpid(), 15));"
        "sys.exit(main(['run', '--json-file', 'r.json']))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=write(tmp_path, PASSING_POLICY), env=environment(tmp_path)
    )
    assert (done.returncode, json.loads((tmp_path / "r.json").read_text())["exitReasons"]) == (1, ["cancelled"])


def test_the_reports_survive_a_closed_console_and_tell_of_an_unwritable_summary(tmp_path):
    env = environment(write(tmp_path, PASSING_POLICY), GITHUB_ACTIONS="true", GITHUB_STEP_SUMMARY="gone/summary")
    done = subprocess.run(["sh", "-c", '"$@" >&-', "sh", *COMMAND, "run", "--json-file=r.json"], cwd=tmp_path, env=env)
    assert (done.returncode, json.loads((tmp_path / "r.json").read_text())["exitReasons"]) == (1, ["unwritable-report"])
