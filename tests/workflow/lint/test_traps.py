"""Each trap fires on the line marked `# here`, and stays quiet once the workflow is corrected."""

import re
from typing import NamedTuple

import pytest
from support.command import REPOSITORY
from support.project import line_at
from support.workflows import ANSWER_OK, COMPONENT, manifest

from kdeps_test.workflow.lint import filter_warning, find_traps


class Trap(NamedTuple):
    code: str
    text: str
    corrections: dict  # each replacement, made alone, must leave no warning at all
    edition: str | None = "v2.15"
    files: dict | None = None


def resource(name, *lines):
    return f"- actionId: {name}\n  name: Step\n" + "".join(f"  {line}\n" for line in lines)


def out(*lines, others="", tests=""):
    return manifest(others + resource("out", *lines), tests)


def answering(value, *lines, **parts):
    return out(*lines, "apiResponse:", f"  response: {value} # here", **parts)


def checking(condition, *lines):
    return out("validations:", *lines, f'  check: ["{condition}"] # here', "apiResponse: {response: 1}")


def case(assertion):
    return manifest(tests=f"- {{name: a, request: {{path: /t}}, assert: {{{assertion}}}}} # here")


def pair(first, second):
    others = resource("a", first) + resource("b", "category: c", second + " # here")
    return out("requires: [a, b]", "apiResponse: {response: 1}", others=others)


