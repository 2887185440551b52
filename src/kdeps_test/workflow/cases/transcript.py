"""All that a case sent, did and got, laid out for a person to read. Only a verbose run makes it."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from kdeps_test.results import Passage
from kdeps_test.secrets.known import MASK, Secrets
from kdeps_test.secrets.names import is_credential_header
from kdeps_test.workflow.cases.observation import Observation
from kdeps_test.workflow.engine.explain import ending_note
from kdeps_test.workflow.engine.trace import Trace
from kdeps_test.workflow.http.middleware import FIXED_HEADERS
from kdeps_test.workflow.outbound.calls import Outgoing, canonical_name
from kdeps_test.workflow.outbound.sent import ABSENT, json_of

_ONE_LINE = 80  # characters of JSON that need no line breaks
_SOURCES = {"live": "live", "stub": "from a stub", "recording": "from a recording"}


def transcript(observations: Sequence[Observation], secrets: Secrets) -> tuple[Passage, ...]:
    """For each request: the request, each resource's output, each outgoing call, and the answer."""
    for observation in observations:
        _learn_secrets(observation, secrets)
    writer = _Writer(secrets)
    return tuple(passage for observation in observations for passage in writer.passages(observation))


def _learn_secrets(observation: Observation, secrets: Secrets) -> None:
    """A value that has a telling name in one message may stand bare in an earlier one."""
    if answer := observation.answer:
        secrets.learn_exchange(headers=answer.headers, body=answer.body)
    for outgoing in observation.calls:
        secrets.learn_exchange(outgoing.call.url, outgoing.call.headers, outgoing.call.body)
        if reply := outgoing.reply:
            secrets.learn_exchange(headers=reply.headers, body=reply.body)


class _Writer:
    """Masks each value before it is laid out, since that may write a secret in another form."""

    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets

    def passages(self, observation: Observation) -> Iterator[Passage]:
        request, answer = observation.request, observation.answer
        yield Passage("request", self._message(f"{request.method} {request.target}", request.headers, request.body))
        yield from self._outputs(observation.inside.trace)
        for outgoing in observation.calls:
            yield from self._call(outgoing)
        if answer:
            headers = {name: value for name, value in answer.headers.items() if FIXED_HEADERS.get(name) != value}
            yield Passage("answer", self._message(str(answer.status), headers, answer.body))
        else:
            yield Passage("answer", "none")

    def _outputs(self, trace: Trace) -> Iterator[Passage]:
        for visit in trace.visits.values():
            if visit.is_for_another_route:
                continue
            ending = ending_note(visit).message
            if not trace.keeps_outputs:
                yield Passage("event", ending)
            elif visit.ending in ("ran", "handled"):
                yield Passage("output", f"{ending}\n{self._value(visit.output)}")
            else:
                yield Passage("no output", ending)

    def _call(self, outgoing: Outgoing) -> Iterator[Passage]:
        call, reply = outgoing.call, outgoing.reply
        if call.chat:
            yield Passage("call", f'the model "{call.chat.model}" ({call.chat.backend})')
            yield Passage("prompt", f"\n{call.chat.prompt}")
        else:
            yield Passage("call", self._message(f"{call.method} {call.url}", call.headers, call.body or b""))
        if reply:
            yield Passage("reply", self._message(f"{reply.status}, {_SOURCES[outgoing.source]}", {}, reply.body))
        else:
            yield Passage("reply", f"none: {outgoing.error}")

    def _message(self, first_line: str, headers: Mapping[str, str], body: bytes) -> str:
        lines = [first_line]
        for name, value in headers.items():
            shown = MASK if is_credential_header(name) else self._secrets.remove(value, name=name)
            lines.append(f"{canonical_name(name)}: {shown}")
        if body:
            lines.append(self._body(body))
        return "\n".join(lines)

    def _body(self, body: bytes) -> str:
        text = body.decode(errors="replace")
        if "\0" in text:
            return f"({len(body):,} bytes that are not text)"
        data = json_of(text)
        if data is ABSENT:
            return str(self._secrets.remove(text)).replace("\r\n", "\n").rstrip("\n")
        return self._json(data)

    def _value(self, value: Any) -> str:
        return value if isinstance(value, str) and value else self._json(value)

    def _json(self, data: Any) -> str:
        try:
            masked = self._secrets.remove(data)
            compact = json.dumps(masked, ensure_ascii=False, default=str)
            if len(compact) <= _ONE_LINE:
                return compact
            return json.dumps(masked, ensure_ascii=False, default=str, indent=2)
        except (TypeError, ValueError, RecursionError):
            return "(a value that cannot be written as JSON)"
