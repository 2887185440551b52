"""`run --watch` as a real process, whose files are edited under it."""

import signal
import subprocess
import threading
import time
from contextlib import contextmanager

from support.command import COMMAND, environment, write
from support.workflows import manifest

POLICY = "apiVersion: cyberboar.dev/v1\nkind: Policy\nmetadata: {name: guard}\nspec: {commands: {deny: [sudo]}}\n"
CASES = "tests:\n  - {name: no sudo, action: {command: sudo ls}, expect: deny}\n"
WAITING = "Watching for changes"


def workflow(name, status=200):
    return manifest(tests=[{"name": name, "request": {"path": "/t/a"}, "assert": {"status": status}}])


class Watching:
    def __init__(self, process):
        self.process = process

    def until(self, text=WAITING):
        """What it prints up to a line that holds the text."""
        said = ""
        while text not in said:
            line = self.process.stdout.readline()
            assert line, said
            said += line
        return said

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        said = self.process.stdout.read()
        assert "Traceback" not in said
        return self.process.wait(), said


@contextmanager
def watching(project, *arguments):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    argv = [*COMMAND, "run", "--watch", *arguments]
    with subprocess.Popen(argv, cwd=project.root, env=environment(project.root), **streams) as process:
        watchdog = threading.Timer(120, process.kill)
        watchdog.start()
        try:
            yield Watching(process)
        finally:
            watchdog.cancel()
            process.kill()


def test_only_the_suites_whose_files_changed_run_again(project, tmp_path_factory):
    project.write({"guard.yaml": POLICY, "guard.tests.yaml": CASES, "a/workflow.yaml": workflow("first")})
    with watching(project) as watch:
        assert "2 passed" in watch.until()

        project.write({"guard.yaml": POLICY.replace("sudo", "rm")})
        said = watch.until()
        assert "FAIL  no sudo" in said
        assert "first" not in said

        # A folder that is moved in raises no event for its files.
        write(tmp_path_factory.mktemp("elsewhere"), {"workflow.yaml": workflow("second")}).rename(project.root / "b")
        said = watch.until()
        assert "PASS  second" in said
        assert "first" not in said
        assert "Still failing from an earlier run: guard.yaml" in said

        project.write({"a/more.scenarios.yaml": "version: 1\nscenarios: [{name: new, steps: [request: {path: /t/a}]}]"})
        said = watch.until()
        assert "PASS  new" in said
        assert "second" not in said

        project.write({"kdeps-test.yaml": "version: 1\nfliter: first\n"})
        assert "did you mean `filter`?" in watch.until()

        project.write({"kdeps-test.yaml": "version: 1\n", "guard.yaml": POLICY})
        assert "4 passed" in watch.until()
        assert watch.stop() == (0, "")


def test_what_a_run_writes_starts_no_other(project):
    settings = "version: 1\nworkflows: {.: {setup: ['date >> runs.log', 'date > out.yaml']}}\n"
    project.write({"workflow.yaml.j2": workflow("first"), "kdeps-test.yaml": settings})
    with watching(project, "--json-file", "report.json") as watch:
        watch.until()
        time.sleep(1.5)  # a loop would use this time
        project.write({"workflow.yaml.j2": workflow("edited", status=201)})
        assert "FAIL  edited" in watch.until()
        assert watch.stop() == (1, "")
    assert len(project.read("runs.log").splitlines()) == 2


def test_a_script_that_each_run_writes_does_not_loop(project):
    settings = "version: 1\nworkflows: {.: {setup: ['date > made.sh']}}\n"
    project.write({"workflow.yaml": workflow("first"), "kdeps-test.yaml": settings})
    with watching(project) as watch:
        assert "Not running again for made.sh" in watch.until()


def test_an_edit_during_a_run_is_not_lost_and_ctrl_c_ends_a_run(project):
    edit = "if [ -e edited ]; then touch second; sleep 100; fi; touch edited; echo >> workflow.yaml"
    settings = f"version: 1\nworkflows: {{.: {{setup: ['{edit}']}}}}\n"
    project.write({"workflow.yaml": workflow("first"), "kdeps-test.yaml": settings})
    with watching(project) as watch:
        assert WAITING not in watch.until("Running again: workflow.yaml")
        while not (project.root / "second").exists() and watch.process.poll() is None:
            time.sleep(0.05)
        code, said = watch.stop()
    assert code == 1
    assert "cancelled" in said
