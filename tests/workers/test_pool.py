"""The runner as a library: called twice, with files that exist only in memory, and under --debug."""

import os
import signal
import subprocess
import sys

import pytest
from support.command import commit_all, environment
from support.policies import cases_text, policy_text
from support.workflows import manifest, settings_file

from kdeps_test.cli import main
from kdeps_test.config.options import Options
from kdeps_test.discovery.plan import plan_run
from kdeps_test.redaction import Presenter
from kdeps_test.report.console import RunView
from kdeps_test.report.terminal import standard_console
from kdeps_test.session import Session
from kdeps_test.workers.pool import Workers

CASE = {"name": "ok", "request": {"path": "/t/a"}, "assert": {"status": 200}}
REPEATING = policy_text({"mcp": {"deny": ["slack", "slack "]}}).replace("'slack '", "slack # COMMENT")
POLICY = {"p.yaml": policy_text({"mcp": {"deny": ["slack"]}}), "p.tests.yaml": cases_text(("mcp", "slack/a", "deny"))}


@pytest.fixture
def here(project, monkeypatch):
    """The project as this process's working directory, with the tests' environment."""
    monkeypatch.chdir(project.root)
    wanted = environment(project.root)
    for name in os.environ.keys() - wanted.keys():
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", wanted["HOME"])
    return project


def process_state():
    handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)]
    return handlers, dict(os.environ), os.getcwd(), sys.getrecursionlimit()


def test_a_second_run_in_one_process_sees_the_files_anew(here, capfd):
    before = process_state()
    here.write({**POLICY, "p.yaml": REPEATING, "workflow.yaml": manifest(tests=[CASE])})
    assert main(["run", "--strict"]) == 1
    assert "duplicate-pattern" in capfd.readouterr().out
    here.write({"p.yaml": REPEATING.replace("COMMENT", "kdeps-test: ignore[duplicate-pattern]")})
    assert main(["run", "--strict"]) == 0
    assert "2 passed" in capfd.readouterr().out
    assert process_state() == before


def test_an_overlay_stands_in_for_the_files_of_either_kind(here):
    here.write({**POLICY, "workflow.yaml": manifest()})
    plan = plan_run(Options(), here.root, here.root)
    overlay = {
        here.root / "p.yaml": policy_text({"mcp": {"ask": ["slack"]}}),
        here.root / "workflow.yaml": manifest(tests=[CASE]),
    }
    workers = Workers(Presenter(here.root), print)
    ran = [workers.results(plan, [suite], overlay)[0] for suite in plan.suites]
    assert [[case.status for case in suite.cases] for suite in ran] == [["failed"], ["passed"]]
    assert here.read("workflow.yaml") == manifest()


def test_a_run_knows_the_files_that_it_read(here):
    extra = "{actionId: extra, name: Extra, apiResponse: {response: 1}}"
    files = {"workflow.yaml": manifest(tests=[CASE]), "resources/extra.yaml": extra, "kdeps-test.yaml": settings_file()}
    here.write({**POLICY, **files, "unrelated.yaml": "a: 1"})
    session = Session(here.root, RunView(standard_console()))
    session.run_all(Options())
    assert {path for path in session.inputs if here.root in path.parents} == {
        here.root / name for name in POLICY | files
    }


@pytest.mark.parametrize("broken", ["kdeps_test.policy.kind.PolicyKind.run", "kdeps_test.session.Session._conclude"])
def test_debug_shows_a_masked_traceback(project, broken):
    module, holder, method = broken.rsplit(".", 2)
    script = f"""
import os, sys, {module}
from kdeps_test.cli import main
def faulty(*arguments, **named):
    if "Policy" in "{holder}":
        print("about to use", os.environ["SHOP_API_KEY"], file=sys.stderr)
    raise KeyError(os.environ["SHOP_API_KEY"])
{module}.{holder}.{method} = faulty
sys.exit(main())
"""
    env = environment(project.write(POLICY).root, SHOP_API_KEY="k3y-of-the-sh0p-9912")

    def run(*flags):
        command = [sys.executable, "-c", script, "run", *flags]
        return subprocess.run(command, cwd=project.root, env=env, capture_output=True, text=True)

    plain, debugged = run(), run("--debug")
    assert (plain.returncode, plain.stderr) == (1, "")
    assert "kdeps-test crashed" in plain.stdout
    assert "in faulty" in debugged.stderr
    assert ("about to use" in debugged.stderr) == (holder == "PolicyKind")
    assert "k3y-of" not in debugged.stdout + debugged.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a checkout to another user")
def test_root_can_use_git_in_another_users_checkout(project):
    resources = [{"actionId": "out", "name": "Out", "exec": {"command": "git log -1 && git config own.key"}}]
    entry = {"edition": "v2.15", "setup": ["git -C .. status"]}
    files = {"shop/workflow.yaml": manifest(resources, [CASE]), "kdeps-test.yaml": settings_file(entry, "shop")}
    commit_all(project.write(files).root)
    subprocess.run(["chown", "-R", "1234:5678", project.root], check=True)
    done = project.command("run", GIT_CONFIG_COUNT="1", GIT_CONFIG_KEY_0="own.key", GIT_CONFIG_VALUE_0="kept")
    assert done.returncode == 0, done.stdout
