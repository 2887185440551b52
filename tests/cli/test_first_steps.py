"""The slips of someone's first five minutes get advice that can be followed as it is written."""

import pytest
import yaml
from support.command import commit_all, git, kdeps_test, write
from support.policies import cases_text, policy_text
from support.projects import PASSING_POLICY

GITHUB_WORKFLOW = ".github/workflows/kdeps-test.yml"
READER = """
apiVersion: kdeps.io/v1
kind: Workflow
metadata: {name: desk, version: "1.0.0", targetActionId: answer}
deploy: {apiServer: {routes: [{path: /replies, methods: [POST]}]}}
resources:
  - {actionId: draft, name: Draft, before: ["1"]}
  - actionId: answer
    name: Answer
    flow: {requires: [draft]}
    apiResponse: {response: {reply: "{{ get('NAME').text }}"}}
evals:
  - {name: it, request: {method: POST, path: /replies, body: {complaint: {text: damp}}}, assert: {status: 200}}
"""


@pytest.mark.parametrize(
    ("name", "advice"),
    [("drafts", "; did you mean `draft`?"), ("compliant", "; did you mean `complaint`?"), ("answers", "")],
)
def test_a_misspelt_read_names_another_resource_or_a_field_of_the_request(tmp_path, name, advice):
    done = kdeps_test(write(tmp_path, {"workflow.yaml": READER.replace("NAME", name)}), "run")
    assert f"get('{name}') found nothing{advice}\n" in done.stdout


def test_a_command_without_its_first_word(tmp_path):
    assert "did you mean `workflow test` or `policy test`?" in kdeps_test(tmp_path, "test").stderr


def test_a_missing_base_is_not_blamed_on_a_shallow_checkout(tmp_path):
    git(write(tmp_path, PASSING_POLICY), "init")
    assert "help: nothing is committed yet" in kdeps_test(tmp_path, "run", "--base", "HEAD").stdout
    commit_all(tmp_path)
    assert "help: check the name with `git branch" in kdeps_test(tmp_path, "run", "--base", "mian").stdout


def test_a_loosening_names_the_flag_that_allows_it(tmp_path):
    cases = cases_text(("read", ".env", "deny"))
    commit_all(write(tmp_path, {"p.yaml": policy_text("files: {deny: ['**/.env']}"), "p.tests.yaml": cases}))
    write(tmp_path, {"p.yaml": policy_text("files: {deny: [.env]}")})
    told = kdeps_test(tmp_path, "run", "--base", "HEAD").stdout
    assert "run again with --allow-loosening" in told
    assert "help: if this is meant, these cases expect the new decision" in told
    assert kdeps_test(tmp_path, "run", "--base", "HEAD", "--allow-loosening").returncode == 0


def test_init_turns_on_mutation_for_a_policy(tmp_path):
    kdeps_test(write(tmp_path, PASSING_POLICY), "init")
    job = yaml.safe_load((tmp_path / GITHUB_WORKFLOW).read_text())["jobs"]["kdeps-test"]
    assert job["steps"][-1]["with"] == {"mutate": True}


def test_init_asks_for_no_review_when_it_wrote_no_case(tmp_path):
    done = kdeps_test(write(tmp_path, {"workflow.yaml": READER.replace("name: Draft,", "name: [")}), "init")
    assert done.returncode == 1
    assert "review" not in done.stdout


def test_a_workflow_that_does_not_load_is_not_said_to_lose_its_prompt(tmp_path):
    chat = "chat: {model: {name: small}, context: {prompt: Hello}}"
    loading = READER.replace('before: ["1"]', chat).replace("NAME", "complaint")
    commit_all(write(tmp_path, {"workflow.yaml": loading, "kdeps-test.yaml": "workflows: {.: {stubs: [{reply: Hi}]}}"}))
    write(tmp_path, {"workflow.yaml": loading.replace("name: Answer", "name: ")})
    done = kdeps_test(tmp_path, "run", "--base", "HEAD")
    assert done.returncode == 1
    assert "notice[not-compared]" in done.stdout
    assert "notice[changed]" not in done.stdout
