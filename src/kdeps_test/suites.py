"""The one interface between the runner and both kinds of suite.

Each kind has a module `suite` with `run(job, emit)`, which the runner calls in a worker process of
its own, and `preload()`, which imports what most suites need before the workers are forked.
A suite that cannot load or start raises `InputError`; any other exception is a crash of ours.
"""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from kdeps_test.documents.nodes import Node
from kdeps_test.results import Case, Finding, GraphNode, Kind, Suite, Target


class Job(NamedTuple):
    kind: Kind
    file: Path  # absolute: a workflow's manifest or package, or a cases file; the policy itself if it has none
    scratch: Path  # an empty folder for this suite alone, kept over a worker's restart and then removed
    shared: Path  # a folder that all the suites of the run share, for locks
    policy: Path | None = None
    settings: Node | None = None  # this suite's entry in the settings, already valid; paths are relative to its file
    as_upstream: bool = False  # `workflow test` or `policy test`: none of the set-up that `run` adds
    name_filter: str = ""
    fail_fast: bool = False
    edition: str | None = None
    recordings: Literal["auto", "record", "replay", "off"] = "auto"
    download_models: bool = False
    base_url: str | None = None
    first_case: int = 0  # the index in the plan to resume at, after a worker had to be killed


class Planned(NamedTuple):
    """The suite loaded. Its cases are those that the filter selects, all still `skipped`."""

    suite: Suite


class Starting(NamedTuple):
    """If the case has not finished soon after its timeout, the runner kills the worker."""

    position: int
    timeout: float
    timeout_message: str


class Finished(NamedTuple):
    position: int
    case: Case


class Reached(NamedTuple):
    """Sent after the last case."""

    coverage: list[Target]
    graph: list[GraphNode]


class Secret(NamedTuple):
    """A value to mask. Send it before anything that may hold it."""

    value: str


class Temporary(NamedTuple):
    """A file in the checkout that the runner removes when the suite ends, however it ends. Send it before writing."""

    path: Path


class Progress(NamedTuple):
    """A line for the person who waits, such as a download's progress. No report keeps it."""

    message: str


Event = Planned | Starting | Finished | Reached | Finding | Secret | Temporary | Progress
Emit = Callable[[Event], None]
