import pytest
from support.command import cases_of, findings_of, run_report, write
from support.project import line_of
from support.projects import FAILING_POLICY, PASSING_POLICY, POLICY, policy_cases, under, workflow

from kdeps_test.config.ignores import Ignores
from kdeps_test.config.settings import Settings
from kdeps_test.results import Finding, Location

REPEATING_POLICY = POLICY.replace("    - slack\n", "    - slack\n    - slack{comment}\n")


def test_a_flag_beats_the_settings_which_beat_the_default(tmp_path):
    cases = policy_cases(("first", "deny", "ask"), ("second", "deny", "deny"))
    write(
        tmp_path,
        {"baseline.yaml": POLICY, "baseline.tests.yaml": cases, "kdeps-test.yaml": "version: 1\nfail-fast: true"},
    )
    assert [case["status"] for case in cases_of(run_report(tmp_path)[1])] == ["failed", "skipped"]
    assert [case["status"] for case in cases_of(run_report(tmp_path, "--fail-fast=false")[1])] == ["failed", "passed"]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("base: main", "cannot be in the settings"),
        ("allow-loosening: true", "cannot be in the settings"),
        ("json-file: x.json", "cannot be in the settings"),
        ("stict: true", "did you mean `strict`?"),
        ("strict: yes", "must be true or false"),
        ("shard: 3/2", "like 2/4"),
        ("workflows: {gone: {}}", "gone, which does not exist"),
        ("workflows: {.: {}}", "holds no workflow.yaml"),
        ("workflows: {.: {stubs: [1]}}", 'workflows.".".stubs[0] is 1'),
        ("policy: baseline.yaml", "give both or neither"),
    ],
)
def test_bad_settings_stop_the_run_at_their_line(tmp_path, line, said):
    done, report = run_report(write(tmp_path, {**PASSING_POLICY, "kdeps-test.yaml": f"version: 1\n{line}\n"}))
    assert (done.returncode, report["exitReasons"]) == (1, ["invalid"])
    assert "kdeps-test.yaml:2: " in done.stdout
    assert said in done.stdout


def test_pairs_and_exclusions(tmp_path):
    settings = "exclude: ['**/fixtures']\npolicies:\n  checks/all.yaml: {policy: rules/p.yaml}\n"
    files = {
        "rules/p.yaml": POLICY,
        "checks/all.yaml": PASSING_POLICY["baseline.tests.yaml"],
        "kdeps-test.yaml": settings,
    }
    write(tmp_path, files | under("deep/fixtures", FAILING_POLICY))
    done, report = run_report(tmp_path, "--strict")
    assert (done.returncode, [suite["file"] for suite in report["suites"]]) == (0, ["checks/all.yaml"])
    assert run_report(tmp_path, "deep/fixtures")[1]["exitReasons"] == ["mismatch"]


@pytest.mark.parametrize(
    ("comment", "settings", "codes"),
    [
        ("", "", ["duplicate-pattern", "strict"]),
        ("  # kdeps-test: ignore[untested]", "", ["duplicate-pattern", "strict"]),
        ("  # kdeps-test: ignore[untested, duplicate-pattern]", "", []),
        ("", "ignore: [duplicate-pattern]", []),
    ],
)
def test_silencing_a_warning(tmp_path, comment, settings, codes):
    files = {**PASSING_POLICY, "baseline.yaml": REPEATING_POLICY.format(comment=comment), "kdeps-test.yaml": settings}
    done, report = run_report(write(tmp_path, files), "--strict")
    assert ([finding["code"] for finding in findings_of(report)], done.returncode) == (codes, int(bool(codes)))


