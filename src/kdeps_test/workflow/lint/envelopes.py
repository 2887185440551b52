"""When an answer is sure to come inside kdeps' envelope: `{"success":..., "data":..., "meta":...}`."""

from __future__ import annotations

import re

from kdeps_test.workflow.actions.api_response import ApiResponse
from kdeps_test.workflow.engine.validations import route_matches
from kdeps_test.workflow.lint.facts import Facts
from kdeps_test.workflow.model import Action, CaseRequest, Workflow

IN_EVERY_ENVELOPE = ('{"success":', '"meta":{', '"requestID":"', '"timestamp":"')


def answering_response(facts: Facts) -> Action | None:
    """The target's `apiResponse`, if there is a server and it is built once."""
    target = facts.target
    if target is None or facts.workflow.api_server is None or target.loop or target.items:
        return None
    return target.response


def keeps_wrapper(facts: Facts, response: Action[ApiResponse]) -> bool:
    """Whether the response reaches the HTTP layer whole, so that its `headers`, `success` and `meta` count."""
    return facts.workflow.edition.response_headers and bool(response.spec.headers)


def answers_in_envelope(facts: Facts, request: CaseRequest) -> bool:
    return _runs_workflow(facts.workflow, request) and not _may_answer_bare(facts)


def _runs_workflow(workflow: Workflow, request: CaseRequest) -> bool:
    path = "/" + request.path.partition("?")[0].removeprefix("/")
    if path == "/health" or path.startswith("/_kdeps"):
        return False
    patterns = (route.path for route in workflow.routes if request.method in route.methods)
    return any(route_matches(re.sub(r"/:[^/]*", "/*", pattern), path) for pattern in patterns)


def _may_answer_bare(facts: Facts) -> bool:
    """Whether the answer might come without an envelope.

    Only a response that is written out, and has no `success` or content type of its own, is sure to be wrapped.
    """
    response = facts.target.response if facts.target else None
    if response is None:
        return True
    if keeps_wrapper(facts, response):
        headers = response.spec.headers
        return any(name.lower() == "content-type" and value != "application/json" for name, value in headers.items())
    data = response.spec.response
    if isinstance(data, str):
        return id(data) in facts.evaluated_texts
    return isinstance(data, dict) and "success" in data
