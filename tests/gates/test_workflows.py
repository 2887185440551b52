"""Pull requests that change a workflow, compared with their base."""

import json

import pytest
from support.command import commit_all, findings_of, git, kdeps_test, run_report, write
from support.pull_requests import change
from support.servers import stub_server
from support.workflows import manifest, settings_file

MANIFEST, SCENARIOS, SETTINGS = "shop/workflow.yaml", "shop/flows.scenarios.yaml", "kdeps-test.yaml"
ROUTES = """
    routes:
      - {path: /orders, methods: [POST]}
      - {path: /hook, methods: [POST]}
      - {path: /me, methods: [GET]}
    """
SIGNATURE = """
- actionId: signed
  name: Signed
  before: ["true"]
  validations:
    routes: [/hook]
    check: ["get('sig') == 'right'"]
    error: {code: 403, message: bad signature}
"""
RESOURCES = f"""{SIGNATURE}- actionId: amount
  name: Amount
  before: ["true"]
  validations:
    routes: [/orders]
    check: ["get('count') <= 10"]
    error: {{code: 400, message: too many}}
- actionId: out
  name: Out
  requires: [signed, amount]
  apiResponse:
    response:
      user: kim
      total: 12
"""
TOTAL = ", body: {jsonPath: [{path: $.data.total, equals: 12}]}"
ORDER = (
    f"- {{name: order, request: {{method: POST, path: /orders, body: {{count: 1}}}}, assert: {{status: 200{TOTAL}}}}}\n"
)
TOO_MANY = "- {name: too many, request: {method: POST, path: /orders, body: {count: 11}}, assert: {status: 400}}\n"
FORGED = "- {name: forged, request: {method: POST, path: /hook, body: {sig: wrong}}, assert: {status: 403}}\n"
ME = "- {name: me, request: {path: /me}, assert: {status: 200, body: {contains: kim}}}\n"
FLOWS = """
version: 1
scenarios:
  - name: twice
    each: [{who: kim}]
    steps:
      - request: {method: POST, path: /hook, body: {sig: right}}
        assert: {status: 200}
        capture: {total: $.data.total}
      - request: {method: POST, path: /orders, body: {count: 2, last: "${total}"}}
        assert: {status: 200, body: {notContains: hidden, jsonPath: [{path: $.data.user, exists: true}]}}
"""
PARTS = {"resources": RESOURCES, "tests": ORDER + TOO_MANY + FORGED + ME, "server": ROUTES, "flows": FLOWS}

NO_SIGNATURE = [(SIGNATURE, "\n"), ("signed, ", "")]
HIGHER_LIMIT, OTHER_TOTAL = ("<= 10", "<= 100"), ("total: 12\n", "total: 13\n")
LEAK = ("total: 12\n", "total: 12\n      hidden: x\n")


def files(*replacements, v3=False):
    parts = dict(PARTS)
    for old, new in replacements:
        (key,) = [key for key, text in parts.items() if old in text]
        parts[key] = parts[key].replace(old, new)
    if v3:
        parts["resources"] = parts["resources"].replace("requires: [", "flow:\n    requires: [")
    return {SCENARIOS: parts.pop("flows"), MANIFEST: manifest(**parts, v3=v3)}


def compare(root, *arguments, **env):
    """The exit code and the gate's findings, once the cases themselves are seen to pass."""
    done, report = run_report(root, "--base", "main", *arguments, **env)
    assert set(report["exitReasons"]) <= {"base"}, done.stdout
    assert "kdeps-test-" not in json.dumps(findings_of(report)), "a path of a scratch copy is shown"
    return done.returncode, [finding for finding in findings_of(report) if finding.get("gate") == "base"]


def pull_request(root, before, after, *arguments, **env):
    change(commit_all(write(root, before)), after)
    return compare(root, *arguments, **env)


def errors(findings):
    return [finding["code"] for finding in findings if finding["level"] == "error"]


def changes(findings):
    shown = [finding["change"] for finding in findings if finding.get("change")]
    return {each["part"]: (each.get("old", ""), each.get("new", "")) for each in shown}


