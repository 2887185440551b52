"""Judges an answer by a case's assertions, in kdeps' order and words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from kdeps_test.golang.json import JsonError, decode
from kdeps_test.golang.printing import plain_print, quote
from kdeps_test.golang.values import to_text
from kdeps_test.results import Location
from kdeps_test.workflow.cases import values
from kdeps_test.workflow.cases.messages import Answer
from kdeps_test.workflow.cases.values import Shown, Steps, shown
from kdeps_test.workflow.model import Assertions, PathCheck


class Mismatch(NamedTuple):
    message: str
    location: Location
    expected: Shown | None = None
    actual: Shown | None = None
    remark: str = ""  # where the two differ, or why
    steps: Steps = ()  # of a JSON path


def first_mismatch(assertions: Assertions, answer: Answer) -> Mismatch | None:
    return next(_mismatches(assertions, answer), None)


def _mismatches(assertions: Assertions, answer: Answer) -> Iterator[Mismatch]:
    if assertions.status and assertions.status != answer.status:
        message = f"expected status {assertions.status}, got {answer.status}"
        expected, actual = (Shown(str(status), "status") for status in (assertions.status, answer.status))
        yield Mismatch(message, assertions.status_location, expected, actual)
    for name, wanted in assertions.headers.items():
        got = answer.headers.get(name.lower())
        if wanted not in (got or ""):
            message = f"header {quote(name)}: expected {quote(wanted)}, got {quote(got or '')}"
            actual = values.ABSENT if got is None else shown(got)
            yield Mismatch(message, wanted.location, Shown(wanted, "substring"), actual)
    body = to_text(answer.body)
    if (wanted := assertions.body_contains) not in body:
        message = f"response body does not contain {quote(wanted)}"
        yield Mismatch(message, wanted.location, Shown(wanted, "substring"), remark=values.near_miss(wanted, body))
    if (wanted := assertions.body_equals) and wanted != body:
        message = f"response body does not equal {quote(wanted)}"
        yield Mismatch(message, wanted.location, shown(wanted), shown(body), values.body_difference(wanted, body))
    if assertions.json_paths:
        yield from _path_mismatches(assertions.json_paths, body)


def _path_mismatches(checks: tuple[PathCheck, ...], body: str) -> Iterator[Mismatch]:
    try:
        document = decode(body)
    except JsonError as error:
        yield Mismatch(f"response body is not JSON: {error}", checks[0].location)
        return
    for check in checks:
        if mismatch := _path_mismatch(check, document):
            yield mismatch._replace(message=f"jsonPath {quote(check.path)}: {mismatch.message}", steps=check.steps)


def _path_mismatch(check: PathCheck, document: Any) -> Mismatch | None:
    depth, value = values.follow(document, check.steps)
    found = depth == len(check.steps)
    if check.exists is not None:
        if check.exists == found:
            return None
        message = f"expected exists={plain_print(check.exists)}, found={plain_print(found)}"
    elif not found:
        message = "path not found"
    elif check.contains:
        return _contains_mismatch(check, value)
    else:
        return _equals_mismatch(check, value)
    if found:
        return Mismatch(message, check.location, _expectation(check), shown(value))
    remark = values.dead_end(check.steps, depth, value)
    return Mismatch(message, check.location, _expectation(check), values.ABSENT, remark)


def _contains_mismatch(check: PathCheck, value: Any) -> Mismatch | None:
    if check.contains in (printed := plain_print(value)):
        return None
    remark = "" if isinstance(value, str) else "`contains` searches the value as Go prints it, and not its JSON"
    message = f"{printed} does not contain {quote(check.contains)}"
    return Mismatch(message, check.location, _expectation(check), shown(value), remark)


def _equals_mismatch(check: PathCheck, value: Any) -> Mismatch | None:
    wanted = float(check.equals) if type(check.equals) is int else check.equals  # only at the top, as in kdeps
    if not (difference := values.first_difference(wanted, value)):
        return None
    message = f"expected {plain_print(check.equals)}, got {plain_print(value)}"
    return Mismatch(message, check.location, _expectation(check), shown(value), difference.describe(check.steps))


def _expectation(check: PathCheck) -> Shown:
    if check.exists is not None:
        return Shown("any value", "present") if check.exists else values.ABSENT
    return Shown(check.contains, "substring") if check.contains else shown(check.equals)
