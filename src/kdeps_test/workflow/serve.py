"""`workflow serve`: the application that the cases use, under uvicorn on loopback."""

from __future__ import annotations

import asyncio
import os
import socket
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import uvicorn
from starlette.middleware import Middleware
from starlette.types import ASGIApp

from kdeps_test.documents.nodes import Node
from kdeps_test.errors import CannotRun, InputError
from kdeps_test.results import Finding, Location, Note
from kdeps_test.suites import Event, Progress, Secret
from kdeps_test.system import processes
from kdeps_test.system.environment import own_environment
from kdeps_test.workflow.engine import stubbing
from kdeps_test.workflow.engine.core import Engine
from kdeps_test.workflow.engine.outcome import Outcome
from kdeps_test.workflow.engine.request import Request
from kdeps_test.workflow.engine.trace import Trace
from kdeps_test.workflow.host.surroundings import Surroundings
from kdeps_test.workflow.http.app import build_app
from kdeps_test.workflow.http.exchange import Exchange
from kdeps_test.workflow.http.listener import Listener
from kdeps_test.workflow.loading.manifest import find_manifest
from kdeps_test.workflow.model import Workflow
from kdeps_test.workflow.outbound.client import Upstreams
from kdeps_test.workflow.outbound.stubs import Stubs
from kdeps_test.workflow.runtime import fixtures
from kdeps_test.workflow.runtime.runtime import Runtime
from kdeps_test.workflow.settings import SuiteSettings
from kdeps_test.workflow.start_up import TOKEN_VARIABLE, load_workflow, require_token

HOST = "127.0.0.1"
DEFAULT_PORT = 16395
MAX_HEADER_BYTES = 2**20  # as in Go
SHUTDOWN_SECONDS = 1  # for requests under way, and then again for the children

Announce = Callable[[str], None]


def serve(
    path: Path,
    port: int | None,
    edition: str | None,
    entry: Node | None,
    announce: Announce,
    hide: Callable[[str], None],
) -> None:
    """Serve until a signal comes.

    `entry` is the workflow's own in the settings. `hide` is given each secret, before any announcement can hold it.
    """
    settings = SuiteSettings.read(entry)
    applied = _applied(settings)

    def emit(event: Event) -> None:
        if isinstance(event, Finding | Progress):
            announce(event.message)
        elif isinstance(event, Secret):
            hide(event.value)

    with processes.whole_run() as tag, TemporaryDirectory(prefix="kdeps-test-") as folder:
        scratch = Path(folder)
        # What the settings set up is meant for the folder in which `run` works.
        around = Surroundings(own_environment(), find_manifest(path).parent if applied else Path.cwd())
        upstreams = Upstreams(Stubs(settings.stubs), allow_unreachable=True)
        try:
            with Runtime(around, scratch, scratch, emit, upstreams, serving=True, download_models=True) as runtime:
                if entry and applied:
                    announce(f"Using the settings in {os.path.relpath(entry.file)}: {', '.join(applied)}")
                    fixtures.export_variables(settings, runtime)
                    runtime.secrets.add_variables(runtime.environ)
                    fixtures.set_up(settings, runtime)
                if settings.cases:
                    announce("The stubs of single cases are not used.")
                workflow = load_workflow(path, "serve", edition, runtime)
                stubbing.check_names(upstreams.stubs, workflow)
                _serve(workflow, runtime, port, announce)
        finally:
            processes.stop(tag, grace=SHUTDOWN_SECONDS)


def _applied(settings: SuiteSettings) -> list[str]:
    """The keys of the entry that a server follows."""
    parts = {"env": settings.env, "setup": settings.setup, "background": settings.background, "stubs": settings.stubs}
    return [key for key, part in parts.items() if part]


def _serve(workflow: Workflow, runtime: Runtime, port: int | None, announce: Announce) -> None:
    server = workflow.api_server
    if server is None and workflow.web_server_port is None:
        raise InputError("there is no apiServer to serve", workflow.settings_location, "add one with a route")
    engine = Engine(workflow, runtime)
    engine.prepare()
    token = require_token(workflow, runtime, f"set {TOKEN_VARIABLE} to any text, and send that as the bearer token")
    listener = Middleware(Listener, partial(_report, announce))
    app = build_app(workflow, token, partial(_handle_in_thread, engine), runtime, [listener])
    port = port or (server and server.port) or workflow.web_server_port or DEFAULT_PORT
    with _listen(port, server.location if server else None) as listening:
        if workflow.web_server_port is not None:
            announce("The routes of the webServer are not served.")
        announce(f"Serving {workflow.name} (kdeps {workflow.edition.name}) at http://{HOST}:{port}")
        _server(app).run([listening])


def _listen(port: int, location: Location | None) -> socket.socket:
    try:
        listening = socket.create_server((HOST, port))
    except OSError as error:
        reason = (error.strerror or "").partition(" (")[0].lower()
        raise InputError(f"cannot listen on {HOST}:{port}: {reason}", location, "choose another with --port") from None
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # headers and body are written apart
    return listening


def _server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        loop="asyncio",
        http="h11",
        ws="none",
        lifespan="off",
        proxy_headers=False,
        server_header=False,
        workers=1,
        log_config=None,
        log_level="critical",
        h11_max_incomplete_event_size=MAX_HEADER_BYTES,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    return uvicorn.Server(config)


async def _handle_in_thread(engine: Engine, request: Request, trace: Trace) -> Outcome:
    """In a daemon thread, and not a pool's, so that a request that waits delays neither others nor the exit."""
    outcome: Future[Outcome] = Future()
    outcome.set_running_or_notify_cancel()

    def handle() -> None:
        try:
            outcome.set_result(engine.handle(request, trace))
        except BaseException as error:
            outcome.set_exception(error)

    try:
        Thread(target=handle, daemon=True).start()
    except RuntimeError:
        raise CannotRun("the system's limit on threads or memory allows no further overlapping request") from None
    try:
        return await asyncio.wrap_future(outcome)
    except asyncio.CancelledError:  # or uvicorn would answer 500, as if the workflow had failed
        raise CannotRun("the server was stopped during this request") from None


def _report(announce: Announce, exchange: Exchange, status: int, gap: Note | None) -> None:
    if status < 500:
        return
    from kdeps_test.workflow.engine.explain import explain  # noqa: PLC0415 - only a failed request needs it

    if cause := gap or exchange.cause or explain(exchange.trace)[0]:
        place = f"{os.path.relpath(cause.location.file)}:{cause.location.line}: " if cause.location else ""
        for line in f"{exchange.method} {exchange.path} answered {status}: {place}{cause.message}".splitlines():
            announce(line)
