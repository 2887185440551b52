"""The command, the action's entry point and the real tools' command lines, on one repository."""

import subprocess
import sys

import pytest
from support.command import COMMAND, REPOSITORY, TOKEN, environment, kdeps_test, write
from support.first_repository import CASES_FILE, FILES, POLICY_FILE, check_green_then_red


@pytest.mark.parametrize(
    ("argv", "inputs"),
    [
        ([*COMMAND, "run", "--strict"], {}),
        ([sys.executable, "-I", REPOSITORY / "entrypoint.py"], {"INPUT_STRICT": "true"}),
    ],
    ids=["command", "action"],
)
def test_a_changed_expectation_is_annotated_on_its_line(tmp_path, argv, inputs):
    env = environment(tmp_path, GITHUB_ACTIONS="true", **inputs)
    check_green_then_red(tmp_path, lambda: subprocess.run(argv, cwd=tmp_path, env=env, capture_output=True, text=True))


@pytest.mark.parametrize(
    ("command", "last_line"),
    [
        (f"cyberboar check {POLICY_FILE}", f"ok      {POLICY_FILE} (guard)"),
        (f"cyberboar test --policy {POLICY_FILE} --cases {CASES_FILE}", "3 passed, 0 failed"),
        ("kdeps test .", "2 passed, 0 failed"),
        ("kdeps test workflow.yaml --fail-fast", "2 passed, 0 failed"),
    ],
)
def test_the_real_tools_command_lines(tmp_path, command, last_line):
    done = kdeps_test(write(tmp_path, FILES), *command.split(), KDEPS_API_AUTH_TOKEN=TOKEN)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, last_line)
