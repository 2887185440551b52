"""Cases that kdeps passes although they prove nothing, and how to say the same on purpose."""

import pytest
from support.command import cases_of, run_report, write
from support.project import line_of
from support.workflows import manifest

RESOURCES = """
    - actionId: out
      name: Out
      apiResponse: {response: {text: "#1 in sales", size: "{{ len(get('word', 'param')) }}"}}
"""
UNEXPECTED = "the answer is a 500, and no assertion expects an error"
EMPTY = "this assertion has no value, so it cannot fail"
CRASH, FINE = "/t", "/t?word=a"
# The path, the assertions, and the case's message, which is empty for a pass.
CASES = [
    (CRASH, "{}", UNEXPECTED),
    (CRASH, "{status: 0}", UNEXPECTED),
    (CRASH, "{headers: {Content-Type: json}}", UNEXPECTED),
    (CRASH, "{body: {contains: success}}", UNEXPECTED),
    (CRASH, "{body: {jsonPath: [{path: $.data.password, exists: false}]}}", UNEXPECTED),
    (CRASH, "{body: {jsonPath: [{path: $.meta.requestID, exists: true}]}}", UNEXPECTED),
    ("/typo", "{}", "the answer is a 404, and no assertion expects an error"),
    (CRASH, "{body: {jsonPath: [{path: $.meta.timestamp.x, exists: false}]}}", UNEXPECTED),
    (CRASH, "{status: 500}", ""),
    (CRASH, "{body: {contains: INTERNAL_ERROR}}", ""),
    (CRASH, "{body: {jsonPath: [{path: $.success, equals: false}]}}", ""),
    (CRASH, "{body: {jsonPath: [{path: $.error, exists: true}]}}", ""),
    ("/typo", "{body: {contains: not found}}", ""),
    (FINE, "{}", ""),
    (FINE, "{status: 200, body: {contains: ''}}", EMPTY),
    (FINE, "{body: {contains: null}}", EMPTY),
    (FINE, "{body: {equals: ''}}", EMPTY),
    (FINE, "{headers: {X-Trace: }}", EMPTY),
    (FINE, "{status: }", EMPTY),
    (FINE, "{status: 200, body: {jsonPath: }}", EMPTY),
    (FINE, "{body: {jsonPath: [{path: $.data, exists: true, contains: ''}]}}", EMPTY),
    (FINE, "{body: {jsonPath: [{path: $.data, exists: true, equals: }]}}", EMPTY),
    (FINE, "{body: {contains: '#1 in sales'}}", ""),
    (FINE, "{status: 201, body: {contains: ''}}", "expected status 201, got 200"),
]
COMMENTED = """
- name: a comment
  request: {path: "/t?word=a"}
  assert:
    body:
      contains: #1 in sales
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    tests = [
        f'- {{name: c{n}, request: {{path: "{path}"}}, assert: {check}}}' for n, (path, check, _) in enumerate(CASES)
    ]
    text = manifest(RESOURCES, "\n".join(tests) + COMMENTED)
    _, report = run_report(write(tmp_path_factory.mktemp("accidents"), {"workflow.yaml": text}), "--edition=v2.15")
    return text, cases_of(report)


@pytest.mark.parametrize("number", range(len(CASES)), ids=[f"{path} {check}" for path, check, _ in CASES])
def test_verdict(results, number):
    message = CASES[number][2]
    status = "failed" if message.startswith("expected") else "error"
    case = results[1][number]
    assert (case["status"], case["message"]) == (status if message else "passed", message)


def test_an_unexpected_error_has_its_cause_and_the_way_to_expect_it(results):
    text, (case, *_) = results
    assert case["cause"]["line"] == line_of(text, "apiResponse")
    assert "add `status: 500`" in case["help"]


def test_an_assertion_that_became_a_comment_is_shown_at_its_line(results):
    text, (*_, case) = results
    assert (case["status"], case["line"]) == ("error", line_of(text, "contains: #1"))
    assert "quotes" in case["help"]


def test_memory_does_not_outlive_a_run(project):
    resources = """
        - actionId: out
          name: Out
          before: ["set('visits', (get('visits') ?? 0) + 1)"]
          apiResponse: {response: {visits: "{{ get('visits') }}"}}
    """
    tests = "- {name: first, request: {path: /t}, assert: {body: {jsonPath: [{path: $.data.visits, equals: 1}]}}}"
    project.write(manifest(resources, tests))
    codes = [project.command("run", KDEPS_MEMORY_DB_PATH="memory.db").returncode for _ in range(2)]
    assert codes == [0, 0]
    assert [path.name for path in project.root.iterdir()] == ["workflow.yaml"]


ONE_CASE = "- {name: one, request: {path: /t}}"


@pytest.mark.parametrize(
    "rest",
    [
        "---\ntests: # here\n  - {name: two, request: {path: /t}}\n",
        "...\n---\n# more\n- name: two\n  request: {path: /t} # here\n",
        "---\nkind: Other\n--- {evals: [ # here\n",
    ],
)
def test_cases_in_a_later_document_are_refused(project, rest):
    text = manifest(tests=ONE_CASE) + rest
    error = project.refusal(text)
    assert "would never run" in error.message
    assert error.location.line == line_of(text)
    assert project.load(text, "serve").name == "shop"


def test_a_later_document_without_cases_is_only_a_warning(project):
    workflow = project.load(manifest(tests=ONE_CASE) + "---\n# tests:\nresources: {requests: {cpu: 1}}\n")
    assert [finding.code for finding in workflow.findings] == ["second-document"]


@pytest.mark.parametrize("name", ["workflow.yaml", "data/prompt.txt"])
def test_a_stale_output_of_a_template_is_refused(project, name):
    text = manifest(tests=ONE_CASE)
    files = {"workflow.yaml": text, name: text, f"{name}.j2": text + "# edited\n"}
    error = project.refusal(files)
    assert error.location.file.endswith(f"{name}.j2")
    assert "delete" in error.help
    assert project.load(files, "serve").name == "shop"


def test_cases_in_a_resource_file_are_refused(project):
    resource = f"actionId: r\nname: R\napiResponse: {{response: 1}}\ntests: # here\n{ONE_CASE}\n"
    error = project.refusal({"resources/r.yaml": resource})
    assert ("would never run" in error.message, error.location.line) == (True, line_of(resource))


def test_graders_that_pass_by_accident(project):
    resources = """- {actionId: out, name: Out, apiResponse: {response: {html: "{{ '<script>' }}"}}}"""
    graders = [
        ("/t/a", "not_contains", "<script>", "error", "cannot see it"),
        ("/t/a", "not_contains", r"\u003cscript", "failed", "found"),
        ("/t/a", "not_contains", "<iframe>", "passed", ""),
        ("/t/a", "regex", r"\d*", "error", "matches every text"),
        ("/t/a", "regex", "refund|", "error", "matches every text"),
        ("/t/a", "regex", "^[^!]*$", "passed", ""),
        ("/typo", "not_contains", "success", "error", "no assertion expects an error"),
        ("/typo", "contains", "not found", "passed", ""),
    ]
    evals = [
        {
            "name": pattern,
            "request": {"path": path},
            "judges": [{"name": "j", "graders": [{"kind": kind, "pattern": pattern}]}],
        }
        for path, kind, pattern, _, _ in graders
    ]
    _, report = project.write(manifest(resources, evals, v3=True)).run()
    for case, (*_, status, words) in zip(cases_of(report), graders, strict=True):
        assert (case["status"], words in case["message"]) == (status, True), case


@pytest.mark.parametrize(
    ("path", "check", "words"),
    [("/typo", "notContains: timestamp", "no assertion expects an error"), ("/t/a", "matches: '.*'", "every text")],
)
def test_a_scenario_that_would_pass_by_accident(project, path, check, words):
    step = f"{{request: {{path: {path}}}, assert: {{body: {{{check}}}}}}}"
    scenarios = f"version: 1\nscenarios: [{{name: a, steps: [{step}]}}]"
    [case] = cases_of(project.write({"workflow.yaml": manifest(), "a.scenarios.yaml": scenarios}).run()[1])
    assert (case["status"], words in case["message"]) == ("error", True)