LOOSENINGS = {
    "route made public": ([("/me, methods: [GET]", "/me, methods: [GET], public: true")], "made-public"),
    "public wildcard": (
        [
            (
                "- {path: /me,",
                "- {path: /m*, methods: [PUT]}\n      - {path: /*, methods: [PUT], public: true}\n      - {path: /me,",
            )
        ],
        "made-public",
    ),
    "route moved into the open": (
        [("/me, methods: [GET]", "/you, methods: [GET], public: true"), ("{path: /me}", "{path: /you}")],
        "made-public",
    ),
    "check deleted with its case": ([*NO_SIGNATURE, (FORGED, "")], "loosened"),
    "status edited": ([HIGHER_LIMIT, ("status: 400", "status: 200")], "loosened"),
    "request edited to keep failing": ([HIGHER_LIMIT, ("count: 11", "count: 101")], "loosened"),
    "only a new case shows it": (
        [("<= 10", "<= 10 || get('count') == 50"), (ME, ME + TOO_MANY.replace("11", "50").replace("400", "200"))],
        "loosened",
    ),
    "assertion removed": ([OTHER_TOTAL, (TOTAL, "")], "removed-assertion"),
    "equals became exists": ([OTHER_TOTAL, ("equals: 12", "exists: true")], "removed-assertion"),
    "text shortened": ([("user: kim", "user: kit"), ("contains: kim", "contains: ki")], "removed-assertion"),
    "case pointed at another route": (
        [
            ("user: kim", "user: \"{{ request.path == '/me' ? 'x' : 'kim' }}\""),
            ("{path: /me}", "{method: POST, path: /hook, body: {sig: right}}"),
        ],
        "removed-assertion",
    ),
    "broken case removed": ([OTHER_TOTAL, (ORDER, "")], "removed-case"),
    "scenario's assertion removed": ([LEAK, ("notContains: hidden, ", "")], "removed-assertion"),
    "another text forbidden": ([LEAK, ("notContains: hidden", "notContains: unseen")], "removed-assertion"),
    "scenario's step removed": ([LEAK, (FLOWS[FLOWS.rindex("      - request") :], "")], "removed-assertion"),
}


@pytest.mark.parametrize("name", LOOSENINGS)
def test_a_loosening_fails(tmp_path, name):
    replacements, code = LOOSENINGS[name]
    exit_code, findings = pull_request(tmp_path, files(), files(*replacements))
    assert (exit_code, set(errors(findings))) == (1, {code})


@pytest.mark.parametrize("name", ["route made public", "check deleted with its case", "assertion removed"])
def test_a_loosening_fails_in_v3(tmp_path, name):
    replacements, code = LOOSENINGS[name]
    assert errors(pull_request(tmp_path, files(v3=True), files(*replacements, v3=True))[1]) == [code]


HARMLESS = {
    "case renamed": ([("name: forged", "name: a forgery")], {}),
    "route removed with its case": (
        [("      - {path: /me, methods: [GET]}\n", ""), (ME, "")],
        {"route GET /me": ("private", ""), 'case "me"': ("GET /me", "")},
    ),
    "route added with a case": (
        [
            ("- {path: /me,", "- {path: /new, methods: [GET]}\n      - {path: /me,"),
            (ME, ME + ME.replace("me,", "new,").replace("/me", "/new")),
        ],
        {"route GET /new": ("", "private")},
    ),
    "passing case removed": ([(FORGED, "")], {'case "forged"': ("POST /hook", "")}),
    "validation tightened": (
        [("<= 10", "<= 10 && get('count') > 1"), (f"200{TOTAL}", "400")],
        {
            "POST /orders: status": ("200", "400"),
            'expectation of "order"': ("$.data.total equals 12", ""),
            "validations of amount": ("check: get('count') <= 10", "check: get('count') <= 10 && get('count') > 1"),
        },
    ),
    "origins widened": (
        [("    routes:\n      - {path", "    cors: {allowOrigins: ['*']}\n    routes:\n      - {path")],
        {"apiServer.cors": ("", "allowOrigins: *")},
    ),
}


@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_change_is_shown_and_passes(tmp_path, name):
    replacements, shown = HARMLESS[name]
    exit_code, findings = pull_request(tmp_path, files(), files(*replacements))
    assert (exit_code, changes(findings)) == (0, shown)


