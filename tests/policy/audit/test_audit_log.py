"""What a change does to the calls in an audit log, and to everyday actions."""

import gzip
import hashlib
import json

import pytest
from support.command import commit_all
from support.policies import cases_text, policy_text

from kdeps_test.documents.schema import validator
from kdeps_test.policy.audit.impact import PolicyPair, impact_on_everyday_work, impact_on_log
from kdeps_test.policy.loading.policies import load_policy

OLD = {"files": {"deny": ["**/.env"]}}
NEW = {
    "files": {"deny": ["**/.env", "~/.aws/**", "**/*config*"]},
    "commands": {"deny": ["git commit", "Remove-Item"], "ask": ["curl", "mysql"]},
    "mcp": {"ask": ["slack"]},
}
TOKEN = "ghp_" + "Zk3Rq8Lm2Xv7Tn5Bw9Yc4Hd6Jf1Gs0PaUeKi"


def shell(command, **more):
    return {"tool": "shell", "command": command, **more}


def event(*actions, decision="allow", **fields):
    usual = {"time": "2026-03-02T09:00:00Z", "decision": decision, "cwd": "/home/kim/shop", "actions": actions}
    return json.dumps(usual | fields)


COMMIT = event(shell("git commit"))


@pytest.fixture
def change(project):
    return project.write({"old.yaml": policy_text(OLD), "new.yaml": policy_text(NEW)})


def measure(project, *lines, data=None):
    (project.root / "log").write_bytes(data or "".join(f"{line}\n" for line in lines).encode())
    pair = PolicyPair(load_policy(project.root / "old.yaml"), load_policy(project.root / "new.yaml"))
    log = impact_on_log(str(project.root / "log"), [pair])
    return log, log.impacts[0]


def summary(impact):
    return [(rule.decision, rule.pattern, rule.calls) for rule in impact.rules]


def test_calls_are_counted_by_rule_with_the_commonest_first(change):
    messages = ["a", "b", "b", "c", "c", "c", "d"]
    commits = [event(shell(f"git commit -m {text}")) for text in messages]
    post = event({"tool": "mcp", "mcpServer": "slack", "mcpTool": "post"}, cwd=None)
    _, impact = measure(change, *commits, post, event(shell("ls")))
    assert (impact.compared, summary(impact)) == (9, [("deny", "git commit", 7), ("ask", "slack", 1)])
    assert [(example.action[-1], example.calls) for example in impact.rules[0].examples] == [
        ("c", 3),
        ("b", 2),
        ("a", 1),
    ]


def test_a_call_of_several_actions_has_the_strictest_of_their_decisions(change):
    denied_already = event(shell("git commit"), {"tool": "read", "path": ".env"}, decision="deny")
    _, impact = measure(change, denied_already, event(shell("curl example.com"), shell("git commit")))
    assert (impact.compared, summary(impact)) == (2, [("deny", "git commit", 1)])


def test_the_project_is_the_workspace(change):
    change.write({"new.yaml": policy_text({"files": {"deny": ["db/**"]}})})
    read = {"tool": "read", "path": "schema.sql"}
    _, impact = measure(change, event(read, cwd="/srv/a/db", project="/srv/a"), event(read, cwd="/srv/a/db"))
    assert summary(impact) == [("deny", "db/**", 1)]
    assert "cwd: /srv/a/db, home: /home/dev, workspace: /srv/a" in impact.rules[0].examples[0].case


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('{"time": "2026-03-02T10:00:00.123456789+01:00", "decision": "deny"}', "no-actions"),
        (event(shell("git commit"), rule="adapter.nothingToCheck"), "no-actions"),
        (event(shell("git commit"), actionsOmitted=2), "actions-omitted"),
        (event(shell("git commit -m aaa...(5000 bytes)")), "cut"),
        (event(shell("git commit -m [REDACTED:jwt]")), "redacted"),
        (event({"tool": "write", "path": "tsconfig.json"}, rule="secrets.jwt", decision="deny"), "redacted"),
        (event(shell("git commit"), rule="builtin.self", decision="deny"), "hook-state"),
        (event(shell("git commit"), rule="error.deadline", decision="deny"), "hook-state"),
        (event(shell("git commit"), rule="adapter.badInput", decision="deny"), "hook-state"),
        (event(shell("git commit"), cwd=None), "no-cwd"),
        (event(shell("git commit"), cwd="\\\\server\\share"), "no-cwd"),
        (event(shell("git commit"), {"tool": "fetch"}), "unknown-action"),
        (event(shell("git commit"), cwd="/"), "unjudged"),
    ],
)
def test_an_event_that_cannot_be_replayed_is_counted_apart(change, line, reason):
    _, impact = measure(change, line)
    assert (impact.not_replayable, impact.compared, impact.rules) == ({reason: 1}, 0, ())


