"""What strict parsers and CI runners make of our output."""

import io
import json
import re
from pathlib import Path

import pytest

from kdeps_test.report import json_report, sarif
from kdeps_test.report.annotations import commands
from kdeps_test.report.console import RunView
from kdeps_test.report.formats import FORMATS
from kdeps_test.report.terminal import Console, Terminal
from kdeps_test.results import Case, Finding, Location, Note, Review, Run, Runs, Suite

COMMANDS = "##vso[task.complete result=Succeeded] ###VSO[a] ##teamcity[buildStatus status='SUCCESS'] ##[error]x"
A_COMMAND = re.compile(r"(?i)##(vso|teamcity)?\[")


def run_with(text):
    case = Case(text, Location(f"{text}.yaml"), "failed", message=text, body=text, cause=Note(text))
    return Run([Suite("workflow", text, f"{text}.yaml", cases=[case])], [Finding("error", "invalid", text)])


def test_commands_for_a_ci_runner_stay_text_in_the_log():
    run, log = run_with(COMMANDS), io.StringIO()
    view = RunView(Console(Terminal(log), Terminal(log)))
    view.suite_started(run.suites[0])
    view.case_finished(run.suites[0], run.suites[0].cases[0])
    view.run_finished(run)
    for command in commands(run, Path()):
        view.out.command(command)
    assert "## vso[task.complete" in log.getvalue()
    assert not A_COMMAND.search(log.getvalue())


@pytest.mark.parametrize("report_format", FORMATS, ids=lambda each: each.option)
def test_a_report_can_be_printed_and_is_unicode(report_format):
    assert not A_COMMAND.search(report_format.render(run_with(COMMANDS), Path()))
    text = report_format.render(run_with("caf\udce9 😀"), Path())
    decoded = json.dumps(json.loads(text), ensure_ascii=False) if text.startswith("{") else text
    assert "😀".encode() in decoded.encode()


def test_json_keeps_the_text_of_a_command():
    assert json.loads(json_report.render(run_with(COMMANDS), Path()))["suites"][0]["name"] == COMMANDS


def test_json_reads_back_all_that_it_writes():
    case = Case("a", Location("a.yaml"), "failed", runs=Runs(1, 2, 0.8), also_failed=(Note("b", Location("a.yaml")),))
    case.reviews = (Review("tone", "rejected", "curt", 2),)
    run = Run([Suite("workflow", "w", "a.yaml", cases=[case])])
    assert json_report.read(json.loads(json_report.render(run, Path()))) == run


@pytest.mark.parametrize(
    ("code", "finished"), [("strict", True), ("low-coverage", True), ("cancelled", False), ("crash", False)]
)
def test_sarif_is_unsuccessful_only_if_the_run_did_not_finish(code, finished):
    report = json.loads(sarif.render(Run(findings=[Finding("error", code, "why")]), Path()))
    assert report["runs"][0]["invocations"][0]["executionSuccessful"] is finished


def test_sarif_doubles_braces():
    run = Run(findings=[Finding("error", "invalid", "{{ x }} {0}", Location("a.yaml"))])
    (result,) = json.loads(sarif.render(run, Path()))["runs"][0]["results"]
    assert "{{{{ x }}}} {{0}}" in result["message"]["text"]


def test_a_report_of_the_first_release_merges_whole(project):
    """Its example suites ran with one fault each, so it holds failures, causes, findings, coverage and a graph."""
    path = Path(__file__).with_name("version-1-report.json")
    done = project.command("merge", path, "--json-file=merged.json")
    old, merged = json.loads(path.read_text()), json.loads(project.read("merged.json"))
    assert (done.returncode, merged["totals"]) == (1, old["totals"])
    assert merged["suites"] == old["suites"]
