"""`entrypoint.py` as GitHub's runner calls it."""

import json
import re
import subprocess
import sys
from urllib.parse import unquote

import pytest
import yaml
from support.command import REPOSITORY, environment, write
from support.projects import (
    FAILING_POLICY,
    PASSING_POLICY,
    POLICY,
    policy_cases,
    shell_case,
    shell_workflow,
    under,
    workflow,
)

OUTPUTS = set(yaml.safe_load((REPOSITORY / "action.yml").read_text())["outputs"])


class Step:
    def __init__(self, root, **inputs):
        files = {name: root.parent / f"{root.name}-{name}" for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
        variables = {f"INPUT_{name.upper().replace('_', '-')}": value for name, value in inputs.items()}
        github = {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(root), **{k: str(v) for k, v in files.items()}}
        argv = [sys.executable, "-I", "-u", REPOSITORY / "entrypoint.py"]
        done = subprocess.run(
            argv, cwd=root, env=environment(root, **github, **variables), capture_output=True, text=True
        )
        self.code, self.log = done.returncode, done.stdout + done.stderr
        blocks = re.findall(r"(?s)([\w-]+)<<(\w+)\n(.*?)\n\2\n", files["GITHUB_OUTPUT"].read_text())
        self.outputs = {name: value for name, _, value in blocks}
        self.summary = files["GITHUB_STEP_SUMMARY"].read_text()
        self.annotations = [self._annotation(line) for line in self.log.splitlines() if line.lstrip().startswith("::")]

    @staticmethod
    def _annotation(line):
        level, properties, message = re.fullmatch(r"::(error|warning|notice) (.*?)::(.*)", line).groups()
        pairs = (item.split("=", 1) for item in properties.split(","))
        return {"level": level, "message": unquote(message), **{name: unquote(value) for name, value in pairs}}


def test_a_passing_step_needs_no_input(tmp_path):
    step = Step(write(tmp_path, {**PASSING_POLICY, "workflow.yaml": workflow()}), paths="", strict=" true ")
    assert (step.code, step.annotations) == (0, [])
    assert step.outputs == {
        "exit-code": "0",
        "passed": "2",
        "failed": "0",
        "errors": "0",
        "skipped": "0",
        "junit-file": "kdeps-test-results/junit.xml",
        "json-file": "kdeps-test-results/results.json",
        "sarif-file": "",
    }
    assert json.loads((tmp_path / step.outputs["json-file"]).read_text())["exitCode"] == 0
    assert "was not checked" in step.summary


def test_each_failure_is_annotated_on_its_own_line_from_the_repositorys_top(tmp_path):
    files = {**FAILING_POLICY, "api/workflow.yaml": workflow().replace("status: 200", "status: 201"), ".git/HEAD": ""}
    step = Step(
        write(tmp_path, under("checkout", files)), working_directory="checkout", paths="api\n\n  baseline.tests.yaml\n"
    )
    assert (step.code, step.outputs["failed"]) == (1, "2")
    assert step.outputs["junit-file"] == "checkout/kdeps-test-results/junit.xml"
    assert [(a["file"], a["line"], a["title"]) for a in step.annotations] == [
        ("baseline.tests.yaml", "7", "posts ask"),
        ("baseline.yaml", "8", "1 case failed here"),
        ("api/workflow.yaml", "18", "answers"),
        ("api/workflow.yaml", "13", "1 case failed here"),
    ]
    assert step.annotations[0]["message"].startswith(
        "checkout/baseline.tests.yaml:7: posts ask: expected ask, got deny"
    )


def test_past_ten_annotations_the_last_counts_the_rest_and_invalid_files_come_first(tmp_path):
    cases = policy_cases(*((f"case {n}", "deny", "ask") for n in range(12)))
    step = Step(write(tmp_path, {"a.yaml": POLICY, "a.tests.yaml": cases, "z/workflow.yaml": workflow() + "oops: ["}))
    titles = ["Cannot load", "case 0", "12 cases failed here", *(f"case {n}" for n in range(1, 7)), "5 more"]
    assert [a["title"] for a in step.annotations] == titles


def test_a_long_annotation_fits_githubs_limit(tmp_path):
    check = "{body: {contains: " + "😀" * 3000 + "}}"
    step = Step(
        write(tmp_path, {"workflow.yaml": shell_workflow(shell_case("long", "true", check=check))}), edition="v2.15"
    )
    assert len(step.annotations[0]["message"].encode("utf-16-le")) // 2 in (4095, 4096)


@pytest.mark.parametrize("inputs", [{"fail_fast": "yes"}, {"working_directory": "gone"}, {"cases": "c.yaml"}])
def test_a_bad_input_exits_2_with_every_output(tmp_path, inputs):
    step = Step(write(tmp_path, PASSING_POLICY), **inputs)
    assert (step.code, step.outputs["exit-code"], set(step.outputs)) == (2, "2", OUTPUTS)
    assert [annotation["title"] for annotation in step.annotations] == ["usage"]
    assert json.loads((tmp_path / step.outputs["json-file"]).read_text())["exitReasons"] == ["usage"]


def test_the_token_input_becomes_the_bearer_token(tmp_path):
    case = "- name: own token\n  request: {path: /api, headers: {X-API-Key: given-as-input}}\n  assert: {status: 200}\n"
    write(tmp_path, {"workflow.yaml": workflow(tests=case)})
    assert Step(tmp_path, api_auth_token="given-as-input").code == 0
    assert Step(tmp_path).code == 1


def test_users_text_is_whole_in_an_annotation_and_never_a_command(tmp_path):
    folder, name = "::warning::50%, é dir", "::stop-commands::x ##[error]y 100%0A, *z*"
    body = r"printf '\n::add-mask::a\r::error::b ##[group]c \033[2J'"
    check = "{body: {jsonPath: [{path: $.data.output, equals: x}]}}"
    files = {"p.yaml": POLICY, "p.tests.yaml": policy_cases((name, "deny", "ask"))}
    files["workflow.yaml"] = shell_workflow(shell_case("prints", body, check=check))
    step = Step(write(tmp_path, under(folder, files)), edition="v2.15")
    assert [(a["level"], a["file"], a["title"]) for a in step.annotations] == [
        ("error", f"{folder}/p.tests.yaml", name.replace("##[", "## [")),
        ("error", f"{folder}/p.yaml", "1 case failed here"),
        ("error", f"{folder}/workflow.yaml", "prints"),
        ("error", f"{folder}/workflow.yaml", "1 case failed here"),
    ]
    ordinary = "\n".join(line for line in step.log.split("\n") if not line.startswith("::error file="))
    assert "##[" not in ordinary
    assert not re.search(r"[\r\x1b]", step.log)