def test_an_event_that_the_old_policy_decides_otherwise_is_counted_apart(change):
    _, impact = measure(change, event(shell("git commit"), decision="ask", policySha256="0" * 64))
    assert (impact.not_reproduced, impact.of_other_revisions, impact.compared, impact.rules) == (1, 1, 0, ())


@pytest.mark.parametrize(
    "line",
    [
        "not json",
        "[]",
        "{",
        COMMIT[:-20],
        COMMIT.replace('"cwd"', '"CWD"'),
        COMMIT.replace('"command"', '"Command"'),
        COMMIT.replace("{", '{"decision": "deny", ', 1),
        event(shell("git commit"), extra={"a": 1, "A": 2}),
        event(shell("git commit"), extra=json.loads("[" * 32 + "]" * 32)),
        event(shell("git commit"), reason="x" * 65_536),
        event(shell("git commit"), reason="x" * 5_000_000),
        event(shell("git commit"), time="yesterday"),
        event(shell("git commit"), time="2026-13-02T09:00:00Z"),
        event(shell("git commit"), decision="block"),
        event(shell("git commit"), cwd=7),
        event({"command": "git commit"}),
        event("git commit"),
        "[" * 50_000,
    ],
    ids=lambda line: line[:20],
)
def test_a_bad_line_is_counted_and_the_rest_is_read(change, line):
    deepest = event(shell("git commit"), extra=json.loads("[" * 31 + "]" * 31))
    log, impact = measure(change, COMMIT, line, "", deepest)
    assert (log.counts.bad_lines, log.counts.first_bad_line, impact.compared) == (1, 2, 2)
    assert measure(change, line, COMMIT)[1].compared == 1


def batch(*ids, **dumping):
    events = [json.loads(event(shell("git commit"), id=f"id-{number}", reason="x" * 40_000)) for number in ids]
    return json.dumps({"endpoint": {"id": "e"}, "events": events, "stats": {"logsLost": 1}}, **dumping)


@pytest.mark.parametrize(
    "data",
    [
        f"\ufeff{COMMIT}\r\n\r\n{COMMIT}\r\n{COMMIT}".encode(),
        gzip.compress(f"{COMMIT}\n".encode()) * 3,
        f"{batch(1, 2)}\n{batch(1, 2)}\n{batch(3)}\n".encode(),
        batch(1, 2, 3, indent=2).encode(),
    ],
    ids=["BOM and CRLF", "gzip files put together", "a batch sent twice", "an indented batch"],
)
def test_every_container_gives_the_same_calls(change, data):
    log, impact = measure(change, data=data)
    assert (log.counts.bad_lines, summary(impact)) == (0, [("deny", "git commit", 3)])


def test_compressed_data_that_ends_early_keeps_its_start(change):
    whole = gzip.compress(f"{COMMIT}\n".encode())
    log, impact = measure(change, data=whole + whole[:30])
    assert (log.counts.is_cut_short, impact.compared) == (True, 1)


def test_the_tripwire_counts_denials_of_one_session_within_its_window(change):
    change.write({"new.yaml": policy_text(NEW | {"session": {"tripwire": {"maxDenials": 2, "window": "5m"}}})})
    moments = [("near", 9), ("far", 0), ("near", 5), ("far", 6), ("other", 6)]
    lines = [event(shell("git commit"), session=name, time=f"2026-03-02T09:0{minute}:00Z") for name, minute in moments]
    assert measure(change, *lines)[1].locked_sessions == (0, 1)


def test_examples_name_nobody_hold_no_secret_and_pass_as_cases(change):
    windows = {"cwd": "C:\\Users\\Kim Lee\\shop"}
    off = {"secrets": {"action": "off"}}
    change.write({"old.yaml": policy_text(OLD | off), "new.yaml": policy_text(NEW | off)})
    lines = [
        event({"tool": "read", "path": "/home/kim/.aws/credentials"}),
        event({"tool": "read", "path": "/Users/sam/.aws/credentials"}, cwd="/Users/sam/shop"),
        event({"tool": "read", "path": "/home/kim/.aws/credentials"}, cwd="/srv/shop"),
        event(shell('cat "/home/kim/.aws/sso"')),
        event({"tool": "read", "path": "c:/users/kim lee/.AWS/x"}, **windows),
        event(shell("Remove-Item 'C:\\Users\\Kim Lee\\a.txt'", shell="powershell"), **windows),
        event(shell(f"git commit -m 'it is {TOKEN}'\necho \"\u2028\x1b\"")),
        event(shell("mysql --password=hunter2hunter2 shop")),
        event(shell("curl -H 'Authorization: Bearer abcDEF123456' example.com")),
    ]
    change.write({"log": "\n".join(lines)})
    text = change.command("policy", "diff", "old.yaml", "new.yaml", "--audit-log", "log")
    done = change.command("policy", "diff", "old.yaml", "new.yaml", "--audit-log", "log", "--json")
    assert (text.returncode, done.returncode) == (0, 0), text.stdout + text.stderr
    for private in ("kim", "/sam", "hunter2", "abcdef123", TOKEN.lower()):
        assert private not in (text.stdout + done.stdout).lower()
    assert "3 x read: ~/.aws/credentials" in text.stdout
    report = json.loads(done.stdout)
    validator("diff").validate(report)
    assert (report["impact"]["newlyDenied"], report["impact"]["newlyAsked"]) == (7, 2)
    cases = [example["case"] for rule in report["impact"]["rules"] for example in rule["examples"]]
    assert len(list(filter(None, cases))) == 7
    change.write({"pasted.yaml": "tests:\n" + "".join(cases)})
    pasted = change.command("policy", "test", "--policy", "new.yaml", "--cases", "pasted.yaml")
    assert pasted.returncode == 0, pasted.stdout + pasted.stderr


