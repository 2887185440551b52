"""The events of a suite, taken in process, and the policy commands from the outside."""

import json
import random
import string

import pytest
from support.command import REPOSITORY, cases_of, findings_of, kdeps_test, run_report, write
from support.policies import HEAD, PLACES, policy_text

from kdeps_test.documents import reader
from kdeps_test.errors import InputError
from kdeps_test.policy import suite
from kdeps_test.results import Finding
from kdeps_test.suites import Finished, Job, Planned, Reached, Secret

TOKEN = "ghp" + "_" + "".join(random.Random(8).sample(string.ascii_letters + string.digits, 36))
POLICY = f"""{HEAD}spec:
  files:
    deny:
      - keys
      - "*.pem"
      - "**/.env"
    ask: ["vault*/**"]
  commands:
    deny:
      - git push
      - rm -r -f
  mcp:
    allow:
      - hub
"""
WHERE = "cwd /work/repo, home /home/dev, workspace /work/repo"


def case(expect, name="a", **action):
    return f"  - name: {name}\n    action: {json.dumps(PLACES | action)}\n    expect: {expect}\n"


def events_of(root, *cases, settings="files: {}", **options):
    write(root, {"p.yaml": POLICY, "p.tests.yaml": "tests:\n" + "".join(cases)})
    entry = reader.parse(settings, str(root / "kdeps-test.yaml"), reader.OUR_FILES).root
    events = []
    file = root / ("p.tests.yaml" if cases else "p.yaml")
    suite.run(Job("policy", file, root, root, root / "p.yaml", entry, **options), events.append)
    return events


def results_of(*arguments, **options):
    return [event.case for event in events_of(*arguments, **options) if isinstance(event, Finished)]


def test_a_near_miss_speaks_of_clusters_only_if_its_rule_has_options(tmp_path):
    policy = f"{HEAD}spec:\n  commands:\n    ask: [git push origin]\n"
    write(tmp_path, {"p.yaml": policy, "p.tests.yaml": "tests:\n" + case("ask", command="git push")})
    assert "starts alike, but its other words must follow in order\n" in kdeps_test(tmp_path, "run").stdout


def test_a_mismatch_points_at_both_lines_and_says_what_met_the_rule(tmp_path):
    passed, failed = results_of(tmp_path, case("deny", read=".env"), case("ask", command="nice git push"))
    assert (passed.status, passed.location.line, passed.rule) == ("passed", 2, "files.deny[2]")
    assert (failed.status, failed.location.line, failed.message) == ("failed", 7, "expected ask, got deny")
    assert (failed.cause.message, failed.cause.location.line) == ("commands.deny[0]: git push", 13)
    assert [note.message for note in failed.notes] == [
        "`git push`, found inside `nice git push`, matches commands.deny[0] `git push`",
        WHERE,
    ]


@pytest.mark.parametrize(
    ("expect", "action", "note", "line"),
    [
        ("deny", {"read": "keys/a"}, "names the folder itself, not /work/repo/keys/a inside it; `keys/**` would", 7),
        ("deny", {"command": "cat a/b.pem"}, "only the top level of the workspace, not /work/repo/a/b.pem", 8),
        ("deny", {"read": "b.pem", "cwd": "/else"}, "relative to the workspace, and /else/b.pem is outside it", 8),
        ("ask", {"list": "vault"}, "cannot both match nothing; `vault*` would match", 10),
        ("deny", {"command": "rm -rf a"}, "the rule `-r -f` does not match `-rf`", 14),
        ("allow", {"mcp": "docs/search"}, "mcp.allow is not empty, which restricts all of `mcp`", 16),
        ("allow", {"mcp": "Hub/search"}, "differs in letter case", 17),
    ],
)
def test_known_traps_are_named(tmp_path, expect, action, note, line):
    (result,) = results_of(tmp_path, case(expect, **action))
    assert "so the default decided" in result.cause.message
    assert [found.location.line for found in result.notes if note in found.message] == [line]


def test_a_fixture_is_all_that_the_cases_see(tmp_path):
    settings = "files: {/work/repo/a/.env: file, /work/repo/link: {symlink: a/.env}, /work/repo/b: folder}"
    write(tmp_path, {"real/.env": ""})
    paths = ["a", "link", "b", str(tmp_path / "real")]
    results = results_of(tmp_path, *(case("allow", read=path) for path in paths), settings=settings)
    assert [result.notes[0].message if result.notes else result.status for result in results] == [
        "in the folder /work/repo/a, /work/repo/a/.env matches files.deny[2] `**/.env`",
        "/work/repo/link resolves to /work/repo/a/.env, which matches files.deny[2] `**/.env`",
        "passed",
        "passed",
    ]
    assert results_of(tmp_path, case("deny", read=paths[3]), settings="{}")[0].status == "passed"


