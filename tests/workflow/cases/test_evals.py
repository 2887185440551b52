"""Repeats and judges, beyond the verdicts that the conformance data holds."""

import json
from xml.etree import ElementTree

import pytest
from support.command import TOKEN, cases_of
from support.project import line_of
from support.servers import refusing_address, stub_server
from support.workflows import manifest, settings_file

WRITER = [
    {"actionId": "writer", "name": "Writer", "chat": {"model": "small", "prompt": "Apologise"}},
    {
        "actionId": "out",
        "name": "Out",
        "requires": ["writer"],
        "apiResponse": {"response": {"text": "{{ output('writer').message.content }}"}},
    },
]
JUDGED = """
    - name: polite
      request: {method: POST, path: /t, body: {q: "{{ literal }}"}}
      repeat: 3
      threshold: THRESHOLD
      judgeModel: {name: judge}
      judges:
        - {name: short, graders: [{kind: expr, pattern: len(output) < 500}]}
        - {name: tone, criteria: It apologises.} # here
"""
YES, NO = {"approved": True, "feedback": "kind"}, {"approved": False, "feedback": "curt"}


def judged(project, replies, threshold=0.6):
    stubs = [{"request": {"prompt": "reply with JSON only"}, "reply": reply, "times": 1} for reply in replies]
    text = manifest(WRITER, JUDGED.replace("THRESHOLD", str(threshold)), v3=True)
    settings = settings_file({"cases": {"polite": {"stubs": [*stubs, {"reply": "Sorry."}]}}})
    return project.write({"workflow.yaml": text, "kdeps-test.yaml": settings})


def test_every_report_shows_the_share_and_the_feedback_of_a_pass(project):
    done, report = judged(project, [YES, NO, YES]).run("--junit-file=r.xml", "--summary-file=r.md")
    (case,) = cases_of(report)
    assert (case["status"], case["runs"]) == ("passed", {"passed": 2, "total": 3, "threshold": 0.6})
    assert case["reviews"][3] == {"judge": "tone", "verdict": "rejected", "feedback": "curt", "run": 2}
    junit_output = ElementTree.fromstring(project.read("r.xml")).find(".//testcase/system-out").text
    for text in (done.stdout, junit_output, project.read("r.md")):
        assert "2/3 runs" in text
        assert "judge: tone approved: kind (runs 1, 3)" in text
        assert "judge: tone rejected: curt (run 2)" in text


def test_workflow_test_prints_kdeps_lines_for_evals(project):
    judged(project, [NO, {"approved": False, "feedback": "rude"}, YES], threshold=0)
    done = project.command("workflow", "test", ".", "--settings=kdeps-test.yaml", KDEPS_API_AUTH_TOKEN=TOKEN)
    assert "Running 1 eval(s) for shop" in done.stdout
    assert "  FAIL  polite: passed 1/3 runs, threshold 1: judge tone: rude\n" in done.stdout
    assert "1 eval(s) failed" in done.stderr


def test_no_threshold_excuses_a_reply_without_a_verdict(project):
    _, report = judged(project, [YES, '```json\n{"approved": true}\n```', YES]).run()
    (case,) = cases_of(report)
    assert (case["status"], case["line"]) == ("error", line_of(project.read("workflow.yaml")))
    assert case["reviews"][3]["feedback"].startswith("```json")


def test_a_judge_is_recorded_and_replayed(project):
    def answer(request):
        is_judge = json.loads(request.body)["model"] == "judge"
        return {"choices": [{"message": {"role": "assistant", "content": json.dumps(YES) if is_judge else "Sorry."}}]}

    project.write(manifest(WRITER, JUDGED.replace("THRESHOLD", "1"), v3=True))
    with stub_server(answer) as model:
        recorded = project.command("run", "--recordings=record", KDEPS_LLM_BASE_URL=model.url)
    assert recorded.returncode == 0, recorded.stdout
    question = json.loads(model.seen[1].body)["messages"][-1]["content"]
    assert (
        '\n\nOriginal request:\n{"body":{"q":"{{ literal }}"},"method":"POST","path":"/t","query":null}\n' in question
    )
    assert '\n\nCandidate output to review:\n{"data":{"text":"Sorry."}' in question
    done, report = project.run("--recordings=replay")
    assert done.returncode == 0, done.stdout
    assert cases_of(report)[0]["reviews"][1]["feedback"] == "kind"


def one_eval(project, keys, **env):
    text = manifest(tests=f"- {{name: one, request: {{path: /t}}, {keys}}}", v3=True)
    return cases_of(project.write(text).run(**env)[1])[0]


A_JUDGE = "judgeModel: {name: judge}, judges: [{name: tone, criteria: It is kind.}]"


def test_a_judge_is_outside_the_timeout(project):
    project.write({"kdeps-test.yaml": settings_file({"stubs": [{"reply": YES, "response": {"delay": "40s"}}]})})
    assert one_eval(project, f"timeout: 20s, {A_JUDGE}")["status"] == "passed"


def test_a_judge_that_cannot_be_reached_is_an_error(project):
    with refusing_address() as address:
        case = one_eval(project, A_JUDGE, KDEPS_LLM_BASE_URL=f"http://{address}")
    assert (case["status"], case["message"][:30]) == ("error", 'cannot reach the model "judge"')


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            "judges: [{name: a, graders: [{kind: contains}]}]",
            "this `contains` grader has no pattern, so it cannot fail",
        ),
        ("repeat: 1001", "`repeat` is over the limit of 1,000 runs"),
    ],
)
def test_an_eval_that_is_an_error(project, keys, message):
    case = one_eval(project, keys)
    assert (case["status"], case["message"]) == ("error", message)


def test_a_secret_that_a_judge_quotes_is_masked(project):
    stubs = [{"reply": {"approved": True, "feedback": "it shows tR7kq2Zw9x"}}]
    resources = "- {actionId: out, name: Out, apiResponse: {response: {password: tR7kq2Zw9x}}}"
    text = manifest(resources, f"- {{name: one, request: {{path: /t}}, {A_JUDGE}}}", v3=True)
    _, report = project.write({"workflow.yaml": text, "kdeps-test.yaml": settings_file({"stubs": stubs})}).run()
    assert cases_of(report)[0]["reviews"][0]["feedback"] == "it shows ***"


def test_a_grader_has_neither_kdeps_functions_nor_its_rule_for_empty_text(project):
    judges = [f'{{name: j, graders: [{{kind: expr, pattern: "{each}"}}]}}' for each in ("nil == ''", "json(1) == '1'")]
    reviews = one_eval(project, f"judges: [{', '.join(judges)}]")["reviews"]
    assert reviews[0]["feedback"] == "expr: nil == '' is false"
    assert "unknown name json" in reviews[1]["feedback"]
