import random

import pytest
from support.command import kdeps_test, write
from support.policies import policy_text
from support.policy_edits import NOTHING_ON_DISK, furnished, policy, random_action, random_spec, randomly_edited

from kdeps_test.policy.compare.comparison import indexed_judge
from kdeps_test.policy.compare.credentials import commands_with
from kdeps_test.policy.compare.diff import compare
from kdeps_test.policy.compare.messages import as_finding, describe
from kdeps_test.policy.compare.witnesses import Witness
from kdeps_test.policy.compare.witnesses import witness as witness_of
from kdeps_test.policy.engine.decisions import Engine
from kdeps_test.policy.model import is_looser
from kdeps_test.secrets.detectors import DETECTORS


@pytest.mark.parametrize(
    ("old", "new", "witness"),
    [
        ("files: {deny: ['**/.env']}", "{}", "read: .env"),
        ("files: {deny: ['**/.env']}", "files: {deny: [.env]}", "read: services/api/.env"),
        ("files: {deny: ['*.{pem,key}']}", "files: {deny: ['*.pem']}", "read: example.key"),
        ("files: {deny: [keys/**]}", "files: {deny: [keys/*, keys]}", "read: keys/example/example"),
        ("files: {deny: [~/.ssh/**]}", "files: {ask: [~/.ssh/**]}", "read: ~/.ssh/id_ed25519"),
        ("files: {deny: [~/a]}", "files: {deny: [/home/dev/a]}", "read: /elsewhere/h0me/a (cwd /elsewhere/w0rk, "),
        ("files: {deny: [a], allow: [src/**]}", "files: {allow: [src/**]}", "command: echo a"),
        ("files: {allow: [src/**]}", "files: {allow: [src/**], ask: [docs/*]}", "read: docs/index.md"),
        ("files: {allow: [src/**]}", "files: {allow: []}", "read: README.md"),
        (
            "files: {deny: [a/b]}",
            "files: {deny: [a/b], containing: ask}",
            "read: a (a folder that holds /work/repo/a/b)",
        ),
        ("commands: {deny: [git push]}", "commands: {deny: [git push --force]}", "command: git push"),
        ("commands: {deny: [rm -rf]}", "commands: {deny: [rm -r -f]}", "command: rm -rf"),
        (
            "commands: {deny: [git reset --hard]}",
            "commands: {deny: ['git reset --*']}",
            "command: git reset example --hard",
        ),
        ("commands: {deny: ['git * -f'], allow: [git push]}", "commands: {allow: [git push]}", "command: git push -f"),
        ("commands: {deny: [rm -- x]}", "commands: {deny: [rm -*]}", "command: rm example -- x"),
        ("commands: {deny: [curl | jq]}", "commands: {deny: [curl | yq]}", "command: curl | jq"),
        ("{}", "commands: {denyInterpreters: false}", "command: python -c pass"),
        ("commands: {allow: [git]}", "commands: {allow: [git], denyInterpreters: false}", "command: PAGER="),
        ("mcp: {deny: [github]}", "mcp: {deny: ['github/e*']}", "mcp: github/"),
        ("mcp: {allow: [a/b]}", "mcp: {allow: [a]}", "mcp: a/example"),
        ("commands: {allow: ['*']}", "{}", 'command: "$x"'),
        ("files: {allow: [/**]}", "{}", 'command: < "$x"'),
        ("files: {deny: ['/proc/*/environ']}", "{}", 'command: < "$x"'),
        ("files: {deny: ['**/.env']}", "files: {deny: [/*, /*/*/**]}", 'command: cd "$x"; echo .env'),
        ("commands: {allow: [rm]}", "commands: {allow: [rm, xargs]}", "command: xargs rm"),
        ("commands: {deny: [GIT], allow: [git p*]}", "commands: {allow: [git p*]}", "command: git p"),
        ("{}", "secrets: {action: ask}", "command: MADE_UP='ghp_"),
        ("{}", "secrets: {ignore: [npm-access-token]}", "command: MADE_UP='npm_"),
    ],
)
def test_a_loosening_has_its_witness_and_the_reverse_edit_tightens(old, new, witness):
    old, new = policy(old), policy(new)
    (loosening,) = [difference for difference in compare(old, new) if difference.fails]
    assert describe(loosening.example.witness).startswith(witness)
    assert loosening.example.reversed() in [each.example for each in compare(new, old) if each.code == "tightened"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("files: {deny: [a, b]}", "files: {deny: [b, a, c]}"),
        ("files: {deny: ['*.{pem,key}']}", "files: {deny: ['*.pem', '*.KEY']}"),
        ("files: {deny: [keys/a], ask: [b/c]}", "files: {deny: [keys/**, '**/c']}"),
        ("files: {deny: ['/proc/*/environ', a]}", "files: {deny: [a]}"),
        ("files: {allow: ['**']}", "files: {allow: [src/**]}"),
        ("files: {allow: [src/**]}", "files: {allow: [src/**], ask: [src/secret/**]}"),
        ("commands: {deny: [git push --force, rm -rf, curl | sh]}", "commands: {deny: [git p*, rm -f, sh]}"),
        ("commands: {allow: [git, make]}", "commands: {allow: [git status], ask: [make]}"),
        ("commands: {deny: [git push], ask: [npm]}", "commands: {allow: [git status]}"),
        ("files: {ask: [a/b]}", "files: {ask: [a/b], containing: ask}"),
        ("mcp: {deny: [slack]}", "mcp: {allow: [github]}"),
        ("{}", "{defaults: {posture: allow-listed}, secrets: {ignore: [no-such-rule]}}"),
    ],
)
def test_an_edit_that_other_rules_cover_passes(old, new):
    assert [difference for difference in compare(policy(old), policy(new)) if difference.fails] == []