@pytest.mark.parametrize(
    ("settings", "message"),
    [("files: {/a: file,\n  /a/b: file}", "the fixture cannot hold /a/b"), ("rules:\n  b: x", "no case has that name")],
)
def test_settings_that_cannot_hold(tmp_path, settings, message):
    with pytest.raises(InputError, match=message) as caught:
        events_of(tmp_path, case("deny", read="a"), settings=settings)
    assert caught.value.location.line == 2


def test_a_denial_for_the_wrong_reason_fails_its_pin(tmp_path):
    cases = case("deny", read=".env"), case("deny", read="a.pem")
    results = results_of(tmp_path, *cases, settings="rules: {a: 'files.deny[2]'}")
    assert [(result.status, result.rule) for result in results] == [
        ("passed", "files.deny[2]"),
        ("failed", "files.deny[1]"),
    ]


@pytest.mark.parametrize(
    ("expect", "action", "status", "message"),
    [
        ("deny", {"read": "a", "workspace": "/"}, "error", "denied as error.invalidAction"),
        ("allow", {"read": "a", "workspace": "/"}, "failed", "expected allow, got deny"),
        (
            "deny",
            {"read": "a", "cwd": "C:\\x"},
            "error",
            ("the case mixes Windows and POSIX paths: cwd is C:\\x, but home is"),
        ),
        (
            "allow",
            {"read": "a", "home": "C:/x"},
            "error",
            ("the case mixes Windows and POSIX paths: home is C:/x, but cwd is"),
        ),
        ("allow", {"mcp": "hub/a", "cwd": "C:\\x"}, "passed", ""),
        ("allow", {"read": "C:\\x\\.env"}, "error", "C:\\x\\.env is a Windows path, but the case's cwd"),
        ("deny", {"write": "c:/x/.env"}, "error", "c:/x/.env is a Windows path"),
        ("allow", {"list": "\\\\host\\share"}, "error", "\\\\host\\share is a Windows path"),
        ("deny", {"read": "C:\\x\\.env"}, "failed", "expected deny, got allow"),
        ("allow", {"command": "cat 'C:\\x\\.env'"}, "error", "'C:\\x\\.env' is a Windows path"),
        ("allow", {"command": "sort --output=D:/x"}, "error", "--output=D:/x is a Windows path"),
        ("allow", {"command": "ls >C:\\x"}, "error", "> C:\\x is a Windows path"),
        ("deny", {"command": "git push C:/x"}, "passed", ""),
        ("allow", {"command": "sed s:/a:/b: x; scp x h:/tmp; git commit -m 'see C:/x'"}, "passed", ""),
        ("deny", {"command": "git push <remote>"}, "error", "denied as error.unparseable"),
        ("deny", {"command": "ls;" * 300}, "error", "denied as error.tooComplex"),
        ("deny", {"command": "a" * 70_000}, "error", "denied as error.commandTooLarge"),
        ("allow", {"read": "a.pem", "workspace": ""}, "error", "cwd is set but workspace is not, and with the same"),
        ("allow", {"read": "a.pem", "cwd": ""}, "error", "workspace is set but cwd is not, and with the same cwd"),
        ("deny", {"read": ".env", "workspace": ""}, "passed", ""),
        ("allow", {"read": "a.pem", "workspace": "/else"}, "passed", ""),
        ("allow", {"read": "a.pem", "cwd": "/home/dev", "workspace": ""}, "passed", ""),
    ],
)
def test_what_was_not_judged_never_passes(tmp_path, expect, action, status, message):
    (result,) = results_of(tmp_path, case(expect, **action))
    assert (result.status, result.message[: len(message)]) == (status, message)


@pytest.mark.parametrize(
    ("expect", "action", "rule"),
    [
        ("deny", {"command": "if"}, "error.unparseable"),
        ("deny", {"read": "a", "workspace": "/"}, "error.invalidAction"),
        ("deny", {"read": "file/below"}, "error.unresolvablePath"),
        ("allow", {"command": "ssh box dir 'C:/x'"}, "posture.deny-listed"),
    ],
)
def test_a_pin_states_an_odd_expectation_on_purpose(tmp_path, expect, action, rule):
    def result(pins):
        return results_of(tmp_path, case(expect, **action), settings=f"files: {{/work/repo/file: file}}\n{pins}")[0]

    assert (result("").status, "pin the case" in result("").help) == ("error", True)
    assert result(f"rules: {{a: {rule}}}").status == "passed"
    assert result("rules: {a: 'files.deny[0]'}").status != "passed"


