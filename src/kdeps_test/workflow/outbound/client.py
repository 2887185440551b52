"""The one way out to the network. A call is answered by a stub, else by the recordings when replaying, else live."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterable, Mapping
from dataclasses import field, replace
from http import HTTPStatus
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from kdeps_test.documents.nodes import Node
from kdeps_test.errors import CannotRun
from kdeps_test.frozen import frozen
from kdeps_test.results import Location
from kdeps_test.secrets.known import Secrets
from kdeps_test.suites import Emit, Secret
from kdeps_test.workflow.host.clock import Clock
from kdeps_test.workflow.host.effects import stopped
from kdeps_test.workflow.outbound import calls
from kdeps_test.workflow.outbound.calls import Call, ModelCall, NoAddress, Outgoing, Reply, Source, TransportError
from kdeps_test.workflow.outbound.exchanges import CannedExchange
from kdeps_test.workflow.outbound.replay import Replay
from kdeps_test.workflow.outbound.sent import Sent
from kdeps_test.workflow.outbound.stubs import Stubs, UnmetDemand

if TYPE_CHECKING:
    from kdeps_test.workflow.outbound.recorder import Recorder

OR_ALLOW = "to let the workflow see this failure, set `allow-unreachable` in the settings"
NO_ADDRESS_HELP = "a URL starts with http:// or https:// and a host; a variable that gives them may not be set"
_RECORDED_FAILURE = f"this failure is in the recordings: record again, or stub it; {OR_ALLOW}"
_IN_ACTION_CONTAINER = (
    "in the container action, localhost is the container itself: "
    "reach a service by its label, or use the composite action"
)


@frozen
class Upstreams:
    """What stands in for a workflow's APIs and models. By default nothing does."""

    stubs: Stubs = field(default_factory=Stubs)
    replay: Replay | None = None
    recorder: Recorder | None = None
    allow_unreachable: bool = False  # the workflow sees a dead upstream, as in kdeps


