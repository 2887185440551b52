"""A faulty scenarios file is refused at its line, before anything runs."""

import json

import jsonschema
import pytest
import yaml
from support.command import REPOSITORY
from support.project import line_of

from kdeps_test.errors import InputError
from kdeps_test.secrets.known import Secrets
from kdeps_test.workflow.scenarios.loading import load_scenarios


def with_step(*lines, scenario=""):
    """The last line is the faulty one, unless it is a key of the scenario."""
    step = "\n        ".join(lines)
    return f"version: 1\nscenarios:\n  - name: one\n    steps:\n      - {step}" + (
        f"\n    {scenario} # here\n" if scenario else " # here\n"
    )


def asserting(text):
    return with_step("request: {path: /t}", f"assert: {text}")


def at(check):
    return asserting(f"{{body: {{jsonPath: [{{path: $.a, {check}}}]}}}}")


GET = "request: {path: /t}"
# The file, a part of the message, and a part of the advice.
REFUSALS = [
    (with_step(GET, "asert: {status: 200}"), "unknown key", "did you mean `assert`?"),
    (asserting("{body: {notContain: a}}"), "unknown key", "did you mean `notContains`?"),
    (asserting("{body: {length: 1}}"), "unknown key", "use one of"),
    (asserting("{status: '${s}'}") + "    each: [{s: null}]\n", "status is empty", "give it a value"),
    (asserting("{status: 0}"), "at least 100", ""),
    (asserting("{status: '200'}"), "a whole number", ""),
    (asserting("{headers: {X-A: }}"), "is empty", "give it a value"),
    (asserting("{body: {contains: ''}}"), "at least 1 character", ""),
    (asserting("{body: {notContains: }}"), "is empty", "give it a value"),
    (asserting("{body: {jsonPath: [{path: $.a}]}}"), "checks nothing", "add one of"),
    (asserting("{body: {jsonPath: [{path: data.a, exists: true}]}}"), "invalid jsonPath", "$.data"),
    (at("matches: '(?=a)'"), "error parsing regexp", "RE2"),
    (at("schema: {}"), "at least 1 key", ""),
    (at("schema: {title: a}"), "demands nothing", "type"),
    (at("schema: {type: text}"), "not a JSON Schema", ""),
    (at("schema: {items: {minLenght: 1}}"), "not a keyword", "did you mean `minLength`?"),
    (at("schema: {format: colour}"), "is not checked", "uuid"),
    (at("schema: {type: array, minLength: 1}"), "is for the type string", "minItems"),
    (at("notContains: '${id'"), "never closed", "`}`"),
    (with_step(GET, "capture: {a: $.a} # here", scenario="each: [{a: 1}]"), "also a name in `each`", "another name"),
    (at("equals: .nan"), "no NaN", "quotes"),
    (with_step("request: {path: '/t/${id}'}"), "`${id}` has no value", "capture it"),
    (with_step("capture: {id: $.a}", "request: {path: '/t/${id}'}"), "`${id}` has no value", "earlier step"),
    (with_step("request: {path: '${paht}'} # here", scenario="each: [{path: /t}]"), "no value", "`${path}`"),
    (with_step("request: {path: '${a}'} # here", scenario="each: [{a: /t}, {b: /t}]"), "no value", "every row"),
    (with_step(GET, "assert: {status: '${a}'} # here", scenario="each: [{a: ok}]"), "a whole number", ""),
    (with_step(GET, scenario="stubs: [{reply: '${a}'}]"), "no value", ""),
    (with_step(GET, scenario="stubs: [{response: {status: 200}}]"), "does not say which requests it answers", ""),
    (with_step(GET, scenario="each: []"), "at least 1 item", ""),
    (with_step(GET, scenario="repeat: 1001"), "at most 1000", ""),
    (with_step(GET, scenario="threshold: 80"), "at most 1", ""),
    (with_step(GET, scenario="timeout: soon"), "invalid timeout", "30s"),
    (with_step(GET, scenario="judges: [{name: a}]"), "needs criteria or graders", ""),
    (with_step(GET, scenario="judges: [{name: a, criteria: b}]"), "set judgeModel.name", ""),
    (with_step("request: {path: /t, method: FETCH}"), "invalid method", "GET"),
    (with_step("request: {path: /t, body: {}, raw: a}"), "exclude each other", ""),
    (with_step("request: {path: /t, files: {doc: missing.txt}}"), "no file", "relative to this"),
    (with_step('request: {path: /t, headers: {A: "b\\nC: d"}}'), "line break", ""),
    (with_step("request: {path: /t%zz}"), "%zz", "%25"),
    (with_step("use: login"), "no shared steps", "shared:"),
    (with_step(GET).replace("# here", "") + "--- # here\nscenarios: []\n", "second YAML document", ""),
    ("version: 1 # here\n", "no scenario", ""),
    ("version: 2 # here\n", "must be 1", ""),
]


@pytest.mark.parametrize(("text", "message", "advice"), REFUSALS, ids=[message for _, message, _ in REFUSALS])
def test_refusal(tmp_path, text, message, advice):
    file = tmp_path / "a.scenarios.yaml"
    file.write_text(text)
    with pytest.raises(InputError) as caught:
        load_scenarios([file], Secrets())
    assert message in caught.value.message
    assert caught.value.help
    assert advice in caught.value.help
    assert caught.value.location.line == line_of(text)


def test_too_many_steps_are_refused(tmp_path):
    scenario = {"name": "a", "each": [{}] * 201, "steps": [{"request": {"path": "/t"}}] * 100}
    file = tmp_path / "a.scenarios.yaml"
    file.write_text(json.dumps({"version": 1, "scenarios": [scenario]}))
    with pytest.raises(InputError, match="limit of 20,000 steps"):
        load_scenarios([file], Secrets())


def test_the_editor_schema_accepts_the_examples(project):
    schema = json.loads(project.command("schema", "scenarios").stdout)
    files = list((REPOSITORY / "examples").rglob("*.scenarios.yaml"))
    assert len(files) >= 5
    for file in files:
        jsonschema.validate(yaml.safe_load(file.read_text()), schema)
