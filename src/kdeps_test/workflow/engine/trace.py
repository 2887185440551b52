"""What happened during one request. Its size follows the workflow's, however long a loop runs."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from kdeps_test.errors import ResourceError
from kdeps_test.results import Location
from kdeps_test.workflow.engine.request import Request
from kdeps_test.workflow.model import Resource, Text

MAX_REMARKS = 100  # distinct reads, and errors passed over, that are kept for one resource

Ending = Literal["unfinished", "ran", "skipped", "rejected", "failed", "handled"]


class TracedRead(NamedTuple):
    """One search by `get()` or by a `{{ name }}` block."""

    name: str
    source: str | None  # the one that was asked for, if any; None for a block
    origin: str  # where the value was; empty if there was none
    value_type: type
    location: Location | None
    stored_at: Location | None  # the `set()` behind a value in memory
    is_left_over: bool  # from an earlier request


class Skip(NamedTuple):
    """Why a resource was skipped."""

    key: Literal["skip", "methods", "routes"]  # under `validations`
    entry: Text


class Visit:
    """What became of a resource the last time that it was reached."""

    __slots__ = (
        "agent",
        "attempts",
        "checks",
        "ending",
        "error",
        "output",
        "passed_over",
        "reads",
        "request",
        "resource",
        "runs",
        "skip",
        "stub",
        "suspect",
    )

    def __init__(self, resource: Resource) -> None:
        self.resource = resource
        self.ending: Ending = "unfinished"
        self.skip: Skip | None = None
        self.error: ResourceError | None = None
        self.suspect: ResourceError | None = None  # a failure that kdeps made an ordinary output of
        self.agent = ""  # its name, if another agent of the agency has the resource
        self.request: Request | None = None  # the one that this agent got
        self.stub: Location | None = None  # the one that stood in for it
        self.output: Any = None  # kept only if the trace asks for it
        self.attempts = 1
        self.runs = 0  # of its body, over all rounds, items, attempts and calls
        self.checks: set[tuple[int, bool]] = set()  # the position of each `check` that ran, and its result
        self.reads: dict[TracedRead, None] = {}
        self.passed_over: dict[Location | None, ResourceError] = {}  # errors that kdeps ignores

    @property
    def is_for_another_route(self) -> bool:
        return self.ending == "skipped" and self.skip is not None and self.skip.key != "skip"

    def pass_over(self, error: ResourceError) -> None:
        if len(self.passed_over) < MAX_REMARKS:
            self.passed_over[error.location] = error


class Trace:
    __slots__ = ("error", "keeps_outputs", "request", "target", "visits")

    def __init__(self, keeps_outputs: bool = False) -> None:
        self.keeps_outputs = keeps_outputs
        self.visits: dict[int, Visit] = {}  # by the resource's identity, since a component may reuse an id
        self.request: Request | None = None
        self.target: Resource | None = None
        self.error: ResourceError | None = None  # what ended the request

    def visit(self, resource: Resource) -> Visit:
        if (visit := self.visits.get(id(resource))) is None:
            visit = self.visits[id(resource)] = Visit(resource)
        return visit
