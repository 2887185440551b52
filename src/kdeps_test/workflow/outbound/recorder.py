"""Keep the live exchanges of a run, and turn them into recordings without their credentials."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import quote, quote_plus

from kdeps_test.errors import InputError
from kdeps_test.frozen import frozen
from kdeps_test.secrets.known import REDACTED, Secrets
from kdeps_test.workflow.outbound import calls, packed
from kdeps_test.workflow.outbound.calls import Call, Outgoing, Reply
from kdeps_test.workflow.outbound.exchanges import usual_reason
from kdeps_test.workflow.outbound.recording_file import LARGE_TEXT, Entry, RecordingFile
from kdeps_test.workflow.outbound.replay import Replay
from kdeps_test.workflow.outbound.sent import (
    ABSENT,
    Sent,
    compact_json,
    header_without_secrets,
    json_of,
    login_in,
    scalars_in,
)
from kdeps_test.workflow.outbound.varying import Varying

_MAX_JSON_DEPTH = 100  # deeper data is kept as text, since the YAML reader limits nesting
_NOT_TEXT = re.compile("[\ud800-\udfff]")


@frozen
class Credentials:
    """The secrets of a recorded run, and where they came from."""

    secrets: Secrets
    variables: Mapping[str, str]  # those that the caller gave, and that a machine which replays may lack
    from_files: Iterable[str]  # values from kdeps' config or vault, for which no variable can stand in


@frozen
class Recorded:
    """One case's recordings, and a stand-in for each variable whose credential they need."""

    entries: list[Entry]
    variables: dict[str, str]


class Recorder:
    def __init__(self, earlier: RecordingFile, varying: Varying) -> None:
        """Raises `InputError` for a faulty earlier recording."""
        self._earlier = Replay(earlier, varying)
        self._varying = varying
        self._by_case: dict[str, list[Outgoing]] = {}
        self._of_case: list[Outgoing] = []

    def start_case(self, name: str) -> None:
        self._of_case = self._by_case.setdefault(name, [])
        self._earlier.start_case(name)

    def add(self, outgoing: Outgoing, secrets: Secrets) -> Outgoing:
        """Keep a live exchange, and give it back as the workflow is to see it."""
        if outgoing.reply and "Date" in outgoing.reply.headers and not outgoing.call.chat:
            outgoing = replace(outgoing, reply=self._with_earlier_date(outgoing, outgoing.reply, secrets))
        for message in filter(None, [outgoing.call, outgoing.reply]):
            with suppress(packed.Unsafe):  # it is refused when the case's calls are saved
                for text in packed.texts_inside(message.body or b"", _content_encoding(message)):
                    secrets.learn(text)
        self._of_case.append(outgoing)
        return outgoing

    def recorded(self, case: str, credentials: Credentials) -> Recorded:
        """Call it after the last case, because a secret may become known only after it was first sent.

        Raises `InputError` if a secret could get into the file.
        """
        recorded = Recorded([], {})
        for outgoing in self._by_case.get(case, ()):
            call = outgoing.call
            if _packed_body(call, call, credentials.secrets) not in (None, call.body):
                raise _not_saved(f"the compressed request to {calls.address(call.url)} holds a secret", call)
            guidance = call.chat.guidance if call.chat else ""
            sent = self._varying.in_request(Sent.of(call).without_guidance(guidance))
            cleaned = sent.without_secrets(credentials.secrets)
            entry: Entry = {"request": _request(cleaned), "response": _response(outgoing, credentials.secrets)}
            before, after = _matched_text(sent), _matched_text(cleaned)
            if before != after:
                for name, value in credentials.variables.items():
                    if _was_removed(value, before, after):
                        recorded.variables[name] = _stand_in(value, credentials.secrets)
                if any(_was_removed(value, before, after) for value in credentials.from_files):
                    entry["keyless"] = True
            recorded.entries.append(entry)
        return recorded

    def _with_earlier_date(self, outgoing: Outgoing, reply: Reply, secrets: Secrets) -> Reply:
        """A tool hands a whole reply to the model, so a new `Date` alone would change the next chat's recording."""
        earlier = self._earlier.find_in_case(outgoing.call, secrets)
        if earlier is None:
            return reply
        date = earlier.response.get("headers", {}).get("Date")
        return reply._replace(headers={**reply.headers, "Date": date}) if date else reply


