"""Take credentials out of what is recorded or shown of a request.

A credential is known by its value (a declared secret) or by its name (a header, query key, JSON field or
environment variable). A value that was found by its name is then removed wherever else it turns up.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote, unquote_plus

from kdeps_test.spellings import spellings

REDACTED = "_REDACTED_"  # unchanged by JSON and URL escaping, so it survives being sent on in a replay
MIN_SECRET_LENGTH = 4
MIN_GUESSED_LENGTH = 8  # a shorter value under a telling name is too likely to be an ordinary word elsewhere

_FIELD = r"(?i).*(token|secret|passw(or)?d|passphrase|credentials?|authorization|(api|access|private|secret)[-_]?key)"
_PARAMETER = _FIELD + r"|(.*[-_])?(key|auth|sig|signature|cookie|pwd|pass|jwt|appid)"
_PAIR = r"""(?<![^?&\s"'])([\w.%-]+)=([^&#\s"'\\<>]*)"""
_JSON_FIELD = r'"([\w.-]+)"\s*:\s*"((?:[^"\\]|\\.)*+)"'
_USER_INFO = r"(?<=://)([^/?#\s\"@]*)@"


def is_credential(name: str) -> bool:
    """Of a header, query key or environment variable."""
    return re.fullmatch(_PARAMETER, name) is not None


def without_user_info(url: str) -> str:
    return re.sub(_USER_INFO, "", url, count=1)


class Credentials:
    def __init__(self, secrets: Iterable[str]) -> None:
        self._spellings = {form for secret in secrets if len(secret) >= MIN_SECRET_LENGTH for form in spellings(secret)}
        for name, value in os.environ.items():
            if is_credential(name) and not value.startswith("/"):  # PWD, and the path of a key file
                self._guess(value)

    def learn(self, url: str, headers: Iterable[tuple[str, str]]) -> None:
        """Note the credentials of a request, which its reply may repeat."""
        for name, value in headers:
            if is_credential(name):
                self._guess(value.rpartition(" ")[2])
        for name, value in re.findall(_PAIR, url):
            if is_credential(name):
                self._guess(unquote_plus(value))
        for user_info in re.findall(_USER_INFO, url):
            self._guess(unquote(user_info.rpartition(":")[2]))

    def _guess(self, value: str) -> None:
        if len(value) >= MIN_GUESSED_LENGTH:
            self._spellings |= spellings(value)

    def scrub(self, value: Any, name: str = "") -> Any:
        """Text or JSON data, with each credential replaced. `name` is the field that holds it."""
        if isinstance(value, dict):
            return {self.scrub(key): self.scrub(item, key) for key, item in value.items()}
        if isinstance(value, list):
            return [self.scrub(item) for item in value]
        if not isinstance(value, str):
            return value
        if value and re.fullmatch(_FIELD, name):
            return REDACTED
        for spelling in sorted(self._spellings, key=lambda form: (-len(form), form)):
            value = value.replace(spelling, REDACTED)
        return _redact_named(_JSON_FIELD, _FIELD, _redact_named(_PAIR, _PARAMETER, value))


def _redact_named(pairs: str, names: str, text: str) -> str:
    def redact(pair: re.Match[str]) -> str:
        if not (pair[2] and re.fullmatch(names, pair[1])):
            return pair[0]
        return text[pair.start() : pair.start(2)] + REDACTED + text[pair.end(2) : pair.end()]

    return re.sub(pairs, redact, text)
