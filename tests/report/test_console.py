"""What `run` prints: short and long runs, notes, large values and `--verbose`."""

import pytest
from support.policies import cases_text, policy_text
from support.workflows import manifest, settings_file

from kdeps_test.report.diffs import diff

TWO_ROUTES = """
    - {actionId: a, name: A, validations: {routes: [/t/a]}, apiResponse: {response: first}}
    - {actionId: b, name: B, validations: {routes: [/t/b]}, apiResponse: {response: second}}
    - actionId: out
      name: Out
      requires: [a, b]
      apiResponse:
        response:
          value: "{{ %s }}"
    """


def policies(sizes, last_expects="deny"):
    files = {}
    for number, size in enumerate(sizes):
        cases = [("mcp", f"slack/{each}", "deny") for each in range(size - 1)] + [("mcp", "slack/last", last_expects)]
        files[f"p{number}.yaml"] = policy_text({"mcp": {"deny": ["slack/*"]}}, f"p{number}")
        files[f"p{number}.tests.yaml"] = cases_text(*cases)
    return files


def case(name="it", path="/t/a", headers=None, **checks):
    return {"name": name, "request": {"path": path, "headers": headers or {}}, "assert": {"status": 200, **checks}}


def value_is(expected):
    return {"jsonPath": [{"path": "$.data.value", "equals": expected}]}


@pytest.mark.parametrize(("sizes", "flags", "listed"), [((25, 25), (), 50), ((25, 26), (), 0), ((51,), ("-v",), 51)])
def test_only_a_run_of_up_to_50_cases_lists_those_that_pass(project, sizes, flags, listed):
    done = project.write(policies(sizes)).command("run", *flags)
    assert (done.stdout.count("PASS"), done.stdout.splitlines()[-1]) == (listed, f"{sum(sizes)} passed, 0 failed")


def test_a_long_run_has_a_line_for_each_suite_and_whole_failures(project):
    lines = project.write(policies((30, 30), last_expects="ask")).command("run").stdout.splitlines()
    assert [line.rpartition(": ")[2] for line in lines if line.startswith("policy ")] == ["29 passed, 1 failed"] * 2
    assert [line.split(":")[1] for line in lines if line.startswith("        cause:")] == [" p0.yaml", " p1.yaml"]


def test_notes_leave_out_other_routes_unless_the_cause_needed_them(project):
    either = manifest(TWO_ROUTES % "(get('b') ?? get('a')).data", [case(body=value_is("other"))])
    printed = project.write(either).command("run").stdout
    assert ('resource "a" ran' in printed, 'resource "b"' in printed, "'b') found" in printed) == (True, False, False)
    printed = project.write(manifest(TWO_ROUTES % "get('b').data", [case()])).command("run").stdout
    assert 'resource "b" was skipped by validations.routes' in printed
    assert printed.count('resource "out" failed') == 1


def test_one_cause_is_told_once(project):
    cases = [case(f"case {number}") for number in range(3)]
    printed = project.write(manifest(TWO_ROUTES % "get('b').data", cases)).command("run").stdout
    assert (printed.count("cannot read `data` of nil"), printed.count('the same as for "case 0"')) == (1, 2)
    assert printed.count("expected status 200, got 500") == 3


def test_a_large_value_is_shown_as_a_diff_even_past_the_cut(project):
    actual = {f"key{number:03}": f"value {number}" for number in range(400)} | {"password": "hunter2-hunter2"}
    expected = actual | {"key399": "another"}
    resources = [{"actionId": "out", "name": "Out", "apiResponse": {"response": {"value": actual}}}]
    done, report = project.write(manifest(resources, [case(body=value_is(expected))])).run()
    assert '-   "key399": "another",\n          +   "key399": "value 399",' in done.stdout
    assert ("value 200" in done.stdout, "hunter2" in done.stdout, len(done.stdout) < 1500) == (False, False, True)
    assert '"key399": "another"' in report["suites"][0]["cases"][0]["diff"]


def test_a_diff_shows_the_part_of_a_long_line_that_differs():
    removed, added = diff("x" * 5000 + "old" + "y" * 5000, "x" * 5000 + "new" + "y" * 5000).splitlines()
    assert ("xold" in removed, "xnew" in added, len(added) < 400) == (True, True, True)


@pytest.mark.parametrize(("headers", "is_told"), [({}, False), ({"Authorization": "Bearer the-real-token"}, True)])
def test_the_throwaway_token_is_told_only_with_a_refusal(project, headers, is_told):
    project.write(manifest(tests=[case(headers=headers, body=value_is(1))]))
    done = project.command("run", "--summary-file=summary.md", KDEPS_API_AUTH_TOKEN=None)
    assert (done.returncode, "throwaway" in done.stdout) == (1, is_told)
    assert ("throwaway" in project.read("summary.md")) == is_told


def test_verbose_shows_all_that_a_passing_case_did_without_its_secrets(project):
    resources = """
        - {actionId: other, name: Other, validations: {routes: [/t/other]}, apiResponse: {response: 1}}
        - actionId: account
          name: Account
          httpClient: {method: GET, url: "https://crm.example/kim", headers: {X-Api-Key: crm-key-5f2a9c}}
        - {actionId: ask, name: Ask, chat: {model: "llama3.2:1b", prompt: "Greet {{ get('who') }}"}}
        - actionId: out
          name: Out
          requires: [other, account, ask]
          apiResponse: {response: {filler: "{{ repeat('x', 5000) }}", last: the end}}
        """
    request = {"method": "POST", "path": "/t/a", "body": {"who": "Kim", "password": "pass-7d1e44"}}
    account = {
        "request": {"url": "https://crm.example/kim"},
        "response": {"json": {"token": "tok-93bb07a1", "plan": "gold"}},
    }
    stubs = [account, {"reply": "Hello"}]
    files = {
        "workflow.yaml": manifest(resources, [{"name": "it", "request": request, "assert": {"status": 200}}]),
        "kdeps-test.yaml": settings_file({"stubs": stubs}),
    }
    done = project.write(files).command("run", "-v", "--json-file=report.json", KDEPS_API_AUTH_TOKEN="api-3c8d10ee")
    assert done.returncode == 0, done.stdout
    for shown in ("request: POST /t/a", '"who": "Kim"', "call: GET https://crm.example/kim", '"plan": "gold"'):
        assert shown in done.stdout
    for shown in ('output: resource "ask" ran', "Greet Kim", "answer: 200", "x" * 5000, '"last": "the end"'):
        assert shown in done.stdout
    for hidden in ("pass-7d1e44", "crm-key-5f2a9c", "tok-93bb07a1", "api-3c8d10ee", 'resource "other"'):
        assert hidden not in done.stdout
    assert "Greet Kim" not in project.read("report.json") + project.command("run").stdout