@pytest.mark.parametrize(
    ("pattern", "path", "decision", "status"),
    [
        ("a*[!x]c", "ab/c", "deny", "error"),
        ("a*[!x]c", "abc", "deny", "passed"),
        ("a*[!x/]c", "ab/c", "allow", "passed"),
        ("a[!x]c", "a/c", "deny", "passed"),
        ("{a/*,b}*", "a/b/c", "allow", "error"),
        ("{a/*,b}*", "a/b", "deny", "passed"),
        ("a*{,.bak}", "a", "allow", "error"),
        ("a{,.*}", "a", "deny", "passed"),
    ],
)
def test_a_decision_that_hangs_on_a_corner_of_the_glob_library_is_an_error(project, pattern, path, decision, status):
    policy = policy_text({"files": {"deny": [pattern]}})
    _, report = project.write({"p.yaml": policy, "p.tests.yaml": "tests:\n" + case(decision, read=path)}).run()
    assert [(result["actual"], result["status"]) for result in cases_of(report)] == [(decision, status)]


@pytest.mark.parametrize(("command", "status"), [(r"a `b \`rm\``", "passed"), (r"a `b \`c \\\`rm\\\`\``", "error")])
def test_a_third_level_of_backquotes_is_an_error(project, command, status):
    policy = policy_text({"commands": {"deny": ["rm"]}})
    _, report = project.write({"p.yaml": policy, "p.tests.yaml": "tests:\n" + case("deny", command=command)}).run()
    assert [(result["actual"], result["status"]) for result in cases_of(report)] == [("deny", status)]


def test_a_cwd_from_the_settings_needs_its_workspace_too(tmp_path):
    relative = case("allow", read="a.pem", cwd="", workspace="")
    assert results_of(tmp_path, relative, settings="cwd: /work/repo")[0].status == "error"
    assert results_of(tmp_path, relative, settings="{cwd: /work/repo, workspace: /work}")[0].status == "passed"


def test_filter_fail_fast_and_resuming(tmp_path):
    cases = [case(expect, name, read="a") for name, expect in [("x1", "allow"), ("y", "ask"), ("x2", "allow")]]
    assert [result.name for result in results_of(tmp_path, *cases, name_filter="x")] == ["x1", "x2"]
    assert [result.name for result in results_of(tmp_path, *cases, fail_fast=True)] == ["x1", "y"]
    assert [result.name for result in results_of(tmp_path, *cases, first_case=2)] == ["x2"]


def test_coverage_counts_only_patterns_that_matched(tmp_path):
    *_, reached = events_of(tmp_path, case("ask", command='cat "$x"'), case("allow", mcp="hub/a"))
    assert [(target.name, target.location.line) for target in reached.coverage if target.reached] == [
        ("mcp.allow[0]: hub", 17)
    ]


def test_a_policy_without_cases(tmp_path):
    planned, reached = events_of(tmp_path)
    assert (type(planned), planned.suite.cases, type(reached), len(reached.coverage)) == (Planned, [], Reached, 7)


def test_cases_after_the_first_document_are_an_error(tmp_path):
    def findings(ending):
        events = events_of(tmp_path, case("allow", read="a"), ending)
        return [(event.level, event.code, event.location.line) for event in events if isinstance(event, Finding)]

    assert findings("---\ntests: []\n") == [("error", "ignored-document", 5)]
    assert findings("---\n# nothing more\n") == []


def test_the_example_reaches_every_rule_without_a_warning(tmp_path):
    done, report = run_report(tmp_path, REPOSITORY / "examples/policy", "--strict", "--min-coverage", "100")
    assert (done.returncode, findings_of(report)) == (0, [])
    assert {result["status"] for result in cases_of(report)} == {"passed"}


def test_no_report_shows_a_credential(tmp_path):
    commands = [f"git push {TOKEN}", f"echo {TOKEN[:20]} {TOKEN[20:]}", f"echo {TOKEN.encode().hex()}"]
    commands += [f"git push {TOKEN[:3]}{{_,-}}{TOKEN[4:]}", f"git push {TOKEN.replace('_', '%5F')}"]
    cases = "".join(case("ask", command=command) for command in commands)
    spec = {"secrets": {"action": "off"}, "commands": {"deny": ["git push"]}}
    write(tmp_path, {"p.yaml": policy_text(spec), "p.tests.yaml": f"tests:\n{cases}"})
    done, report = run_report(tmp_path)
    explained = kdeps_test(tmp_path, "policy", "explain", "--policy=p.yaml", "-v", "--command", commands[0])
    for text in (done.stdout + done.stderr, json.dumps(report), explained.stdout):
        assert "git push ***" in text
        assert not any(part in text for part in (TOKEN[4:20], TOKEN[20:], TOKEN.encode().hex()))