class Client:
    """Sends one workflow's calls, from any thread."""

    def __init__(
        self, upstreams: Upstreams, environ: Mapping[str, str], clock: Clock, emit: Emit, may_go_live: bool = True
    ) -> None:
        self._may_go_live = may_go_live
        self.upstreams = upstreams
        self.secrets = Secrets(lambda value: emit(Secret(value)))
        self.declared_secrets: set[str] = set()  # those that were configured, and not found in an exchange
        self.last_source: Source = "live"  # who answered the latest call that our own process made
        self._environ = environ
        self._clock = clock
        self._lock = threading.Lock()
        self._calls: list[Outgoing] | None = None  # kept only for cases, since a server would never take them

    @property
    def has_stand_ins(self) -> bool:
        return self.upstreams.replay is not None or self.upstreams.stubs.has_any

    @property
    def intercepts(self) -> bool:
        """Whether any call may be stubbed, replayed or recorded."""
        return self.has_stand_ins or self.upstreams.recorder is not None

    def declare_secret(self, value: str) -> None:
        self.declared_secrets.add(value)
        self.secrets.add(value)

    def scrub(self, value: Any) -> Any:
        """Text or JSON data, with each credential replaced."""
        return self.secrets.remove(value)

    def start_case(self, name: str) -> None:
        """Put the case's own stubs and recordings first."""
        self._calls = []
        for part in (self.upstreams.stubs, self.upstreams.replay, self.upstreams.recorder):
            if part:
                part.start_case(str(name))

    def add_stubs(self, nodes: Iterable[Node]) -> None:
        """Put these stubs in front for the rest of the case. Raises `InputError`."""
        self.upstreams.stubs.add(nodes)

    def take_calls(self) -> list[Outgoing]:
        """The calls since the case started, or since they were last taken. Replies have lost their bodies."""
        taken, self._calls = self._calls or [], []
        return taken

    def unmet_demands(self) -> list[UnmetDemand]:
        """What the stubs demanded of the case and did not get."""
        return list(self.upstreams.stubs.unmet_demands(self.scrub))

    def send(self, call: Call) -> Reply:
        """Raises `TransportError` where the workflow is to see the failure, else `CannotRun`."""
        try:
            calls.check(call)
        except NoAddress as error:
            shown = self.scrub(calls.without_user_info(call.url))
            self.unreachable(f'"{shown}"', error.cause, call.location, help=NO_ADDRESS_HELP)
            raise
        with self._lock:
            # A chat's key is declared, and a word that stands in for one must not be taken for a secret.
            self.secrets.learn_exchange(call.url, {} if call.chat else call.headers, call.body)
        outgoing = self._answer(call)
        if not call.relayed:
            self.last_source = outgoing.source
        if outgoing.reply:
            with self._lock:
                self._learn_secrets(outgoing.reply)
        if self._calls is not None:
            head = outgoing.reply._replace(body=b"") if outgoing.reply else None
            self._calls.append(replace(outgoing, reply=head))
        if outgoing.source != "stub":  # a stub's failure was asked for
            self._refuse_dead_upstream(outgoing)
        if outgoing.error:
            raise outgoing.error
        assert outgoing.reply
        return outgoing.reply

    def unreachable(self, what: str, cause: str, location: Location | None, host: str = "", help: str = "") -> None:
        """Raise `CannotRun`, unless the workflow is to see the failure. `what` is like `the database "orders"`."""
        if self.upstreams.allow_unreachable:
            return
        # The runner mounts the workspace at this path for a container action alone.
        if calls.is_loopback(host) and self._environ.get("GITHUB_WORKSPACE") == "/github/workspace":
            help = _IN_ACTION_CONTAINER
        raise CannotRun(f"cannot reach {what}: {cause}", location, help or f"start it or stub it; {OR_ALLOW}")

    def _learn_secrets(self, reply: Reply) -> None:
        for name, values in reply.headers.items():
            for value in values.split("\n"):
                self.secrets.learn_exchange(headers={name: value})
        self.secrets.learn_exchange(body=reply.body)

    def _answer(self, call: Call) -> Outgoing:
        with self._lock:
            stand_in = self._stand_in(call)
        self._clock.faces_stand_in = stand_in is not None
        if stand_in is None:
            return self._go_live(call)
        source: Source = "recording" if stand_in.recorded else "stub"
        try:
            return Outgoing(call, source, reply=stand_in.answer(call, self._clock))
        except TransportError as error:
            return Outgoing(call, source, error=error)

    def _stand_in(self, call: Call) -> CannedExchange | None:
        """The stub or recording for the call, or None if it is to go live. A replay's miss raises `CannotRun`."""
        if not self.has_stand_ins:
            return None
        stub = self.upstreams.stubs.find(call, Sent.of(call)) if self.upstreams.stubs.has_any else None
        if stub or not self.upstreams.replay:
            return stub
        return self.upstreams.replay.find(call, self.secrets)

    def _go_live(self, call: Call) -> Outgoing:
        from kdeps_test.workflow.outbound import transport  # noqa: PLC0415 - only a live call needs requests

        if not self._may_go_live:
            effect = f'ask the model "{call.chat.model}"' if call.chat else f"call {calls.address(call.url)}"
            raise stopped(effect, call.location)
        if call.chat:
            call = call._replace(url=call.chat.connect())
        try:
            outgoing = Outgoing(call, "live", reply=transport.exchange(call, call.environ or self._environ))
        except TransportError as error:
            outgoing = Outgoing(call, "live", error=error)
        if self.upstreams.recorder:
            with self._lock:
                return self.upstreams.recorder.add(outgoing, self.secrets)
        return outgoing

    def _refuse_dead_upstream(self, outgoing: Outgoing) -> None:
        """kdeps makes an ordinary output of a failed call, so a case could pass with its API or model down."""
        call, is_live = outgoing.call, outgoing.source == "live"
        if outgoing.error:
            model = f'the model "{call.chat.model}" at ' if call.chat else ""
            host = urlsplit(call.url).hostname if is_live and outgoing.error.unreachable else None
            advice = "" if is_live else _RECORDED_FAILURE
            self.unreachable(model + calls.address(call.url), outgoing.error.cause, call.location, host or "", advice)
        elif call.chat and outgoing.reply and outgoing.reply.status >= HTTPStatus.BAD_REQUEST:
            self._refuse_model(call.chat, outgoing.reply, call.location, is_live=is_live)

    def _refuse_model(self, chat: ModelCall, reply: Reply, location: Location | None, *, is_live: bool) -> None:
        if self.upstreams.allow_unreachable or reply.status in chat.retried_statuses:
            return
        model = f'the model "{chat.model}"'
        if is_live and chat.backend == "ollama" and re.search(rb"model .* not found", reply.body):
            advice = f"run `ollama pull {chat.model}`, turn on `download-models`, or use recordings or a stub"
            raise CannotRun(f"cannot reach {model}: Ollama does not have it", location, advice)
        if not is_live:
            advice = _RECORDED_FAILURE
        elif chat.key_variable and not self._environ.get(chat.key_variable):
            advice = f"set {chat.key_variable}, or use recordings or a stub"
        elif reply.status == HTTPStatus.NOT_FOUND and self._environ.get("KDEPS_LLM_BASE_URL"):
            advice = (
                "check the model's name, and KDEPS_LLM_BASE_URL: kdeps v2.15 adds `/v1` to it, and later ones do not"
            )
        else:
            advice = f"to test this path, stub the status; {OR_ALLOW}"
        words = " ".join(self.scrub(reply.body.decode(errors="replace")).split())
        raise CannotRun(f"{model} answered {reply.status}: {words or reply.reason}", location, advice)
