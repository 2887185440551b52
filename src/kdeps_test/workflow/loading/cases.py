"""The `tests:` or `evals:` list: checked as kdeps checks it, then as we do, and turned into cases."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from kdeps_test.documents.nodes import Node, dotted
from kdeps_test.errors import InputError
from kdeps_test.golang.durations import parse_duration
from kdeps_test.golang.printing import quote
from kdeps_test.results import Location
from kdeps_test.workflow.loading.chats import check_judge
from kdeps_test.workflow.loading.decoding import unknown_keys
from kdeps_test.workflow.loading.demands import misplaced_key_advice
from kdeps_test.workflow.loading.formats import Format
from kdeps_test.workflow.loading.shapes import CASE, CASE_KEY_HOMES, EVAL
from kdeps_test.workflow.model import (
    METHODS,
    Assertions,
    CaseRequest,
    Fields,
    JudgeModel,
    KeyNames,
    PathCheck,
    WorkflowCase,
)
from kdeps_test.workflow.model.judges import build_judge
from kdeps_test.workflow.model.shapes import Section

DEFAULT_TIMEOUT = 30 * 10**9
_PATH_STEP = re.compile(r"\.([^.\[]+)|\[(\+?0*[0-9]{1,18}|-0{1,18})\]")
_WILDCARD_STEP = re.compile(r"\.\*(?![^.\[])")
_PATH_ADVICE = "write it like `$.data.items[0].name`; there are no wildcards, filters or quoted keys"


def check_cases(cases: Sequence[Fields], keys: KeyNames, with_details: bool) -> None:
    for index, case in enumerate(cases):
        if not case.get("name"):
            message = f"{keys.cases}[{index}]: name is required"
            raise InputError(message, case.node.location, _advice(case, "add `name:`"))
        try:
            _check_request_and_status(case)
            if with_details:
                _check_timeout(case)
                for entry in _path_entries(case):
                    _check_path_entry(case, entry)
            _check_judges(case)
        except InputError as error:
            raise _named(error, case, keys) from None


def refuse_silent_passes(cases: Sequence[Fields], written_in: Format, shape: Section = CASE) -> None:
    """What kdeps accepts and then does not check, so that a case could pass by accident."""
    for case in cases:
        try:
            if not written_in.closes_cases:
                _refuse_unknown_keys(case, shape)
            for entry in _path_entries(case):
                if _WILDCARD_STEP.search(entry["path"]):
                    raise _invalid_path(entry)
        except InputError as error:
            raise _named(error, case, written_in.keys) from None


def _refuse_unknown_keys(case: Fields, shape: Section) -> None:
    for path, node, section in unknown_keys(case.node, shape):
        advice = misplaced_key_advice(str(path[-1]), section.keys, CASE_KEY_HOMES)
        raise InputError(f"unknown key `{dotted(path)}`", node.entry_location, advice)


def _named(error: InputError, case: Fields, keys: KeyNames) -> InputError:
    """The error with the case's name before its message."""
    return InputError(f"{keys.case} {quote(case['name'])}: {error}", error.location, error.help, error.code)


def build_case(case: Fields) -> WorkflowCase:
    request, expected = case.section("request"), case.section("assert")
    body = expected.section("body")
    return WorkflowCase(
        name=case.text("name"),
        request=CaseRequest(
            method=request.text("method").upper() or "GET",
            path=request.text("path"),
            headers=request.get("headers", {}),
            query=request.get("query", {}),
            body=request.get("body"),
            location=request.node.entry_location,
        ),
        assertions=Assertions(
            status=expected.get("status", 0),
            status_location=expected.node.nearest(["status"]).entry_location,
            headers=expected.get("headers", {}),
            body_contains=body.text("contains"),
            body_equals=body.text("equals"),
            json_paths=tuple(map(_path_check, _path_entries(case))),
            empty=_empty_assertions(expected.node) if "assert" in case else (),
        ),
        timeout=_nanoseconds(case.text("timeout")) or DEFAULT_TIMEOUT,
        location=case.node.location,
        repeat=case.get("repeat", 1),
        threshold=case.get("threshold") or 1.0,
        judges=tuple(map(build_judge, case.entries("judges"))),
        judge_model=_judge_model(case["judgeModel"]) if "judgeModel" in case else None,
    )


def _judge_model(fields: Fields) -> JudgeModel:
    return JudgeModel(name=fields.text("name"), backend=fields.text("backend"), location=fields.locate())


