"""Every kind of file, as people really save it, through `run` so that discovery sees it too."""

import sys
import textwrap

import pytest
from support.command import cases_of, kdeps_test, run_report, write
from support.project import line_of
from support.projects import FAILING_POLICY, under, workflow

FILES = {
    **FAILING_POLICY,
    "workflow.yaml": workflow().replace("status: 200", "status: 201"),
    "kdeps-test.yaml": "version: 1\nworkflows:\n  .: {edition: v2.15}\n",
}
READABLE = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "end-marker": lambda text: f"{text}...\n".encode(),
    "indented": lambda text: textwrap.indent(text, "  ").encode(),
    "no-last-line-feed": lambda text: text.rstrip().encode(),
    "quoted-keys": lambda text: text.replace("apiVersion:", '"apiVersion":').replace("tests:", "'tests':").encode(),
}
REFUSED = {
    "UTF-16": lambda text: text.encode("utf-16"),
    "Latin-1": lambda text: f"# café\n{text}".encode("latin-1"),
    "a tab": lambda text: text.replace("\n  ", "\n\t").encode(),
    "no-break space": lambda text: text.replace(": ", ":\xa0", 1).encode(),
    "Markdown code fence": lambda text: f"```yaml\n{text}```\n".encode(),
}


def test_each_form_gives_the_same_failures_at_the_same_lines(tmp_path):
    for form, save in READABLE.items():
        write(tmp_path / form, {name: save(text) for name, text in FILES.items()})
    report = run_report(tmp_path)[1]
    wrong = {"baseline.tests.yaml": "expect: ask", "workflow.yaml": "status:"}
    wrong_lines = {name: line_of(FILES[name], text) for name, text in wrong.items()}
    assert {(case["file"], case["line"]) for case in cases_of(report) if case["status"] != "passed"} == {
        (f"{form}/{name}", line) for form in READABLE for name, line in wrong_lines.items()
    }
    assert {suite["edition"] for suite in report["suites"] if suite["kind"] == "workflow"} == {"v2.15"}


def test_a_form_that_cannot_be_read_is_found_and_its_cause_is_named(tmp_path):
    names = ("baseline.yaml", "baseline.tests.yaml", "workflow.yaml")
    for cause, save in REFUSED.items():
        for name in names:
            write(tmp_path / cause / name, {**FILES, name: save(FILES[name])})
    invalid = {case["file"]: case["message"] for case in cases_of(run_report(tmp_path)[1]) if case.get("invalid")}
    assert invalid.keys() == {f"{cause}/{name}/{name}" for cause in REFUSED for name in names}
    assert [file for file, message in invalid.items() if file.partition("/")[0] not in message] == []


@pytest.mark.skipif(sys.platform == "darwin", reason="its file system takes only UTF-8 names")
def test_a_folder_name_that_is_no_text_stays_on_one_line(tmp_path):
    write(tmp_path, under("a\udcff\n::error::b", FILES))
    reports = [f"--{name}-file={name}" for name in ("junit", "json", "sarif", "summary")]
    done = kdeps_test(tmp_path, "run", *reports)
    assert done.stdout.splitlines()[-1] == "1 passed, 2 failed"
    for said in (done.stdout, (tmp_path / "junit").read_text(), (tmp_path / "summary").read_text()):
        assert r"a\udcff\n::error::b/baseline.yaml:8" in said
    assert "a%FF%0A%3A%3Aerror%3A%3Ab/workflow.yaml" in (tmp_path / "sarif").read_text()
