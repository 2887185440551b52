"""One cases file for many policies."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support.command import commit_all
from support.policies import cases_text, policy_text

from kdeps_test.policy.discovery.policy_globs import PolicyGlob
from kdeps_test.results import Location

ASKS = {"files": {"deny": ["**/.env"]}, "commands": {"ask": ["git push"]}}
DENIES = {"files": {"deny": ["**/.env"]}, "commands": {"deny": ["git push"]}}
OPEN = {"files": {"deny": ["nothing"]}}
COMPANY = [("read", ".env", "deny"), ("command", "git push", "ask")]


def settings(policy="teams/*.yaml", at_least=True, cases="company.tests.yaml", **options):
    return json.dumps({"policies": {cases: {"policy": policy, "at-least": at_least}}, **options})


@pytest.fixture
def fleet(project):
    return project.write(
        {
            "kdeps-test.yaml": settings(),
            "company.tests.yaml": cases_text(*COMPANY),
            "teams/web.yaml": policy_text(ASKS, "web"),
            "teams/web.tests.yaml": "# For cyberboar test.\n" + cases_text(*COMPANY),
            "teams/pay.yaml": policy_text(DENIES, "pay"),
            "teams/owners.yaml": "web: kim\n",
        }
    )


def pairs(report):
    return [(suite["file"], suite.get("policy")) for suite in report["suites"]]


def failures(report):
    return [case["message"] for suite in report["suites"] for case in suite["cases"] if case["status"] != "passed"]


def errors(report):
    return [(found["code"], found["message"]) for found in report["findings"] if found["level"] == "error"]


@pytest.mark.parametrize("policy", ["teams/*.yaml", "**/*.yaml", "teams/{web,pay}.yaml", ["teams/web.yaml", "teams/*"]])
def test_each_case_runs_against_each_policy_and_other_files_are_passed_over(fleet, policy):
    done, report = fleet.write({"kdeps-test.yaml": settings(policy)}).run("--strict", "--min-coverage", "100")
    assert done.returncode == 0, done.stdout
    assert pairs(report) == [
        ("company.tests.yaml", "teams/pay.yaml"),
        ("company.tests.yaml", "teams/web.yaml"),
        ("teams/web.tests.yaml", "teams/web.yaml"),
    ]


@pytest.mark.parametrize("paths", [(), ("teams",), ("teams/new.yaml",), ("company.tests.yaml",)])
def test_a_new_open_policy_fails_by_name_though_its_own_cases_pass(fleet, paths):
    own = cases_text(("read", ".env", "allow"))
    done, report = fleet.write({"teams/new.yaml": policy_text(OPEN), "teams/new.tests.yaml": own}).run(*paths)
    assert done.returncode == 1
    assert failures(report) == [
        "teams/new.yaml: expected at least deny, got allow",
        "teams/new.yaml: expected at least ask, got allow",
    ]


def test_without_at_least_a_stricter_decision_fails(fleet):
    _, report = fleet.write({"kdeps-test.yaml": settings(at_least=False)}).run()
    assert failures(report) == ["teams/pay.yaml: expected ask, got deny"]


def test_at_least_accepts_no_denial_that_comes_from_an_error(fleet):
    _, report = fleet.write({"company.tests.yaml": cases_text(("command", "echo 'open", "ask"))}).run()
    assert len(failures(report)) == 2
    assert "denied as error.unparseable" in failures(report)[0]


def test_a_case_that_cannot_fail_is_warned_of_once(fleet):
    done, _ = fleet.write({"company.tests.yaml": cases_text(("command", "ls", "allow"))}).run()
    assert done.stdout.count("warning[case-always-passes]") == 1


def test_a_policy_that_lost_its_api_version_is_not_passed_over(fleet):
    done, report = fleet.write({"teams/pay.yaml": "kind: Policy\nspec: {}\n"}).run()
    assert (done.returncode, len(failures(report))) == (1, 1)


@pytest.mark.parametrize("policy", ["team/*.yaml", ["teams/*.yaml", "team/*.yaml"], "teams/own*.yaml"])
def test_a_glob_that_matches_no_policy_is_an_error(fleet, policy):
    done, _ = fleet.write({"kdeps-test.yaml": settings(policy)}).run()
    assert done.returncode == 1
    assert "kdeps-test.yaml:1: the glob" in done.stdout


def test_mutation_counts_shared_and_own_cases_as_strictly_as_they_judge(fleet):
    both = {"commands": {"deny": ["git push"], "ask": ["git"]}, "files": DENIES["files"]}
    _, report = fleet.write({"teams/pay.yaml": policy_text(both, "pay")}).run("--mutate")
    unguarded = [found for found in report["findings"] if found["code"] == "unguarded"]
    assert {found["file"] for found in unguarded} == {"teams/pay.yaml"}
    assert any("commands.deny[0]" in found["message"] for found in unguarded)  # `ask` still meets the shared case
    assert not any("files.deny" in found["message"] for found in unguarded)


def test_shards_merge_into_the_whole_run_with_the_same_unique_names(fleet):
    def names(file):
        cases = ElementTree.parse(fleet.scratch / file).iter("testcase")
        return [(case.get("classname"), case.get("name")) for case in cases]

    _, whole = fleet.run("--junit-file", fleet.scratch / "whole.xml")
    for number in (1, 2, 3):
        reports = ["--json-file", fleet.scratch / f"{number}.json", "--junit-file", fleet.scratch / f"{number}.xml"]
        assert fleet.command("run", "--shard", f"{number}/3", *reports).returncode == 0
    assert fleet.command("merge", fleet.scratch, "--junit-file", fleet.scratch / "merged.xml").returncode == 0
    assert names("merged.xml") == names("whole.xml")
    assert sorted(names("1.xml") + names("2.xml") + names("3.xml")) == sorted(set(names("whole.xml")))
    assert len({case["id"] for suite in whole["suites"] for case in suite["cases"]}) == 6


@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        ({"kdeps-test.yaml": settings("teams/p*.yaml")}, "lowered-gate", "no longer run against teams/web.yaml"),
        ({"kdeps-test.yaml": settings("teams/pay.yaml")}, "lowered-gate", "no longer run against teams/web.yaml"),
        ({"kdeps-test.yaml": settings(["teams/web.yaml", "teams/pay.yaml"])}, "lowered-gate", "every policy in"),
        (
            {"kdeps-test.yaml": settings(exclude=["teams/new.yaml"]), "teams/new.yaml": policy_text(OPEN)},
            "lowered-gate",
            "no longer run against teams/new.yaml",
        ),
        ({"company.tests.yaml": cases_text(COMPANY[0])}, "removed-case", "command git push"),
        ({"company.tests.yaml": cases_text(("read", ".env", "ask"), COMPANY[1])}, "loosened", "now expects ask"),
    ],
)
def test_asking_less_of_the_fleet_is_one_loosening(fleet, change, code, words):
    commit_all(fleet.root)
    done, report = fleet.write(change).run("--base", "HEAD")
    assert done.returncode == 1
    [(found, message)] = errors(report)
    assert found == code
    assert words in message
    assert fleet.run("--base", "HEAD", "--allow-loosening")[0].returncode == 0


def test_turning_at_least_on_is_a_loosening(fleet):
    commit_all(fleet.write({"kdeps-test.yaml": settings(at_least=False)}).root)
    _, report = fleet.write({"kdeps-test.yaml": settings()}).run("--base", "HEAD")
    assert errors(report) == [("lowered-gate", "at-least is newly on, so a stricter decision passes too")]


def test_widening_the_glob_and_renaming_the_cases_loosens_nothing(fleet):
    commit_all(fleet.root)
    (fleet.root / "company.tests.yaml").rename(fleet.root / "all.tests.yaml")
    done, _ = fleet.write({"kdeps-test.yaml": settings("**/*.{yaml,yml}", cases="all.tests.yaml")}).run(
        "--base", "HEAD"
    )
    assert done.returncode == 0, done.stdout


def test_moving_a_policy_out_of_the_glob_is_a_loosening(fleet):
    commit_all(fleet.root)
    moved = (fleet.root / "teams/pay.yaml").rename(fleet.root / "teams/renamed.yaml")
    assert fleet.run("--base", "HEAD")[0].returncode == 0
    moved.rename(fleet.root / "renamed.yaml")
    [(code, message)] = errors(fleet.run("--base", "HEAD")[1])
    assert code == "lowered-gate"
    assert "was moved out of reach of the cases of company.tests.yaml" in message


def test_moving_the_whole_fleet_loosens_nothing(fleet):
    commit_all(fleet.root)
    (fleet.root / "agents").mkdir()
    for name in ("teams", "kdeps-test.yaml", "company.tests.yaml"):
        (fleet.root / name).rename(fleet.root / "agents" / name)
    done, _ = fleet.run("--base", "HEAD")
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("old", "new", "is_covered"),
    [
        ("teams/*.yaml", "./teams/*", True),
        ("teams/*.yaml", "teams/**", True),
        ("teams/**/*.yaml", "**/*.yaml", True),
        ("teams/[ab]?.yaml", "teams/?*.yaml", True),
        ("teams/{a,b}*.yaml", "teams/[a-c]*.yaml", True),
        ("teams/*.yaml", "teams/[!x]*.yaml", False),
        ("teams/*.yaml", "teams/???*.yaml", False),
        ("teams/**/*.yaml", "teams/*/*.yaml", False),
        ("teams/**/*.yaml", "teams/*/**/*.yaml", False),
        ("teams/*.{yaml,yml}", "teams/*.yaml", False),
    ],
)
def test_one_glob_covers_another_only_if_it_matches_all_that_the_other_could(old, new, is_covered):
    before, after = (PolicyGlob(text, Path("/repo"), Location("")) for text in (old, new))
    assert before.is_covered_by([after]) is is_covered
