"""What is seen of one request, and the interface through which every request is sent."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Protocol

from kdeps_test.frozen import frozen
from kdeps_test.results import Note
from kdeps_test.workflow.cases.messages import Answer, HttpRequest
from kdeps_test.workflow.engine.trace import Trace
from kdeps_test.workflow.model import Route
from kdeps_test.workflow.outbound.calls import Outgoing


@dataclass
class Inside:
    """What happened inside the server. It stays empty where a sender cannot see that."""

    trace: Trace = field(default_factory=Trace)
    route: Route | None = None
    cause: Note | None = None  # set when the HTTP layer decided the answer, and not the engine


@frozen
class Observation:
    """Checks, explanations and coverage know nothing of a request but this."""

    request: HttpRequest
    answer: Answer | None  # None after a timeout or an error
    inside: Inside
    calls: Sequence[Outgoing]  # those that the workflow made to models and APIs
    seconds: float


class Sender(Protocol):
    """Takes requests to one engine: ours in this process, or a server."""

    sees_calls: bool  # whether the workflow's outgoing calls come through us, so that stubs can answer them

    def turn(self) -> AbstractContextManager[None]:
        """Held around each case. The wait for it is not on the case's clock."""

    def forget(self) -> None:
        """Drop the memory and sessions of earlier requests, as far as this sender can."""

    def send(self, request: HttpRequest, inside: Inside) -> Answer:
        """Raises `CannotRun`. It fills in `inside`, which the caller then has even after an error or a timeout."""
