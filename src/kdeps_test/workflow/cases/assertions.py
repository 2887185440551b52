"""The checks under a case's `assert:`, in kdeps' order and words."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

from kdeps_test.golang.json import JsonError
from kdeps_test.golang.printing import plain_print, quote
from kdeps_test.results import Location
from kdeps_test.workflow.cases import values
from kdeps_test.workflow.cases.checks import Check, Mismatch
from kdeps_test.workflow.cases.messages import Answer
from kdeps_test.workflow.cases.values import Shown, shown
from kdeps_test.workflow.model import Assertions, PathCheck, Text


def checks_of(assertions: Assertions) -> list[Check]:
    checks: list[Check] = []
    if assertions.status:
        checks.append(partial(check_status, assertions.status, assertions.status_location))
    checks += [partial(check_header, name, wanted) for name, wanted in assertions.headers.items()]
    if assertions.body_contains:
        checks.append(partial(check_body_contains, assertions.body_contains))
    if assertions.body_equals:
        checks.append(partial(check_body_equals, assertions.body_equals))
    return checks + [partial(_check_path, entry) for entry in assertions.json_paths]


def check_status(wanted: int, location: Location, answer: Answer) -> Mismatch | None:
    if answer.status == wanted:
        return None
    message = f"expected status {wanted}, got {answer.status}"
    return Mismatch(message, location, Shown(str(wanted), "status"), Shown(str(answer.status), "status"))


def check_header(name: str, wanted: Text, answer: Answer) -> Mismatch | None:
    got = answer.headers.get(name.lower())
    if wanted in (got or ""):
        return None
    message = f"header {quote(name)}: expected {quote(wanted)}, got {quote(got or '')}"
    actual = values.ABSENT if got is None else shown(got)
    return Mismatch(message, wanted.location, Shown(wanted, "substring"), actual)


def check_body_contains(wanted: Text, answer: Answer) -> Mismatch | None:
    if wanted in answer.text:
        return None
    message = f"response body does not contain {quote(wanted)}"
    return Mismatch(message, wanted.location, Shown(wanted, "substring"), remark=values.near_miss(wanted, answer.text))


def check_body_equals(wanted: Text, answer: Answer) -> Mismatch | None:
    if wanted == answer.text:
        return None
    message = f"response body does not equal {quote(wanted)}"
    remark = values.body_difference(wanted, answer.text)
    return Mismatch(message, wanted.location, shown(wanted), shown(answer.text), remark)


def _check_path(entry: PathCheck, answer: Answer) -> Mismatch | None:
    try:
        document = answer.go_json
    except JsonError as error:
        return Mismatch(f"response body is not JSON: {error}", entry.location)
    mismatch = _path_mismatch(entry, document)
    if mismatch is None:
        return None
    return replace(mismatch, message=f"jsonPath {quote(entry.path)}: {mismatch.message}", json_path=entry.steps)


def _path_mismatch(entry: PathCheck, document: Any) -> Mismatch | None:
    depth, value = values.follow(document, entry.steps)
    found = depth == len(entry.steps)
    if entry.exists is not None:
        if entry.exists == found:
            return None
        message = f"expected exists={plain_print(entry.exists)}, found={plain_print(found)}"
    elif not found:
        message = "path not found"
    elif entry.contains:
        return _contains_mismatch(entry, value)
    else:
        return _equals_mismatch(entry, value)
    if found:
        return Mismatch(message, entry.location, _expectation(entry), shown(value))
    remark = values.dead_end(entry.steps, depth, value)
    return Mismatch(message, entry.location, _expectation(entry), values.ABSENT, remark)


def _contains_mismatch(entry: PathCheck, value: Any) -> Mismatch | None:
    printed = plain_print(value)
    if entry.contains in printed:
        return None
    remark = "" if isinstance(value, str) else "`contains` searches the value as Go prints it, and not its JSON"
    message = f"{printed} does not contain {quote(entry.contains)}"
    return Mismatch(message, entry.location, _expectation(entry), shown(value), remark)


def _equals_mismatch(entry: PathCheck, value: Any) -> Mismatch | None:
    wanted = float(entry.equals) if type(entry.equals) is int else entry.equals  # only at the top, as in kdeps
    difference = values.first_difference(wanted, value)
    if difference is None:
        return None
    message = f"expected {plain_print(entry.equals)}, got {plain_print(value)}"
    return Mismatch(message, entry.location, _expectation(entry), shown(value), difference.describe(entry.steps))


def _expectation(entry: PathCheck) -> Shown:
    if entry.exists is not None:
        return Shown("any value", "present") if entry.exists else values.ABSENT
    return Shown(entry.contains, "substring") if entry.contains else shown(entry.equals)
