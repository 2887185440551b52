"""Installed outside the checkout, it runs the examples."""

import shutil
import subprocess
import sys

import pytest
import uv
from support import REPOSITORY, copy_repository, environment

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
    assert done.stdout.count("\nworkflow ") == len(list(work.glob("*/workflow.yaml")))
