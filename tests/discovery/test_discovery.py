import subprocess

import pytest
from support.command import cases_of, findings_of, run_report, write
from support.projects import PASSING_POLICY, POLICY, policy_cases, under, workflow

CASES = PASSING_POLICY["baseline.tests.yaml"]


def pairs(report):
    return [(suite["file"], suite.get("policy")) for suite in report["suites"]]


def test_both_kinds_are_found_and_other_tools_files_are_left_alone(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    broken = {"workflow.yaml": "apiVersion: kdeps.io/v1\n  oops: ["}
    files = {
        **under(".cyberboar", PASSING_POLICY),
        "services/a/workflow.yml": workflow(),
        ".gitignore": "build/\n",
        **under("build", broken),
        **under("node_modules/x", broken),
        **under("any-name", {**broken, "pyvenv.cfg": ""}),
        ".github/workflows/workflow.yaml": "on: push\njobs:\n  a:\n    run: |\n      apiVersion: kdeps.io/v1\n",
        "chart/x.tests.yaml": "suite: chart\ntests:\n  - it: renders\n    asserts: []\n",
        "agency/agency.yaml": "apiVersion: kdeps.io/v1\nkind: Agency\n",
        "parts/component.yaml": "apiVersion: kdeps.io/v1\nkind: Component\n",
        "notes.yaml": "# apiVersion: cyberboar.dev/v1\na: 1\n",
    }
    done, report = run_report(write(tmp_path, files), "--strict")
    assert done.returncode == 0, done.stdout
    assert pairs(report) == [
        (".cyberboar/baseline.tests.yaml", ".cyberboar/baseline.yaml"),
        ("services/a/workflow.yml", None),
    ]
    assert ".cyberboar/baseline.tests.yaml against .cyberboar/baseline.yaml" in done.stdout


def test_a_tracked_file_runs_although_a_pattern_ignores_it(tmp_path):
    write(tmp_path, {**PASSING_POLICY, ".gitignore": "*.yaml\n"})
    subprocess.run("git init -q && git add -f .", shell=True, cwd=tmp_path, check=True)
    assert pairs(run_report(tmp_path)[1]) == [("baseline.tests.yaml", "baseline.yaml")]


def test_one_run_shows_every_broken_file_at_its_line(tmp_path):
    files = {
        **under("fine", PASSING_POLICY),
        "a/workflow.yaml": workflow().replace("  apiServer:", "\tapiServer:"),
        "b/workflow.yaml": workflow().replace("kdeps.io/v1", "kdeps.io/v2"),
        "c/workflow.yaml": workflow().replace("apiVersion: kdeps.io/v1\n", ""),
        "d/workflow.yaml": workflow().replace("tests:", "test:"),
        "e/workflow.yaml": workflow().replace("tests:", "tsets:"),
        "f/workflow.yaml": workflow().encode("utf-16"),
        "g/one.yaml": POLICY.replace("dev/v1", "dev/v2"),
        "h/two.yaml": POLICY,
        "h/two.tests.yaml": CASES.replace("tests:", "test:"),
        "i/three.yaml": POLICY,
        "i/three.tests.yaml": "",
        "j/four.yaml": POLICY.replace("apiVersion: cyberboar.dev/v1\n", ""),
        "j/four.tests.yaml": CASES,
    }
    done, report = run_report(write(tmp_path, files))
    assert done.returncode == 1
    assert {case["file"]: case["line"] for case in cases_of(report) if case["status"] == "error"} == {
        "a/workflow.yaml": 5,
        "b/workflow.yaml": 1,
        "c/workflow.yaml": 1,
        "d/workflow.yaml": 14,
        "e/workflow.yaml": 14,
        "f/workflow.yaml": 1,
        "g/one.yaml": 1,
        "h/two.tests.yaml": 1,
        "i/three.tests.yaml": 1,
        "j/four.yaml": 1,
    }
    assert report["totals"]["passed"] == 1


@pytest.mark.parametrize("policy", ["policies/baseline.yaml", "policies/other-name.yaml"])
def test_cases_pair_with_the_only_policy_of_that_file_name_or_name(tmp_path, policy):
    write(tmp_path, {policy: POLICY, "checks/baseline.tests.yaml": CASES})
    for arguments in ((), ("checks",), (policy,)):
        done, report = run_report(tmp_path, "--strict", *arguments)
        assert (done.returncode, pairs(report)) == (0, [("checks/baseline.tests.yaml", policy)])


def test_none_or_several_policies_is_an_error_that_lists_them(tmp_path):
    files = {"a/baseline.yaml": POLICY, "b/baseline.yaml": POLICY, "baseline.tests.yaml": CASES, "x.tests.yaml": CASES}
    done, report = run_report(write(tmp_path, files))
    assert done.returncode == 1
    assert [case["message"] for case in cases_of(report)] == [
        'several policies are named "baseline": a/baseline.yaml, b/baseline.yaml',
        'no policy is named "x"; the policies are a/baseline.yaml, b/baseline.yaml',
    ]


def test_cases_under_nearly_the_right_name_are_an_error_until_the_settings_pair_them(tmp_path):
    staging = POLICY.replace("baseline", "staging")
    write(tmp_path, {**PASSING_POLICY, "baseline.test.yaml": CASES, "baseline-test.yaml": staging})
    done, report = run_report(tmp_path)
    assert (done.returncode, [(case["file"], case["status"]) for case in cases_of(report)]) == (
        1,
        [("baseline.test.yaml", "error"), ("baseline.tests.yaml", "passed")],
    )
    assert "rename it to baseline.tests.yaml" in done.stdout
    write(tmp_path, {"kdeps-test.yaml": "version: 1\npolicies: {baseline.test.yaml: {policy: baseline.yaml}}"})
    done, report = run_report(tmp_path)
    assert (done.returncode, report["totals"]["passed"]) == (0, 2)


def test_a_pair_named_by_hand_is_all_that_runs(tmp_path):
    files = {"p.yaml": POLICY, "c.yaml": CASES, "other.tests.yaml": policy_cases(("x", "deny", "ask"))}
    done, report = run_report(write(tmp_path, files), "--policy", "p.yaml", "--cases", "c.yaml")
    assert (done.returncode, pairs(report)) == (0, [("c.yaml", "p.yaml")])


def test_what_has_no_cases_is_a_warning_when_found_and_an_error_when_named(tmp_path):
    write(tmp_path, {**PASSING_POLICY, "bare/workflow.yaml": workflow(tests=""), "alone/lone.yaml": POLICY})
    done, report = run_report(tmp_path)
    assert done.returncode == 0
    assert [f["file"] for f in findings_of(report) if f["code"] == "untested"] == [
        "alone/lone.yaml",
        "bare/workflow.yaml",
    ]
    assert run_report(tmp_path, "--strict")[1]["exitReasons"] == ["strict"]
    for path, reason in (("bare", "no-cases"), ("alone/lone.yaml", "no-cases"), ("gone", "missing-path")):
        done, report = run_report(tmp_path, "baseline.tests.yaml", path)
        assert (done.returncode, report["exitReasons"], report["totals"]["passed"]) == (1, [reason], 1)


@pytest.mark.parametrize("arguments", [("--only", "workflow"), ("-k", "nothing has this")])
def test_no_cases_is_red(tmp_path, arguments):
    done, report = run_report(write(tmp_path, PASSING_POLICY), *arguments)
    assert (done.returncode, report["exitReasons"]) == (1, ["no-cases"])


@pytest.mark.parametrize("event", ["pull_request_target", "workflow_run"])
def test_a_privileged_event_runs_workflows_only_when_asked(tmp_path, event):
    write(tmp_path, {**PASSING_POLICY, "workflow.yaml": workflow()})
    done, report = run_report(tmp_path, GITHUB_EVENT_NAME=event)
    assert (done.returncode, [case["status"] for case in cases_of(report)]) == (1, ["passed", "error"])
    for kind in ("policy", "workflow"):
        assert run_report(tmp_path, "--only", kind, GITHUB_EVENT_NAME=event)[0].returncode == 0


def test_nothing_hides_a_workflows_cases(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    failing = workflow().replace("status: 200", "status: 201")
    bare, _, tests = failing.partition("tests:")
    files = {
        ".gitignore": "rendered/workflow.yaml\n/:ignored\n",
        ":ignored/workflow.yaml": failing,
        "anchors/workflow.yaml": f"testDefaults: &usual {{status: 201}}\n{failing}",
        "blank/workflow.yaml": "",
        "indented/workflow.yaml": f"{bare}extra:\n  tests:\n  - request: {{path: /api}}\n    name: first\n",
        "kind/workflow.yaml": failing.replace("kind: Workflow", "kind: Component"),
        "later-document/workflow.yaml": f"{bare}---\ntests:{tests}",
        "later-kind/flow.yaml": f"{failing}---\nkind: Resource\n",
        "link/README": "",
        "rendered/workflow.yaml": failing.removesuffix("\n"),  # as it is rendered
        "rendered/workflow.yaml.j2": failing,
    }
    write(tmp_path, files)
    (tmp_path / "link/workflow.yaml").symlink_to("gone.yaml")
    (tmp_path / "link/loop.yaml").symlink_to("loop.yaml")
    assert [(case["file"], case["line"], case["status"]) for case in cases_of(run_report(tmp_path)[1])] == [
        ("anchors/workflow.yaml", 19, "failed"),
        ("blank/workflow.yaml", 1, "error"),
        ("indented/workflow.yaml", 15, "error"),
        ("kind/workflow.yaml", 2, "error"),
        ("later-document/workflow.yaml", 15, "error"),
        ("later-kind/flow.yaml", 18, "failed"),
        ("link/workflow.yaml", 1, "error"),
        ("rendered/workflow.yaml.j2", 18, "failed"),
    ]


@pytest.mark.parametrize(
    "arguments",
    [
        ("bare", "-k", "slack"),
        ("bare", "--shard", "1/2"),
        ("bare", "--shard", "2/2"),
        ("--policy", "baseline.yaml", "--cases", "baseline.yaml"),
    ],
)
def test_a_named_path_without_cases_is_red_whatever_else_passes(tmp_path, arguments):
    endings = {"absent": "", "empty": "tests: []\n", "null": "tests:\n", "comment": "# tests: to come\n"}
    bare = {f"bare/{name}/workflow.yaml": workflow(tests="") + ending for name, ending in endings.items()}
    write(tmp_path, PASSING_POLICY | bare)
    assert run_report(tmp_path, "baseline.tests.yaml", *arguments)[1]["exitReasons"] == ["no-cases"]


def test_long_runs_in_other_tools_files_do_not_stall_the_search(tmp_path):
    files = {"a.yaml": "kdeps " + "apiVersion:" * 50_000 + ",", "b.tests.yaml": "action:" + " " * 200_000}
    assert run_report(write(tmp_path, PASSING_POLICY | files))[0].returncode == 0