def test_check(tmp_path):
    spec = {"mcp": {"deny": ["a", "a"]}, "secrets": {"ignore": ["github-pta"]}}
    write(tmp_path, {"good.yaml": f"{HEAD}spec: {spec}", "bad.yaml": HEAD + "spec: {fils: {}}"})
    done = kdeps_test(tmp_path, "policy", "check", "bad.yaml", "good.yaml")
    assert (done.returncode, done.stderr) == (1, "")
    assert done.stdout.splitlines() == [
        "invalid bad.yaml: policy: schema at spec.fils: unknown key `spec.fils`",
        "          bad.yaml:4: did you mean `files`?",
        "ok      good.yaml (example)",
        "        warning spec.mcp.deny[1]: duplicates spec.mcp.deny[0]",
        "          good.yaml:4: `a` is already on line 4; remove one",
        '        secrets.ignore: no rule "github-pta" in this version',
        "          good.yaml:4: did you mean `github-pat`?",
    ]
    assert kdeps_test(tmp_path, "policy", "check", "good.yaml").returncode == 0
    done = kdeps_test(tmp_path, "policy", "check")
    assert (done.returncode, done.stderr) == (2, "usage: cyberboar check POLICY...\n")


def test_check_honours_a_comment_that_silences_a_warning(tmp_path):
    rules = "spec:\n  mcp:\n    deny:\n      - a\n      - a  # kdeps-test: ignore[duplicate-pattern]\n      - a\n"
    write(tmp_path, {"p.yaml": HEAD + rules})
    printed = kdeps_test(tmp_path, "policy", "check", "p.yaml").stdout
    assert ("deny[1]" in printed, "deny[2]" in printed) == (False, True)


def explain(root, *arguments):
    write(root, {"p.yaml": POLICY})
    return kdeps_test(root, "policy", "explain", "--cwd=/no/repo", *arguments, CYBERBOAR_POLICY="p.yaml")


def test_explain(tmp_path):
    done = explain(tmp_path, "-v", "--command", """nice git push "$x"; sh -c 'cat ./a'""")
    assert done.returncode == 0
    assert done.stdout.splitlines()[:8] == [
        "DENY  (commands.deny[0])",
        '`git push "$x"`, found inside `nice git push "$x"`, matches commands.deny[0] `git push`',
        "  p.yaml:13: commands.deny[0]: git push",
        "",
        "commands:",
        '   [0] nice git push "$x"',
        '  ↳ [0] git push "$x"',
        "   [1] sh -c cat ./a",
    ]
    assert "inline code:\n   sh -c (analyzed: true)\npaths:\n" in done.stdout
    assert {"   /no/repo/./a", '   "$x" (only known at run time)'} <= set(done.stdout.splitlines())


def test_explain_as_json(tmp_path):
    done = explain(tmp_path, "--json", "--read", "é<.pem")
    reason = "/no/repo/é\\u003c.pem matches files.deny[1] `*.pem`"
    assert done.stdout == f'{{\n  "decision": "deny",\n  "reason": "{reason}",\n  "rule": "files.deny[1]"\n}}\n'
    done = explain(tmp_path, "--json", "--verbose", "--command", "if")
    assert json.loads(done.stdout)["rule"] == "error.unparseable"
    assert done.stderr.startswith("\nanalysis: ")


@pytest.mark.parametrize(
    ("arguments", "code", "start"),
    [
        (["--read=a", "b"], 2, "explain: a word stands outside"),
        (["--read=a", "--mcp=a/b"], 2, "explain: give exactly one"),
        (["--read=a", "--shell=bash"], 2, "explain: --shell is only"),
        (["--read=a", "--policy=none"], 1, "explain: open none: no such file or directory"),
        (["--read=a", "--platform=windows"], 0, "DENY  (error.invalidAction)"),
        (["--read=C:\\app\\.env"], 2, "explain: C:\\app\\.env is a Windows path"),
        (["--read=a", "--home=C:\\kim"], 2, "explain: the case mixes Windows and POSIX paths"),
        (["--read=a", "--platform=plan9"], 0, "DENY  (error.invalidAction)"),
        (["--mcp=a"], 0, "DENY  (error.invalidAction)"),
    ],
)
def test_explain_refusals(tmp_path, arguments, code, start):
    done = explain(tmp_path, *arguments)
    assert (done.returncode, (done.stderr if code else done.stdout)[: len(start)]) == (code, start)


def test_a_fragment_is_masked_wherever_the_token_is_split(tmp_path):
    for cut in range(4, len(TOKEN) - 3):
        events = events_of(tmp_path, case("ask", command=f"git push -x{TOKEN[:cut]}''{TOKEN[cut:]}"))
        assert {TOKEN, TOKEN[:cut], TOKEN[cut:]} <= {event.value for event in events if isinstance(event, Secret)}
