"""Serve a model file: a llamafile runs itself, and a GGUF file needs `llama-server`."""

from __future__ import annotations

import os
import shutil
import socket
from pathlib import Path
from urllib.parse import urlsplit

from kdeps_test.errors import InputError
from kdeps_test.suites import Progress
from kdeps_test.system import daemons, processes
from kdeps_test.workflow.host.surroundings import kdeps_home
from kdeps_test.workflow.llm import files
from kdeps_test.workflow.llm.files import WITHOUT_A_MODEL, Host, ModelFile
from kdeps_test.workflow.outbound.calls import Call, TransportError

BACKENDS = ("file", "gguf")
_HOST = "127.0.0.1"
_DEFAULT_CONTEXT_SIZE = "4096"
_HEALTH_SECONDS = 2.0


def serve(backend: str, model: str, default_url: str, host: Host, why_no_downloads: str) -> str:
    """The base URL of a server for the model: one that is running, else a new one. Raises `InputError`."""
    file, default_port = files.locate(backend, model, host.around), urlsplit(default_url).port or 0
    ours = host.shared / f"{file.key}.port"
    with daemons.exclusive(host.shared / f"{file.key}.lock"):
        for port in (_port_in(ours), _port_in(Path(f"{file.path}.port")), default_port):
            if port and _is_healthy(port):
                return f"http://{_HOST}:{port}"
        try:
            port = _launch(backend, file, host, why_no_downloads)
        except InputError:
            if daemons.listening(_HOST, default_port):  # kdeps tries there, whatever /health said
                return default_url
            raise
        ours.write_text(str(port))
    return f"http://{_HOST}:{port}"


def _launch(backend: str, file: ModelFile, host: Host, why_no_downloads: str) -> int:
    # A llamafile starts as a shell script, which not every system's `exec` will take.
    program = ["sh", str(file.path), "--server"] if backend == "file" else _llama_server(file, host)
    files.obtain(file, host, why_no_downloads)
    size, port = host.environ.get("KDEPS_CTX_SIZE", ""), _free_port()
    size = size if size.isdecimal() and int(size) else _DEFAULT_CONTEXT_SIZE
    argv = [*program, "--host", _HOST, "--port", str(port), "--ctx-size", size]
    host.emit(Progress(f"Starting a server for {file.path.name}"))
    log = host.shared / f"{file.key}.log"
    try:
        daemons.start(argv, processes.run_owner(), log, lambda: _is_healthy(port), host.environ, host.around.folder)
    except daemons.NotReady as error:
        raise InputError(
            f"the server for {file.path.name} {error}", help=f"check the file, {WITHOUT_A_MODEL}"
        ) from None
    return port


def _llama_server(file: ModelFile, host: Host) -> list[str]:
    named, of_kdeps = host.environ.get("KDEPS_LLAMA_SERVER_BIN"), kdeps_home(host.environ) / "bin" / "llama-server"
    program = named or shutil.which("llama-server", path=host.environ.get("PATH", "")) or shutil.which(of_kdeps)
    if not program:
        advice = f"install llama.cpp or set KDEPS_LLAMA_SERVER_BIN; or {WITHOUT_A_MODEL}"
        raise InputError("llama-server is not on PATH", help=advice)
    return [os.fspath(program), "--model", str(file.path)]


def _port_in(file: Path) -> int:
    try:
        return int(file.read_text())
    except (OSError, ValueError):
        return 0


def _free_port() -> int:
    with socket.create_server((_HOST, 0)) as probe:
        return int(probe.getsockname()[1])


def _is_healthy(port: int) -> bool:
    """Whether the server is ready for a chat.

    A server listens long before its model is loaded, and answers 503 until then.
    """
    if not daemons.listening(_HOST, port):
        return False
    from kdeps_test.workflow.outbound.transport import exchange  # noqa: PLC0415 - requests is slow to import

    try:
        return (
            exchange(Call("GET", f"http://{_HOST}:{port}/health", {}, None, _HEALTH_SECONDS, max_bytes=1), {}).status
            == 200
        )
    except TransportError:
        return False
