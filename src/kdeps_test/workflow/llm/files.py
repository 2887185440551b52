"""Find the file of a llamafile or GGUF model, and download one that is missing."""

from __future__ import annotations

import hashlib
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kdeps_test.documents import reader
from kdeps_test.errors import InputError
from kdeps_test.frozen import frozen
from kdeps_test.suites import Emit, Progress, Temporary
from kdeps_test.workflow.host.surroundings import Surroundings, kdeps_home

if TYPE_CHECKING:
    from requests import Response

WITHOUT_A_MODEL = "set KDEPS_LLM_BASE_URL to a running server, or use recordings or a stub"
STALL_SECONDS = 120
_PROGRESS_SECONDS = 5
_CHUNK_BYTES = 2**20
_LLAMAFILE = "https://huggingface.co/mozilla-ai/{0}-llamafile/resolve/main/{0}{1}Q4_K_M.llamafile"
# The names that kdeps' default and its examples use. Its own lists, where it has left them, add the rest.
_ALIASES = {
    "file": {
        "llama3.2": _LLAMAFILE.format("Llama-3.2-1B-Instruct", "-"),
        "llama3.2:1b": _LLAMAFILE.format("Llama-3.2-1B-Instruct", "-"),
        "llama3.2:3b": _LLAMAFILE.format("Llama-3.2-3B-Instruct", "-"),
        "llama3.1:8b": _LLAMAFILE.format("Meta-Llama-3.1-8B-Instruct", "."),
    },
    "gguf": {},
}
_ALIAS_LISTS = {"file": ("llamafile_versions.yaml", "llamafiles"), "gguf": ("gguf_versions.yaml", "ggufs")}


@frozen
class Host:
    """What finding, fetching and serving a model needs of the workflow that wants it."""

    around: Surroundings
    shared: Path  # for locks and logs, since the suites of a run share their model servers
    emit: Emit

    @property
    def environ(self) -> Mapping[str, str]:
        return self.around.environ


@frozen
class ModelFile:
    path: Path
    url: str  # empty if there is nowhere to get it

    @property
    def is_whole(self) -> bool:
        """Whether the file has been downloaded in full.

        kdeps downloads in place through aria2, whose control file marks an unfinished one.
        """
        return os.path.isfile(self.path) and not os.path.exists(f"{self.path}.aria2")

    @property
    def key(self) -> str:
        """The name of this model's files in the folder that the suites share."""
        return "model-" + hashlib.sha256(bytes(self.path)).hexdigest()[:16]


class Meter:
    """Says how far a download is: at its start, then every few seconds."""

    def __init__(self, name: str, emit: Emit) -> None:
        self._name = name
        self._emit = emit
        self._due = 0.0

    def show(self, done: int, total: int) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _PROGRESS_SECONDS
            share = f"{done // 10**6:,} of {total // 10**6:,} MB" if total else f"{done // 10**6:,} MB"
            self._emit(Progress(f"Downloading {self._name}: {share}"))


def locate(backend: str, model: str, around: Surroundings) -> ModelFile:
    """Work out which file a model's name stands for.

    A model is a URL, an alias, a path, or the name of a file in the models folder.
    """
    folder = around.kdeps_path("KDEPS_MODELS_DIR", "models")
    url = model if model.startswith(("http://", "https://")) else _aliases(backend, around).get(model, "")
    if url:
        return ModelFile(folder / (Path(url.partition("?")[0]).name.strip(".") or "model"), url)
    return ModelFile(
        Path(os.path.normpath(around.path(model))) if model.startswith(("/", "./", "../")) else folder / model, ""
    )


def _aliases(backend: str, around: Surroundings) -> dict[str, str]:
    file, key = _ALIAS_LISTS[backend]
    aliases = dict(_ALIASES[backend])
    with suppress(InputError):
        entries = reader.load(kdeps_home(around.environ) / file, reader.KDEPS).root.get(key)
        if not entries:
            return aliases
        for _, entry in entries.children():
            alias, url = entry.get("alias"), entry.get("url")
            if alias and url:
                aliases[alias.text] = url.text
    return aliases


def obtain(model: ModelFile, host: Host, why_no_downloads: str) -> None:
    """See that the file is whole, or raise `InputError`. The caller holds the model's lock."""
    if model.is_whole:
        return
    state = f"{model.path} is {'an unfinished download' if os.path.isfile(model.path) else 'missing'}"
    if not model.url:
        raise InputError(state, help=f"name the model by its URL or path, {WITHOUT_A_MODEL}")
    if why_no_downloads:
        raise InputError(f"{state}, and {why_no_downloads}", help=f"allow the download, {WITHOUT_A_MODEL}")
    try:
        _download(model, host)
    except OSError as error:
        raise InputError(f"cannot download {model.url}: {error}", help=f"try again, {WITHOUT_A_MODEL}") from None


def _download(model: ModelFile, host: Host) -> None:
    """Download a model. The file gets its name only when it is whole."""
    draft = model.path.with_name(f".{model.path.name}.{os.getpid()}.part")
    draft.parent.mkdir(parents=True, exist_ok=True)
    host.emit(Temporary(draft))
    meter = Meter(model.path.name, host.emit)
    try:
        with stream("GET", model.url, host.environ) as response, draft.open("wb") as file:
            for chunk in response.iter_content(_CHUNK_BYTES):
                meter.show(file.tell(), int(response.headers.get("Content-Length", 0)))
                file.write(chunk)
        draft.replace(model.path)
        Path(f"{model.path}.aria2").unlink(missing_ok=True)
    finally:
        draft.unlink(missing_ok=True)
    host.emit(Progress(f"Downloaded {model.path.name}"))


@contextmanager
def stream(method: str, url: str, environ: Mapping[str, str], json: Any = None) -> Iterator[Response]:
    """A request of our own, which passes no stub or recorder and may be large and slow. Raises `OSError`."""
    import requests  # noqa: PLC0415 - only a download needs it

    from kdeps_test.workflow.outbound.tls import TrustingAdapter  # noqa: PLC0415 - only a download needs it
    from kdeps_test.workflow.outbound.transport import proxies_for  # noqa: PLC0415 - only a download needs it

    with requests.Session() as session:
        session.trust_env = False
        session.proxies = proxies_for(url, environ)
        session.mount("https://", TrustingAdapter(environ))
        with session.request(method, url, json=json, stream=True, timeout=STALL_SECONDS) as response:
            response.raise_for_status()
            yield response
