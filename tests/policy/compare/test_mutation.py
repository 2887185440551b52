import random

import pytest
from support.command import findings_of, kdeps_test, run_report, write
from support.policies import PLACES, cases_text, policy_text
from support.policy_edits import NOTHING_ON_DISK, policy, random_action, random_spec

from kdeps_test.policy.cases.checking import Trial
from kdeps_test.policy.compare.mutation import survivors, without
from kdeps_test.policy.engine.decisions import Engine
from kdeps_test.policy.loading.cases import PolicyCase
from kdeps_test.policy.model import Action
from kdeps_test.results import Location

PAIR = ("--policy", "baseline.yaml", "--cases", "baseline.tests.yaml")
SPEC = """
    files: {deny: [keys/**, keys/a, '**/*.pem']}
    commands: {allow: [git, make], ask: [git push], denyInterpreters: true}
    mcp: {deny: [slack, slack]}
    secrets: {action: ask}
    """


def mutation_findings(root):
    done, report = run_report(root, "--mutate")
    return done.returncode, [finding for finding in findings_of(report) if finding.get("gate") == "mutate"]


def test_unguarded_rules_are_named_and_their_cases_pasted_guard_them(tmp_path):
    cases = cases_text(("read", "keys/b", "deny"), ("command", "git status; make", "allow"))
    write(tmp_path, {"baseline.yaml": policy_text(SPEC), "baseline.tests.yaml": cases})
    code, findings = mutation_findings(tmp_path)
    lines = policy_text(SPEC).splitlines()
    assert code == 1
    assert [(finding["code"], lines[finding["line"] - 1].strip()) for finding in findings] == [
        ("shadowed", "- keys/a"),
        ("unguarded", "- '**/*.pem'"),
        ("unguarded", "- git push"),
        ("unguarded", "- slack"),
        ("shadowed", "- slack"),
        ("unguarded", "denyInterpreters: true"),
        ("unguarded", "action: ask"),
    ]
    assert "shadowed by files.deny[0] `keys/**`" in findings[0]["message"]
    assert kdeps_test(tmp_path, "policy", "mutate", *PAIR).returncode == 1
    write(tmp_path, {"baseline.tests.yaml": cases + "".join(finding.get("snippet", "") for finding in findings)})
    done = kdeps_test(tmp_path, "policy", "mutate", *PAIR)
    assert (done.returncode, done.stdout.count("notice[shadowed]")) == (0, 2)


def test_containing_fails_only_where_a_case_could_notice(tmp_path):
    files = {"baseline.yaml": policy_text("files: {deny: [keys/a], containing: deny}")}
    write(tmp_path, files | {"baseline.tests.yaml": cases_text(("read", "keys/a", "deny"))})
    code, (finding,) = mutation_findings(tmp_path)
    assert (code, finding["code"]) == (0, "needs-fixture")
    write(tmp_path, {"kdeps-test.yaml": "policies: {baseline.tests.yaml: {files: {/work/repo/keys/a: file}}}"})
    code, (finding,) = mutation_findings(tmp_path)
    assert (code, finding["code"]) == (1, "unguarded")
    write(tmp_path, {"baseline.tests.yaml": cases_text(("read", "keys/a", "deny")) + finding["snippet"]})
    assert mutation_findings(tmp_path) == (0, [])


def test_a_failing_case_guards_nothing(tmp_path):
    cases = cases_text(("mcp", "slack/post", "ask"))
    write(tmp_path, {"baseline.yaml": policy_text("mcp: {deny: [slack]}"), "baseline.tests.yaml": cases})
    assert run_report(tmp_path, "--mutate")[1]["exitReasons"] == ["mismatch", "mutate"]


def trial_of(action, expect):
    case = PolicyCase("", action.kind, action.text, action.shell, action.places, expect, Location(""), Location(""))
    return Trial(case, action, action.places, None, NOTHING_ON_DISK)


@pytest.mark.parametrize("seed", range(3))
def test_the_shortcuts_agree_with_trying_every_mutant_on_every_case(seed):
    draws = random.Random(seed)
    for _ in range(25):
        original = policy(random_spec(draws))
        engine, actions = Engine(original, NOTHING_ON_DISK), [random_action(draws) for _ in range(12)]
        trials = [trial_of(action, engine.decide(action).decision) for action in actions]
        codes = {finding.location: finding.code for finding in survivors(original, trials)}
        for rule in original.rules():
            mutant = Engine(without(original, [rule]), NOTHING_ON_DISK)
            if any(mutant.decide(trial.action).decision != trial.case.expect for trial in trials):
                assert rule.location not in codes
            else:
                assert rule.location in codes or "shadowed" in codes.values()
            if codes.get(rule.location) == "shadowed":
                others = [random_action(draws) for _ in range(40)]
                assert [a for a in others if mutant.decide(a).decision != engine.decide(a).decision] == []


@pytest.mark.parametrize(("shell", "unguarded"), [("powershell", "del"), ("bash", "Remove-Item")])
def test_a_case_is_judged_in_its_own_shell(project, shell, unguarded):
    """`ri` is Remove-Item only in PowerShell, and `d\\el` is `del` only in Bash."""
    case = {"name": "a", "action": {"command": "ri x; d\\el x", "shell": shell, **PLACES}, "expect": "deny"}
    files = {"p.yaml": policy_text({"commands": {"deny": ["Remove-Item", "del"]}}), "p.tests.yaml": cases_text(case)}
    _, report = project.write(files).run("--mutate")
    messages = [finding["message"] for finding in findings_of(report) if finding["code"] == "unguarded"]
    assert [message.split("`")[1] for message in messages] == [unguarded]
    assert report["exitReasons"] == ["mutate"]


def test_a_case_in_another_shell_is_another_case():
    in_bash = Action("command", "ls", **PLACES)
    assert trial_of(in_bash, "allow").identity != trial_of(in_bash._replace(shell="powershell"), "allow").identity
