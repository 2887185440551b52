"""Each assertion's verdict, kdeps' words for its failure, and what we add: one suite holds them all."""

import json

import pytest
from support.command import cases_of, run_report, write
from support.workflows import manifest

RESOURCES = """
    - actionId: out
      name: Out
      apiResponse:
        response:
          count: 2
          text: "2"
          html: "<b>"
          on: true
          none: [null]
          ids: [1, 2]
          day: "2024-01-01"
          user: {name: Kim, tags: [a, b]}
"""
LONG = "x" * 70


def at(path, check):
    return f'{{body: {{jsonPath: [{{path: "$.data{path}", {check}}}]}}}}'


PASSING = [
    "{}",
    "{status: 200, headers: {content-TYPE: json}}",
    "{body: {contains: '\"count\":2'}}",
    "{body: {contains: '\\u003cb\\u003e'}}",
    at(".count", "equals: 2"),
    at(".count", "equals: 2.0"),
    at(".count", "contains: '2'"),
    at(".on", "equals: true"),
    at(".ids", "equals: [1.0, 2.0]"),
    at(".ids[+1]", "equals: 2"),
    at(".user", "equals: {tags: [a, b], name: Kim}"),
    at(".user", "contains: 'map[name:Kim tags:[a b]]'"),
    at(".none[0]", "exists: true"),
    at(".none[0]", "contains: <nil>"),
    at(".ids[2]", "exists: false"),
    at(".ids.0", "exists: false"),
    at(".text[0]", "exists: false"),
]
# The assertions, kdeps' message, and a part of our notes.
FAILING = [
    ("{status: 201, headers: {X-Absent: a}}", "expected status 201, got 200", ""),
    ("{headers: {Content-Type: JSON}}", 'header "Content-Type": expected "JSON", got "application/json"', ""),
    ("{headers: {x-absent: a}, body: {contains: b}}", 'header "x-absent": expected "a", got ""', ""),
    ("{body: {contains: <b>, equals: c}}", 'response body does not contain "<b>"', "the body has \\u003cb\\u003e"),
    ("{body: {contains: '\"count\": 2'}}", 'response body does not contain "\\"count\\": 2"', "without spaces"),
    ("{body: {equals: '{\"data\":1}'}}", 'response body does not equal "{\\"data\\":1}"', "difference is at $.data:"),
    (at(".count", "exists: false"), 'jsonPath "$.data.count": expected exists=false, found=true', ""),
    (at(".user.age", "exists: true"), 'jsonPath "$.data.user.age": expected exists=true, found=false', "name, tags"),
    (at(".ids.0", "equals: 1"), 'jsonPath "$.data.ids.0": path not found', "write [0]"),
    (at(".text.a", "contains: a"), 'jsonPath "$.data.text.a": path not found', '$.data.text is the string "2"'),
    (at(".text", "equals: 2"), 'jsonPath "$.data.text": expected 2, got 2', ""),
    (at(".on", "equals: 1"), 'jsonPath "$.data.on": expected 1, got true', ""),
    (at(".on", "equals: false"), 'jsonPath "$.data.on": expected false, got true', ""),
    (at(".count", "equals: 0"), 'jsonPath "$.data.count": expected 0, got 2', ""),
    (at(".text", "equals: ''"), 'jsonPath "$.data.text": expected , got 2', ""),
    (at(".text", f"equals: 2{LONG}"), f'jsonPath "$.data.text": expected 2{LONG}, got 2', "at character 2"),
    (at(".ids", "equals: [1, 2]"), 'jsonPath "$.data.ids": expected [1 2], got [1 2]', "only with a float"),
    (
        at(".day", "equals: 2024-01-01"),
        'jsonPath "$.data.day": expected 2024-01-01 00:00:00 +0000 UTC, got 2024-01-01',
        "put it in quotes",
    ),
    (
        at(".user", "equals: {name: Kim, tags: [a]}"),
        'jsonPath "$.data.user": expected map[name:Kim tags:[a]], got map[name:Kim tags:[a b]]',
        'the first difference is at $.data.user.tags[1]: expected nothing, got the string "b"',
    ),
    (at(".ids", "contains: '1,2'"), 'jsonPath "$.data.ids": [1 2] does not contain "1,2"', "as Go prints it"),
]
OTHER_CASES = """
- name: exact
  request: {path: /other}
  assert: {status: 404, body: {equals: "404 page not found\\n"}}
- name: newline
  request: {path: /other}
  assert: {body: {equals: 404 page not found}}
- name: not JSON
  request: {path: /other}
  assert: {body: {jsonPath: [{path: $.a, exists: false}]}}
- name: second check
  request: {path: /t}
  assert:
    status: 200
    body:
      jsonPath:
        - path: $.data.count
          equals: 2
        - path: $.data.text
          equals: 2 # this line
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    assertions = [*PASSING, *(row[0] for row in FAILING)]
    lines = [f"- {{name: {json.dumps(each)}, request: {{path: /t}}, assert: {each}}}" for each in assertions]
    text = manifest(RESOURCES, tests="\n".join(lines) + OTHER_CASES)
    _, report = run_report(write(tmp_path_factory.mktemp("assertions"), {"workflow.yaml": text}))
    return {case["name"]: case | {"source": text.splitlines()[case["line"] - 1]} for case in cases_of(report)}


def notes(case):
    return "\n".join(note["message"] for note in case.get("notes", []))


@pytest.mark.parametrize("name", [*PASSING, "exact"])
def test_passes(results, name):
    assert results[name]["status"] == "passed", results[name]


@pytest.mark.parametrize(
    ("name", "message", "note"),
    [
        *FAILING,
        ("newline", 'response body does not equal "404 page not found"', "ends with a newline"),
        ("not JSON", "response body is not JSON: invalid character 'p' after top-level value", ""),
    ],
)
def test_fails(results, name, message, note):
    assert (results[name]["status"], results[name]["message"]) == ("failed", message)
    assert note in notes(results[name])


def test_a_failure_has_the_line_of_its_check_and_both_values_with_their_types(results):
    case = results["second check"]
    assert case["source"].endswith("# this line")
    assert [case[key] for key in ("expected", "expectedType", "actual", "actualType")] == [
        "2",
        "integer",
        "2",
        "string",
    ]
