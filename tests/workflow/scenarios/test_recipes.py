"""The guide's recipes are the files in `examples/`, and each notices the fault that it is there to catch."""

import shutil

import pytest
from support.command import REPOSITORY, cases_of, run_report

RECIPES = REPOSITORY / "examples/scenarios"
# For each recipe, a text in its workflow and a harmful replacement.
FAULTS = {
    "login": ("routes: [/tickets]\n      check", "routes: [/elsewhere]\n      check"),
    "upload": (")) - 1", "))"),
    "webhook": ("request.header('X-Signature') ==", "request.header('X-Signature') != nil || '' =="),
    "tool-call": ("1450", "1540"),
    "varying-answers": (".message.content", ".message.role"),
}


@pytest.fixture
def recipes(tmp_path):
    return shutil.copytree(RECIPES, tmp_path / "recipes")


def test_the_recipes_pass_under_strict(recipes):
    done, report = run_report(recipes, "--strict")
    assert done.returncode == 0, done.stdout
    assert {suite["name"] for suite in report["suites"]} == set(FAULTS)


def test_each_recipe_fails_when_its_workflow_is_broken(recipes):
    for name, (old, new) in FAULTS.items():
        workflow = recipes / name / "workflow.yaml"
        assert old in workflow.read_text()
        workflow.write_text(workflow.read_text().replace(old, new))
    _, report = run_report(recipes)
    assert {case["file"].partition("/")[0] for case in cases_of(report) if case["status"] == "failed"} == set(FAULTS)


@pytest.mark.parametrize("name", FAULTS)
def test_the_guide_shows_the_recipe_as_it_is(name):
    assert (RECIPES / name / f"{name}.scenarios.yaml").read_text() in (REPOSITORY / "docs/scenarios.md").read_text()
