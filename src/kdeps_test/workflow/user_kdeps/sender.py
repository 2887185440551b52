"""Sends a suite's cases to a kdeps that runs for this suite alone."""

from __future__ import annotations

import threading
from contextlib import nullcontext
from pathlib import Path

from kdeps_test.errors import CannotRun, InputError, TimedOut
from kdeps_test.results import Location, Note
from kdeps_test.system import daemons
from kdeps_test.workflow.actions.chat import resource as chat
from kdeps_test.workflow.cases.live import ConnectionFailed, Wire
from kdeps_test.workflow.cases.messages import Answer, HttpRequest
from kdeps_test.workflow.cases.observation import Inside
from kdeps_test.workflow.engine.request import Request
from kdeps_test.workflow.engine.trace import Trace
from kdeps_test.workflow.host.surroundings import Surroundings
from kdeps_test.workflow.http.encodings import unescape
from kdeps_test.workflow.http.routing import PathPattern
from kdeps_test.workflow.model import Resource, Route, Workflow
from kdeps_test.workflow.outbound.calls import Call, NamedConnection, Tls, address, canonical_name
from kdeps_test.workflow.outbound.client import NO_ADDRESS_HELP
from kdeps_test.workflow.runtime.runtime import Runtime
from kdeps_test.workflow.start_up import TOKEN_VARIABLE
from kdeps_test.workflow.user_kdeps.bypasses import Bypasses, not_replayed
from kdeps_test.workflow.user_kdeps.chats import Chats
from kdeps_test.workflow.user_kdeps.databases import Databases
from kdeps_test.workflow.user_kdeps.events import EventReader, action_location
from kdeps_test.workflow.user_kdeps.home import PrivateHome
from kdeps_test.workflow.user_kdeps.server import HOST, Server
from kdeps_test.workflow.user_kdeps.unsent import silent_callers, without_address

_KINDS_WITH_CHILDREN = ("exec", "python")
_HEADERS_OF_EVERY_CALL = {"User-Agent", "Content-Type"}


