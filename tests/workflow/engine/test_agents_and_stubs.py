"""Agencies and stubs for resources, under the commands. kdeps' own answers are in the conformance data."""

import pytest
from support.command import cases_of, findings_of, kdeps_test, run_report, write
from support.project import line_of
from support.workflows import manifest, settings_file

AGENCY = "apiVersion: kdeps.io/v1\nkind: Agency\nmetadata: {name: all, targetAgentId: shop}\n"
CALLS = """
    - {actionId: call, name: Call, agent: {name: back, params: {n: "{{ get('n') }}"}}}
    - {actionId: out, name: Out, requires: [call], apiResponse: {response: "{{ output('call') }}"}}
"""
BACK = """
    - actionId: out
      name: Out
      validations: {check: ["get('n') != 0"], error: {code: 422, message: zero}}
      apiResponse:
        response: "{{ get('n') * 2 }}" # here
"""


def case(name, body, equals):
    checks = {"status": 200, "body": {"jsonPath": [{"path": "$.data", "equals": equals}]}}
    return {"name": name, "request": {"method": "POST", "path": "/t", "body": body}, "assert": checks}


@pytest.fixture
def agency(tmp_path):
    front = manifest(CALLS, [case("doubles", {"n": 2}, 4), case("breaks", {}, 4)])
    files = {"agents/shop/workflow.yaml": front, "agents/back/workflow.yaml": manifest(BACK, name="back")}
    write(tmp_path, {"agency.yaml": AGENCY, **files})
    return tmp_path


def test_a_call_reaches_the_sibling_with_its_causes_and_coverage(agency):
    _, report = run_report(agency)
    doubles, breaks = cases_of(report)
    assert (doubles["status"], breaks["status"]) == ("passed", "failed")
    cause = breaks["cause"]
    assert (cause["file"], cause["line"]) == ("agents/back/workflow.yaml", line_of(agency / cause["file"]))
    assert cause["message"].startswith('resource "out" of agent "back" failed')
    [suite] = [suite for suite in report["suites"] if suite["cases"]]
    reached = {target["name"]: target["reached"] for target in suite["coverage"]["targets"]}
    assert (reached["back/out"], reached["back/out check[0] failed"]) == (True, False)


def test_without_an_agency_the_call_is_an_error_of_the_case(agency):
    (agency / "agency.yaml").unlink()
    doubles, _ = cases_of(run_report(agency)[1])
    assert doubles["status"] == "error"
    assert "no agency.yaml above this workflow" in doubles["message"]


def test_workflow_test_refuses_the_agency_and_runs_an_agent_alone(agency):
    refused = kdeps_test(agency, "workflow", "test", ".", KDEPS_API_AUTH_TOKEN="token")
    alone = kdeps_test(agency, "workflow", "test", "agents/shop", KDEPS_API_AUTH_TOKEN="token")
    assert (refused.returncode, alone.returncode) == (1, 1)
    assert "is an agency" in refused.stdout + refused.stderr
    assert "doubles: expected status 200, got 500" in alone.stdout


def test_an_agent_of_v3_does_not_load_beside_one_of_v2(agency):
    write(agency, {"agents/back/workflow.yaml": manifest(BACK, name="back", v3=True)})
    [refused] = cases_of(run_report(agency / "agents/shop")[1])
    assert refused["message"].startswith("failed to index agents: ")


def test_an_agent_that_calls_itself_ends_at_our_limit(agency):
    write(agency, {"agents/back/workflow.yaml": manifest(CALLS, name="back")})
    assert "nest deeper than the limit" in cases_of(run_report(agency)[1])[0]["message"]


def test_a_stub_can_name_a_resource_of_a_sibling(agency):
    stubs = [{"resource": "back/out", "output": 4}]
    write(agency, {"kdeps-test.yaml": settings_file({"stubs": stubs}, "agents/shop")})
    assert [each["status"] for each in cases_of(run_report(agency)[1])] == ["passed", "passed"]


BROWSES = [
    {
        "actionId": "page",
        "name": "Page",
        "items": ["a", "b"],
        "component": {"name": "browser", "with": {"url": "{{ get('item') }}"}},
        "onError": {"action": "continue", "fallback": [{"title": "none"}]},
    },
    {
        "actionId": "out",
        "name": "Out",
        "requires": ["page"],
        "apiResponse": {"response": "{{ map(get('page'), .title) }}"},
    },
]


def browse(root, wanted, **entry):
    cases = [case(name, {}, titles) for name, titles in wanted.items()]
    write(root, {"workflow.yaml": manifest(BROWSES, cases, v3=True), "kdeps-test.yaml": settings_file(entry)})
    _, report = run_report(root)
    return [(each["status"], each.get("message", "")) for each in cases_of(report)], findings_of(report)


def test_a_stub_stands_in_for_what_is_not_built_and_the_report_says_so(tmp_path):
    tea = {"resource": "page", "output": {"title": "Tea"}}
    by_case = {
        "in turn": {"stubs": [tea | {"times": 1}, {"resource": "page", "output": {"title": "Mate"}}]},
        "fails": {"stubs": [{"resource": "page", "error": "no such page"}]},
        "miscounted": {"stubs": [tea | {"times": 1}]},
    }
    wanted = {"all": ["Tea", "Tea"], "in turn": ["Tea", "Mate"], "fails": ["none"], "miscounted": ["Tea", "Tea"]}
    verdicts, findings = browse(tmp_path, wanted, stubs=[tea], cases=by_case)
    assert verdicts == [*[("passed", "")] * 3, ("failed", 'stub: expected 1 run of "page", got 2')]
    assert {finding["file"] for finding in findings if finding["code"] == "resource-stubbed"} == {"kdeps-test.yaml"}


@pytest.mark.parametrize(
    ("stub", "message"),
    [
        ({"resource": "pgae", "output": 1}, 'the workflow has no resource "pgae"'),
        ({"resource": "page"}, "one of `output` and `error`"),
        ({"resource": "page", "output": 1, "expect": {"url": "*"}}, "at most `times` besides"),
    ],
)
def test_a_faulty_stub_stops_the_suite_before_anything_runs(tmp_path, stub, message):
    [(status, said)], _ = browse(tmp_path, {"any": []}, stubs=[stub])
    assert status == "error"
    assert message in said
