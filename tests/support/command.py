"""Shared by all the tests: write a project, run the real command on it, read what it said."""

import json
import os
import shutil
import socket
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from support.forking import ForkedCommand

REPOSITORY = Path(__file__).resolve().parents[2]
COMMAND = [sys.executable, "-I", "-m", "kdeps_test"]
TOKEN = "token-for-the-tests"


def write(root, files):
    """Write each text, dedented, or bytes under the root."""
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode())
    return root


def environment(root, **extra):
    """Nothing of the developer's kdeps, nor of the CI job that runs the tests. None removes a variable."""
    home = root.parent / f"{root.name}-home"
    home.mkdir(exist_ok=True)
    foreign = ("KDEPS_", "GITHUB_", "INPUT_", "RUNNER_", "CYBERBOAR_", "OLLAMA_", "DEBUG", "NO_COLOR", "FORCE_COLOR")
    foreign += ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED")  # images set these, and most users do not
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    merged = inherited | {"HOME": str(home), "PATH": path, "UV_PYTHON_DOWNLOADS": "never"} | extra
    return {name: value for name, value in merged.items() if value is not None}


def kdeps_test(root, *arguments, **env):
    """Run the command in the root; keyword arguments are environment variables."""
    done = ForkedCommand(arguments, root, environment(root, **env)).finish(timeout=240)
    assert "Traceback (most recent" not in done.stderr, done.stderr
    return done


def run_report(root, *arguments, **env):
    """`run`, and its JSON report."""
    path = root.parent / f"{root.name}-report.json"
    done = kdeps_test(root, "run", "--json-file", path, *arguments, **env)
    return done, json.loads(path.read_text())


def cases_of(report):
    return [case for suite in report["suites"] for case in suite["cases"]]


def findings_of(report):
    return [finding for holder in [*report["suites"], report] for finding in holder["findings"]]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def need(available, what):
    """Skip on a laptop that lacks a real part; in CI that is a failure."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return available


def need_program(name):
    return need(shutil.which(name), name)


def copy_repository(destination):
    """The work tree's own files, as a git repository of one commit."""
    listed = subprocess.check_output(["git", "ls-files", "-coz", "--exclude-standard"], cwd=REPOSITORY, text=True)
    for name in listed.split("\0")[:-1]:
        if (REPOSITORY / name).exists():
            (destination / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, destination / name)
    return commit_all(destination)


def git(root, *arguments):
    identity = ["-c", "user.name=tests", "-c", "user.email=tests@example.com", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(["git", *identity, *map(str, arguments)], cwd=root, text=True).strip()


def commit_all(root):
    git(root, "init", "--quiet", "--initial-branch=main")
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "--message", "Commit everything")
    return root