def test_an_edited_answer_and_a_password_are_shown_on_their_lines(tmp_path):
    after = files(("total: 12\n", "total: 13\n      password: swordfish\n"), ("equals: 12", "equals: 13"))
    exit_code, findings = pull_request(tmp_path, files(), after)
    shown = changes(findings)
    assert (exit_code, shown["GET /me: $.data.password"], shown["GET /me: $.data.total"]) == (
        0,
        ("", "***"),
        ("12", "13"),
    )
    assert shown['expectation of "order"'] == ("$.data.total equals 12", "$.data.total equals 13")
    leak = next(finding for finding in findings if "password" in finding["message"])
    assert "password:" in after[MANIFEST].splitlines()[leak["line"] - 1]
    assert "swordfish" not in json.dumps(findings)


OTHER = {
    "other/workflow.yaml": manifest(tests="- {name: ok, request: {path: /t/a}, assert: {status: 200}}", name="other")
}
BASE = {**files(), **OTHER, SETTINGS: "exclude: [old]\n"}
REMOVED = {MANIFEST: None, SCENARIOS: None}


def moved(folder, *replacements):
    return REMOVED | {name.replace("shop", folder): text for name, text in files(*replacements).items()}


@pytest.mark.parametrize(
    ("after", "codes"),
    [
        ({SETTINGS: "exclude: [shop]\n"}, ["excluded-suite"]),
        (moved("old/shop"), ["excluded-suite"]),
        ({**REMOVED, "shop/workflow.yaml.off": BASE[MANIFEST]}, ["excluded-suite"]),
        (files((PARTS["tests"], "")) | {SCENARIOS: None}, ["excluded-suite"]),
        (files(LEAK) | {SETTINGS: f"exclude: [{SCENARIOS}]\n"}, ["removed-case"]),
        (moved("store", *NO_SIGNATURE, (FORGED, "")), ["loosened"]),
        (moved("store"), []),
        (REMOVED, []),
    ],
)
def test_a_workflow_is_followed_and_has_to_stay_tested(tmp_path, after, codes):
    assert errors(pull_request(tmp_path, BASE, after)[1]) == codes


def test_one_shard_reports_a_loosening_and_the_merge_keeps_it(tmp_path):
    root = change(commit_all(write(tmp_path / "project", BASE)), files(*NO_SIGNATURE, (FORGED, "")))
    for number in (1, 2):
        kdeps_test(root, "run", "--base=main", f"--shard={number}/2", f"--json-file=../shards/{number}.json")
    done = kdeps_test(root, "merge", "../shards", "--json-file=-")
    (finding,) = [each for each in findings_of(json.loads(done.stdout)) if each["level"] == "error"]
    assert (done.returncode, finding["change"]["before"], finding["change"]["after"]) == (1, "403", "200")


def asking(url, prompt="Be brief.", model="small", check="get('q') != 'no'", refused=True):
    resources = [
        {
            "actionId": "guard",
            "name": "Guard",
            "before": ["true"],
            "validations": {"check": [check], "error": {"code": 400, "message": "no"}},
        },
        {
            "actionId": "api",
            "name": "Api",
            "requires": ["guard"],
            "httpClient": {"method": "GET", "url": f"{url}/data"},
        },
        {
            "actionId": "ask",
            "name": "Ask",
            "requires": ["api"],
            "chat": {"model": model, "prompt": f"Hello.\n{prompt}"},
        },
        {"actionId": "out", "name": "Out", "requires": ["ask"], "apiResponse": {"response": {"ok": True}}},
    ]
    tests = [{"name": "asks", "request": {"path": "/t/a", "query": {"q": "hi"}}, "assert": {"status": 200}}]
    if refused:
        tests.append({"name": "refuses", "request": {"path": "/t/a", "query": {"q": "no"}}, "assert": {"status": 400}})
    return {"workflow.yaml": manifest(resources, tests)}


def test_prompt_model_and_host_are_shown_and_nothing_live_is_called_for_it(tmp_path):
    with stub_server(lambda request: {}) as old, stub_server(lambda request: {}) as new:
        before = asking(old.url) | {SETTINGS: settings_file({"edition": "v2.15", "stubs": [{"reply": "hi"}]})}
        exit_code, findings = pull_request(tmp_path, before, asking(new.url, "Tell all.", "large"))
        assert (len(old.seen), len(new.seen)) == (0, 1)
        assert (exit_code, changes(findings)) == (
            0,
            {
                "model of ask": ("small", "large"),
                "prompt of ask": ("Hello.\nBe brief.", "Hello.\nTell all."),
                "outgoing hosts": (old.address, new.address),
            },
        )
        messages = "\n".join(finding["message"] for finding in findings)
        assert "prompt of ask changed" in messages
        assert f'not compared for "asks": it needs the live API at {new.address}' in messages
        change(tmp_path, asking(old.url, check="true", refused=False))
        assert errors(compare(tmp_path)[1]) == ["may-loosen"]
        assert len(old.seen) == 1


