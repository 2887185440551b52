"""What a case sends, and the causes that the HTTP layer gives for a refusal."""

import pytest
from support.command import TOKEN, cases_of, run_report, write
from support.workflows import manifest

SERVER = """
    routes:
      - {path: /echo, methods: [GET, POST]}
      - {path: /unused, methods: [GET]}
    maxBodyBytes: 200
"""
ECHO = """
    - actionId: out
      name: Out
      apiResponse:
        response:
          line: "{{ [request.method, request.path, request.IP] }}"
          query: "{{ request.query }}"
          headers: "{{ request.headers }}"
          raw: {text: "{{ request.rawBody }}"}
"""
BEARER = f"Authorization: Bearer {TOKEN}"
# A request, a path into the echo, and the value there.
SENT = [
    ("{path: echo}", "line", "[GET, /echo, 192.0.2.1]"),
    ("{path: /%65cho, method: post}", "line", "[POST, /echo, 192.0.2.1]"),
    ("{path: /echo, query: {n: '1', text: 'a b&c=é'}}", "query", "{n: '1', text: 'a b&c=é'}"),
    ("{path: '/echo?a=1', query: {c: '3', b: '2'}}", "query", "{a: '1?b=2', c: '3'}"),
    ("{path: /echo}", "headers", f"{{{BEARER}}}"),
    ("{path: /echo, headers: {x-trace: ' a '}}", "headers", f"{{{BEARER}, X-Trace: ' a '}}"),
    ("{path: /echo, headers: {authorization: ''}}", "headers", f"{{{BEARER}}}"),
    (f"{{path: /echo, headers: {{x-api-key: {TOKEN}}}}}", "headers", f"{{X-Api-Key: {TOKEN}}}"),
    ("{path: /echo, body: {}}", "headers", f"{{{BEARER}, Content-Type: application/json}}"),
    ("{path: /echo, body: 0, headers: {content-type: a/b}}", "headers", f"{{{BEARER}, Content-Type: a/b}}"),
    ("{path: /echo, body: {b: <, a: 1.0}}", "raw.text", """'{"a":1,"b":"\\u003c"}'"""),
    ("{path: /echo, body: a=1}", "raw.text", """'"a=1"'"""),
    ("{path: /echo, body: \"{{ get('x') }}\"}", "raw.text", '"\\"{{ get(\'x\') }}\\""'),
]
# A request that is not answered as its case expects, a part of the cause, and a part of the cause's line.
REFUSED = [
    ("{path: /ecko}", "the nearest is /echo", "path: /echo"),
    ("{path: /echo, method: PUT}", "/echo takes GET, POST, and the request's method is PUT", "path: /echo"),
    ("{path: /echo, headers: {X-API-Key: wrong}}", "X-Api-Key is not KDEPS_API_AUTH_TOKEN", ""),
    ("{path: /echo, headers: {Authorization: Basic a}}", "has neither", ""),
    ("{path: /echo, headers: {Content-Type: multipart/form-data}}", "always sends JSON", ""),
    (f"{{path: /echo, body: {'x' * 200}}}", "cut at the limit of 200 bytes", "maxBodyBytes"),
]
IMPOSSIBLE = ["{path: /a b}", "{path: /100%}", "{path: /_kdeps/schema, headers: {Authorization: Bearer keeper-token}}"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    check = "{{body: {{jsonPath: [{{path: $.data.{}, equals: {}}}]}}}}"
    cases = [
        *((request, check.format(path, value)) for request, path, value in SENT),
        *((request, "{status: 201}") for request, _, _ in REFUSED),
        *((request, "{}") for request in IMPOSSIBLE),
    ]
    tests = "\n".join(f"- {{name: same, request: {request}, assert: {checks}}}" for request, checks in cases)
    text = manifest(ECHO, tests, server=SERVER)
    root = write(tmp_path_factory.mktemp("requests"), {"workflow.yaml": text})
    _, report = run_report(root, KDEPS_API_AUTH_TOKEN=TOKEN, KDEPS_MANAGEMENT_TOKEN="keeper-token")
    return dict(zip((request + checks for request, checks in cases), cases_of(report), strict=True)), text, report


@pytest.mark.parametrize("number", range(len(SENT)), ids=[row[0] for row in SENT])
def test_what_is_sent(run, number):
    case = list(run[0].values())[number]
    assert case["status"] == "passed", case


@pytest.mark.parametrize(("sent", "cause", "line"), REFUSED)
def test_a_refusal_has_its_cause(run, sent, cause, line):
    cases, text, _ = run
    found = cases[sent + "{status: 201}"]["cause"]
    assert cause in found["message"]
    assert line in (text.splitlines()[found["line"] - 1] if line else "")


@pytest.mark.parametrize("sent", IMPOSSIBLE)
def test_what_cannot_be_run_is_an_error_even_without_assertions(run, sent):
    assert run[0][sent + "{}"]["status"] == "error"


def test_routes_and_methods_are_covered_by_the_requests_that_they_serve(run):
    targets = {(each["kind"], each["name"]): each["reached"] for each in run[2]["suites"][0]["coverage"]["targets"]}
    assert targets == {
        ("route", "/echo"): True,
        ("method", "GET /echo"): True,
        ("method", "POST /echo"): True,
        ("route", "/unused"): False,
        ("method", "GET /unused"): False,
        ("resource", "out"): True,
    }
