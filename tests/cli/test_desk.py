"""Repeated flags, and the settings under `workflow serve` and `policy explain`."""

import json

import pytest
from support.command import cases_of
from support.serving import serving
from support.workflows import manifest

POLICY = """
apiVersion: cyberboar.dev/v1
kind: Policy
metadata: {name: guard}
spec: {files: {deny: ["**/.env"]}}
"""
NAMES = ("red", "green", "blue")
CASES = json.dumps({"tests": [{"name": name, "action": {"read": "/a/.env"}, "expect": "deny"} for name in NAMES]})
WORKFLOW = manifest(tests=[{"name": name, "request": {"path": "/t/a"}} for name in NAMES])
FILES = {"guard.yaml": POLICY, "guard.tests.yaml": CASES, "workflow.yaml": WORKFLOW}
POLICY_TEST = ("policy", "test", "--policy", "guard.yaml", "--cases", "guard.tests.yaml")


def test_each_text_of_a_repeated_filter_selects_cases(project):
    done, report = project.write(FILES).run("-k", "red", "--filter=blue")
    assert done.returncode == 0
    assert [case["name"] for case in cases_of(report)] == ["red", "blue", "red", "blue"]
    assert "2 passed" in project.command(*POLICY_TEST, "-k", "red", "-k", "blue").stdout


def test_a_text_that_selects_nothing_is_not_hidden_by_another(project):
    done, _ = project.write(FILES).run("-k", "red", "-k", "bleu")
    assert done.returncode == 1
    assert 'no case has "bleu" in its name' in done.stdout + done.stderr


@pytest.mark.parametrize(
    "words",
    [
        ("run", "--only", "policy", "--only=workflow"),
        (*POLICY_TEST, "-cases", "guard.tests.yaml"),
        ("workflow", "test", ".", "--edition", "v2", "--edition", "v3"),
        ("policy", "explain", "--policy", "guard.yaml", "--read", "a", "--read", "b"),
    ],
    ids=lambda words: " ".join(words[:2]),
)
def test_a_second_value_is_refused(project, words):
    done = project.write(FILES).command(*words)
    assert done.returncode == 2
    assert "is given more than once" in done.stderr


def test_a_switch_may_be_repeated_and_an_unrelated_flag_gets_no_suggestion(project):
    assert project.write(FILES).command(*POLICY_TEST, "--mutate", "--mutate=false").returncode == 0
    assert "unknown flag --update; --help lists the flags" in project.command("run", "--update").stderr


def test_explain_sees_the_places_and_files_of_the_settings(project):
    entry = {"cwd": "/work/repo", "files": {"/work/repo/.env": "file", "/work/repo/notes": {"symlink": ".env"}}}
    settings = {"version": 1, "policies": {"guard.tests.yaml": entry | {"rules": {"red": "files.deny[0]"}}}}
    explain = ("policy", "explain", "--policy", "guard.yaml", "--json", "--read", "notes")
    plain = project.write(FILES).command(*explain)
    assert (json.loads(plain.stdout)["decision"], plain.stderr) == ("allow", "")
    done = project.write({"kdeps-test.yaml": json.dumps(settings)}).command(*explain)
    assert json.loads(done.stdout)["decision"] == "deny"
    assert done.stderr == "Using the settings in kdeps-test.yaml for guard.tests.yaml: cwd, files\n"
    assert json.loads(project.command(*explain, "--cwd", "/elsewhere").stdout)["decision"] == "allow"


def test_serve_has_the_environment_set_up_and_stubs_of_the_settings(project):
    resources = """
        - {actionId: ask, name: Ask, chat: {model: {name: small, backend: openai}, context: {prompt: Hi}}}
        - actionId: out
          name: Out
          flow: {requires: [ask]}
          apiResponse: {response: {region: "{{ env('REGION') }}", said: "{{ get('ask').message.content }}"}}
    """
    entry = {"env": {"REGION": "test"}, "setup": ["echo $REGION > seeded"], "stubs": [{"reply": "Hello"}]}
    project.write({"kdeps-test.yaml": json.dumps({"version": 1, "workflows": {".": entry}})})
    with serving(project.root, manifest(resources, v3=True)) as server:
        assert "Using the settings in kdeps-test.yaml: env, setup, stubs" in server.greeting
        assert json.loads(server.ask("/t/a").text)["data"] == {"region": "test", "said": "Hello"}
    assert project.read("seeded") == "test\n"
