import random

import pytest
import yaml
from support import workflows
from support.command import REPOSITORY, cases_of, commit_all, git, kdeps_test, run_report, write
from support.policies import policy_text
from support.policy_edits import random_spec
from support.projects import workflow

RESOURCES = """
    - actionId: out  # a comment that must stay
      name: out
      validations:
        required: [email]
        rules:
          - {field: email, type: email}
          - {field: size, type: string, enum: [small, large]}
      apiResponse: {response: {ok: true}}
    """
ROUTES = "      - {path: /api, methods: [GET, POST]}\n      - {path: /items/*, methods: [DELETE]}\n"
MANIFEST = "# The service\n" + workflow(RESOURCES, "").replace("      - {path: /api, methods: [GET]}\n", ROUTES)


def test_from_no_cases_to_a_passing_first_run(tmp_path):
    policy = (
        (REPOSITORY / "examples/policy/baseline.yaml")
        .read_text()
        .replace("  files:\n", "  files:\n    containing: deny\n")
    )
    write(tmp_path, {".cyberboar/policy.yaml": policy, "api/workflow.yaml": MANIFEST})
    done = kdeps_test(tmp_path, "init")
    assert done.returncode == 0
    assert "need a person's review" in done.stdout
    assert (tmp_path / "api/workflow.yaml").read_text().startswith(MANIFEST)
    triggers = yaml.safe_load((tmp_path / ".github/workflows/kdeps-test.yml").read_text())[True]
    assert "merge_group" in triggers
    assert {"synchronize", "edited", "labeled", "unlabeled"} <= set(triggers["pull_request"]["types"])
    ran, report = run_report(tmp_path, "--mutate", "--strict", "--min-coverage", "100")
    assert ran.returncode == 0, ran.stdout
    assert [(case["name"], case["httpStatus"]) for case in report["suites"][1]["cases"]] == [
        ("GET /api", 200),
        ("POST /api", 200),
        ("DELETE /items/example", 200),
    ]
    commit_all(tmp_path)
    assert kdeps_test(tmp_path, "init").stdout.startswith("Nothing to write")
    assert git(tmp_path, "status", "--porcelain") == ""


@pytest.mark.parametrize(
    "manifest",
    [
        MANIFEST.replace("\n", "\r\n"),
        "\ufeff---\n" + MANIFEST.rstrip("\n"),
        MANIFEST + "...\n",
        MANIFEST.replace("resources:", "tests: []  # none yet\nresources:"),
    ],
)
def test_cases_are_added_however_the_manifest_was_saved(tmp_path, manifest):
    assert kdeps_test(write(tmp_path, {"workflow.yaml": manifest.encode()}), "init").returncode == 0
    text = (tmp_path / "workflow.yaml").read_bytes().decode()
    assert all(line.removeprefix("tests: []  ") in text for line in manifest.splitlines())
    assert text.count("\r\n") in (0, text.count("\n"))
    assert run_report(tmp_path)[1]["totals"]["passed"] == 3


def test_a_v3_manifest_stays_valid_when_all_its_cases_are_commented_out(tmp_path):
    resources = [{"actionId": "out", "name": "out", "component": {"name": "email"}}]
    done = kdeps_test(write(tmp_path, {"workflow.yaml": workflows.manifest(resources, v3=True)}), "init")
    assert "`{resource: out, output: ...}`" in done.stdout
    assert "evals" not in yaml.safe_load((tmp_path / "workflow.yaml").read_text())
    with (tmp_path / "workflow.yaml").open("a") as manifest:
        manifest.write("evals:\n")
    refused = kdeps_test(tmp_path, "workflow", "validate", ".")
    assert refused.returncode == 1
    assert "evals is empty, but must be a list" in refused.stdout + refused.stderr


