"""What kdeps prints during one request, as the trace from which causes, notes and coverage are told."""

from __future__ import annotations

import re
from collections.abc import Iterable
from http import HTTPStatus

from kdeps_test.errors import ResourceError
from kdeps_test.frozen import frozen
from kdeps_test.results import Location, Note
from kdeps_test.workflow.cases.messages import Answer
from kdeps_test.workflow.engine.failures import Rejection
from kdeps_test.workflow.engine.request import Failure, Request
from kdeps_test.workflow.engine.trace import Skip, Trace, Visit
from kdeps_test.workflow.engine.validations import unserved
from kdeps_test.workflow.model import Resource, Workflow
from kdeps_test.workflow.outbound.sent import json_of
from kdeps_test.workflow.user_kdeps.server import logged_error

# kdeps has no event for a failure in `validations`, and none at all for an agency. Its log has both.
_LOGGED_CULPRIT = re.compile(r"failed for ([^\s:]+): ")
_LOGGED_FAILURE = "workflow execution failed"


@frozen
class Running:
    """A resource that kdeps has started."""

    resource: Resource
    kind: str  # kdeps' word for its type, such as `exec`, `http` or `llm`


class EventReader:
    """Fills in one request's trace from the lines of `kdeps run --events`."""

    def __init__(self, workflow: Workflow, request: Request, trace: Trace) -> None:
        self.has_events = False
        self.running: Running | None = None
        self.completed: list[Running] = []
        self._workflow = workflow
        self._request = request
        self._trace = trace
        trace.keeps_outputs = False  # no event has one
        self._detail = ""  # kdeps' words for why the request failed
        self._previous_line = ""

    def hear(self, lines: Iterable[str]) -> None:
        for line in lines:
            event = json_of(line) if line.startswith("{") else None
            if isinstance(event, dict) and "event" in event:
                if event.get("workflowId", self._workflow.name) == self._workflow.name:  # and not another agent's
                    self._apply(event)
            elif _LOGGED_FAILURE in self._previous_line:
                self._detail = self._detail or logged_error(line)
            self._previous_line = line

    def conclude(self, answer: Answer) -> None:
        """Account for an answer that came although no event told how the request ended."""
        if self._trace.error or not (self.running or self._detail):
            return
        self._begin()
        named = _LOGGED_CULPRIT.search(self._detail)
        culprit = self._workflow.resources.get(named[1]) if named else None
        if self.running:
            culprit = self.running.resource
        detail = self._detail or _message_in(answer)
        if culprit is None:
            self._trace.error = ResourceError(detail, self._workflow.target.location)
        elif answer.status == HTTPStatus.INTERNAL_SERVER_ERROR and "PREFLIGHT_FAILED" not in answer.text:
            # In the event stream, only a fault in `validations` leaves a resource without an end.
            self._fail(self._trace.visit(culprit), detail, culprit.validations.location if self.running else None)
        else:
            self._reject(self._trace.visit(culprit), detail, answer)

    def _begin(self) -> None:
        self._trace.request = self._request
        self._trace.target = self._workflow.resources.get(self._workflow.target)

    def _apply(self, event: dict[str, object]) -> None:
        self.has_events = True
        self._begin()
        name, detail = event["event"], str(event.get("detail", ""))
        if name == "workflow.failed":
            self._detail = detail
        resource = self._workflow.resources.get(str(event.get("actionId")))
        if resource is None:
            return
        visit = self._trace.visit(resource)
        visit.request = self._request
        subject = Running(resource, str(event.get("resourceType", "")))
        if name == "resource.started":
            visit.ending, self.running = "unfinished", subject
        elif name == "resource.retrying":
            visit.attempts += 1
        elif name == "resource.skipped":
            visit.ending, visit.skip, self.running = "skipped", self._why_skipped(resource), None
        elif name == "resource.completed":
            visit.ending, self.running = "ran", None
            visit.runs += 1
            self.completed.append(subject)
        elif name == "resource.failed":
            self.running = None
            self._fail(visit, detail, None)

    def _why_skipped(self, resource: Resource) -> Skip | None:
        """The event gives no reason, so there is none if any of several conditions may have been true."""
        validations = resource.validations
        by_condition = Skip("skip", validations.skip[0]) if len(validations.skip) == 1 else None
        return unserved(validations, self._request.method, self._request.path) or by_condition

    def _fail(self, visit: Visit, detail: str, location: Location | None) -> None:
        resource = visit.resource
        visit.ending = "failed"
        visit.error = self._trace.error = ResourceError(detail, location or action_location(resource))

    def _reject(self, visit: Visit, detail: str, answer: Answer) -> None:
        validations = visit.resource.validations
        location = validations.location or visit.resource.location
        if "PREFLIGHT_FAILED" in answer.text and len(validations.check) == 1:
            location = validations.check[0].location
        reason = Note(_message_in(answer) or detail, location)
        visit.ending = "rejected"
        visit.error = self._trace.error = Rejection(detail, Failure("preflight", answer.status, detail), [reason])


def action_location(resource: Resource) -> Location:
    return (resource.action or resource.response or resource).location


def _message_in(answer: Answer) -> str:
    """The words of an error envelope, with those for each field that was refused."""
    try:
        error = json_of(answer.text)["error"]
        faults = error.get("details", {}).get("errors", ())
        return "; ".join(fault["message"] for fault in faults) or str(error["message"])
    except (TypeError, KeyError, AttributeError):
        return ""