def _check_judges(case: Fields) -> None:
    for judge in map(build_judge, case.entries("judges")):
        check_judge(judge)
        if judge.criteria.strip() and not case.section("judgeModel").text("name").strip():
            message = f"judge {quote(judge.name)} has criteria: set judgeModel.name"
            raise InputError(message, judge.criteria.location, "add `judgeModel: {name: ...}` beside `judges`")


def _empty_assertions(expected: Node) -> tuple[Location, ...]:
    written = [expected.get(key) for key in ("status", "headers", "body")]
    written += [expected.get("body", key) for key in ("contains", "equals", "jsonPath")]
    if headers := expected.get("headers"):
        written.extend(node for _, node in headers.children())
    if entries := expected.get("body", "jsonPath"):
        for _, entry in entries.children():
            # Here an empty `equals` is a value to compare, and only a null one is passed over.
            equals = entry.get("equals")
            written += [entry.get("contains"), entry.get("exists"), None if equals and equals.value == "" else equals]
    return tuple(node.entry_location for node in written if node and node.value in (None, ""))


def _check_request_and_status(case: Fields) -> None:
    request, expected = case.section("request"), case.section("assert")
    if not request.get("path"):
        advice = _advice(case, "add `path:` under `request:`")
        raise InputError("request.path is required", request.node.entry_location, advice)
    method = request.text("method")
    if method and method.upper() not in METHODS:
        message = f"invalid method {quote(method)} (use {', '.join(METHODS)})"
        raise InputError(message, method.location, "a case can send no other method")
    status = expected.get("status", 0)
    if status and not 100 <= status <= 599:
        where = expected.node.nearest(["status"]).location
        raise InputError(f"assert.status {status} out of range (100-599)", where, "use an HTTP status, such as 200")


def _check_timeout(case: Fields) -> None:
    timeout = case.text("timeout")
    if timeout and _nanoseconds(timeout) <= 0:
        message = f"invalid timeout {quote(timeout)} (use a positive duration such as 30s)"
        raise InputError(message, timeout.location, "the units are ms, s, m and h")


def _check_path_entry(case: Fields, entry: Fields) -> None:
    if _path_steps(entry.text("path")) is None:
        raise _invalid_path(entry)
    checks = _checks(entry)
    if len(checks) != 1:
        advice = "give each check an entry of its own" if checks else _advice(case, "add one of them")
        if not checks and entry.node.get("equals"):
            advice = '`equals: null` counts as no check; to expect null, write `contains: "<nil>"`'
        message = f"jsonPath {quote(entry.text('path'))} needs exactly one of equals, contains, or exists"
        raise InputError(message, entry.node.location, advice)


def _nanoseconds(text: str) -> int:
    """0 for text that is no duration."""
    if not text:
        return 0  # the usual case, for which wording an error would be slow
    try:
        return int(parse_duration(text))
    except ValueError:
        return 0


def _path_entries(case: Fields) -> tuple[Fields, ...]:
    return case.section("assert").section("body").entries("jsonPath")


def _checks(entry: Fields) -> list[str]:
    return [key for key in entry if key != "path" and (key != "contains" or entry[key])]


def _path_check(entry: Fields) -> PathCheck:
    return PathCheck(
        path=entry.text("path"),
        steps=_path_steps(entry.text("path")) or (),
        equals=entry.get("equals"),
        contains=entry.text("contains"),
        exists=entry.get("exists"),
        location=entry.node.nearest(_checks(entry)).entry_location,
    )


@lru_cache(maxsize=256)  # each path is checked and then built
def _path_steps(path: str) -> tuple[str | int, ...] | None:
    if not path.startswith("$"):
        return None
    steps: list[str | int] = []
    position = 1
    while match := _PATH_STEP.match(path, position):
        steps.append(match[1] or int(match[2][-18:]))
        position = match.end()
    return tuple(steps) if position == len(path) else None


def _invalid_path(entry: Fields) -> InputError:
    path = entry.text("path")
    return InputError(f"invalid jsonPath {quote(path)} (use $, .key, and [n] steps)", path.location, _PATH_ADVICE)


def _advice(case: Fields, usual: str) -> str:
    """Something that is missing has most often been misspelt or misplaced."""
    for path, _, section in unknown_keys(case.node, EVAL):
        return f"`{dotted(path)}` is unknown: {misplaced_key_advice(str(path[-1]), section.keys, CASE_KEY_HOMES)}"
    return usual
