"""`validations`. The expected values are the answers of kdeps v2.15.1."""

import pytest

from kdeps_test.workflow.engine import formats
from kdeps_test.workflow.engine.request import Failure
from kdeps_test.workflow.engine.validations import route_matches


@pytest.fixture
def gated(project):
    return lambda gates: project(f"- {{actionId: out, name: Out, apiResponse: {{response: ok}}, validations: {gates}}}")


@pytest.mark.parametrize(
    ("pattern", "matching", "other"),
    [
        ("/a/*", ["/a", "/a/", "/a/b/c"], ["/", "/ab"]),
        ("/a/*/c", ["/a//c", "/a/b/c"], ["/a/c", "/a/b/c/"]),
        ("/a/:id", ["/a/:id"], ["/a/1"]),
        ("/img*", ["/img*"], ["/img1"]),
    ],
)
def test_routes(pattern, matching, other):
    assert [path for path in matching + other if route_matches(pattern, path)] == matching


def test_gates_run_in_order(gated):
    service = gated("""{skip: ["len(get('skip'))"], methods: [POST], check: ["get('check')"], error: {message: stop},
            required: [field], expr: ["get('expr')"]}""")
    steps = [
        ({}, "GET", "skip condition evaluation failed for out"),
        ({"skip": ""}, "GET", "target resource 'out' produced no output"),
        ({}, "POST", "stop"),
        ({"check": True}, "POST", "Input validation failed"),
        ({"field": 0.0}, "POST", "Custom validation failed"),
    ]
    body = {}
    for added, method, message in steps:
        body |= added
        assert service.send(body, method=method).failure.message.partition(":")[0] == message
    assert service.answer(body | {"expr": 0.0}) == "ok"


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        ("{code: 422, message: 'bad {{ v }}'}", 422, "bad [1]"),
        ("{code: 600, message: '{{ v }}'}", 400, "[1]"),
        ("{code: 200, message: '{{ len(nil) }}'}", 200, "{{ len(nil) }}"),
        ("{code: 99}", 400, "preflight error (code 99): "),
    ],
)
def test_the_answer_to_a_false_check(gated, error, status, message):
    failure = gated(f"{{check: [false], error: {error}}}").send({"v": [1.0]}).failure
    assert failure == Failure("preflight", status, message)


@pytest.mark.parametrize("gates", ["{check: [false]}", "{check: [nope], error: {code: 422}}"])
def test_a_check_without_an_answer_or_a_value_is_an_internal_failure(gated, gates):
    assert gated(gates).send().failure[:2] == ("internal", 500)


@pytest.mark.parametrize(
    ("rule", "accepted", "refused", "kind", "message"),
    [
        ("type: integer", [], 1.0, "type", "expected integer, got float64"),
        ("type: number", [0.0], True, "type", "expected number, got bool"),
        ("type: boolean", [False], "true", "type", "expected boolean, got string"),
        ("type: object", [{}], [], "type", "expected object, got []interface {}"),
        ("type: uuid, maxLength: 1", ["0" * 32], {}, "type", "expected string for UUID, got map[string]interface {}"),
        ("type: string, minLength: 2", ["é"], "e", "minLength", "must be at least 2 characters"),
        ("type: email, maxLength: 3", ["a@b"], "a@bc", "maxLength", "must be at most 3 characters"),
        ("type: string, pattern: 'a$'", ["ba"], "a\n", "pattern", "does not match required pattern"),
        ("type: string, pattern: '(?=a)'", [], "a", "pattern", "does not match required pattern"),
        ("type: string, enum: [1, true]", ["1", "true"], "2", "enum", "must be one of: [1 true]"),
        ("type: number, min: 1, minimum: 1000000", [1e6], 2.0, "min", "must be at least 1e+06"),
        ("type: number, max: 1.5, message: '{{ no }}'", [1.5], 2.0, "max", "{{ no }}"),
        ("type: array, minItems: 1", [[None]], [], "minItems", "must have at least 1 items"),
        ("type: array, maxItems: 0", [[]], [None], "maxItems", "must have at most 0 items"),
    ],
)
def test_rules(gated, rule, accepted, refused, kind, message):
    service = gated(f"{{rules: [{{field: v, {rule}}}]}}")
    for body in [{}, *({"v": value} for value in accepted)]:
        assert service.answer(body) == "ok"
    entry = {"field": "v", "type": kind, "message": message, "value": refused}
    assert service.send({"v": refused}).failure == Failure(
        "validation", 400, "Input validation failed", "out", (entry,)
    )


def test_required_sees_the_body_query_and_headers_through_the_allow_lists(gated):
    service = gated("{params: [a, b, c], headers: [x-a], required: [a, b, c, hidden, X-A, X-B]}")
    body, headers = {"a": False, "b": "body", "c": {}, "hidden": 1.0}, {"X-A": "1", "X-B": "1"}
    errors = service.send(body, query={"b": ""}, headers=headers).failure.errors
    assert [error["field"] for error in errors] == ["b", "c", "hidden", "X-B"]
    assert errors[0] == {"field": "b", "type": "required", "message": "field 'b' is required"}


def test_every_failed_expression_is_listed(gated):
    assert gated("{expr: ['1 > 2', 'true', '({})']}").send().failure.errors == (
        {"type": "custom", "message": "expression failed: 1 > 2"},
        {
            "type": "expression",
            "message": "expression evaluation failed: condition must evaluate to boolean, got map[string]interface {}",
        },
    )


UUID = "0a1b2c3d-0000-1111-2222-33334444555F"
FORMATS = {
    formats.email_fault: {
        "": ["a@localhost", " kím+x@b.c ", '"a b"@c', "J. R. (x) <a@b>", "g: a@b;", "a@b (c)", "a@[1.2.3.4]", "a@ b"],
        "invalid email format": ["", "a", "a b@c", "a..b@c", ".a@b", "a@b.", "a@b, c@d", '""@b', "a@[x]", "a@b\n"],
    },
    formats.url_fault: {
        "": ["https://example.com/a b?%zz", "http://u:p@[::1]:80", "http://h:", "http://é.com"],
        "invalid URL format": [
            "://h",
            "http://a b",
            "http://h:x",
            "http://a:b:8",
            "http://h/%zz",
            "http://h#%z",
            "http://[z]",
            "a b:c",
        ],
        "URL must start with http:// or https://": [
            "",
            "example.com",
            "HTTP://h",
            "mailto:%zz",
            "ftp://a:b:8",
            "http:/h",
        ],
        "URL must have a valid host": ["http://", "https:///path", "http://u@"],
    },
    formats.uuid_fault: {
        "": [UUID, UUID.replace("-", ""), f"URN:uuid:{UUID}", f"{{{UUID}}}", f"({UUID})"],
        "invalid UUID format": [UUID[:-1], UUID[:-1] + "g", UUID + "\n"],
    },
    formats.date_fault: {
        "": ["2024-02-29", "2024-03-01T1:00:00Z", "2024-03-01T10:00:00.25+02:00"],
        "invalid date format (expected RFC3339 or YYYY-MM-DD)": ["2023-02-29", "2024-3-1", "2024-03-01T10:00:00"],
    },
}


@pytest.mark.parametrize("fault", FORMATS)
def test_formats(fault):
    expected = {text: message for message, texts in FORMATS[fault].items() for text in texts}
    assert {text: fault(text) for text in expected} == expected