def _request(sent: Sent) -> dict[str, Any]:
    """A model's address is left out: a local one changes with each run, and a replay has none."""
    request: dict[str, Any] = {"backend": sent.backend}
    if not sent.is_chat:
        request = {"method": sent.method, "url": _valid_text(sent.url)}
        if sent.connection:
            request["connection"] = sent.connection
        if sent.steady_headers:
            request["headers"] = _headers(sent.steady_headers)
    if _is_readable(sent.json) and (sent.is_chat or len(sent.body) <= LARGE_TEXT):
        request["json"] = sent.json
    elif sent.body or sent.method != "GET":
        request |= _text_body(sent.body)
    return request


def _response(outgoing: Outgoing, secrets: Secrets) -> dict[str, Any]:
    """A workflow sees every byte of an API's reply, but only the data in a model's."""
    reply, is_chat = outgoing.reply, outgoing.call.chat is not None
    if reply is None:
        assert outgoing.error
        return {"error": secrets.remove(outgoing.error.cause, REDACTED)}
    response: dict[str, Any] = {"status": reply.status}
    if not is_chat:
        if reply.reason != usual_reason(reply.status):
            response["reason"] = reply.reason
        cleaned = {name: header_without_secrets(name, value, secrets) for name, value in reply.headers.items()}
        response["headers"] = _headers(cleaned)
    packed_body = _packed_body(outgoing.call, reply, secrets)
    if packed_body is not None:
        return response | {"base64": base64.encodebytes(packed_body).decode()}
    text = reply.body.decode(errors="surrogateescape")
    data = json_of(text) if len(text) <= LARGE_TEXT else ABSENT
    if _is_readable(data) and (is_chat or compact_json(data) == text):
        return response | {"json": secrets.remove(data, REDACTED)}
    return response | _text_body(secrets.remove(text, REDACTED))


def _packed_body(call: Call, message: Call | Reply, secrets: Secrets) -> bytes | None:
    """The body of the call or its reply without secrets, if it is compressed. Raises `InputError`."""
    try:
        return packed.without_secrets(message.body or b"", _content_encoding(message), secrets)
    except packed.Unsafe as error:
        subject = "the request to" if message is call else "the reply of"
        raise _not_saved(f"{subject} {calls.address(call.url)} {error}", call) from None


def _not_saved(reason: str, call: Call) -> InputError:
    advice = "leave out `Accept-Encoding` if the workflow sets it, or stub this call"
    return InputError(f"the new recordings were not saved, because {reason}", call.location, advice)


def _content_encoding(message: Call | Reply) -> str:
    return next((value for name, value in message.headers.items() if name.lower() == "content-encoding"), "")


def _headers(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: _valid_text(value) for name, value in sorted(headers.items())}


def _valid_text(text: str) -> str:
    return text.encode(errors="replace").decode()


def _text_body(text: str) -> dict[str, str]:
    if _NOT_TEXT.search(text):
        return {"base64": base64.encodebytes(text.encode(errors="surrogateescape")).decode()}
    return {"body": text}


def _is_readable(data: Any) -> bool:
    """Whether a JSON body is best written as YAML."""
    return isinstance(data, dict | list) and _fits_yaml(data)


def _fits_yaml(value: Any, depth: int = 0) -> bool:
    """Whether our reader would give the same value back."""
    if isinstance(value, dict | list):
        parts: Sequence[Any] = [*value, *value.values()] if isinstance(value, dict) else value
        return depth < _MAX_JSON_DEPTH and all(_fits_yaml(part, depth + 1) for part in parts)
    if isinstance(value, str):
        return _NOT_TEXT.search(value) is None
    return not isinstance(value, int | float) or abs(value) < 2**63


def _matched_text(sent: Sent) -> str:
    """All the text of a request that a replay compares."""
    parts = [sent.body] if sent.json is ABSENT else [str(value) for value in scalars_in(sent.json)]
    if not sent.is_chat:
        headers = sent.steady_headers.values()
        parts += [sent.url, *headers, *map(login_in, headers)]
    return "\n".join(parts)


def _was_removed(value: str, before: str, after: str) -> bool:
    """Whether the value, as it is or escaped for a URL, is in a request less often once credentials are out."""
    if len(value) < 2:
        return False
    escaped = value.encode(errors="surrogateescape")
    for form in {value, quote(escaped, safe=""), quote_plus(escaped)}:
        # A short value may be part of a longer credential by chance.
        stands_alone = len(form) >= 8 or re.search(rf"(?<![^\W_]){re.escape(form)}(?![^\W_])", before)
        if stands_alone and before.count(form) > after.count(form):
            return True
    return False


def _stand_in(value: str, secrets: Secrets) -> str:
    """What a replay gives a variable that is not set. The address of a webhook stays an address."""
    cleaned: str = secrets.remove(value, REDACTED)
    return _valid_text(cleaned) if REDACTED in cleaned else REDACTED
