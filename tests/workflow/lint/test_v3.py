"""v3's own warnings fire on the line marked `# here`, and those that are untrue of v3 are not given."""

import pytest
from support.project import line_at
from support.workflows import COMPONENT, manifest

from kdeps_test.workflow.lint import find_traps

OUT = "- {actionId: out, name: Out, apiResponse: {response: {text: hello}}}\n"
GREET = (
    COMPONENT
    + """metadata: {name: greet}
interface:
  inputs: [{name: who, type: string}, {name: tags, type: array}]
resources:
  - {actionId: say, name: Say, apiResponse: {response: "{{ input('who') }}"}}
"""
)


def out(*lines, others="", tests="", v3=True):
    own = "- actionId: out\n  name: Out\n" + "".join(f"  {line}\n" for line in lines)
    components = {"components/greet/component.yaml": GREET} if v3 else {}
    return {"workflow.yaml": manifest(others + own, tests, v3=v3), **components}


def evaluating(*lines):
    case = "- name: a\n  request: {path: /t}\n  assert: {status: 200}\n" + "".join(f"  {line}\n" for line in lines)
    return {"workflow.yaml": manifest(OUT, case, v3=True)}


def grading(grader):
    return evaluating("judges:", "  - name: j", f"    graders: [{grader}] # here")


def responding(*lines, **parts):
    return out("apiResponse: {response: 1}", *lines, **parts)


TWO = """\
- {actionId: a, name: A, before: ["set('k', 1)"], apiResponse: {response: 1}}
- {actionId: b, name: B, before: ["set('k', 2)"], apiResponse: {response: "{{ get('a') }}"}} # here
"""
A_CASE = "- {name: a, request: {path: /t}, assert: {status: 200}}"
# The code, the files, words of the message or the advice, and a replacement that leaves no warning.
WARNINGS = [
    ("read-without-requires", responding("flow: {requires: [b, a]}", others=TWO), "`flow.requires`", "b, a", "a, b"),
    ("cycle", responding("flow: {requires: [out]} # here"), "`flow.requires`", "[out]", "[]"),
    ("misspelt-key", responding("require: [] # here"), "resource.flow.requires", "require:", "labels:"),
    (
        "misspelt-key",
        responding("component: {name: http_request, with: {url: a, failOnErorr: true}} # here"),
        "`failOnError`",
        "Erorr",
        "Error",
    ),
    ("action-ignored", responding("sql: {query: a} # here"), "call the sql component", "sql:", "labels:"),
    ("other-edition-key", out("apiResponse: {response: 1, model: a} # here"), "under `meta:`", ", model: a", ""),
    ("other-edition-key", responding("flow: {requires: []} # here", v3=False), "only v3", "flow:", "labels:"),
    (
        "meta-dropped",
        out("apiResponse: {meta: {model: a}} # here"),
        "without `headers`",
        "meta:",
        "headers: {A: b}, meta:",
    ),
    ("status-code-ignored", out("apiResponse: {statusCode: 404} # here"), "never reads", "404", "200"),
    ("success-ignored", out("apiResponse: {success: false} # here"), "v3 drops", "false", "false, headers: {A: b}"),
    ("empty-block", out("apiResponse: {response: '{{ input.q }}'} # here"), "input('q')", "input.q", 'input("q")'),
    (
        "invalid-expression",
        responding("validations: {check: ['input.q != nil']} # here"),
        "write `input('q')`",
        "input.q",
        'input("q")',
    ),
    ("always-nil", out("""apiResponse: {response: "{{ input('q', 'x') }}"} # here"""), "a source,", "'x'", "'body'"),
    (
        "input-not-read",
        responding() | {"components/greet/component.yaml": GREET.replace("input(", "get(").rstrip() + " # here"},
        "write `input('who')`",
        "get('who')",
        "get('greet.who')",
    ),
    (
        "input-as-text",
        responding("""component: {name: greet, with: {tags: "{{ get('tags') }}"}} # here"""),
        "`[a b]`",
        "get('tags')",
        "toJSON(get('tags'))",
    ),
    (
        "text-as-expression",
        responding("component: {name: http_request, with: {url: a, data: {note: done - thanks}}} # here"),
        "http_request",
        " - thanks",
        "",
    ),
    ("grader-always-passes", grading("{kind: contains}"), "any answer", "contains", "json"),
    ("grader-always-passes", grading("{kind: contains, pattern: success}"), "every envelope", "success", "hello"),
    ("grader-always-passes", grading("{kind: not_contains, pattern: <b}"), "u003c", "<b", r"\u003cb"),
    ("grader-never-passes", grading("{kind: exact, pattern: hello}"), "never match", "exact", "contains"),
    ("grader-never-passes", grading("{kind: json, pattern: '{}'}"), "never match", "path: /t}", "path: /health}"),
    (
        "threshold-rounded-up",
        {"workflow.yaml": manifest(OUT, A_CASE[:-1] + ", repeat: 3, threshold: 0.67} # here", v3=True)},
        "`threshold: 0.66`",
        "0.67",
        "0.7",
    ),
    (
        "retries-outlast-timeout",
        responding(
            "flow: {onError: {action: continue}}",
            "chat: {context: {prompt: Hi}, model: {retries: 4}} # here",
            tests=A_CASE,
        ),
        "for 30s",
        "retries: 4",
        "retries: auto",
    ),
]


@pytest.mark.parametrize(("code", "files", "words", "wrong", "right"), WARNINGS, ids=[row[0] for row in WARNINGS])
def test_a_warning_and_its_correction(project, code, files, words, wrong, right):
    (finding,) = find_traps(project.load(files))
    assert (finding.code, line_at(finding.location)[-6:]) == (code, "# here")
    assert words in finding.message + finding.help
    corrected = {name: text.replace(wrong, right) for name, text in files.items()}
    assert find_traps(project.load(corrected)) == []


@pytest.mark.parametrize(
    ("code", "resources"),
    [
        ("empty-comparison", [{"validations": {"check": ["get('q') != ''"]}}]),
        ("edition-guessed", [{"apiResponse": {"headers": {"A": "b"}}}]),
        ("order-matters", [{"requires": ["r1", "r2"]}, {"before": ["set('k', 1)"]}, {"before": ["set('k', 2)"]}]),
        ("read-without-requires", [{"requires": ["r1", "r2"]}, {}, {"before": ["get('r1')"]}]),
    ],
)
def test_a_warning_that_is_true_of_v2_alone(project, code, resources):
    ids = ("out", "r1", "r2")
    whole = [{"actionId": ids[n], "name": "R", "apiResponse": {}} | own for n, own in enumerate(resources)]
    assert [finding.code for finding in find_traps(project.load(manifest(whole)))] == [code]
    assert find_traps(project.load(manifest(whole, v3=True))) == []
