"""What a suite shares with its actions: the way out to the network, its folders, and its set-up and clean-up."""

from __future__ import annotations

import math
import os
import signal
import time
from collections.abc import Iterable, Iterator, MutableMapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self
from urllib.parse import urlsplit

from kdeps_test.errors import CannotRun, InputError
from kdeps_test.results import Case, Finding, Location
from kdeps_test.suites import Emit, Event, Job, Secret, Starting
from kdeps_test.workflow.outbound import calls
from kdeps_test.workflow.outbound.calls import Call, NoAddress, Reply, TooSlow, TransportError
from kdeps_test.workflow.outbound.credentials import without_user_info
from kdeps_test.workflow.outbound.seam import Seam

if TYPE_CHECKING:
    from kdeps_test.workflow.llm.local import LocalModels

_IN_ACTION_CONTAINER = (
    "in the container action, localhost is the container itself: reach a service by its label, or use the native action"
)
OR_ALLOW = "to let the workflow see this failure, set `allow-unreachable` in the settings"
_NO_ADDRESS = "a URL starts with http:// or https:// and a host; a variable that gives them may not be set"


class Runtime:
    """Enter it before the workflow is loaded, since the settings' environment bears on loading."""

    def __init__(self, job: Job, emit: Emit, *, serving: bool = False) -> None:
        """Reads the stubs and recordings, and starts nothing. Raises `InputError`."""
        self._job = job
        self._emit = emit
        self._seam = Seam(job, emit)
        self._warned: set[Finding] = set()
        self._running: Starting | None = None
        self.seconds_off_the_clock = 0.0  # of the running case
        self.environ: MutableMapping[str, str] = os.environ  # what the workflow and its children see
        self.scratch = job.scratch
        self.shared = job.shared
        self.download_models = job.download_models or job.as_upstream
        self.serving = serving
        self.cleanup = ExitStack()  # actions register here what must be closed when the suite ends
        self.upstreams = self._seam.upstreams

    def __enter__(self) -> Self:
        """Set the environment, run the set-up commands and start the background command. Raises `InputError`."""
        if self._job.settings:
            from kdeps_test.workflow.runtime.fixtures import set_up

            with ExitStack() as started:
                try:
                    set_up(self._job, self._job.settings, started)
                except InputError as error:  # loading, which announces the secrets, is yet to come
                    raise InputError(self._seam.scrub(error.message), error.location, error.help) from None
                self.cleanup.push(started.pop_all())
        return self

    def __exit__(self, *_: object) -> None:
        self.cleanup.close()

    @property
    def folder(self) -> Path:
        """The workflow's working directory."""
        return Path.cwd()

    def path(self, written: str) -> str:
        """Resolve a path that the workflow wrote, which may be relative to its working directory."""
        return os.path.join(self.folder, written) if written else written

    def now(self) -> int:
        """The time that the workflow sees, in nanoseconds since the epoch."""
        return time.time_ns()

    def check_case_names(self, names: Iterable[str]) -> None:
        """Given all the workflow's cases, before any filter. Raises `InputError` if the settings name another."""
        known = dict.fromkeys(names)
        entries = self._job.settings.get("cases") if self._job.settings else None
        for name, entry in entries.children() if entries else ():
            if name not in known:
                from kdeps_test.documents.schema import suggest

                raise InputError(f'the workflow has no case "{name}"', entry.entry_location, suggest(str(name), known))

    def before_case(self, name: str) -> None:
        """Put the case's own stubs and recordings first."""
        self._seam.start_case(name)
        self.seconds_off_the_clock = 0.0

    def after_case(self, case: Case) -> None:
        """Given the case with its verdict: turn a pass into a failure if a stub's demand was not met."""
        self._seam.stubs.judge(case, self._seam.scrub)

    def finish(self, cases: Sequence[Case]) -> None:
        """Given the planned cases after the last has run: save recordings and report what was never used."""
        self._seam.finish(cases)

    def emit(self, event: Event) -> None:
        if isinstance(event, Secret):
            self._seam.secrets.add(event.value)
        elif isinstance(event, Starting):
            self._running = event
        self._emit(event)

    @contextmanager
    def off_the_clock(self) -> Iterator[None]:
        """For set-up that could not be foreseen: hold the case's alarm and the runner's deadline while it lasts."""
        if not self._running:
            yield
            return
        remaining, _ = signal.setitimer(signal.ITIMER_REAL, 0)
        began = time.perf_counter()
        self._emit(self._running._replace(timeout=math.inf))
        try:
            yield
        finally:
            self._emit(self._running._replace(timeout=remaining))
            self.seconds_off_the_clock += time.perf_counter() - began
            signal.setitimer(signal.ITIMER_REAL, remaining)

    def secret(self, value: str) -> None:
        """Keep a credential out of reports and recordings."""
        if value and value not in self._seam.secrets:
            self.emit(Secret(str(value)))

    def warn_once(self, finding: Finding) -> None:
        if finding not in self._warned:
            self._warned.add(finding)
            self.emit(finding)

    @cached_property
    def models(self) -> LocalModels:
        from kdeps_test.workflow.llm.local import LocalModels

        return LocalModels(self)

    @property
    def has_stand_ins(self) -> bool:
        """Whether recordings or stubs may answer the chats, so that a model is made ready only once it is asked."""
        return self._seam.has_stand_ins

    def send(self, call: Call) -> Reply:
        """Raises `TransportError` where the workflow is to see the failure, else `CannotRun`."""
        try:
            calls.check(call)
        except NoAddress as error:
            shown = self._seam.scrub(without_user_info(call.url))
            self.unreachable(f'"{shown}"', error.cause, call.location, help=_NO_ADDRESS)
            raise
        if stand_in := self._seam.stand_in(call):
            return stand_in.answer(call)
        if call.chat:
            call = call._replace(url=call.chat.connect())
        try:
            return self._seam.go_live(call)
        except TransportError as error:
            if error.unreachable or (call.chat and not isinstance(error, TooSlow)):  # a model's server that died
                what = f'the model "{call.chat.model}" at ' if call.chat else ""
                self.unreachable(
                    what + calls.address(call.url), error.cause, call.location, urlsplit(call.url).hostname or ""
                )
            raise

    def unreachable(self, what: str, cause: str, location: Location | None, host: str = "", help: str = "") -> None:
        """Raise `CannotRun`, unless the workflow is to see the failure. `what` is like `the database "orders"`."""
        allowed = self._job.settings.get("allow-unreachable") if self._job.settings else None
        if self.serving or (allowed and allowed.value):
            return
        if calls.is_loopback(host) and _in_container_action():
            help = _IN_ACTION_CONTAINER
        raise CannotRun(f"cannot reach {what}: {cause}", location, help or f"start it or stub it; {OR_ALLOW}")


def _in_container_action() -> bool:
    """The runner mounts the workspace at this path for a container action alone."""
    return os.environ.get("GITHUB_WORKSPACE") == "/github/workspace"