@pytest.mark.parametrize(
    ("old", "new", "code", "headline"),
    [
        ("{allow: [git]}", "{allow: [git], ask: [git push]}", "other-case-asks", "deny -> ask, command: GIT push"),
        ("{deny: [rm -rf]}", "{deny: [rm -f]}", "option-as-glob", "ask -> allow, command: rm -r?"),
        (
            "{deny: [git push a -f]}",
            "{deny: [git push -f]}",
            "option-after-dashes",
            "deny -> allow, command: git push -- a -f",
        ),
    ],
)
def test_the_side_effect_of_a_tightening_is_a_notice(old, new, code, headline):
    old, new = policy(f"commands: {old}"), policy(f"commands: {new}")
    first = as_finding(old, new, compare(old, new)[0])
    assert (first.level, first.code, first.message.splitlines()[0]) == ("notice", code, headline)


def test_edits_that_are_left_at_the_time_limit_are_in_doubt(monkeypatch):
    monkeypatch.setattr("kdeps_test.policy.compare.diff.MAX_COMPARING_SECONDS", -1)
    doubt = compare(policy("mcp: {deny: [a/b, c]}"), policy("mcp: {deny: [a]}"))[0]
    assert doubt.code == "may-loosen"
    assert "within the limit of" in doubt.reason


def test_the_command_lists_loosenings_first_with_both_rules_lines(tmp_path):
    old, new = "commands: {deny: [git push]}", "commands: {ask: [git push], deny: [sudo]}"
    write(tmp_path, {"old.yaml": policy_text(old), "new.yaml": policy_text(new)})
    done = kdeps_test(tmp_path, "policy", "diff", "old.yaml", "new.yaml")
    assert done.returncode == 1
    assert done.stdout.splitlines()[:6] == [
        "LOOSENED deny -> ask, command: git push",
        "        was deny: old.yaml:8: commands.deny[0]: git push",
        "        now ask: new.yaml:8: commands.ask[0]: git push",
        "        commands: `deny: git push` became `ask: git push`",
        "        at new.yaml:8",
        "TIGHTENED allow -> deny, command: sudo apt-get install jq",
    ]
    same = kdeps_test(tmp_path, "policy", "diff", "old.yaml", "old.yaml")
    assert (same.returncode, same.stdout) == (0, "0 loosened, 0 tightened\n")
    assert kdeps_test(tmp_path, "policy", "diff", "old.yaml", "gone.yaml").returncode == 1


def test_an_edit_with_neither_witness_nor_cover_fails(tmp_path):
    rest = "defaults: {posture: allow-listed}, commands: {deny: ['*']}"
    write(
        tmp_path, {"old.yaml": policy_text(f"{{{rest}, files: {{deny: [a]}}}}"), "new.yaml": policy_text(f"{{{rest}}}")}
    )
    done = kdeps_test(tmp_path, "policy", "diff", "old.yaml", "new.yaml")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "0 loosened, 0 tightened, 1 in doubt")


def test_every_detection_rule_has_a_made_up_credential():
    def found(rule):
        actions = (witness_of("command", line).action for line in commands_with(rule))
        return any(rule == each.rule for action in actions for each in NOTHING_ON_DISK.credentials(action).found)

    assert [detector.id for detector in DETECTORS if not found(detector.id)] == []


@pytest.mark.parametrize("seed", range(4))
def test_whenever_random_actions_expose_a_loosening_diff_reports_one(seed):
    draws, exposed = random.Random(seed), 0
    machine = furnished() if seed % 2 else NOTHING_ON_DISK
    actions = {random_action(draws) for _ in range(150)}
    for _ in range(40):
        old = random_spec(draws)
        new = randomly_edited(old, draws)
        before, after = (Engine(policy(spec), machine) for spec in (old, new))
        loosened = [a for a in actions if is_looser(after.decide(a).decision, before.decide(a).decision)]
        codes = {difference.code for difference in compare(before.policy, after.policy)}
        exposed += bool(loosened)
        assert not loosened or codes - {"tightened", "policy-edited"}, (old, new, loosened[0])
    assert exposed >= 5


@pytest.mark.parametrize("seed", range(2))
def test_the_rules_that_the_index_picks_decide_as_the_whole_policy_does(seed):
    draws = random.Random(seed)
    odd = [witness_of("read", path) for path in ("\u212aeys/a", "ke\u200dys/a", "src/../keys/a", "../repo/.ENV")]
    witnesses = odd + [Witness(random_action(draws)) for _ in range(80)]
    for _ in range(20):
        whole = policy(randomly_edited(random_spec(draws), draws))
        judge, engine = indexed_judge(whole), Engine(whole, NOTHING_ON_DISK)
        assert [judge(witness) for witness in witnesses] == [engine.decide(witness.action) for witness in witnesses]
