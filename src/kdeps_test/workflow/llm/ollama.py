"""Start Ollama where none is running, and have it pull a missing model."""

from __future__ import annotations

import json
import re
import shutil

from kdeps_test.errors import InputError
from kdeps_test.suites import Progress
from kdeps_test.system import daemons, processes
from kdeps_test.workflow.llm.files import Host, Meter, stream

_DEFAULT_PORT = 11434
_ELSEWHERE = "point both OLLAMA_HOST and KDEPS_LLM_BASE_URL at a running server, or use recordings or a stub"


def start(host: Host) -> None:
    """Start Ollama unless it is running. Raises `InputError`.

    As in kdeps, OLLAMA_HOST says where to look, though chats do not follow it.
    """
    name, _, rest = re.sub(r"^https?://", "", host.environ.get("OLLAMA_HOST", "")).partition(":")
    digits = re.match(r"\d{1,5}", rest)
    name, port = name.rstrip("/") or "localhost", int(digits[0]) if digits else _DEFAULT_PORT
    with daemons.exclusive(host.shared / "ollama.lock"):
        if daemons.listening(name, port):
            return
        if not shutil.which("ollama", path=host.environ.get("PATH", "")):
            message = f"ollama not found in PATH, and nothing listens on {name}:{port}"
            raise InputError(message, help=f"install Ollama, {_ELSEWHERE}")
        host.emit(Progress(f"Starting Ollama on {name}:{port}"))
        log = host.shared / f"ollama-{port}.log"
        try:
            daemons.start(
                ["ollama", "serve"],
                processes.run_owner(),
                log,
                lambda: daemons.listening(name, port),
                host.environ,
                host.around.folder,
            )
        except daemons.NotReady as error:
            raise InputError(f"`ollama serve` {error}", help=f"check the installation, {_ELSEWHERE}") from None


def pull_if_missing(base_url: str, model: str, host: Host) -> None:
    """Have Ollama download the model unless it has it.

    As in kdeps, a failed pull stops nothing: the chat will say if the model is missing.
    """
    with daemons.exclusive(host.shared / "ollama-pull.lock"):
        try:
            with stream("GET", f"{base_url}/api/tags", host.environ) as response:
                installed = {entry["name"].lower() for entry in response.json()["models"] or ()}
            if installed.isdisjoint({model.lower(), f"{model.lower()}:latest"}):
                _pull(base_url, model, host)
        except (OSError, ValueError, KeyError, TypeError) as error:
            host.emit(Progress(f"Could not pull {model}: {error}"))


def _pull(base_url: str, model: str, host: Host) -> None:
    """Ask Ollama to download a model.

    Ollama checks each layer's digest, and lists a model only when all have arrived.
    """
    meter = Meter(model, host.emit)
    with stream("POST", f"{base_url}/api/pull", host.environ, {"model": model}) as response:
        for update in map(json.loads, filter(None, response.iter_lines())):
            if "error" in update:
                raise OSError(update["error"])
            if "total" in update:
                meter.show(update.get("completed", 0), update["total"])
    host.emit(Progress(f"Downloaded {model}"))
