"""What a report says about a request, and what the requests reached together."""

import os

import pytest

from kdeps_test.errors import CannotRun
from kdeps_test.workflow.engine.coverage import Coverage
from kdeps_test.workflow.engine.explain import explain
from kdeps_test.workflow.engine.trace import Trace


def told(note):
    place = f"{os.path.relpath(note.location.file)}:{note.location.line} " if note.location else ""
    return place + note.message


def cause(outcome, *path):
    return told(explain(outcome.trace, path)[0])


def test_a_broken_expression_is_shown_at_its_own_line_with_a_caret(project):
    service = project("""
        - actionId: out
          name: Out
          apiResponse:
            response:
              letter: |
                Dear customer,
                you owe {{ get('order').total }}.
    """)
    opening, line, caret = cause(service.send()).split("\n")
    assert opening.startswith('workflow.yaml:14 resource "out" failed: ')
    assert (line, caret) == ("  you owe {{ get('order').total }}.", " " * 26 + "^")


def test_beside_an_error_only_the_odd_reads_of_other_resources_are_told(project):
    service = project("""
        - {actionId: first, name: First, before: ["[get('sent'), get('absent')]"]}
        - {actionId: out, name: Out, requires: [first], before: ["get('sent').field"]}
    """)
    assert [told(note) for note in explain(service.send({"sent": 1.0}).trace)[1]] == [
        'workflow.yaml:8 resource "first" ran',
        "workflow.yaml:8   get('absent') found nothing",
        "workflow.yaml:9   get('sent') found a number in the body",
    ]


def test_a_failure_inside_a_component_points_into_its_file(project):
    component = """
        apiVersion: kdeps.io/v1
        kind: Component
        metadata: {name: kit}
        resources:
          - actionId: inner
            name: Inner
            before:
              - {note: 1}
    """
    service = project(
        "- {actionId: out, name: Out, component: {name: kit}}", {"components/k/component.yaml": component}
    )
    assert cause(service.send()).startswith(
        'components/k/component.yaml:8 resource "inner" of component "kit" failed: this step is neither'
    )


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (
            "validations: {check: [1 > 2], error: {code: 422}}",
            'resource "out" refused the request: this check is false\n  1 > 2',
        ),
        (
            "validations: {check: [1 > 2]}",
            'resource "out" failed: this check is false, and without validations.error the answer is a 500\n  1 > 2',
        ),
        (
            "validations: {rules: [{field: n, type: integer}]}",
            'resource "out" refused the request: the field "n" breaks this rule: expected integer, got float64'
            " (kdeps reads every JSON number as a float, so use type: number)",
        ),
        (
            "validations: {methods: [GET]}",
            'the target "out" was skipped by validations.methods, so there is no output to answer with',
        ),
        ("requires: [out]", "resources require each other in a circle, which fails every request: out -> out"),
    ],
)
def test_gates_and_cycles_are_causes(project, fields, expected):
    service = project(f"- actionId: out\n  name: Out\n  before: [x]\n  {fields}")
    assert cause(service.send({"n": 1.0})) == f"workflow.yaml:11 {expected}"


@pytest.mark.parametrize(
    ("items", "path", "expected"),
    [
        ("[]", (), '12 the answer comes from the response of "out"'),
        ("[]", ("data", "total"), "13 $.data.total comes from this field of \"out\"\n  get('n') * 2"),
        ("[]", ("data", "lines", 1, "id"), "16 $.data.lines[1] comes from this field of \"out\"\n  get('n')"),
        ("[]", ("data", "sum"), '12 $.data comes from this field of "out", which has no key "sum"'),
        (
            "[a]",
            ("data", 0, "data", "total"),
            "13 $.data[0].data.total comes from this field of \"out\"\n  get('n') * 2",
        ),
    ],
)
def test_a_wrong_answer_is_traced_to_the_field_of_the_response(project, items, path, expected):
    service = project(f"""
        - actionId: out
          name: Out
          items: {items}
          apiResponse:
            response:
              total: get('n') * 2
              lines:
                - first
                - get('n')
    """)
    assert cause(service.send({"n": 1.0}), *path) == f"workflow.yaml:{expected}"