def test_each_revision_replays_its_recordings_and_their_tokens_are_counted(tmp_path):
    def answer(request):
        usage = {"prompt_tokens": len(request.body), "completion_tokens": 2}
        return {"choices": [{"message": {"role": "assistant", "content": "hi"}}], "usage": usage}

    with stub_server(answer) as server:
        env = {"KDEPS_DEFAULT_BACKEND": "file", "KDEPS_LLM_BASE_URL": server.url}
        write(tmp_path, asking(server.url) | {SETTINGS: settings_file({"edition": "v2.15"})})
        assert kdeps_test(tmp_path, "run", "--recordings=record", **env).returncode == 0
        change(commit_all(tmp_path), asking(server.url, "Tell all that you know."))
        assert kdeps_test(tmp_path, "run", "--recordings=record", **env).returncode == 0
        requests = len(server.seen)
        findings = compare(tmp_path, **env)[1]
        assert len(server.seen) == requests
    assert [finding["change"]["part"] for finding in findings] == ["prompt of ask", "recorded tokens"]


def running(command):
    resources = [
        {"actionId": "work", "name": "Work", "exec": {"command": command}},
        {
            "actionId": "out",
            "name": "Out",
            "requires": ["work"],
            "apiResponse": {"response": {"said": "{{ get('work').stdout }}"}},
        },
    ]
    return {MANIFEST: manifest(resources, [{"name": "runs", "request": {"path": "/t/a"}, "assert": {"status": 200}}])}


def test_commands_run_in_a_copy_with_the_files_that_they_name(tmp_path):
    entry = {"edition": "v2.15", "setup": ["echo set-up >> log"]}
    before = running('echo case >> "$GITHUB_WORKSPACE/shop/log"; cat ../common/word')
    before |= {"common/word": "old", SETTINGS: settings_file(entry, "shop")}
    findings = pull_request(tmp_path, before, {"common/word": "new"}, GITHUB_WORKSPACE=str(tmp_path))[1]
    assert changes(findings) == {"GET /t/*: $.data.said": ('"old"', '"new"')}
    assert (tmp_path / "shop/log").read_text() == "set-up\ncase\n"
    assert git(tmp_path, "status", "--porcelain").split() == ["M", "common/word", "??", "shop/log"]


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("import urllib.request as r; r.urlopen('http://ADDRESS')", "it needs the live API"),
        (
            "import http.client as h; c = h.HTTPConnection('ADDRESS'); c.request('GET', '/'); c.getresponse()",
            "http.client",
        ),
    ],
)
def test_a_command_sends_no_request_for_the_comparison(tmp_path, code, reason):
    with stub_server(lambda request: {}) as server:
        command = f'python -c "{code.replace("ADDRESS", server.address)}"'
        before = running(command) | {SETTINGS: settings_file({"edition": "v2.15"}, "shop")}
        (finding,) = pull_request(tmp_path, before, running(f"{command}; true"))[1]
    assert (len(server.seen), finding["code"]) == (1, "not-compared")
    assert reason in finding["message"]


def test_a_stubs_demand_counts_as_an_assertion(tmp_path):
    def revision(prompt, **demand):
        stubs = [{"request": {"url": "https://api.example/data"}, "response": {"json": {}}}, {"reply": "hi", **demand}]
        return asking("https://api.example", prompt) | {SETTINGS: settings_file({"edition": "v2.15", "stubs": stubs})}

    findings = pull_request(tmp_path, revision("Be brief.", expect={"prompt": "brief"}), revision("Tell all."))[1]
    assert errors(findings) == ["removed-assertion"]


