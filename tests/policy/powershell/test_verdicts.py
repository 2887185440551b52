"""The verdict on PowerShell lines. The cases are in verdicts.yaml."""

import posixpath
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support.policies import cases_text, policy_text
from support.powershell_lines import generated_lines

from kdeps_test.policy.engine.decisions import Engine
from kdeps_test.policy.engine.inspector import Inspector
from kdeps_test.policy.loading.policies import parse_policy
from kdeps_test.policy.model import Action, Places
from kdeps_test.policy.platforms.filesystem import MemoryTree
from kdeps_test.policy.platforms.ntfs import DriveTree

DATA = yaml.safe_load(Path(__file__).with_name("verdicts.yaml").read_text(encoding="utf-8"))
PLACES = {
    "windows": Places(cwd=r"C:\Users\kim\app", home=r"C:\Users\kim", workspace=r"C:\Users\kim\app"),
    "posix": Places(cwd="/home/kim/app", home="/home/kim", workspace="/home/kim/app"),
}
TOKEN = "ghp_" + "k3Jd8Lq0Zx7Vb2Nm" + "5Rt9Wc4Hy6Fp1Sg8Ue3A"
HEAD, TAIL = TOKEN[:20], TOKEN[20:]


def engine_for(policy):
    disk, drives = MemoryTree(), DriveTree()
    for name in DATA["files"]:
        disk.add(posixpath.normpath(f"/home/kim/app/{name}"), "file")
        drives.add(posixpath.normpath(f"/c/Users/kim/app/{name}"), "file")
    return Engine(parse_policy(policy_text(DATA["policies"][policy]), "policy.yaml"), Inspector(disk, drives))


ENGINES = {policy: engine_for(policy) for policy in DATA["policies"]}


def decide(line, policy="guarded", platform="windows"):
    return ENGINES[policy].decide(Action.at(PLACES[platform], "command", line, "powershell"))


def cases():
    for name, topic in DATA["topics"].items():
        setting = {key: topic[key] for key in ("policy", "platform") if key in topic}
        for verdict in sorted(topic.keys() - setting.keys()):
            for line in topic[verdict].splitlines():
                yield pytest.param(line.replace("⏎", "\n"), setting, verdict, id=f"{name}: {line}")


@pytest.mark.parametrize(("line", "setting", "expected"), list(cases()))
def test_verdict(line, setting, expected):
    verdict = decide(line, **setting)
    assert f"{verdict.decision} {verdict.rule}" == expected, verdict.reason


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("ri -rec b", "`ri -rec b`, which is `Remove-Item -Recurse b`, matches commands.deny[1]"),
        ("gc .e*", r"the command names `.e*`: C:\Users\kim\app\.env matches files.deny[0]"),
        ("git status\n$a ?? 1", "PowerShell that CyberBoar does not read, at 2:4: the operators"),
        ("gci | gc", "the path `piped input`, known only at run time,"),
    ],
)
def test_reason(line, reason):
    assert reason in decide(line).reason


@pytest.mark.parametrize(
    "line",
    [
        f"$token = '{HEAD}' + '{TAIL}'",
        f"git commit -m ('{HEAD}' + (Get-Date -Format x).Trim() + '{TAIL}')",
        f'$token = "{HEAD}$($nothing){TAIL}"',
        f'$token = "{HEAD}`u{{{ord(TAIL[0]):x}}}{TAIL[1:]}"',
        f"Write-Output {HEAD} {TAIL}",
    ],
)
def test_a_credential_is_found_in_pieces(line):
    assert decide(line, "empty").rule == "secrets.github-pat"
    assert decide(line.replace(HEAD, "a"), "empty").decision == "allow"


def nested_invocations(depth):
    line = "git status"
    for _ in range(depth):
        line = "iex '" + line.replace("'", "''") + "'"
    return line


@pytest.mark.parametrize(
    ("line", "limit", "rule"),
    [
        (lambda count: "#" + "a" * (count - 1), 65_536, "error.commandTooLarge"),
        (lambda count: "Get-Date;" * count, 256, "error.tooComplex"),
        (nested_invocations, 8, "error.tooComplex"),
    ],
)
def test_a_limit_is_reached_and_not_passed(line, limit, rule):
    assert not decide(line(limit), "interpreters").rule.startswith("error.")
    assert decide(line(limit + 1), "interpreters").rule == rule


@pytest.mark.parametrize("line", ["(" * 30_000, "$a" + ".b" * 30_000, '"$(' * 9000 + ')"' * 9000, "{[a(" * 9000])
def test_extreme_nesting_is_an_error_and_no_crash(line):
    assert decide(line).rule == "error.deadline"


@pytest.mark.parametrize("platform", PLACES)
def test_no_generated_line_crashes_the_analysis_or_hides_a_command_before_it(platform):
    for line in generated_lines(seed=5, count=300):
        assert decide(line, platform=platform).rule != "error.internal", line
        assert decide(f"git push\n{line}", platform=platform).rule in ("commands.deny[0]", "error.unparseable"), line


def test_a_run_imports_powershell_only_for_a_powershell_case(tmp_path):
    def imports_of(shell):
        action = {"command": "git push", "shell": shell, **PLACES["windows"]._asdict()}
        (tmp_path / "cases.yaml").write_text(cases_text({"name": "push", "action": action, "expect": "deny"}))
        arguments = ["run", "--debug", "--policy", "policy.yaml", "--cases", "cases.yaml"]
        command = [sys.executable, "-X", "importtime", "-m", "kdeps_test", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr

    (tmp_path / "policy.yaml").write_text(policy_text(DATA["policies"]["guarded"]))
    assert "policy.powershell" in imports_of("powershell")
    assert "policy.powershell" not in imports_of("bash")
