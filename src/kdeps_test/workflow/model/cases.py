"""A case, which v2 calls a test and v3 an eval: a request, and what its answer must be."""

from __future__ import annotations

from typing import Any, NamedTuple

from kdeps_test.results import Location
from kdeps_test.workflow.model.judges import Judge, JudgeModel
from kdeps_test.workflow.model.text import Text


class CaseRequest(NamedTuple):
    method: str  # upper case, and GET by default
    path: Text  # as written
    headers: dict[str, Text]
    query: dict[str, Text]
    body: Any  # None: no body
    location: Location


class PathCheck(NamedTuple):
    """A `jsonPath` entry. Exactly one of `equals` (not None), `contains` (not empty) and `exists` is set."""

    path: Text
    steps: tuple[str | int, ...]
    equals: Any
    contains: Text
    exists: bool | None
    location: Location  # of the check's own line


class Assertions(NamedTuple):
    """A status of 0 and an empty text are not checked. A text's location is that of its assertion."""

    status: int
    status_location: Location
    headers: dict[str, Text]
    body_contains: Text
    body_equals: Text
    json_paths: tuple[PathCheck, ...]
    empty: tuple[Location, ...] = ()  # each header, `body.contains` or `body.equals` that is written but null or empty


class WorkflowCase(NamedTuple):
    name: Text
    request: CaseRequest
    assertions: Assertions
    timeout: int  # nanoseconds, as Go's durations; 30 seconds by default
    location: Location
    repeat: int = 1  # how many times it runs
    threshold: float = 1.0  # the share of those runs that must pass; above 0
    judges: tuple[Judge, ...] = ()
    judge_model: JudgeModel | None = None  # present if any judge has criteria
