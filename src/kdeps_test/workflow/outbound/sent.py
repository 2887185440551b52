"""A request in the form in which stubs and recordings describe one."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from kdeps_test.frozen import frozen
from kdeps_test.secrets.known import REDACTED, Secrets
from kdeps_test.secrets.names import is_credential_header
from kdeps_test.workflow.outbound.calls import Call, basic_authorization, canonical_name, without_user_info

ABSENT: Any = object()
_CHANGING_HEADER = re.compile(
    r"(?i)user-agent|referer|(.*-)?date|.*(request-?id|correlation|trace|idempotency|timestamp|nonce).*"
    r"|x-stainless-.*|amz-sdk-.*"  # in which some client libraries describe the machine and the try
)
_RANDOM_BOUNDARY = re.compile(r'multipart/.*boundary="?([\w-]*[^\W_]{12}[\w-]*)')
_STEADY_BOUNDARY = "boundary-of-the-parts"


@frozen
class Sent:
    """A request, under the names that a pattern uses."""

    method: str
    url: str
    headers: Mapping[str, str]
    body: str
    json: Any  # ABSENT if the body is not JSON
    backend: Any = ABSENT  # these three are text for a call to a model
    model: Any = ABSENT
    prompt: Any = ABSENT
    connection: str = ""
    connection_headers: frozenset[str] = frozenset()

    @classmethod
    def of(cls, call: Call) -> Sent:
        url = without_user_info(call.url).partition("#")[0].replace("*", "%2A")
        headers = basic_authorization(call.url) | {canonical_name(name): text for name, text in call.headers.items()}
        body = (call.body or b"").decode(errors="surrogateescape")
        boundary = _RANDOM_BOUNDARY.match(headers.get("Content-Type", "")) if call.relayed else None
        if boundary:  # curl, requests and Node draw a new one for each upload
            headers["Content-Type"] = headers["Content-Type"].replace(boundary[1], _STEADY_BOUNDARY)
            body = body.replace(boundary[1], _STEADY_BOUNDARY)
        sent = cls(call.method, url, headers, body, json_of(body))
        if call.chat:
            return replace(sent, backend=call.chat.backend, model=call.chat.model, prompt=call.chat.prompt)
        if call.connection:
            return replace(sent, connection=call.connection.name, connection_headers=call.connection.headers)
        return sent

    @property
    def is_chat(self) -> bool:
        return self.model is not ABSENT

    @property
    def title(self) -> str:
        return f'the chat with "{self.model}"' if self.is_chat else f"{self.method} {self.url}"

    @property
    def steady_headers(self) -> dict[str, str]:
        """Those that a recording keeps: none that changes with each request, or that a connection supplied."""
        return {
            name: value
            for name, value in self.headers.items()
            if not (changes_every_time(name) or name in self.connection_headers)
        }

    def with_json(self, data: Any) -> Sent:
        return replace(self, json=data, body=compact_json(data))

    def without_guidance(self, guidance: str) -> Sent:
        """The chat without the system message that an engine added, wherever the backend's protocol put it."""
        return self.with_json(_without_text(self.json, guidance)) if guidance and self.json is not ABSENT else self

    def without_secrets(self, secrets: Secrets) -> Sent:
        """The request with a mark in place of each credential."""
        return replace(
            self,
            url=secrets.remove(self.url, REDACTED),
            headers={name: header_without_secrets(name, value, secrets) for name, value in self.headers.items()},
            body=secrets.remove(self.body, REDACTED),
            json=secrets.remove(self.json, REDACTED),
        )


def changes_every_time(header: str) -> bool:
    return _CHANGING_HEADER.fullmatch(header) is not None


def header_without_secrets(name: str, value: str, secrets: Secrets) -> str:
    """The header's value with a mark for its credential, however short that is."""
    if "\n" in value:  # the header came several times
        return "\n".join(header_without_secrets(name, line, secrets) for line in value.split("\n"))
    cleaned: str = secrets.remove(value, REDACTED, name)
    if login_in(value):
        return with_empty_parts_named(value).replace(value, f"Basic {REDACTED}")
    has_value = value.strip().lower() not in ("", "bearer", "basic", "token")
    return REDACTED if is_credential_header(name) and has_value and REDACTED not in cleaned else cleaned


def login_in(header: str) -> str:
    """The `user:password` in the value of a header for basic authentication; empty for any other value."""
    scheme, _, encoded = header.partition(" ")
    with suppress(ValueError):
        login = base64.b64decode(encoded, validate=True).decode() if scheme == "Basic" else ""
        return login if ":" in login else ""
    return ""


def with_empty_parts_named(header: str) -> str:
    """Base64 hides that a user or a password has become empty, so a recording says so after the mark."""
    user, colon, password = login_in(header).partition(":")
    if not colon:
        return header
    return header + ("" if user else " (no user)") + ("" if password else " (no password)")


def json_of(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return ABSENT


def compact_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def scalars_in(data: Any) -> Iterator[Any]:
    """Each value in JSON data that is no map or list."""
    pending = [data]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            pending += value.values()
        elif isinstance(value, list):
            pending += value
        else:
            yield value


def with_texts_changed(data: Any, change: Callable[[str], str]) -> Any:
    """A copy of JSON data in which each text value has been through `change`."""
    if isinstance(data, dict):
        return {key: with_texts_changed(value, change) for key, value in data.items()}
    if isinstance(data, list):
        return [with_texts_changed(value, change) for value in data]
    return change(data) if isinstance(data, str) else data


def _without_text(data: Any, guidance: str) -> Any:
    """It may be a message, a `system` field, or a paragraph that was joined to other text."""
    if isinstance(data, dict):
        return {
            key: _without_text(value, guidance) for key, value in data.items() if (key, value) != ("system", guidance)
        }
    if isinstance(data, list):
        return [_without_text(item, guidance) for item in data if item != {"role": "system", "content": guidance}]
    if isinstance(data, str):
        return data.replace(f"{guidance}\n\n", "").replace(f"\n\n{guidance}", "")
    return data
