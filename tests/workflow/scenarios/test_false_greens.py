"""Checks that look as if they held an answer to something must do so."""

from support.command import cases_of
from support.workflows import manifest

ECHO = """
- actionId: out
  name: Out
  apiResponse: {response: {body: "{{ request.body }}", query: "{{ request.query }}"}}
"""
SCENARIOS = """
version: 1
shared:
  match:
    - request: {method: POST, path: /t/a, body: {text: anything}}
      assert: {body: {jsonPath: [{path: $.data.body.text, matches: "${pattern}"}]}}
scenarios:
  - name: "${name}"
    each:
      - {name: "failed: a length of a list", value: [], schema: {minLength: 1}}
      - {name: "failed: the keys of null", value: null, schema: {required: [id]}}
      - {name: "failed: a range of a text", value: "3", schema: {minimum: 10}}
      - {name: "passed: a length of a text", value: a, schema: {minLength: 1}}
      - {name: "passed: null that is allowed", value: null, schema: {type: [string, "null"], minLength: 1}}
    steps:
      - request: {method: POST, path: /t/a, body: {value: "${value}"}}
        assert: {body: {jsonPath: [{path: $.data.body.value, schema: "${schema}"}]}}
  - name: "failed: null is no word"
    steps:
      - request: {method: POST, path: /t/a, body: {id: null}}
        assert: {body: {jsonPath: [{path: $.data.body.id, matches: '^\\w+$'}]}}
  - name: "failed: a captured pattern is literal in shared steps too"
    steps:
      - {request: {method: POST, path: /t/a, body: {text: ".*"}}, capture: {seen: $.data.body.text}}
      - {use: match, with: {pattern: "${seen}"}}
  - name: "passed: a row's number is written as it stands"
    each: [{zip: 01234, price: 1.10}]
    steps:
      - request: {method: POST, path: /t/a, query: {zip: "${zip}"}, body: {price: "${price}", text: "at ${price}"}}
        assert:
          body:
            jsonPath:
              - {path: $.data.query.zip, equals: "01234"}
              - {path: $.data.body, equals: {price: 1.1, text: at 1.10}}
  - name: "passed: an upload whose header lacks the boundary"
    steps:
      - request:
          method: POST
          path: /t/a
          headers: {Content-Type: multipart/form-data}
          form: {note: hello}
          files: {file: workflow.yaml}
        assert: {status: 200, body: {contains: hello}}
"""


def test_each_scenario_ends_as_its_name_says(project):
    _, report = project.write({"workflow.yaml": manifest(ECHO, v3=True), "a.scenarios.yaml": SCENARIOS}).run()
    cases = cases_of(report)
    assert len(cases) == 9, cases
    assert [case for case in cases if not case["name"].startswith(case["status"])] == []


def test_a_near_miss_of_the_file_name_hides_no_scenario(project):
    text = "scenarios: [{name: shouted, steps: [{request: {path: /t/a}}]}]\n"
    files = {"workflow.yaml": manifest(), "A.Scenarios.YAML": f"version: 1\n{text}", "b.scenario.yaml": text}
    done, _ = project.write(files).run()
    assert done.returncode == 1
    assert "PASS  shouted" in done.stdout
    assert "does not end in .scenarios.yaml" in done.stdout