class UserKdeps:
    """Stops kdeps when the runtime ends."""

    sees_calls = True

    def __init__(self, program: str, file: Path, workflow: Workflow, token: str, runtime: Runtime) -> None:
        """`file` is the workflow's manifest, or its agency's."""
        self.token = token
        self._workflow = workflow
        self._runtime = runtime
        self._bypasses = Bypasses(workflow, runtime.environ)
        self._chats = Chats(workflow, runtime)
        self._databases = Databases(workflow, runtime)
        self._home = PrivateHome(runtime.scratch / "kdeps-home", Surroundings(runtime.environ, runtime.folder))
        argv = [program, "run", "--events", str(file)]
        self._server = Server(argv, self._environment(token), runtime.folder, runtime.scratch / "kdeps.log")
        runtime.cleanup.callback(self._server.stop)
        self._has_memories = False
        self._listener = EventReader(workflow, Request("", "", {}, {}, None), Trace())
        self._listening = threading.Lock()  # the proxy's threads ask which resource is running
        self._callers: set[int] = set()  # the identity of each resource whose calls were seen in this request
        self.shows_resources = file == workflow.manifest  # for an agency, kdeps may send no events

    @property
    def version(self) -> str:
        return self._server.version

    def start(self, suspect: Location | None) -> None:
        """Raises `InputError`, with kdeps' own words. `suspect` is the line at which our own loader gave up."""
        workflow, runtime = self._workflow, self._runtime
        if workflow.web_server_port:  # for a second port, kdeps seeks no free one
            runtime.cleanup.enter_context(daemons.exclusive(runtime.shared / f"web-{workflow.web_server_port}.lock"))
        chat.prepare(workflow, runtime)
        runtime.has_run_children = True
        try:
            self._server.start()
        except daemons.NotReady as error:
            advice = "this message is from kdeps; run `kdeps run` in this folder to see its whole output"
            raise InputError(f"kdeps {error}", suspect or Location(str(workflow.manifest)), advice) from None

    def turn(self) -> nullcontext[None]:
        return nullcontext()

    def forget(self) -> None:
        """Only a new process has no memory. It starts with the next request."""
        if self._has_memories:
            self._server.stop()
            self._home.wipe()
            self._has_memories = False

    def send(self, request: HttpRequest, inside: Inside) -> Answer:
        seen = Request(request.method, unescape(request.target.partition("?")[0]), {}, {}, None)
        self._refuse_what_would_go_live(seen)
        self._restart_if_stopped()
        self._server.new_lines()
        listener = self._listener = EventReader(self._workflow, seen, inside.trace)
        self._callers = set()
        self._has_memories = True
        watch = self._runtime.proxy.watch(self._describe)
        try:
            answer = self._exchange(request)
        finally:
            self._listen()
        listener.conclude(answer)
        self.shows_resources |= listener.has_events
        self._add_route(seen, answer, inside)
        watch.settle()
        watch.raise_failure()
        for call in list(watch.unanswered):
            self._runtime.unreachable(address(call.url), "kdeps gave up waiting for its answer", call.location)
        self._refuse_unseen_calls()
        self._databases.check(listener.completed, answer)
        return answer

    def _refuse_unseen_calls(self) -> None:
        """kdeps makes an ordinary output of a call that it cannot send, so a case could pass by accident."""
        for each in self._listener.completed:
            if id(each.resource) not in self._callers:
                for resource in without_address(each.resource, self._workflow, self._runtime.environ):
                    self._refuse_unsent(resource)
        for each in silent_callers(self._listener.completed, self._callers):
            resource = each.resource
            if each.kind == "http" and not self._bypasses.has_any_in(resource):  # whatever it sends, we see
                self._refuse_unsent(resource)
            elif self._runtime.uses_recordings:
                raise not_replayed(resource)

    def _refuse_unsent(self, resource: Resource) -> None:
        what = f'the URL of resource "{resource.id}"'
        self._runtime.unreachable(what, "kdeps sent nothing", action_location(resource), help=NO_ADDRESS_HELP)

    def _refuse_what_would_go_live(self, request: Request) -> None:
        """Raise `CannotRun` before kdeps really does what a stub or a recording was to stand in for."""
        stubs = self._runtime.outbound.upstreams.stubs.in_force
        for stub in stubs:
            if stub.resource:
                message = f'a stub cannot stand in for the resource "{stub.resource}" inside kdeps'
                raise CannotRun(message, stub.node.location, "stub the calls that it makes, or use `engine: builtin`")
        if self._runtime.uses_recordings or not all(stub.is_for_model for stub in stubs):
            self._bypasses.refuse(request)
        if self._runtime.uses_recordings:
            self._bypasses.refuse_programs(request, self._runtime.folder)

    def _environment(self, token: str) -> dict[str, str]:
        runtime = self._runtime
        diverting = runtime.proxy.variables()
        self._home.wrap_helpers(diverting)
        return {
            **runtime.environ_before_loading,
            **self._home.variables(),
            **self._chats.variables(),
            **diverting,
            "KDEPS_HTTP_PROXY": runtime.proxy.url,  # unlike the usual variables, it holds for localhost too
            "OLLAMA_HOST": runtime.proxy.url,  # kdeps starts an Ollama unless something listens there
            "KDEPS_BIND_HOST": HOST,
            "KDEPS_SKIP_BOOTSTRAP": "1",
            TOKEN_VARIABLE: token,
        }

    def _restart_if_stopped(self) -> None:
        if self._server.is_running:
            return
        try:
            with self._runtime.off_the_clock():
                self._server.start()
        except daemons.NotReady as error:
            raise CannotRun(f"kdeps was started again for this case, and {error}") from None

    def _exchange(self, request: HttpRequest) -> Answer:
        node = self._workflow.node
        scheme = "https" if node.get("settings", "certFile") or node.get("deploy", "certFile") else "http"
        # The port is that of our own child, and its certificate is for another name.
        wire = Wire(f"{scheme}://{HOST}:{self._server.port}", self._runtime, Tls(verify=False), is_direct=True)
        try:
            return wire.send(request)
        except TimedOut:
            self._server.stop()  # or the request would run on into the next case
            raise
        except ConnectionFailed as failure:
            self._server.stop()
            lines = self._listen()
            words = daemons.last_lines("\n".join(line for line in lines if not line.startswith('{"event"')))
            raise CannotRun(f"kdeps gave no answer ({failure}){words}") from None

    def _listen(self) -> list[str]:
        with self._listening:
            lines = self._server.new_lines()
            self._listener.hear(lines)
        return lines

    def _describe(self, call: Call) -> Call:
        """The call as the built-in engine would have made it, so that one recording serves both."""
        self._listen()
        running = self._listener.running
        resource, kind = (running.resource, running.kind) if running else (None, "")
        is_from_child = kind in _KINDS_WITH_CHILDREN
        if resource:
            self._callers.add(id(resource))
            if call.offered_encodings and not is_from_child and _writes_accept_encoding(resource):
                call = call._replace(headers={**call.headers, "Accept-Encoding": call.offered_encodings})
            connection = None if is_from_child else _connection(resource, call)
            call = call._replace(location=action_location(resource), connection=connection)
        call = self._chats.describe(call, resource, is_from_chat=kind == "llm", is_from_child=is_from_child)
        if call.chat or is_from_child:
            return call
        return call._replace(proxy=self._runtime.environ.get("KDEPS_HTTP_PROXY", ""))

    def _add_route(self, request: Request, answer: Answer, inside: Inside) -> None:
        """Events tell nothing of the HTTP layer, so the route is found as the built-in engine finds it."""
        route = _route_of(request, self._workflow)
        if inside.trace.request:
            inside.route = route
        elif self._workflow.api_server and route is None and answer.status in (404, 405):
            message = f"no route of the apiServer takes {request.method} {request.path}"
            inside.cause = Note(message, self._workflow.api_server.routes_location)


def _route_of(request: Request, workflow: Workflow) -> Route | None:
    """An exact path comes first, and then the longer pattern."""
    with_method = [route for route in reversed(workflow.routes) if request.method in route.methods]
    fitting = [route for route in with_method if PathPattern(route.path).fits(request.path)]
    return max(fitting, key=lambda route: (route.path == request.path, len(route.path)), default=None)


def _writes_accept_encoding(resource: Resource) -> bool:
    """Whether the header is the workflow's own, and not the one that Go adds."""
    for _, node in resource.node.walk():
        headers = node.get("headers") if node.get("url") else None
        if headers and "accept-encoding" in (str(name).lower() for name, _ in headers.children()):
            return True
    return False


def _connection(resource: Resource, call: Call) -> NamedConnection | None:
    """The connection that the resource names. It supplied the headers that the resource does not write."""
    for _, node in resource.node.walk():
        name = node.get("connectionName") or node.get("accountName")
        if name and node.get("url"):
            written = node.get("headers")
            own = {canonical_name(str(header)) for header, _ in written.children()} if written else set()
            return NamedConnection(name.text, frozenset(call.headers.keys() - own - _HEADERS_OF_EVERY_CALL))
    return None