def test_a_success_key_in_the_response_is_named(project):
    service = project("- {actionId: out, name: Out, apiResponse: {response: {success: true, id: 1}}}")
    assert "has a success key" in cause(service.send(), "data", "id")


def test_the_history_of_a_request(project):
    service = project("""
        - actionId: save
          name: Save
          validations: {routes: [/save]}
          before: ["set('colour', 'blue')"]
        - {actionId: lazy, name: Lazy, validations: {skip: ["get('fast') == '1'"]}, before: [x]}
        - {actionId: risky, name: Risky, loop: {while: "true", every: x}, before: [x], onError: {action: continue}}
        - actionId: out
          name: Out
          requires: [save, lazy, risky]
          items: [a, b]
          apiResponse:
            response: ["get('colour')", "get('lazy')", "{{ name }}", "get('fast', 'body')"]
    """)
    service.send(path="/save")
    _, notes = explain(service.send({"colour": "red"}, query={"fast": "1"}).trace)
    assert [told(note).removeprefix("workflow.yaml:") for note in notes] == [
        "12 resource \"lazy\" was skipped by validations.skip: this is true\n  get('fast') == '1'",
        "12   get('fast') found text in the query",
        '13 resource "risky" failed, and onError continued: every is "x", which is not a duration such as 500ms or 2s',
        '14 resource "out" ran 2 times',
        "19   get('colour') found text in memory, which hides the body's value",
        "11     an earlier request stored it here",
        "19   get('lazy') found nothing",
        "19   {{ name }} found text in kdeps' own info()",
        "19   get('fast', 'body') found nothing",
    ]


def test_an_error_that_kdeps_ignores_is_told(project):
    service = project("- {actionId: out, name: Out, apiResponse: {response: 1, headers: {X-File: report.txt}}}")
    _, notes = explain(service.send().trace)
    assert notes[1].message.startswith("  an error that kdeps passes over: ")
    assert notes[1].message.endswith("\n  report.txt\n  ^")


def test_a_long_loop_gives_a_short_history(project):
    service = project("""
        - {actionId: out, name: Out, loop: {while: "true"}, before: ["get('key' + string(loop.index()))"]}
    """)
    _, notes = explain(service.send().trace)
    assert (notes[0].message, len(notes)) == ('resource "out" ran 1000 times', 12)


def test_a_request_that_was_cut_off_names_the_resource_that_was_running(project):
    service, trace = project("- {actionId: out, name: Out, searchWeb: {query: x}}"), Trace()
    with pytest.raises(CannotRun):
        service.send(trace=trace)
    assert told(explain(trace)[0]) == 'workflow.yaml:8 resource "out" was still running'


def test_coverage(project):
    component = """
        apiVersion: kdeps.io/v1
        kind: Component
        metadata: {name: %s}
        resources: [{actionId: %s, name: Inner, validations: {check: [false]}, before: [x]}]
    """
    service = project(
        """
        - {actionId: gate, name: G, validations: {check: ["get('a')", "true"], error: {code: 422}}, before: [x]}
        - {actionId: lazy, name: L, validations: {skip: [true]}, before: [x]}
        - {actionId: out, name: Out, requires: [gate, lazy], component: {name: kit}, after: ["len(get('a'))"]}
        """,
        {f"components/{name}/component.yaml": component % (name, f"{name}Body") for name in ("kit", "unused")},
    )
    coverage = Coverage(service.workflow)
    for body in ({}, {"a": True}):
        coverage.add(service.send(body).trace)
    assert [(target.kind, target.name, target.location.line, target.reached) for target in coverage.targets()] == [
        ("resource", "gate", 8, True),
        ("check", "gate check[0] passed", 8, True),
        ("check", "gate check[0] failed", 8, True),
        ("check", "gate check[1] passed", 8, True),
        ("check", "gate check[1] failed", 8, False),
        ("resource", "lazy", 9, False),
        ("resource", "out", 10, True),
        ("resource", "kit/kitBody", 4, True),
    ]
    assert coverage.graph() == [("gate", (), "ran"), ("lazy", (), "never-ran"), ("out", ("gate", "lazy"), "failed")]
    coverage.add(service.send().trace, case_passed=False)
    assert coverage.graph()[0].state == "failed"
