"""Installed outside the checkout, it runs the examples."""

import json
import shutil
import subprocess
import sys

import pytest
import uv
from support.command import REPOSITORY, commit_all, copy_repository, environment, git, write
from support.projects import FAILING_POLICY, PASSING_POLICY

pytestmark = pytest.mark.real_parts


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_runs_the_examples(tmp_path, source):
    checkout, home, work = copy_repository(tmp_path / "checkout"), tmp_path / "environment", tmp_path / "work"
    requirement = f"git+file://{checkout}"
    if source == "wheel":
        subprocess.run([uv.find_uv_bin(), "build", "--quiet", "--out-dir", tmp_path / "dist", checkout], check=True)
        (requirement,) = (tmp_path / "dist").glob("*.whl")
    subprocess.run([sys.executable, "-m", "venv", home], check=True)
    subprocess.run([home / "bin/pip", "install", "--quiet", requirement], check=True)
    shutil.rmtree(checkout)
    shutil.copytree(REPOSITORY / "examples", work)
    argv = [home / "bin/kdeps-test", "run", "--strict"]
    done = subprocess.run(argv, cwd=work, env=environment(work, PATH="/usr/bin:/bin"), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("\nworkflow ") == len(list(work.rglob("workflow.yaml")))


def test_the_hook_under_pre_commit(tmp_path):
    hooks, project = copy_repository(tmp_path / "hooks"), commit_all(write(tmp_path / "project", PASSING_POLICY))
    config = {
        "repos": [
            {"repo": str(hooks), "rev": git(hooks, "rev-parse", "HEAD"), "hooks": [{"id": "kdeps-test-policies"}]}
        ]
    }
    write(project, {".pre-commit-config.yaml": json.dumps(config)})

    def pre_commit():
        argv = [sys.executable, "-m", "pre_commit", "run", "--all-files"]
        return subprocess.run(argv, cwd=project, env=environment(project), capture_output=True, text=True)

    assert pre_commit().returncode == 0
    write(project, FAILING_POLICY)
    failed = pre_commit()
    assert failed.returncode == 1
    assert "baseline.tests.yaml:7: expected ask, got deny" in failed.stdout