A = resource("a", "apiResponse: {response: 1}")
ORDERED = {"category: c": "requires: [a]"}
HEADERS = out("apiResponse:", "  headers: {X-A: b} # here")
TRAPS = [
    Trap("cycle", out("requires: [out] # here", "before: [a]"), {"[out]": "[]"}),
    Trap(
        "unused-resource",
        out("category: c", "before: [a]", others=A.replace(": a", ": a # here")),
        {"category: c": "requires: [a]", "before: [a]": "chat: {prompt: a, tools: [{name: t, script: a}]}"},
    ),
    *(
        Trap("read-without-requires", pair("exec: {}", f'apiResponse: {{response: "{{{{ {read} }}}}"}}'), ORDERED)
        for read in ("get('a')", "output('a')", "exec.stdout('a')", "a")
    ),
    Trap(
        "own-output",
        out("exec: {}", "after: [\"set('a', get('out'))\"] # here", "apiResponse: {response: 1}"),
        {"exec: {}": "component: {name: c}"},
    ),
    *(
        Trap(
            "skipped-resource-read",
            answering("get('a')", "requires: [a]", "category: c", others=A + f"  validations: {gate}\n"),
            {"get('a')": "get('a', 'output')", "category: c": f"validations: {gate}", gate: passed},
        )
        for gate, passed in [
            ("{skip: [\"get('q') == nil\"]}", "{}"),
            ("{methods: [GET]}", "{methods: [GET, POST, PUT, PATCH, DELETE]}"),
            ("{routes: [/u]}", "{routes: [/*]}"),
        ]
    ),
    Trap("order-matters", pair("before: [\"set('k', 1)\"]", "before: [\"get('k')\"]"), ORDERED | {"t('k',": "t('j',"}),
    Trap(
        "order-matters",
        pair("sql: {connectionName: d, query: INSERT}", "sql: {connectionName: d, query: SELECT}"),
        ORDERED | {"INSERT": "SELECT"},
    ),
    Trap(
        "order-matters",
        pair("validations: {required: [x], methods: [GET]}\n  exec: {}", "exec: {}\n  validations: {required: [y]}"),
        ORDERED | {"[y]": "[y], methods: [POST]"},
    ),
    *(
        Trap("route-parameter", manifest(server=f"routes: [{{path: '/t/{name}', methods: [GET]}}] # here"), {name: "*"})
        for name in (":id", "{id}")
    ),
    Trap("route-parameter", out("validations: {routes: ['/t/:id']} # here", "before: [a]"), {":id": "*"}),
    Trap("status-code-ignored", out("apiResponse:", "  statusCode: 404 # here"), {"404": "200"}, "v2"),
    Trap("success-ignored", out("apiResponse:", "  success: false # here"), {"false": "yes"}),
    Trap("success-ignored", out("apiResponse: {success: 0} # here"), {"0}": "0, headers: {A: b}}"}, "v2"),
    Trap("headers-dropped", HEADERS, {"X-A: b": "Content-Type: application/json"}),
    Trap("success-key", answering("{success: true, id: 1}"), {"id:": "data:", "success": "ok"}),
    Trap("success-key", out("exec: {} # here"), {"exec": "python"}),
    Trap(
        "success-key", out("component: {name: exec, with: {command: a}} # here"), {"# here": "\n    items: [a]"}, "v2"
    ),
    Trap(
        "success-key",
        answering("\"{{ output('a') }}\"", "requires: [a]", others=resource("a", "exec: {}")),
        {"('a')": "('a').stdout", "output": "exec.stdout"},
    ),
    *(
        Trap("text-as-expression", answering(f'"{text}"'), {text: f"{{{{ '{text}' }}}}"})
        for text in ("report.txt", "24/7", "done - thanks", "Update your profile(s)", "config.yaml")
    ),
    *(
        Trap("call-as-text", answering(call), {call: f'"{{{{ {call} }}}}"'})
        for call in ("loop.index()", "upper('x')", "output('z').stdout")
    ),
    Trap("call-as-text", out("component:", "  with:", "    a: get('q') # here"), {"get('q')": "Get (q)"}),
    Trap(
        "call-as-text",
        out("sql: {connectionName: d, query: a, params: ['{{ request.body.q }}']} # here"),
        {"'{{ request.body.q }}'": "get('q')"},
    ),
    Trap("call-as-text", out("scraper: {url: '{{ get(\"u\") }}'} # here"), {'{{ get("u") }}': "http://a"}),
    Trap("invalid-expression", checking("get('q') != null"), {"null": "nil"}),
    Trap("invalid-expression", checking("input.q"), {"input.q": "input('q')"}, "v2"),
    Trap("invalid-expression", answering("""'{"a":{"b":1}}'"""), {"}}'": "} }'"}),
    Trap(
        "invalid-expression",
        out("python:", "  script: |", "    print(1)", "    print({{ n * 2 }}) # here"),
        {"n * 2": "get('n') * 2"},
    ),
    Trap("two-blocks", answering("'{{ a }} {{ b }}'"), {"b }}": "b }}."}),
    Trap(
        "empty-comparison",
        checking("get('q') != ''", "  params: []"),
        {"get('q')": "get('q', '')", "params: []": "required: [q]", "''": "'' && get('q') != nil"},
    ),
    Trap("empty-comparison", checking("'' == request.body.q"), {"body": "query"}),
    Trap(
        "integer-rule", out("before: [a]", "validations: {fields: {n: {type: integer}}} # here"), {"integer": "number"}
    ),
    Trap(
        "metadata-name",
        answering("get('name')", "category: c"),
        {"'name'": "'name', 'param'", "('name')": "('method')", "category: c": "validations: {required: [name]}"},
    ),
    Trap(
        "set-shadows-request",
        out("before: [\"set('q', trim(get('q')))\"] # here"),
        {"set('q'": "set('r'", "get('q')": "get('q', 'param')", "trim(get('q'))": "(get('q') ?? 0) + 1"},
    ),
    Trap(
        "set-shadows-request",
        out("validations: {required: [q], check: [get('q')]}", "after: [\"set('q', 1)\"] # here"),
        {"1)": "1, 'item')", ", check: [get('q')]": ""},
    ),
    Trap("empty-block", answering("'{{ request.query.x }}'"), {"query": "body", ".x": '["x"]'}),
    Trap("empty-block", answering("'{{ a.data }}'", "requires: [a]", others=A), {"a.data": 'output("a").data'}),
    Trap(
        "misspelt-key", out("before: [a]", "validation: {} # here"), {"validation": "validations", "validation:": "x:"}
    ),
    Trap("empty-step", out("before:", "  - expr: a # here"), {"expr: ": ""}),
    Trap("accidental-jinja", "# {# on #}\n" + answering("'Hi {{ q }}'"), {"# {# on #}": "", " q ": ' get("q") '}),
    Trap(
        "accidental-jinja",
        out("python: {script: 'a ${#w} b #}'} # here"),
        {"${#w} b #}": "{% raw %}${#w}{% endraw %}"},
    ),
    Trap("second-document", manifest() + "--- # here\na: 1\n", {"a: 1": ""}),
    Trap("native-action", out("python: {} # here"), {"python: {}": "before: [a]"}, None),
    Trap("edition-guessed", HEADERS, {"X-A: b": "Content-Type: application/json"}, None),
    Trap("edition-guessed", answering("'{{ a }} {{ b }}'"), {"b }}": "b }}."}, None),
    Trap("edition-guessed", checking("fileExists('a')"), {"fileExists": "get"}, None),
    Trap("edition-guessed", out("chat: {prompt: a} # here"), {}, None),
    Trap("always-nil", answering("get('q', 'query')"), {"query": "param"}),
    Trap(
        "always-nil",
        answering("get('user.id')", "validations: {required: [user]}"),
        {"user.id')": "user').id", "user.id": "user.txt", "[user]": "[user, user.id]"},
    ),
    Trap("metadata-name", answering("get('files')", "validations: {params: [files]}"), {"s')": "s', 'param')"}),
    Trap("map-order", answering("'{{ keys(request.body) }}'"), {"keys(request.body)": "sort(keys(request.body))"}),
    Trap("map-order", checking("first(map(values(request.body), # > 1))"), {"first": "count"}),
    Trap(
        "map-order",
        checking("any([1], keys(request.body)[0] == 'a')"),
        {"keys(request.body)[0] == 'a'": "'a' in keys(request.body)"},
    ),
    Trap("body-equals-envelope", case("body: {equals: a}"), {"/t}": "/u}", "ok: true": "success: true"}),
    Trap(
        "equals-never-matches", case("body: {jsonPath: [{path: $, equals: {a: [7]}}]}"), {"7": "7.0", "{a: [7]}": "7"}
    ),
    Trap("equals-never-matches", case("body: {jsonPath: [{path: $, equals: 2024-01-02}]}"), {"-01": ""}),
]


