"""What a suite shares with its actions: the way out to the network, its folders, and its set-up and clean-up."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import Self

from kdeps_test.results import Case, Location
from kdeps_test.suites import Emit, Job
from kdeps_test.workflow.outbound.calls import Call, Reply


class Services:
    """Enter it before the workflow is loaded, since the settings' environment bears on loading."""

    def __init__(self, job: Job, emit: Emit, *, serving: bool = False) -> None:
        """Reads the stubs and recordings, and starts nothing. Raises `InputError`."""
        self.emit = emit
        self.scratch = job.scratch
        self.shared = job.shared
        self.download_models = job.download_models or job.as_upstream
        self.serving = serving
        self.cleanup = ExitStack()  # actions register here what must be closed when the suite ends
        self.upstreams: tuple[str, ...] = ()

    def __enter__(self) -> Self:
        """Set the environment, run the set-up commands and start the background command. Raises `InputError`."""
        return self

    def __exit__(self, *_: object) -> None:
        self.cleanup.close()

    def check_case_names(self, names: Iterable[str]) -> None:
        """Given all the workflow's cases, before any filter. Raises `InputError` if the settings name another."""

    def before_case(self, name: str) -> None:
        """Put the case's own stubs and recordings first."""

    def after_case(self, case: Case) -> None:
        """Given the case with its verdict: turn a pass into a failure if a stub's demand was not met."""

    def finish(self, cases: Sequence[Case]) -> None:
        """Given the planned cases after the last has run: save recordings and report what was never used."""

    def send(self, call: Call) -> Reply:
        """Raises `TransportError` where the workflow is to see the failure, else `CannotRun`."""
        raise NotImplementedError

    def unreachable(self, what: str, cause: str, location: Location | None, host: str = "") -> None:
        """Raise `CannotRun`, unless the workflow is to see the failure. `what` is like `the database "orders"`."""

    def secret(self, value: str) -> None:
        """Keep a credential out of reports and recordings."""