def test_an_agency_that_is_named_by_its_file_gets_advice(tmp_path):
    agency = "apiVersion: kdeps.io/v1\nkind: Agency\nmetadata: {name: a}\n"
    done = kdeps_test(write(tmp_path, {"agency.yaml": agency}), "run", "agency.yaml")
    assert done.returncode == 1
    assert "name the agency's folder" in done.stdout


def test_a_case_that_cannot_run_is_commented_out(tmp_path):
    resources = "- {actionId: out, name: out, browser: {url: 'http://127.0.0.1:9'}}"
    done = kdeps_test(write(tmp_path, {"workflow.yaml": workflow(resources, "")}), "init")
    assert "warning[commented-out]" in done.stdout
    assert "  # Cannot run yet: " in (tmp_path / "workflow.yaml").read_text()
    assert cases_of(run_report(tmp_path)[1]) == []
    commit_all(tmp_path)
    assert "are commented out" in kdeps_test(tmp_path, "init").stdout
    assert git(tmp_path, "status", "--porcelain") == ""
    assert "stubs" not in (tmp_path / "kdeps-test.yaml").read_text()


def test_a_case_that_is_refused_gets_a_warning(tmp_path):
    resources = "- {actionId: out, name: out, validations: {check: ['false'], error: {code: 403}}, before: ['1']}"
    done = kdeps_test(write(tmp_path, {"workflow.yaml": workflow(resources, "")}), "init")
    assert "warning[fails-today] workflow.yaml:1: GET /api answers 403" in done.stdout


def test_a_chat_without_a_model_gets_a_stub(tmp_path):
    resources = "- {actionId: out, name: out, chat: {model: 'llama3.2:1b', prompt: hello}}"
    assert kdeps_test(write(tmp_path, {"bot/workflow.yaml": workflow(resources, "")}), "init").returncode == 0
    assert "reply:" in (tmp_path / "bot/kdeps-test.yaml").read_text()
    done, report = run_report(tmp_path)
    assert (done.returncode, [case["httpStatus"] for case in cases_of(report)]) == (0, [200])


def test_a_manifest_that_cannot_take_cases_is_left_as_it_was(tmp_path):
    manifest = MANIFEST.replace("resources:", "tests: [\n]\nresources:")
    assert kdeps_test(write(tmp_path, {"workflow.yaml": manifest}), "init").returncode == 1
    assert (tmp_path / "workflow.yaml").read_text() == manifest


def test_any_policy_gets_cases_that_pass_mutation(tmp_path):
    draws = random.Random(0)
    write(tmp_path, {f"p{n}.yaml": policy_text(random_spec(draws), f"p{n}") for n in range(25)})
    assert kdeps_test(tmp_path, "init").returncode == 0
    done = kdeps_test(tmp_path, "run", "--mutate")
    assert done.returncode == 0, done.stdout


def test_nothing_to_start_from_is_an_error(tmp_path):
    assert kdeps_test(tmp_path, "init").returncode == 1
    assert list(tmp_path.iterdir()) == []


def test_a_starter_case_takes_two_lines_at_most_and_is_named_for_an_everyday_action(tmp_path):
    spec = {"files": {"deny": ["**/*.pem", "a, b: [c]/**"]}, "commands": {"ask": ["kubectl delete"]}}
    shared = "tests: [{name: any server, action: {mcp: a/b}, expect: allow}]"
    settings = "policies: {all.tests.yaml: {policy: 'teams/*.yaml'}}"
    write(tmp_path, {"teams/web.yaml": policy_text(spec), "all.tests.yaml": shared, "kdeps-test.yaml": settings})
    assert kdeps_test(tmp_path, "init").returncode == 0
    done, report = run_report(tmp_path, "--strict", "--mutate", "--min-coverage", "100")
    assert done.returncode == 0, done.stdout
    names = [case["name"] for case in report["suites"][1]["cases"]]
    assert {"read certs/server.pem", "kubectl delete pod web-0", "git status"} <= set(names)
    assert (tmp_path / "teams/web.tests.yaml").read_text().count("\n") <= 3 + 2 * len(names)
