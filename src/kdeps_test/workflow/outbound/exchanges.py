"""A stub or recording, and how it answers a call."""

from __future__ import annotations

import base64
from collections.abc import Callable, Iterable, Iterator, Sequence
from http import HTTPStatus
from typing import Any, TypeVar

from kdeps_test.documents.nodes import Node
from kdeps_test.errors import InputError
from kdeps_test.golang.durations import parse_duration
from kdeps_test.workflow.host.clock import Clock
from kdeps_test.workflow.outbound import calls
from kdeps_test.workflow.outbound.calls import Call, Reply, TransportError
from kdeps_test.workflow.outbound.matching import UnmatchedPart, additions, differences
from kdeps_test.workflow.outbound.sent import Sent, compact_json

T = TypeVar("T")

_MODEL_KEYS = frozenset({"backend", "model", "prompt"})
_RESOURCE_KEYS = frozenset({"resource", "output", "error"})
_OUTCOMES = ("json", "body", "base64", "refused", "error")


class CannedExchange:
    def __init__(self, node: Node, *, version: int | None = None) -> None:
        """The node has passed the schema. `version` is that of its recordings file, if any. Raises `InputError`."""
        recorded = version is not None
        self.node = node
        self.written: dict[str, Any] = node.plain()
        self.response: dict[str, Any] = self.written.get("response", {})
        self.resource: str = self.written.get("resource", "")  # the one that it stands in for, in place of a call
        self.speaks = "reply" in self.written or "call" in self.written
        self.request: dict[str, Any] = ({"model": "*"} if self.speaks else {}) | self.written.get("request", {})
        self.times: int | None = self.written.get("times")
        self.turns = 1 if recorded else self.times  # then it gives way to a later one; None or 0 is never
        self.uses = 0
        self.recorded = recorded
        self._is_exact = version is not None and version > 1  # version 1 left out credential headers
        self.needs_credentials = self._is_exact and not self.written.get("keyless")
        self._check()
        self._delay = self._parsed("delay", parse_duration, "0s") / 1e9
        self._bytes = self._parsed("base64", base64.b64decode, "")

    def _check(self) -> None:
        if self.recorded and (demand := self.node.get("expect") or self.node.get("times")):
            advice = "move this entry to `stubs` in the settings"
            raise InputError("a recording cannot have `expect` or `times`", demand.entry_location, advice, "schema")
        if self.written.keys() & _RESOURCE_KEYS:
            self._check_resource_stub()
        elif not self.request:
            advice = "add `request: {url: ...}`, `reply:` for a model, or `resource:`"
            raise InputError("this stub does not say which requests it answers", self.node.location, advice, "schema")
        outcomes = [key for key in _OUTCOMES if key in self.response] + ["reply"] * self.speaks
        if len(outcomes) > 1:
            where = self.node.nearest(("response", outcomes[0])).entry_location
            raise InputError(f"`{outcomes[0]}` and `{outcomes[1]}` exclude each other", where, "keep one", "schema")

    def _check_resource_stub(self) -> None:
        if self.recorded:
            advice = "move this entry to `stubs` in the settings"
            raise InputError("a recording cannot stand in for a resource", self.node.location, advice, "schema")
        if self.written.keys() - {"times"} not in ({"resource", "output"}, {"resource", "error"}):
            message = "a stub for a resource has `resource`, one of `output` and `error`, and at most `times` besides"
            advice = "write `{resource: <actionId>, output: ...}`"
            raise InputError(message, self.node.location, advice, "schema")

    def _parsed(self, key: str, parse: Callable[[str], T], default: str) -> T:
        try:
            return parse(self.response.get(key, default))
        except ValueError as error:
            where = self.node.nearest(("response", key)).entry_location
            raise InputError(f"`{key}` cannot be read: {error}", where, "correct or remove it", "schema") from None

    @property
    def is_for_model(self) -> bool:
        return not _MODEL_KEYS.isdisjoint(self.request)

    def differences(self, sent: Sent) -> Iterator[UnmatchedPart]:
        """How a request differs from those that it answers."""
        yield from differences(self.request, sent, needs_credentials=self.needs_credentials)
        if self.recorded:
            yield from additions(self.request, sent)

    def answer(self, call: Call, clock: Clock) -> Reply:
        """Raises `TransportError` if it stands for a failure."""
        if 0 < call.timeout <= self._delay:
            clock.skip(call.timeout)
            raise calls.timed_out(call)
        if not call.relayed:  # another process does not see our clock
            clock.skip(self._delay)
        if "refused" in self.response:
            raise calls.refused(call)
        if "error" in self.response:
            raise TransportError(call, self.response["error"])
        status, body = int(self.response.get("status", HTTPStatus.OK)), self._body(call)
        has_all_headers = self._is_exact and "headers" in self.response
        is_json = self.speaks or "json" in self.response
        headers = {"Content-Type": "application/json"} if is_json and not has_all_headers else {}
        headers |= {calls.canonical_name(name): value for name, value in self.response.get("headers", {}).items()}
        if self.recorded and not call.relayed:  # of a header that came several times, kdeps keeps the first
            headers = {name: value.partition("\n")[0] for name, value in headers.items()}
        reason = self.response.get("reason", usual_reason(status))
        if call.max_bytes:
            body = body[: call.max_bytes + 1]
        return Reply(status, reason, headers, body, delay=self._delay if call.relayed else 0)

    def _body(self, call: Call) -> bytes:
        if self.speaks and call.chat:
            reply = self.written.get("reply", "")
            text = reply if isinstance(reply, str) else compact_json(reply)
            return compact_json(call.chat.answer(text, self.written.get("call"))).encode()
        body: str = compact_json(self.response["json"]) if "json" in self.response else self.response.get("body", "")
        return body.encode() or self._bytes


def choose(exchanges: Sequence[CannedExchange], sent: Sent) -> CannedExchange | None:
    """The one of these that answers the request, if any fits."""
    return take_turn(each for each in exchanges if not each.resource and not any(each.differences(sent)))


def take_turn(fitting: Iterable[CannedExchange]) -> CannedExchange | None:
    """Use the first that has turns left, or the last when all are spent."""
    chosen = None
    for chosen in fitting:
        if not chosen.turns or chosen.uses < chosen.turns:
            break
    if chosen:
        chosen.uses += 1
    return chosen


def usual_reason(status: int) -> str:
    return next((known.phrase for known in HTTPStatus if known == status), "")
