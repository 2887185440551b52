"""From the target's output to the answer. The expected values are those of kdeps v2.15.1."""

import pytest
from support.serving import serving
from support.workflows import manifest

RESOURCES = """
    - actionId: gone
      name: Gone
      validations: {routes: [/t/gone], check: ["false"], error: {code: 204, message: Gone}}
      apiResponse: {response: 1}
    - actionId: broken
      name: Broken
      validations: {routes: [/t/broken], check: ["false"]}
      apiResponse: {response: 1}
    - actionId: out
      name: Out
      requires: [gone, broken]
      apiResponse:
        response: "{{ request.path == '/t/infinite' ? [1 / 0] : request.body.output }}"
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("envelopes"), manifest(RESOURCES), DEBUG="1") as started:
        yield started


def with_headers(data, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return {"output": {"success": True, "data": data, "_meta": {"headers": named}}}


@pytest.mark.parametrize(
    ("output", "data"),
    [
        ({"b": "<&>", "a": 1e21}, '{"a":1e+21,"b":"\\u003c\\u0026\\u003e"}'),
        (" 42 ", "42"),
        ("007", '"007"'),
        ('{"success": false}', '{"success":false}'),
        ({"inner": "42"}, '{"inner":"42"}'),
        ({"success": True, "id": 1}, "null"),
        ({"success": " Yes ", "data": "[1, 2]"}, "[1,2]"),
        ({"success": 0.5, "data": 1}, "1"),
    ],
)
def test_the_success_envelope(server, output, data):
    assert server.ask(body={"output": output}).steady_text == f'{{"data":{data},"meta":{{...}},"success":true}}'


@pytest.mark.parametrize("success", [False, None, 0, "ok", [1]])
def test_a_success_key_that_is_not_true(server, success):
    reply = server.ask(body={"output": {"success": success, "_meta": {"headers": {"X-Reason": "none left"}}}})
    assert (reply.status, reply.headers["X-Reason"]) == (500, "none left")
    assert reply.error == {"code": "RESOURCE_FAILED", "message": "API response indicated failure"}


def test_meta_is_merged_under_the_fixed_keys(server):
    output = {"success": True, "data": 1, "_meta": {"page": 2, "requestID": "mine"}}
    reply = server.ask(body={"output": output}, X_Request_Id="theirs")
    assert reply.text.startswith('{"data":1,"meta":{"page":2,"requestID":"theirs","timestamp":"')


def test_headers_of_the_output(server):
    headers = server.ask(body=with_headers(1, X_Frame_Options="SAMEORIGIN", X_Count=12, X_Lines=" a\nb ")).headers
    assert (headers.get_all("X-Frame-Options"), headers["X-Count"], headers["X-Lines"]) == (["SAMEORIGIN"], None, "a b")


@pytest.mark.parametrize(
    ("asked", "data", "kind", "text"),
    [
        ("text/plain", "<b>", "text/plain", "<b>"),
        ("TEXT/HTML; a=b", '<a b="\'">&', "TEXT/HTML; a=b", "&lt;a b=&#34;&#39;&#34;&gt;&amp;"),
        ("text/csv", {"a": "<"}, "application/json; charset=utf-8", '{"a":"\\u003c"}'),
        ("text/html", None, "application/json; charset=utf-8", "null"),
        ("application/json; charset=utf-8", "1", "application/json", '{"data":1,"meta":{...},"success":true}'),
    ],
)
def test_content_types(server, asked, data, kind, text):
    reply = server.ask(body=with_headers(data, Content_Type=asked))
    assert (reply.headers["Content-Type"], reply.steady_text) == (kind, text)


def test_an_output_that_json_cannot_hold(server):
    message = "failed to marshal response: json: unsupported value: +Inf"
    assert server.ask("/t/infinite").error == {"code": "INTERNAL_ERROR", "message": message}


def test_a_status_that_allows_no_body(server):
    assert server.ask("/t/gone")[::2] == (204, "")


def test_debug_shows_the_cause(server):
    error = server.ask("/t/broken").error
    cause = "preflight check failed for broken: preflight validation failed: false"
    assert list(error) == ["code", "message", "details", "stack"]
    assert (error["message"], error["details"]) == (f"Internal server error: {cause}", {"error": cause})