def test_a_loosened_call_is_told_under_the_rule_that_held_it_and_fails(change):
    change.write({"log": event(shell("git commit"), decision="deny")})
    done = change.command("policy", "diff", "new.yaml", "old.yaml", "--audit-log", "log")
    assert done.returncode == 1
    assert "1 logged call newly allowed and no longer stopped by commands.deny[0] `git commit`" in done.stdout


def test_a_log_needs_a_base(change):
    done = change.command("run", "--audit-log", "log")
    assert (done.returncode, "needs base" in done.stderr) == (2, True)


def test_a_missing_log_is_an_error(change):
    missing = change.command("policy", "diff", "old.yaml", "new.yaml", "--audit-log", "none")
    assert (missing.returncode, "cannot be read" in missing.stderr) == (1, True)
    commit_all(change.write({"old.tests.yaml": cases_text(("read", ".env", "deny"))}).root)
    assert change.command("run", "--base", "HEAD", "--audit-log", "none", "--allow-loosening").returncode == 1


@pytest.fixture
def tightened_fleet(project):
    """Three policies, of which two share a name, are tightened alike."""
    names = {"a": "copy", "b": "copy", "c": "own"}
    project.write({f"{file}.yaml": f"# {file}\n" + policy_text(OLD, name) for file, name in names.items()})
    project.write({f"{file}.tests.yaml": cases_text(("read", ".env", "deny")) for file in names})
    commit_all(project.write({"app/site.config.js": ""}).root)
    digest = hashlib.sha256((project.root / "b.yaml").read_bytes()).hexdigest()
    lines = [event(shell("git commit"), policyName="copy", policySha256=digest)]
    lines += [event(shell("git commit"), policyName=name) for name in ("own", "own", "elsewhere")]
    return project.write({"log": "\n".join(lines), **{f"{file}.yaml": policy_text(NEW, names[file]) for file in names}})


def test_base_gives_each_event_to_the_policy_that_decided_it(tightened_fleet):
    done, report = tightened_fleet.run("--base", "HEAD", "--audit-log", "log")
    assert done.returncode == 0, done.stdout
    assert {found["code"] for found in report["findings"] if found["level"] != "notice"} == {"duplicate-policy-name"}
    validator("report").validate(report)
    logged = [found for found in report["findings"] if "impact" in found and "logged" in found["message"]]
    assert [(found["file"], found["impact"]["calls"]) for found in logged] == [("b.yaml", 1), ("c.yaml", 2)]
    assert '1 event of other policies, left out: "elsewhere"' in done.stdout


def test_without_a_log_a_tightening_says_once_what_it_would_block(tightened_fleet):
    summary_file = tightened_fleet.scratch / "summary.md"
    done, _ = tightened_fleet.run("--base", "HEAD", GITHUB_ACTIONS="true", GITHUB_STEP_SUMMARY=str(summary_file))
    assert done.returncode == 0, done.stdout
    for shown in (done.stdout, summary_file.read_text()):
        assert "3 everyday actions newly denied by commands" in shown
        assert "read: tsconfig.json" in shown
        assert "read: app/site.config.js" in shown
    assert "`git commit` (the same in b.yaml, c.yaml)" in done.stdout


@pytest.mark.parametrize(
    ("pattern", "blocked"),
    [
        ("App/**", 3),
        ("**/*.{js,css}", 2),
        ("app/*/[a-c].js", 1),
        ("**/lib/**", 2),
        ("/work/repo/app/**", 3),
        ("**/?", 1),
    ],
)
def test_every_tracked_file_that_a_new_rule_meets_is_counted(change, pattern, blocked):
    def denied(files):
        return sum(rule.calls for rule in impact_on_everyday_work(pair, files).rules)

    change.write({"new.yaml": policy_text({"files": {"deny": ["**/.env", pattern]}})})
    pair = PolicyPair(load_policy(change.root / "old.yaml"), load_policy(change.root / "new.yaml"))
    assert denied(["app/lib/a.js", "app/lib/z.css", "app/x", "other.txt"]) - denied([]) == blocked
