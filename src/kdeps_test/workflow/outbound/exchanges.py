"""A stub or recording, and how it answers a call."""

from __future__ import annotations

import base64
import json
from collections.abc import Callable, Iterator, Sequence
from http import HTTPStatus
from typing import Any, TypeVar

from kdeps_test.documents.nodes import Node
from kdeps_test.errors import InputError
from kdeps_test.golang.durations import parse_duration
from kdeps_test.workflow.clock import Clock
from kdeps_test.workflow.outbound import calls
from kdeps_test.workflow.outbound.calls import Call, Reply, TransportError
from kdeps_test.workflow.outbound.matching import Difference, Sent, additions, differences

T = TypeVar("T")

_MODEL_KEYS = frozenset({"backend", "model", "prompt"})
_OUTCOMES = ("json", "body", "base64", "refused", "error")


class Exchange:
    def __init__(self, node: Node, *, recorded: bool = False) -> None:
        """The node has passed the schema. Raises `InputError`."""
        self.node = node
        self.written: dict[str, Any] = node.plain()
        self.response: dict[str, Any] = self.written.get("response", {})
        self.speaks = "reply" in self.written or "call" in self.written
        self.request: dict[str, Any] = ({"model": "*"} if self.speaks else {}) | self.written.get("request", {})
        self.times: int | None = self.written.get("times")
        self.turns = 1 if recorded else self.times  # then it gives way to a later one; None or 0 is never
        self.uses = 0
        self.recorded = recorded
        self._check()
        self._delay = self._parsed("delay", parse_duration, "0s") / 1e9
        self._bytes = self._parsed("base64", base64.b64decode, "")

    def _check(self) -> None:
        if self.recorded and (demand := self.node.get("expect") or self.node.get("times")):
            advice = "move this entry to `stubs` in the settings"
            raise InputError("a recording cannot make demands", demand.entry_location, advice, "schema")
        if not self.request:
            advice = "add `request: {url: ...}`, or `reply:` for a model"
            raise InputError("this stub does not say what it answers", self.node.location, advice, "schema")
        outcomes = [key for key in _OUTCOMES if key in self.response] + ["reply"] * self.speaks
        if len(outcomes) > 1:
            where = self.node.nearest(("response", outcomes[0])).entry_location
            raise InputError(f"`{outcomes[0]}` and `{outcomes[1]}` exclude each other", where, "keep one", "schema")

    def _parsed(self, key: str, parse: Callable[[str], T], default: str) -> T:
        try:
            return parse(self.response.get(key, default))
        except ValueError as error:
            where = self.node.nearest(("response", key)).entry_location
            raise InputError(f"`{key}` cannot be read: {error}", where, "correct or remove it", "schema") from None

    @property
    def is_for_model(self) -> bool:
        return not _MODEL_KEYS.isdisjoint(self.request)

    def differences(self, sent: Sent) -> Iterator[Difference]:
        """None for a request that it answers."""
        yield from differences(self.request, sent)
        if self.recorded:
            yield from additions(self.request, sent)

    def answer(self, call: Call, clock: Clock) -> Reply:
        """Raises `TransportError` if it stands for a failure."""
        self.uses += 1
        if 0 < call.timeout <= self._delay:
            clock.skip(call.timeout)
            raise calls.timed_out(call)
        clock.skip(self._delay)
        if "refused" in self.response:
            raise calls.refused(call)
        if "error" in self.response:
            raise TransportError(call, self.response["error"])
        status, body = int(self.response.get("status", HTTPStatus.OK)), self._body(call)
        headers = {"Content-Type": "application/json"} if self.speaks or "json" in self.response else {}
        headers |= {calls.canonical_name(name): value for name, value in self.response.get("headers", {}).items()}
        reason = self.response.get("reason", usual_reason(status))
        return Reply(status, reason, headers, body[: call.max_bytes + 1] if call.max_bytes else body)

    def _body(self, call: Call) -> bytes:
        if self.speaks and call.chat:
            reply = self.written.get("reply", "")
            text = reply if isinstance(reply, str) else compact_json(reply)
            return compact_json(call.chat.answer(text, self.written.get("call"))).encode()
        body: str = compact_json(self.response["json"]) if "json" in self.response else self.response.get("body", "")
        return body.encode() or self._bytes


def choose(exchanges: Sequence[Exchange], sent: Sent) -> Exchange | None:
    """The first that fits and has turns left; when all that fit are spent, the last of them."""
    last = None
    for exchange in exchanges:
        if not any(exchange.differences(sent)):
            if not exchange.turns or exchange.uses < exchange.turns:
                return exchange
            last = exchange
    return last


def compact_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def usual_reason(status: int) -> str:
    return next((known.phrase for known in HTTPStatus if known == status), "")
