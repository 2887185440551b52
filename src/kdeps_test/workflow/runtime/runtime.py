"""What one running workflow owns, so that several can live in a process."""

from __future__ import annotations

import math
import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from kdeps_test.results import Finding, Location
from kdeps_test.suites import Emit, Event, Secret, Starting
from kdeps_test.system import children
from kdeps_test.workflow.host.clock import Clock, Timer
from kdeps_test.workflow.host.effects import stopped
from kdeps_test.workflow.host.surroundings import Surroundings, home_folder
from kdeps_test.workflow.outbound import bypasses
from kdeps_test.workflow.outbound.calls import Call, Reply, address
from kdeps_test.workflow.outbound.client import Client, Upstreams

if TYPE_CHECKING:
    from kdeps_test.workflow.llm.local import LocalModels
    from kdeps_test.workflow.outbound.proxy import Proxy

# Built-in resource types and shipped components. What the others give was read as the reply to a call.
_READING_LOCAL_DATA = frozenset(("exec", "python", "sql", "file"))


class Runtime:
    """A workflow's environment, folder, clock, children, outgoing calls and clean-up.

    `scratch` is a folder for this workflow alone, and `shared` one for all the workflows of a run.
    """

    def __init__(
        self,
        around: Surroundings,
        scratch: Path,
        shared: Path,
        emit: Emit,
        upstreams: Upstreams | None = None,
        *,
        serving: bool = False,
        download_models: bool = False,
        effects: bool = True,
    ) -> None:
        self.environ = dict(around.environ)  # what the workflow and its children see
        self.given_environ: Mapping[str, str] = around.environ  # the same, without what the manifest sets
        self.component_variables: dict[str, str] = {}  # from each `.env` so far, by the names that would override them
        self.environ_before_loading: Mapping[str, str] = around.environ  # and without kdeps' config
        self.folder = around.folder  # its working directory
        self.scratch = scratch
        self.shared = shared
        self.serving = serving
        self.has_run_children = False
        self.watches_children = False  # if True, their requests go through the proxy even if nothing stands in
        self.effects = effects  # if False, a case is stopped before it does anything outside our process
        self.clock = Clock(emit)
        self.outbound = Client(upstreams or Upstreams(), self.environ, self.clock, emit, may_go_live=effects)
        self.secrets = self.outbound.secrets
        self.cleanup = ExitStack()  # actions register here what must be closed when the suite ends
        self._download_models = download_models
        self._models: LocalModels | None = None
        self._proxy: Proxy | None = None
        self._emit = emit
        self._warned: set[Finding] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cleanup.close()

    # Files and child processes

    @property
    def home(self) -> Path:
        return home_folder(self.environ)

    def path(self, written: str) -> str:
        """Resolve a path that the workflow wrote, which may be relative to its working directory."""
        return os.path.join(self.folder, written) if written else written

    def which(self, program: str) -> str | None:
        """Find a program on the workflow's PATH."""
        return shutil.which(program, path=self.environ.get("PATH", ""))

    def run(
        self,
        argv: Sequence[str],
        *,
        timeout: float = math.inf,
        cwd: str | Path | None = None,
        env: Mapping[str, str] | None = None,
        stdout_limit: float = math.inf,
        location: Location | None = None,
    ) -> children.Ended:
        """Run a program in the workflow's folder, or in `cwd`, with `env` added to the workflow's environment."""
        if not self.effects:
            raise stopped("run a command", location)
        self.clock.faces_stand_in = False
        self.has_run_children = True
        folder = self.folder / (cwd or "")
        ended = children.run(
            argv,
            timeout=timeout,
            cwd=folder,
            env=env,
            inherited=self.environ,
            stdout_limit=stdout_limit,
            location=location,
        )
        return ended._replace(failure=ended.failure.replace(f"chdir {folder}:", f"chdir {cwd}:"))

    def run_resource(
        self,
        argv: Sequence[str],
        *,
        location: Location,
        env: Mapping[str, str],
        timeout: float = math.inf,
        cwd: str | Path | None = None,
        stdout_limit: float = math.inf,
    ) -> children.Ended:
        """Like `run`, for a program whose requests are the workflow's calls, and so meet its stubs and recordings."""
        run = partial(self.run, argv, timeout=timeout, cwd=cwd, stdout_limit=stdout_limit, location=location)
        if not (self.effects and (self.outbound.intercepts or self.watches_children)):
            return run(env=env)
        environ = {**self.environ, **env}
        text = bypasses.program_text(argv, self.folder / (cwd or ""))
        if self.uses_recordings:
            bypasses.refuse_bypass(text, location)
        watch = self.proxy.watch(partial(_from_child, location=location, environ=environ))
        ended = run(env={**env, **self.proxy.variables(environ)})
        watch.settle()
        watch.raise_failure()
        for call in list(watch.unanswered):
            self.unreachable(address(call.url), "it had not answered when the program ended", location)
        if self.outbound.upstreams.replay and not watch.requests and bypasses.seems_to_use_network(text):
            message = (
                "this program names an address but sent nothing through the proxy, so it may have made a live call"
            )
            self.warn_once(
                Finding("notice", "not-intercepted", message, location, ("if it calls an API, stub the whole resource"))
            )
        return ended

    # Time

    def now(self) -> int:
        """The time that the workflow sees, in nanoseconds since the epoch."""
        return self.clock.now()

    def wait(self, seconds: float) -> None:
        """Let time pass. After a stub's or recording's answer that is instant, but counts against the time limit."""
        self.clock.wait(seconds)

    def time_limit(self, starting: Starting) -> AbstractContextManager[Timer]:
        """Raise `TimedOut` in the block when the request's time is up."""
        return self.clock.time_limit(starting)

    def off_the_clock(self) -> AbstractContextManager[None]:
        """Hold the time limit, for set-up that could not be foreseen."""
        return self.clock.off_the_clock()

    # What the runner is told

    def emit(self, event: Event) -> None:
        if isinstance(event, Secret):
            self.outbound.declare_secret(event.value)  # which tells the runner of a new one
        else:
            self._emit(event)

    def secret(self, value: str) -> None:
        """Keep a credential out of reports and recordings."""
        if value:
            self.outbound.declare_secret(str(value))

    def learn_output(self, kind: str, output: object) -> None:
        """Know the secrets that a resource of this type gave, before the workflow parts them from their names."""
        if kind in _READING_LOCAL_DATA and not self.serving:
            self.secrets.learn_data(output)

    def warn_once(self, finding: Finding) -> None:
        if finding not in self._warned:
            self._warned.add(finding)
            self.emit(finding)

    # Upstreams

    @property
    def models(self) -> LocalModels:
        """The servers of local models. Made on first use, when a package's folder is known."""
        if self._models is None:
            from kdeps_test.workflow.llm import files, local  # noqa: PLC0415 - most workflows have no local model

            host = files.Host(Surroundings(self.environ, self.folder), self.shared, self.emit)
            self._models = local.LocalModels(
                host, self.clock, self.outbound, serving=self.serving, may_download=self._download_models
            )
        return self._models

    @property
    def proxy(self) -> Proxy:
        """The way in for the requests of other processes. It starts on first use, and ends with the suite."""
        if self._proxy is None:
            with self.off_the_clock():
                # Its certificates need a heavy package.
                from kdeps_test.workflow.outbound.proxy import Proxy  # noqa: PLC0415

                self._proxy = Proxy(self.outbound, self.environ, self.scratch)
                self.cleanup.callback(self._proxy.close)
        return self._proxy

    @property
    def uses_recordings(self) -> bool:
        upstreams = self.outbound.upstreams
        return bool(upstreams.replay or upstreams.recorder)

    @property
    def has_stand_ins(self) -> bool:
        """Whether recordings or stubs may answer the chats, so that a model is made ready only once it is asked."""
        return self.outbound.has_stand_ins

    def send(self, call: Call) -> Reply:
        """Make one HTTP exchange. Raises `TransportError` where the workflow is to see a failure, else `CannotRun`."""
        return self.outbound.send(call)

    def unreachable(self, what: str, cause: str, location: Location | None, host: str = "", help: str = "") -> None:
        """Raise `CannotRun`, unless the workflow is to see the failure. `what` is like `the database "orders"`."""
        self.outbound.unreachable(what, cause, location, host, help)


def _from_child(call: Call, location: Location, environ: Mapping[str, str]) -> Call:
    """The call with its resource's line and environment. Unlike Go, curl and Python fall back on ALL_PROXY."""
    for_all = environ.get("ALL_PROXY") or environ.get("all_proxy", "")
    return call._replace(location=location, environ={"http_proxy": for_all, "https_proxy": for_all, **environ})
