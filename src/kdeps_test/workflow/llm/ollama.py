"""Start Ollama where none is running, and have it pull a missing model."""

from __future__ import annotations

import json
import os
import re
import shutil
from pathlib import Path

from kdeps_test.errors import InputError
from kdeps_test.suites import Emit, Progress
from kdeps_test.system import daemons, processes
from kdeps_test.workflow.llm.files import Downloads, Meter, stream

_DEFAULT_PORT = 11434
_ELSEWHERE = "point both OLLAMA_HOST and KDEPS_LLM_BASE_URL at a running server, or use recordings or a stub"


def start(shared: Path, emit: Emit) -> None:
    """Raises `InputError`. As in kdeps, OLLAMA_HOST says where to look, though chats do not follow it."""
    host, _, rest = re.sub(r"^https?://", "", os.environ.get("OLLAMA_HOST", "")).partition(":")
    digits = re.match(r"\d{1,5}", rest)
    host, port = host.rstrip("/") or "localhost", int(digits[0]) if digits else _DEFAULT_PORT
    with daemons.exclusive(shared / "ollama.lock"):
        if daemons.listening(host, port):
            return
        if not shutil.which("ollama"):
            message = f"ollama not found in PATH, and nothing listens on {host}:{port}"
            raise InputError(message, help=f"install Ollama, {_ELSEWHERE}")
        emit(Progress(f"Starting Ollama on {host}:{port}"))
        log = shared / f"ollama-{port}.log"
        try:
            daemons.start(["ollama", "serve"], processes.run_owner(), log, lambda: daemons.listening(host, port))
        except daemons.NotReady as error:
            raise InputError(f"`ollama serve` {error}", help=f"check the installation, {_ELSEWHERE}") from None


def pull_if_missing(base_url: str, model: str, downloads: Downloads) -> None:
    """As in kdeps, a failed pull stops nothing: the chat will say if the model is missing."""
    if downloads.refusal:
        return
    with daemons.exclusive(downloads.shared / "ollama-pull.lock"):
        try:
            with stream("GET", f"{base_url}/api/tags") as response:
                installed = {entry["name"].lower() for entry in response.json()["models"] or ()}
            if installed.isdisjoint({model.lower(), f"{model.lower()}:latest"}):
                _pull(base_url, model, downloads.emit)
        except (OSError, ValueError, KeyError, TypeError) as error:
            downloads.emit(Progress(f"Could not pull {model}: {error}"))


def _pull(base_url: str, model: str, emit: Emit) -> None:
    """Ollama checks each layer's digest, and lists a model only when all have arrived."""
    meter = Meter(model, emit)
    with stream("POST", f"{base_url}/api/pull", {"model": model}) as response:
        for update in map(json.loads, filter(None, response.iter_lines())):
            if "error" in update:
                raise OSError(update["error"])
            if "total" in update:
                meter.show(update.get("completed", 0), update["total"])
    emit(Progress(f"Downloaded {model}"))