def traps_in(project, text, edition, files=None):
    return find_traps(project.load({"workflow.yaml": text, **(files or {})}, edition=edition))


@pytest.mark.parametrize("trap", TRAPS, ids=lambda trap: trap.code)
def test_fires_once_at_its_line(project, trap):
    found = traps_in(project, trap.text, trap.edition, trap.files)
    assert [(finding.code, line_at(finding.location)[-6:]) for finding in found] == [(trap.code, "# here")]
    assert found[0].help


@pytest.mark.parametrize("trap", [trap for trap in TRAPS if trap.corrections], ids=lambda trap: trap.code)
def test_is_quiet_once_corrected(project, trap):
    for wrong, right in trap.corrections.items():
        assert traps_in(project, trap.text.replace(wrong, right), trap.edition) == [], right


@pytest.mark.parametrize("trap", [trap for trap in TRAPS if trap.edition is None], ids=lambda trap: trap.code)
def test_a_pinned_edition_is_no_guess(project, trap):
    assert traps_in(project, trap.text, "v2.15" if trap.code == "native-action" else "v2") == []


def test_an_output_that_is_up_to_date_is_not_stale(project):
    assert traps_in(project, manifest(), None, {"a.j2": "{{ 1 + 1 }}\n", "a": "2"}) == []


def test_an_expression_past_our_limits_is_left_to_the_case_that_reaches_it(project):
    assert traps_in(project, checking("(" * 5000 + "1" + ")" * 5000), "v2") == []


def test_without_a_server_input_may_be_the_function(project):
    text = answering("\"{{ input('filePath') }}\"")
    assert [finding.code for finding in traps_in(project, text, "v2.15")] == ["invalid-expression"]
    assert traps_in(project, text.replace("apiServer", "unused"), "v2.15") == []


def test_traps_are_found_inside_components(project):
    text = COMPONENT + "metadata: {name: c}\nresources:\n" + resource("inner", "before: [\"set('a', null)\"] # here")
    (finding,) = traps_in(project, manifest(), "v2", {"components/c/component.yaml": text})
    assert (finding.code, finding.help, line_at(finding.location)[-6:]) == (
        "invalid-expression",
        "write `nil`",
        "# here",
    )


@pytest.mark.parametrize(
    ("text", "keeps_state"),
    [
        (manifest(ANSWER_OK), False),
        (answering("get('n')", "before: [\"set('n', 1)\"]"), False),
        (out("before: [\"set('n', get('n', 'session'), 'session')\"]"), False),
        (out("sql: {connectionName: d, query: SELECT 1}"), False),
        (out("before: [\"set('n', (get('n') ?? 0) + 1)\"] # here"), True),
        (out("sql: {connectionName: d, query: delete from a} # here"), True),
        (out("component: {name: http_request, with: {url: a, cache: {}}} # here"), True),
        (manifest(settings="  rateLimit: {requestsPerMinute: 1} # here\nsession: {}"), True),
    ],
)
def test_a_filter_matters_where_state_is_kept(project, text, keeps_state):
    finding = filter_warning(project.load(text))
    expected = ("filter-with-state", "# here") if keeps_state else None
    assert (finding and (finding.code, line_at(finding.location)[-6:])) == expected


def test_the_manual_has_a_section_for_each_code():
    sections = set(re.findall(r"^### (\S+)$", (REPOSITORY / "docs/codes.md").read_text(), re.MULTILINE))
    assert {trap.code for trap in TRAPS} | {"filter-with-state", "config-ignored"} <= sections
