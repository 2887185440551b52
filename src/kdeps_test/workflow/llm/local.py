"""Make a local backend ready for a model, once for a suite."""

from __future__ import annotations

import threading

from kdeps_test.errors import InputError
from kdeps_test.results import Location
from kdeps_test.workflow.host.clock import Clock
from kdeps_test.workflow.llm import llama, ollama
from kdeps_test.workflow.llm.files import Host
from kdeps_test.workflow.model import Workflow
from kdeps_test.workflow.outbound.client import Client


class LocalModels:
    """The local models of one workflow: each is downloaded and served when it is first wanted."""

    def __init__(self, host: Host, clock: Clock, outbound: Client, *, serving: bool, may_download: bool) -> None:
        self._host = host
        self._clock = clock
        self._outbound = outbound
        self._serving = serving
        self._may_download = may_download
        self._lock = threading.Lock()
        self._outcomes: dict[tuple[str, str], str | InputError] = {}

    def start_ollama(self) -> None:
        """See that Ollama is running. Raises `InputError`."""
        ollama.start(self._host)

    def prepare(self, workflow: Workflow, backend: str, model: str, base_url: str) -> str | InputError:
        """The base URL to use, or why the model cannot be had. `base_url` is the one that was set, or the default."""
        with self._lock:
            if (backend, model) not in self._outcomes:
                try:
                    with self._clock.off_the_clock():
                        self._outcomes[backend, model] = self._start(workflow, backend, model, base_url)
                except InputError as error:
                    self._outcomes[backend, model] = error
            return self._outcomes[backend, model]

    def connect(self, workflow: Workflow, backend: str, model: str, base_url: str, location: Location) -> str:
        """As `prepare`, for a call that is about to go live. Raises `CannotRun`."""
        outcome = self.prepare(workflow, backend, model, base_url)
        if isinstance(outcome, str):
            return outcome
        self._outbound.unreachable(f'the model "{model}"', outcome.message, location, help=outcome.help)
        return base_url

    def _start(self, workflow: Workflow, backend: str, model: str, base_url: str) -> str:
        is_managed = not self._host.environ.get("KDEPS_LLM_BASE_URL")
        why_no_downloads = self._why_no_downloads(workflow)
        if backend == "ollama":
            self.start_ollama()
            may_pull = is_managed or not self._serving  # `serve` sends a given server nothing but the chats
            if may_pull and not why_no_downloads:
                ollama.pull_if_missing(base_url, model, self._host)
        elif backend in llama.BACKENDS and is_managed:
            return llama.serve(backend, model, base_url, self._host, why_no_downloads)
        return base_url

    def _why_no_downloads(self, workflow: Workflow) -> str:
        if self._host.environ.get("KDEPS_OFFLINE_MODE", "") not in ("", "false", "0"):
            return "KDEPS_OFFLINE_MODE is set"
        if workflow.agent_settings.offline:
            return "`offlineMode` is on"
        return "" if self._may_download else "`download-models` is off"
