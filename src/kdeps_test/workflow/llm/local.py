"""Make a local backend ready for a model, once for a suite."""

from __future__ import annotations

import os
import threading
from typing import TYPE_CHECKING

from kdeps_test.errors import InputError
from kdeps_test.results import Location
from kdeps_test.workflow.llm import llama, ollama
from kdeps_test.workflow.llm.files import Downloads

if TYPE_CHECKING:
    from kdeps_test.workflow.model import Workflow
    from kdeps_test.workflow.runtime.runtime import Runtime


class LocalModels:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._lock = threading.Lock()
        self._outcomes: dict[tuple[str, str], str | InputError] = {}

    def prepare(self, workflow: Workflow, backend: str, model: str, base_url: str) -> str | InputError:
        """The base URL to use, or why the model cannot be had. `base_url` is the one that was set, or the default."""
        with self._lock:
            if (backend, model) not in self._outcomes:
                try:
                    with self._runtime.off_the_clock():
                        self._outcomes[backend, model] = self._start(workflow, backend, model, base_url)
                except InputError as error:
                    self._outcomes[backend, model] = error
            return self._outcomes[backend, model]

    def connect(self, workflow: Workflow, backend: str, model: str, base_url: str, location: Location) -> str:
        """As `prepare`, for a call that is about to go live. Raises `CannotRun`."""
        outcome = self.prepare(workflow, backend, model, base_url)
        if isinstance(outcome, str):
            return outcome
        self._runtime.unreachable(f'the model "{model}"', outcome.message, location, help=outcome.help)
        return base_url

    def _start(self, workflow: Workflow, backend: str, model: str, base_url: str) -> str:
        runtime, is_managed = self._runtime, not os.environ.get("KDEPS_LLM_BASE_URL")
        downloads = Downloads(self._why_no_downloads(workflow), runtime.shared, runtime.emit)
        if backend == "ollama":
            ollama.start(runtime.shared, runtime.emit)
            if is_managed or not runtime.serving:  # `serve` sends a given server nothing but the chats
                ollama.pull_if_missing(base_url, model, downloads)
        elif backend in llama.BACKENDS and is_managed:
            return llama.serve(backend, model, base_url, downloads)
        return base_url

    def _why_no_downloads(self, workflow: Workflow) -> str:
        offline = workflow.node.get("settings", "agentSettings", "offlineMode")
        if os.environ.get("KDEPS_OFFLINE_MODE", "") not in ("", "false", "0"):
            return "KDEPS_OFFLINE_MODE is set"
        if offline and offline.value is True:
            return "`offlineMode` is on"
        return "" if self._runtime.download_models else "`download-models` is off"