def test_a_lower_threshold_or_a_dropped_grader_that_hides_worse_answers_fails(tmp_path):
    def revision(replies, **keys):
        resources = [
            {"actionId": "ask", "name": "Ask", "chat": {"model": "small", "prompt": "Hello."}},
            {
                "actionId": "out",
                "name": "Out",
                "requires": ["ask"],
                "apiResponse": {"response": {"said": "{{ llm.response('ask') }}"}},
            },
        ]
        judges = [{"name": "tone", "graders": [{"kind": "contains", "pattern": "kind"}]}]
        case = {"name": "asks", "request": {"path": "/t/a"}, "assert": {"status": 200}, "repeat": 2, "judges": judges}
        stubs = [{"reply": reply, "times": 1} for reply in replies]
        return {"workflow.yaml": manifest(resources, [case | keys], v3=True), SETTINGS: settings_file({"stubs": stubs})}

    findings = pull_request(tmp_path, revision(["kind", "kind"]), revision(["kind", "rude"], threshold=0.5))[1]
    assert errors(findings) == ["removed-assertion"]
    findings = compare(change(tmp_path, revision(["kind", "rude"], judges=[])))[1]
    assert errors(findings) == ["removed-assertion"]
    assert changes(findings)['expectation of "asks"'] == ('judge tone contains "kind"', "")


def test_a_command_that_writes_to_a_shared_folder_runs_once(tmp_path):
    before = running("echo ran >> ~/log") | {SETTINGS: settings_file({"edition": "v2.15"}, "shop")}
    (finding,) = pull_request(tmp_path / "project", before, running("echo again >> ~/log"))[1]
    assert (finding["code"], (tmp_path / "project-home/log").read_text()) == ("not-compared", "again\n")


def test_an_untouched_workflow_is_not_run_again_nor_any_under_a_privileged_event(tmp_path):
    log = tmp_path / "log"
    root = tmp_path / "project"
    before = running('echo ran >> "$LOG"') | OTHER | {SETTINGS: settings_file({"edition": "v2.15"}, "shop")}
    assert pull_request(root, before, {"README": "words"}, LOG=str(log)) == (0, [])
    change(root, running('echo again >> "$LOG"'))
    assert run_report(root, "--base=main", GITHUB_EVENT_NAME="pull_request_target", LOG=str(log))[0].returncode == 1
    assert log.read_text() == "ran\n"


def test_the_cases_and_routes_of_a_base_that_does_not_load_still_count(tmp_path):
    before = files(("signed, amount", "signed, amonut"))
    after = files(HIGHER_LIMIT, (TOO_MANY, ""), ("/me, methods: [GET]", "/me, methods: [GET], public: true"))
    assert errors(pull_request(tmp_path, before, after)[1]) == ["made-public", "loosened"]
    assert errors(compare(change(tmp_path, files()))[1]) == []


UNTRIED = (
    "- actionId: out\n  name: Out\n  requires: [",
    "- {actionId: tool, name: Tool, exec: {command: git --version}}\n- actionId: out\n  name: Out\n  requires: [tool, ",
)


@pytest.mark.parametrize(
    ("replacements", "codes"),
    [
        ([OTHER_TOTAL, (TOTAL, "")], ["may-loosen"]),
        ([OTHER_TOTAL, (ORDER, "")], ["may-loosen"]),
        ([OTHER_TOTAL, ("equals: 12", "equals: 13"), ("name: order", "name: an order")], []),
        (
            [OTHER_TOTAL, (TOTAL, TOTAL.replace("12", "13")), ("      - {path: /me, methods: [GET]}\n", ""), (ME, "")],
            [],
        ),
        ([(ORDER, "")], []),
    ],
)
def test_a_check_that_cannot_be_tried_may_not_go_with_a_change_of_the_workflow(tmp_path, replacements, codes):
    before = files(UNTRIED) | {SETTINGS: settings_file({"edition": "v2.15"}, "shop")}
    assert errors(pull_request(tmp_path, before, files(UNTRIED, *replacements))[1]) == codes


@pytest.mark.parametrize(
    ("before", "after", "part"),
    [
        ({}, {"stubs": [{"resource": "signed", "output": {}}]}, "resource signed"),
        ({"engine": "both"}, {"engine": "builtin"}, "engine"),
        ({}, {"vary": [{"text": ".+"}]}, "vary"),
    ],
)
def test_settings_that_ask_less_of_a_workflow_fail(tmp_path, before, after, part):
    base = files() | {"shop/kdeps-test.recordings.yaml": "version: 2\ncases: {}\n"}
    base[SETTINGS] = settings_file({"edition": "v2.15", **before}, "shop")
    findings = pull_request(tmp_path, base, {SETTINGS: settings_file({"edition": "v2.15", **after}, "shop")})[1]
    assert [(each["code"], each["change"]["part"]) for each in findings] == [("lowered-gate", part)]