@pytest.mark.parametrize(
    ("comment", "settings", "file", "advice"),
    [
        ("  # kdeps-test: ignore[duplicate-patern]", "", "baseline.yaml", "did you mean `duplicate-pattern`?"),
        ("", "ignore: [duplicated-rule-pattern]", "kdeps-test.yaml", "the nearest code is `duplicate-pattern`"),
    ],
)
def test_a_code_that_does_not_exist_is_an_error(tmp_path, comment, settings, file, advice):
    files = {**PASSING_POLICY, "baseline.yaml": REPEATING_POLICY.format(comment=comment), "kdeps-test.yaml": settings}
    report = run_report(write(tmp_path, files))[1]
    (finding,) = report["findings"]
    assert (report["exitReasons"], finding["file"]) == (["unknown-code"], file)
    assert finding["line"] == line_of(files[file], "ignore")
    assert advice in finding["help"]


def test_settings_beside_a_suite_give_its_entry_but_no_options(tmp_path):
    nested = "fail-fast: true\nworkflows:\n  .: {edition: v2.15}\n"
    write(tmp_path, {"a/workflow.yaml": workflow(), "a/kdeps-test.yaml": nested, "b/workflow.yaml": workflow()})
    report = run_report(tmp_path)[1]
    assert report["exitReasons"] == ["nested-option"]
    assert run_report(tmp_path, "b")[0].returncode == run_report(tmp_path, "a/workflow.yaml")[0].returncode == 0
    assert [suite["edition"] for suite in report["suites"]] == ["v2.15", "v2"]
    assert [(finding["code"], finding["file"]) for finding in report["findings"]] == [
        ("nested-option", "a/kdeps-test.yaml")
    ]
    assert [suite["edition"] for suite in run_report(tmp_path, "--edition", "v2")[1]["suites"]] == ["v2", "v2"]


def test_an_option_in_settings_that_stand_above_no_suite_is_an_error_unless_they_are_excluded(tmp_path):
    write(tmp_path, {**PASSING_POLICY, "ci/kdeps-test.yaml": "min-coverage: 100"})
    assert run_report(tmp_path)[1]["exitReasons"] == ["nested-option"]
    assert run_report(write(tmp_path, {"kdeps-test.yaml": "exclude: [ci]"}))[1]["exitReasons"] == []


def test_min_coverage_pools_the_suites_of_one_policy(tmp_path):
    write(tmp_path, PASSING_POLICY)
    done, report = run_report(tmp_path, "--min-coverage", "51")
    assert (done.returncode, report["exitReasons"]) == (1, ["min-coverage"])
    assert [(finding["file"], finding["line"]) for finding in report["findings"]] == [
        ("baseline.yaml", line_of(POLICY, "github/merge"))
    ]
    assert run_report(tmp_path, "--min-coverage", "50")[0].returncode == 0
    write(tmp_path, {"more/baseline.tests.yaml": policy_cases(("merges ask", "ask", "ask"))})
    assert run_report(tmp_path, "--min-coverage", "100")[0].returncode == 0


def test_settings_under_another_name_are_refused_but_a_ci_job_of_our_name_is_not(tmp_path):
    job = "on: push\njobs: {}\n"
    write(tmp_path, {**PASSING_POLICY, ".github/workflows/kdeps-test.yaml": job, "ci/kdeps-test.yml": job})
    assert run_report(tmp_path)[0].returncode == 0
    done, report = run_report(write(tmp_path, {"kdeps-test.yml": "min-coverage: 100"}))
    assert report["exitReasons"] == ["invalid"]
    assert "rename it to kdeps-test.yaml" in done.stdout


def test_a_comment_on_the_key_of_a_block_covers_that_block_alone(tmp_path):
    lines = (
        "- command: |  # kdeps-test: ignore[trap]",
        "    first",
        "",
        "    second",
        "  plain:  # kdeps-test: ignore[trap]",
        "    inner: 1",
        "  list:",
        "  - >-  # kdeps-test: ignore[trap]",
        "    folded",
        "  - next",
    )
    file = write(tmp_path, {"a.yaml": "\n".join(lines)}) / "a.yaml"
    findings = [Finding("warning", "trap", "", Location(str(file), line)) for line in range(1, len(lines) + 1)]
    assert [finding.location.line for finding in Ignores(Settings(None)).not_silenced(findings)] == [6, 7, 10]
