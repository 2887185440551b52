"""Describes a case of the manifest and a scenario in one form, so that any two cases can be compared."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from kdeps_test.documents.nodes import Node
from kdeps_test.workflow.cases.script import Script
from kdeps_test.workflow.compare.records import Expectation, WrittenCase, WrittenRequest
from kdeps_test.workflow.model import WorkflowCase
from kdeps_test.workflow.scenarios.placeholders import Values, fill, names_in
from kdeps_test.workflow.scenarios.steps import WrittenScenario, WrittenStep
from kdeps_test.workflow.settings import SuiteSettings


def describe(script: Script, settings: SuiteSettings) -> WrittenCase:
    """Each step lists its assertions in the order of its checks, and then each judge's graders and criteria.

    The demands of the stubs come last in the last step.
    """
    written = script.written
    if isinstance(written, WorkflowCase):
        steps = [_of_manifest(written)]
    else:
        assert isinstance(written, WrittenScenario)
        steps = [_of_scenario(step, written.row) for step in written.steps]
    asked = [expectation for expectation, _ in demands(script, settings)]
    steps[-1] = replace(steps[-1], expectations=[*steps[-1].expectations, *asked])
    stubs = [*_own_stubs(script, settings), *settings.stubs]
    stubbed = {name.text: name.entry_location for name in (stub.get("resource") for stub in stubs) if name}
    return WrittenCase(str(script.name), script.location, steps, script.repeat, script.threshold, stubbed)


def _own_stubs(script: Script, settings: SuiteSettings) -> list[Node]:
    own = [*script.stubs, *settings.stubs_by_case.get(script.name, ())]
    if isinstance(script.written, WrittenScenario):
        row = script.written.row
        own += [_filled(stub, step, row) for step in script.written.steps for stub in _items(step.node, "stubs")]
    return own


def demands(script: Script, settings: SuiteSettings) -> Iterator[tuple[Expectation, Node]]:
    """Each `expect` and `times` that holds the case's outgoing requests to something, with its stub."""
    own = _own_stubs(script, settings)
    for stub in (*own, *settings.stubs):
        if expect := stub.get("expect"):
            yield Expectation("stub", "expect", _plain(expect.plain()), expect.entry_location), stub
        times = stub.get("times")
        # A suite's stub counts over all the cases, so only a count of none says anything about one of them.
        if times and not stub.get("resource") and (stub in own or times.value == 0):
            yield Expectation("stub", "times", times.value, times.entry_location), stub


def _of_manifest(case: WorkflowCase) -> WrittenRequest:
    request = case.request
    details = {"query": request.query, "headers": request.headers, "body": request.body}
    expectations = [replace(each, value=_plain(each.value)) for each in _manifest_expectations(case)]
    return WrittenRequest(str(request.method), str(request.path), _as_text(details), expectations)


def _manifest_expectations(case: WorkflowCase) -> Iterator[Expectation]:
    asserted = case.assertions
    if asserted.status:
        yield Expectation("status", "equals", asserted.status, asserted.status_location)
    for name, wanted in asserted.headers.items():
        yield Expectation(f"header {name.lower()}", "contains", wanted, wanted.location)
    for operator, wanted in (("contains", asserted.body_contains), ("equals", asserted.body_equals)):
        if wanted:
            yield Expectation("body", operator, wanted, wanted.location)
    for entry in asserted.json_paths:
        if entry.exists is not None:
            yield Expectation(str(entry.path), "exists", entry.exists, entry.location)
        elif entry.contains:
            yield Expectation(str(entry.path), "contains", entry.contains, entry.location)
        else:
            yield Expectation(str(entry.path), "equals", entry.equals, entry.location)
    for judge in case.judges:
        for grader in judge.graders:
            yield Expectation(f"judge {judge.name}", str(grader.kind), grader.pattern, grader.location)
        if judge.criteria:
            yield Expectation(f"judge {judge.name}", "criteria", judge.criteria, judge.location)


def _of_scenario(step: WrittenStep, row: Mapping[str, Any]) -> WrittenRequest:
    node = _filled(step.node, step, row)
    details = node.value["request"].plain()
    method, path = str(details.pop("method", "GET")).upper(), str(details.pop("path"))
    judges = [_filled(judge, step, row) for judge in step.judges]
    return WrittenRequest(method, path, _as_text(details), [*_step_assertions(node), *_step_judges(judges)])


def _step_assertions(step: Node) -> Iterator[Expectation]:
    if status := step.get("assert", "status"):
        yield _expectation("status", "equals", status)
    for name, wanted in step.entries("assert", "headers"):
        yield _expectation(f"header {name.lower()}", "contains", wanted)
    for operator, wanted in step.entries("assert", "body"):
        if operator != "jsonPath":
            yield _expectation("body", operator, wanted)
    for entry in _items(step, "assert", "body", "jsonPath"):
        for operator, wanted in entry.entries():
            if operator != "path":
                yield _expectation(str(entry.value["path"].value), operator, wanted)


def _step_judges(judges: Iterable[Node]) -> Iterator[Expectation]:
    for judge in judges:
        subject = f"judge {judge.plain().get('name', '')}"
        for grader in _items(judge, "graders"):
            fields = grader.plain()
            yield Expectation(subject, fields["kind"], fields.get("pattern", ""), grader.location)
        if criteria := judge.get("criteria"):
            yield _expectation(subject, "criteria", criteria)


def _expectation(subject: str, operator: str, node: Node) -> Expectation:
    return Expectation(subject, operator, _plain(node.plain()), node.entry_location)


def _filled(node: Node, step: WrittenStep, row: Mapping[str, Any]) -> Node:
    """The node with the values of the row and of the step's `with`. Captured values keep their placeholders."""
    given = _with_values(step.given, row).plain() if step.given else {}
    return _with_values(node, {**row, **given})


def _with_values(node: Node, values: Mapping[str, Any]) -> Node:
    placeholders = {name: f"${{{name}}}" for name, _ in names_in(node)}
    return fill(node, Values({**placeholders, **values}))


def _items(node: Node, *path: str) -> Sequence[Node]:
    return [child for _, child in node.entries(*path)]


def _as_text(details: Mapping[str, Any]) -> str:
    given = {key: value for key, value in details.items() if value is not None and (value or key == "body")}
    return json.dumps(_plain(given), ensure_ascii=False, sort_keys=True) if given else ""


def _plain(value: Any) -> Any:
    """The value as JSON would give it back, without the places that its texts remember."""
    return json.loads(json.dumps(value, default=str))
