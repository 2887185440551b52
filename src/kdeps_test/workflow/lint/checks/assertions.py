"""Assertions that cannot pass."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from kdeps_test.golang.times import Time
from kdeps_test.results import Finding
from kdeps_test.workflow.lint.envelopes import answers_in_envelope
from kdeps_test.workflow.lint.facts import Facts, warning


def exact_envelopes(facts: Facts) -> Iterator[Finding]:
    for case in facts.workflow.cases:
        if case.assertions.body_equals and answers_in_envelope(facts, case.request):
            message = "the answer is an envelope with the current time in it, so `body.equals` can never match"
            advice = "compare `$.data` or `$.error.message` under `jsonPath`"
            yield warning("body-equals-envelope", case.assertions.body_equals.location, message, advice)


def values_of_impossible_types(facts: Facts) -> Iterator[Finding]:
    path_checks = [check for case in facts.workflow.cases for check in case.assertions.json_paths]
    for check in path_checks:
        if isinstance(check.equals, list | dict) and _holds(check.equals, int):
            message = "inside a list or map, `equals` tells 1 from 1.0, and JSON numbers are floats: it never matches"
            yield warning("equals-never-matches", check.location, message, "write each whole number like `1.0`")
        elif _holds(check.equals, Time):
            message = "an unquoted date is a YAML timestamp, which never matches a JSON value"
            yield warning("equals-never-matches", check.location, message, "put it in quotes")


def _holds(value: Any, kind: type) -> bool:
    """Whether the value, or anything inside it, has this type."""
    if isinstance(value, dict):
        return _holds(list(value.values()), kind)
    if isinstance(value, list):
        return any(_holds(inner, kind) for inner in value)
    return type(value) is kind


CHECKS = (exact_envelopes, values_of_impossible_types)
