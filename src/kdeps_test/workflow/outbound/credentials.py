"""Take credentials out of what is recorded or shown of a request.

A credential is known by its value (a declared secret) or by its name (a header, query key, JSON field or
environment variable). A value that was found by its name is then removed wherever else it turns up.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, unquote_plus

from kdeps_test.secrets.encoded_forms import encoded_forms
from kdeps_test.workflow.outbound.calls import Call, Reply

REDACTED = "_REDACTED_"  # unchanged by JSON and URL escaping, so it survives being sent on in a replay
MIN_SECRET_LENGTH = 4
# A shorter secret may be an ordinary word: it is removed only if it was declared, and only where it stands alone.
DISTINCTIVE_LENGTH = 8

# What is removed matches anything on replay, so names that only sound secret must stay.
_HARMLESS = r".*(page|next|continuation)[-_]?token|(sort|order|group|partition|cache|object|project|issue)[-_]key"
_IN_FIELDS = r".*(token|secret|passw(or)?d|passphrase|credentials?|authorization|(api|access|private|secret)[-_]?key)"
_IN_PARAMETERS = r"(.*[-_])?(key|auth|sig|signature|cookie|pwd|pass|jwt|appid)"
_FIELD = rf"(?i)(?!({_HARMLESS})$)({_IN_FIELDS})"
_PARAMETER = rf"(?i)(?!({_HARMLESS})$)({_IN_FIELDS}|{_IN_PARAMETERS})"
_PAIR = r"""(?<![^?&\s"'])([\w.%-]+)=([^&#\s"'\\<>]*)"""
_JSON_FIELD = r'"([\w.-]+)"\s*:\s*"((?:[^"\\]|\\.)*+)"'
_PASSWORD_IN_ADDRESS = r"^(?:[\w+]+://)?[^\s:/@]*:(?!//)(\S+)@"
_USER_INFO = r"(?<=://)([^/?#\s\"@]*)@"


def is_credential(name: str) -> bool:
    """Of a header, query key or environment variable."""
    return re.fullmatch(_PARAMETER, name) is not None


def without_user_info(url: str) -> str:
    return re.sub(_USER_INFO, "", url, count=1)


def credentials_in(call: Call) -> Iterator[str]:
    """The values that a request holds under telling names, which its reply may repeat."""
    body = (call.body or b"").decode(errors="replace")
    yield from (value.rpartition(" ")[2] for name, value in call.headers.items() if is_credential(name))
    yield from (unquote(user_info.rpartition(":")[2]) for user_info in re.findall(_USER_INFO, call.url))
    yield from (unquote_plus(value) for name, value in re.findall(_PAIR, f"{call.url} {body}") if is_credential(name))
    for name, escaped in re.findall(_JSON_FIELD, body):
        if re.fullmatch(_FIELD, name):
            with suppress(ValueError):
                yield json.loads(f'"{escaped}"')


def _passwords_in_addresses(environ: Mapping[str, str], prefix: str) -> Iterator[str]:
    """Those in the environment variables whose names start so."""
    for name, value in environ.items():
        if name.startswith(prefix) and (found := re.match(_PASSWORD_IN_ADDRESS, value)):
            yield from (found[1], unquote(found[1]))


class Credentials:
    """The credentials that one workflow has been seen to have."""

    def __init__(self, environ: Mapping[str, str]) -> None:
        self._environ = environ
        self._declared: set[str] = set()
        self._guessed: set[str] = set()

    def add(self, value: str) -> None:
        self._declared.add(value)

    def learn_request(self, call: Call) -> None:
        self._guessed.update(credentials_in(call))

    def learn_reply(self, reply: Reply) -> None:
        self._guessed.update(credentials_in(Call("GET", "", reply.headers, reply.body, 0)))

    def scrub(self, value: Any) -> Any:
        """Text or JSON data, with each credential replaced."""
        environ = self._environ
        # What starts with a slash is PWD, or the path of a key file.
        variables = [value for name, value in environ.items() if is_credential(name) and not value.startswith("/")]
        guesses = (*self._guessed, *variables, *_passwords_in_addresses(environ, ""))
        secrets = {*self._declared, *_passwords_in_addresses(environ, "KDEPS_")}
        secrets |= {value for value in guesses if len(value) >= DISTINCTIVE_LENGTH}
        usable = (secret for secret in secrets if len(secret) >= MIN_SECRET_LENGTH)
        forms = {form for secret in usable for form in encoded_forms(secret) if len(form) >= MIN_SECRET_LENGTH}
        self._forms = sorted(forms, key=lambda form: (-len(form), form))
        return self._scrub(value)

    def _scrub(self, value: Any, name: str = "") -> Any:
        """Text or JSON data, with each credential replaced. `name` is the field that holds it."""
        if isinstance(value, dict):
            return {self._scrub(key): self._scrub(item, key) for key, item in value.items()}
        if isinstance(value, list):
            return [self._scrub(item) for item in value]
        if not isinstance(value, str):
            return value
        if value and re.fullmatch(_FIELD, name):
            return REDACTED
        for form in self._forms:
            if form in value:
                alone = rf"(?<![^\W_]){re.escape(form)}(?![^\W_])"
                value = re.sub(alone if len(form) < DISTINCTIVE_LENGTH else re.escape(form), REDACTED, value)
        return _redact_named(_JSON_FIELD, _FIELD, _redact_named(_PAIR, _PARAMETER, value))


def _redact_named(pairs: str, names: str, text: str) -> str:
    def redact(pair: re.Match[str]) -> str:
        is_short_key = pair[1].lower() == "key" and len(pair[2]) < DISTINCTIVE_LENGTH  # names a thing: `key=colour`
        if is_short_key or not (pair[2] and re.fullmatch(names, pair[1])):
            return pair[0]
        return text[pair.start() : pair.start(2)] + REDACTED + text[pair.end(2) : pair.end()]

    return re.sub(pairs, redact, text)
