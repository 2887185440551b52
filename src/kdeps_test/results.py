"""All that a runner gives and a reporter takes.

Suites produce absolute paths and whole, unmasked texts. The runner masks secrets and makes paths
relative before a reporter sees them, and only then may a text be cut.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Kind = Literal["policy", "workflow"]
Status = Literal["passed", "failed", "error", "skipped"]
Level = Literal["error", "warning", "notice"]


class Location(NamedTuple):
    file: str
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Note(NamedTuple):
    """One piece of an explanation. Further lines of the message, such as a caret, keep their alignment."""

    message: str
    location: Location | None = None


class Finding(NamedTuple):
    """Something to say that is not the verdict of a case. An error fails the run."""

    level: Level
    code: str
    message: str
    location: Location | None = None
    help: str = ""
    gate: str = ""  # the option that asked for this check: base, mutate or min-coverage
    snippet: str = ""  # YAML that the user can paste


class Target(NamedTuple):
    """Something that cases can reach: a rule, route, method, resource or one outcome of a check."""

    kind: str
    name: str
    location: Location
    reached: bool


class GraphNode(NamedTuple):
    """A resource in a workflow's DAG, and what became of it over all the cases."""

    id: str
    requires: tuple[str, ...]
    state: Literal["ran", "failed", "never-ran"]


@dataclass(slots=True)
class Case:
    name: str
    location: Location  # of the case; after a failure, of the assertion that failed
    status: Status = "skipped"
    seconds: float = 0.0
    message: str = ""  # one line, in the real tool's words where it has some
    expected: str | None = None
    actual: str | None = None
    expected_type: str | None = None
    actual_type: str | None = None
    rule: str | None = None
    http_status: int | None = None
    body: str | None = None
    cause: Note | None = None
    notes: tuple[Note, ...] = ()
    help: str = ""
    invalid: bool = False  # stands for a file that could not load, or a suite that could not start


@dataclass(slots=True)
class Suite:
    kind: Kind
    name: str
    file: str
    policy: str | None = None
    edition: str | None = None
    follows: str | None = None  # the CyberBoar version whose decisions a policy suite gives
    upstreams: tuple[str, ...] = ()  # any of recorded, replayed, stubbed; or live, under base-url
    cases: list[Case] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    coverage: list[Target] = field(default_factory=list)
    graph: list[GraphNode] = field(default_factory=list)
    started: float = 0.0  # seconds since the epoch


@dataclass(slots=True)
class Run:
    suites: list[Suite] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)


class InputError(Exception):
    """A file or setting that cannot be used: where it is wrong, how, and what to try."""

    def __init__(self, message: str, location: Location | None = None, help: str = "", code: str = "") -> None:
        super().__init__(message, location, help, code)
        self.message = message
        self.location = location
        self.help = help
        self.code = code

    def __str__(self) -> str:
        return self.message
