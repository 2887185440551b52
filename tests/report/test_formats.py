"""Each report, read back by a parser that its consumers use."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import cmarkgfm
import jsonschema
import junitparser
import pytest
from bs4 import BeautifulSoup
from sarif import loader as sarif_loader
from support.command import REPOSITORY, cases_of, kdeps_test, write
from support.projects import FAILING_POLICY, PASSING_POLICY, POLICY, policy_cases, under, workflow

from kdeps_test.report import json_report, junit, summary
from kdeps_test.results import Case, Location, Run, Suite

FOLDER = "my dir, 50% é"
NAME = "a | b `c` *d* <img src=x> [e](f) & ::g"
REPORTS = ("--junit-file=r.xml", "--json-file=r.json", "--sarif-file=r.sarif", "--summary-file=r.md")
RESOURCES = """
    - actionId: out
      name: out
      requires: ['load"]--> x']
      apiResponse: {response: {ok: true}}
    - actionId: 'load"]--> x'
      name: load
      requires: [first]
      apiResponse: {response: "{{ 1 + get('missing') }}"}
    - actionId: unused
      name: unused
      apiResponse: {response: 1}
    - {actionId: first, name: first, apiResponse: {response: 1}}
    """


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    cases = policy_cases(
        ("same", "deny", "deny"), ("same", "deny", "deny"), (NAME, "deny", "ask"), ("last", "ask", "ask")
    )
    files = under(FOLDER, {"v1.2.yaml": POLICY, "v1.2.tests.yaml": cases})
    files |= {"api/workflow.yaml": workflow(RESOURCES), "broken/workflow.yaml": workflow() + "\toops"}
    root = write(tmp_path_factory.mktemp("reports"), files)
    assert kdeps_test(root, "run", "--fail-fast", *REPORTS).returncode == 1
    return root


def test_json_fits_its_schema_and_the_contract(reports):
    report = json.loads((reports / "r.json").read_text())
    jsonschema.validate(report, json.loads((REPOSITORY / "src/kdeps_test/schemas/report.json").read_text()))
    assert (report["version"], report["exitCode"], report["exitReasons"]) == (1, 1, ["mismatch", "invalid"])
    assert report["totals"] == {"passed": 2, "failed": 2, "errors": 1, "skipped": 1, "warnings": 1}
    file, (first, second, failed, *_) = f"{FOLDER}/v1.2.tests.yaml", cases_of(report)
    assert [first["id"], second["id"]] == [f"{file}::same", f"{file}::same (2)"]
    expected = {"name": NAME, "file": file, "line": 10, "expected": "ask", "actual": "deny", "rule": "mcp.deny[0]"}
    assert {key: failed[key] for key in expected} == expected
    assert (failed["cause"]["file"], failed["cause"]["line"]) == (f"{FOLDER}/v1.2.yaml", 8)


def test_junit_has_true_counters_and_unique_stable_names(reports):
    root = ElementTree.parse(reports / "r.xml").getroot()
    assert [root.get(counter) for counter in ("tests", "failures", "errors", "skipped")] == ["6", "2", "1", "1"]
    assert all(re.fullmatch(r"\d+\.\d{6}", element.get("time")) for element in (root, *root, *root.iter("testcase")))
    suites = junitparser.JUnitXml.fromfile(str(reports / "r.xml"))
    assert [(case.classname, case.name, [type(r).__name__ for r in case.result]) for s in suites for case in s] == [
        (f"policy.{FOLDER}/v1_2", "same", []),
        (f"policy.{FOLDER}/v1_2", "same (2)", []),
        (f"policy.{FOLDER}/v1_2", NAME, ["Failure"]),
        (f"policy.{FOLDER}/v1_2", "last", ["Skipped"]),
        ("workflow.api/workflow", "answers", ["Failure"]),
        ("workflow.broken/workflow", "(load)", ["Error"]),
    ]
    assert root.find(".//failure").text.endswith(f"at ({FOLDER}/v1.2.tests.yaml:10:5)")


@pytest.mark.parametrize(
    ("message", "attribute", "text"),
    [
        ("", "failed", "failed"),
        ("a\ufffe\uffff\ud800\x00", r"a\ufffe\uffff\ud800\x00", r"a\ufffe\uffff\ud800\x00"),
        ("\x1b[31mred\x1b[0m", "red", "red"),
        ("one\ntwo", "one", "one\ndetail: two"),
    ],
)
def test_junit_survives_the_faults_of_its_library(message, attribute, text):
    case = Case("name", Location("c.yaml", 3, 5), "failed", seconds=0.0, message=message)
    root = ElementTree.fromstring(junit.render(Run([Suite("policy", "p", "c.yaml", cases=[case])]), Path()).encode())
    (failure,) = root.iter("failure")
    assert (failure.get("message"), failure.text) == (attribute, f"{text}\nat (c.yaml:3:5)")
    assert [element.get("time") for element in (root, root[0], root.find(".//testcase"))] == ["0.000001"] * 3


def test_junit_is_red_when_only_a_gate_failed(tmp_path):
    kdeps_test(write(tmp_path, PASSING_POLICY), "run", "--min-coverage", "100", *REPORTS)
    assert ElementTree.parse(tmp_path / "r.xml").getroot().get("errors") == "1"


def test_sarif_has_the_failures_at_their_lines(reports):
    records = sarif_loader.load_sarif_file(str(reports / "r.sarif")).get_records()
    assert [(record["Code"], record["Location"], record["Line"]) for record in records] == [
        ("invalid", "broken/workflow.yaml", 19),
        ("mismatch", "my%20dir%2C%2050%25%20%C3%A9/v1.2.tests.yaml", 10),
        ("mismatch", "api/workflow.yaml", 26),
    ]


def test_sarif_of_a_passing_run_has_no_results(tmp_path):
    kdeps_test(write(tmp_path, PASSING_POLICY), "run", *REPORTS)
    assert json.loads((tmp_path / "r.sarif").read_text())["runs"][0]["results"] == []


def test_the_summary_shows_users_text_as_text(reports):
    unsafe = cmarkgfm.Options.CMARK_OPT_UNSAFE
    page = BeautifulSoup(
        cmarkgfm.github_flavored_markdown_to_html((reports / "r.md").read_text(), unsafe), "html.parser"
    )
    assert NAME in [strong.text for strong in page.select("strong")]
    assert page.select("img, a, em") == []
    assert [cell.text for cell in page.select("tbody tr")[0].select("td")][1::2] == [
        f"{FOLDER}/v1.2.tests.yaml against {FOLDER}/v1.2.yaml",
        "2",
        "0",
        "1 of 2",
    ]
    assert f"{FOLDER}/v1.2.yaml:10: rule mcp.ask[0]" in page.select("details details")[0].text
    assert page.select_one("[lang=mermaid]").text.splitlines()[1:7] == [
        '  n0["out (never ran)"]:::neverran',
        '  n1["load#34;#93;--#62; x (failed)"]:::failed',
        '  n2["unused (never ran)"]:::neverran',
        '  n3["first"]',
        "  n1 --> n0",
        "  n3 --> n1",
    ]


def test_the_summary_is_cut_between_cases_to_the_room_that_is_left(tmp_path):
    cases = [Case(f"é{n}", Location("c.yaml", n + 1), "failed", message="```" + "é" * 2000) for n in range(400)]
    text = summary.render(Run([Suite("policy", "p", "c.yaml", cases=cases)]), Path())
    assert summary.MOST_BYTES - 5000 < len(text.encode()) <= summary.MOST_BYTES
    assert re.search(r"Left out for lack of space:\*\* \d+ failures, 1 suite\.", text)
    crowded = write(tmp_path, {**FAILING_POLICY, "summary": "x" * (summary.MOST_BYTES - 500)}) / "summary"
    kdeps_test(tmp_path, "run", GITHUB_ACTIONS="true", GITHUB_STEP_SUMMARY=str(crowded))
    assert crowded.stat().st_size <= summary.MOST_BYTES
    assert "kdeps-test failed: 1 case failed" in crowded.read_text()


def test_json_keeps_an_empty_expectation_or_answer():
    case = Case("name", Location("c.yaml"), "failed", expected="", actual="", body="")
    (entry,) = cases_of(json.loads(json_report.render(Run([Suite("workflow", "w", "c.yaml", cases=[case])]), Path())))
    assert [entry.get(name) for name in ("expected", "actual", "body", "help")] == ["", "", "", None]
