"""When the settings narrow a run, every report says what was left out."""

import pytest
from support.policies import cases_text, policy_text
from support.workflows import manifest, settings_file

FILES = {
    "a/p.yaml": policy_text({"mcp": {"deny": ["slack"]}}),
    "a/p.tests.yaml": cases_text(("mcp", "slack/first", "deny"), ("mcp", "slack/second", "deny")),
    "b/workflow.yaml": manifest(tests=[{"name": "third", "request": {"path": "/t/a"}, "assert": {"status": 200}}]),
}
REPORTS = {"--junit-file": "r.xml", "--sarif-file": "r.sarif", "--summary-file": "r.md"}


def notices(report):
    return [finding["message"] for finding in report["findings"] if finding["code"] == "left-out"]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"exclude": ["b"]}, "`exclude` in the settings left out 1 file: b/workflow.yaml"),
        ({"paths": ["a"]}, "`paths` in the settings left out 1 file: b/workflow.yaml"),
        (
            {"policy": "a/p.yaml", "cases": "a/p.tests.yaml"},
            "`policy` in the settings left out 1 file: b/workflow.yaml",
        ),
        (
            {"filter": "first"},
            '`filter` in the settings left out 2 cases: "mcp slack/second" in a/p.tests.yaml, '
            '"third" in b/workflow.yaml',
        ),
    ],
)
def test_every_report_names_what_was_left_out(project, options, said):
    project.write({**FILES, "kdeps-test.yaml": settings_file(ignore=["left-out"], **options)})
    done, report = project.run(*(word for pair in REPORTS.items() for word in pair))
    assert (done.returncode, notices(report)) == (0, [said])
    for text in (done.stdout, *map(project.read, REPORTS.values())):
        assert "in the settings left out" in text


def test_a_shard_in_the_settings_names_the_other_suites(project):
    project.write({**FILES, "kdeps-test.yaml": settings_file(shard="1/9999")})
    assert notices(project.run()[1]) == ["`shard` in the settings left out 2 suites: a/p.tests.yaml, b/workflow.yaml"]


@pytest.mark.parametrize(
    ("options", "arguments"),
    [
        ({"paths": ["a", "b"], "exclude": ["vendor"]}, []),
        ({}, ["a", "-k", "first"]),
        ({"paths": ["a"]}, ["--only=policy"]),
    ],
)
def test_nothing_is_said_if_the_settings_hid_nothing(project, options, arguments):
    done, report = project.write({**FILES, "kdeps-test.yaml": settings_file(**options)}).run(*arguments)
    assert (done.returncode, notices(report)) == (0, [])
