"""Assertions that cannot pass."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from kdeps_test.golang.times import Time
from kdeps_test.results import Finding
from kdeps_test.workflow.engine.validations import route_matches
from kdeps_test.workflow.lint.facts import Survey, warning
from kdeps_test.workflow.lint.responses import keeps_wrapper
from kdeps_test.workflow.model import CaseRequest, Workflow


def _runs_workflow(workflow: Workflow, request: CaseRequest) -> bool:
    path = "/" + request.path.partition("?")[0].removeprefix("/")
    if path == "/health" or path.startswith("/_kdeps"):
        return False
    patterns = (route.path for route in workflow.routes if request.method in route.methods)
    return any(route_matches(re.sub(r"/:[^/]*", "/*", pattern), path) for pattern in patterns)


def impossible_equalities(survey: Survey) -> Iterator[Finding]:
    exact = [case for case in survey.workflow.cases if case.assertions.body_equals]
    for case in exact if exact and not _may_answer_bare(survey) else ():
        if _runs_workflow(survey.workflow, case.request):
            message = "the answer is an envelope with the current time in it, so `body.equals` can never match"
            advice = "compare `$.data` or `$.error.message` under `jsonPath`"
            yield warning("body-equals-envelope", case.assertions.body_equals.location, message, advice)
    for check in (check for case in survey.workflow.cases for check in case.assertions.json_paths):
        if isinstance(check.equals, list | dict) and _holds(check.equals, int):
            message = "inside a list or map, `equals` tells 1 from 1.0, and JSON numbers are floats: it never matches"
            yield warning("equals-never-matches", check.location, message, "write each whole number like `1.0`")
        elif _holds(check.equals, Time):
            message = "an unquoted date is a YAML timestamp, which never matches a JSON value"
            yield warning("equals-never-matches", check.location, message, "put it in quotes")


def _may_answer_bare(survey: Survey) -> bool:
    """Only a response that is written out, and has no `success` of its own, is sure to be wrapped."""
    response = survey.target.response if survey.target else None
    if not response or keeps_wrapper(survey, response):
        return True
    data = response.fields.get("response")
    if isinstance(data, str):
        return any(expression.site.text is data for expression in survey.expressions)
    return isinstance(data, dict) and "success" in data


def _holds(value: Any, kind: type) -> bool:
    if isinstance(value, list | dict):
        return any(_holds(inner, kind) for inner in (value.values() if isinstance(value, dict) else value))
    return type(value) is kind
