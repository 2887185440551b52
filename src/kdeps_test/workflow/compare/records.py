"""What the workers learn of each revision, as plain data for the runner's process."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import field
from typing import Any

from kdeps_test.frozen import frozen
from kdeps_test.results import Location
from kdeps_test.workflow.cases.observation import Observation
from kdeps_test.workflow.model import Route
from kdeps_test.workflow.outbound.sent import compact_json

Place = tuple[str | int, ...]  # a resource's id, and then the keys that lead to a value in it
Position = tuple[int, int]  # of an expectation: its step, and its place in that step


@frozen
class Expectation:
    """One assertion, grader, judge's criteria or stub's demand."""

    subject: str  # `status`, `body`, `$.data.total`, `header Vary`, `judge tone`, `stub`
    operator: str  # `equals`, `contains`, `exists`...
    value: Any
    location: Location = field(compare=False)

    def __str__(self) -> str:
        return f"{self.subject} {self.operator} {compact_json(self.value)}"


@frozen
class WrittenRequest:
    """One step of a case, as it is written."""

    method: str
    path: str
    details: str  # the query, headers and body, as JSON; empty if it has none
    expectations: Sequence[Expectation]

    @property
    def title(self) -> str:
        return f"{self.method} {self.path}"

    @property
    def text(self) -> str:
        return f"{self.title} {self.details}".rstrip()

    @property
    def expected_status(self) -> int | None:
        statuses = [each.value for each in self.expectations if each.subject == "status"]
        return statuses[0] if statuses and isinstance(statuses[0], int) else None


@frozen
class WrittenCase:
    name: str
    location: Location
    steps: Sequence[WrittenRequest]
    repeat: int
    threshold: float
    stubbed: Mapping[str, Location]  # the resources that a stub stands in for, and that stub's line

    @property
    def requests(self) -> tuple[str, ...]:
        return tuple(step.text for step in self.steps)

    @property
    def expectations(self) -> tuple[str, ...]:
        return tuple(str(each) for step in self.steps for each in step.expectations)


@frozen
class Written:
    """A text and its line."""

    text: str
    location: Location


@frozen
class Outline:
    """All that is compared of one revision without running it."""

    name: str
    file: str
    cases: Sequence[WrittenCase]
    routes: Sequence[Route]
    chats: Mapping[str, Written]  # the prompts and models, under titles such as `prompt of answer`
    hosts: Mapping[str, Location]
    tokens: Written  # the totals of the recordings
    values: Mapping[Place, Written]  # every node of the resources; a map or list has no text
    guards: Mapping[str, Mapping[str, Location]]  # the lines of each resource's validations, and of the server
    sources: frozenset[str]  # the scripts, commands and variables on which the answers also depend


@frozen
class Outlines:
    then: Outline
    now: Outline
    only_one_loads: bool  # then the other's outline lacks its actions, which must not look like an edit


@frozen
class ObservedCase:
    """What one case did on one revision."""

    position: int  # in its outline's cases
    answered: Sequence[Observation] = ()  # the steps of the first attempt, as far as they got an answer
    unmet: frozenset[Position] = frozenset()  # the expectations that made it fail
    fails: bool = False
    stopped: str = ""  # why it could not be run to its end

    def status(self, step: int) -> int | None:
        answer = self.answered[step].answer if step < len(self.answered) else None
        return answer.status if answer else None


@frozen
class Tried:
    """One case, and what it did on both revisions."""

    case: WrittenCase
    then: ObservedCase
    now: ObservedCase
