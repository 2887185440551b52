"""Secrets are taken out of a result here, in each form that they may travel in."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

MASK = "***"
_SECRET_VARIABLE = r"(?i)(TOKEN|SECRET|PASSWORD|PASSWD|(API|ACCESS|PRIVATE|SECRET)_?KEY)$"
# A shorter secret is also an ordinary run of letters, so it is masked only where it stands alone.
_DISTINCTIVE_LENGTH = 8


class Masks:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._secrets: set[str] = set()
        self._forms: list[str] = []
        self._words: list[str] = []
        self._unexpanded: list[str] = []
        for name, value in environment.items():
            if len(value) >= _DISTINCTIVE_LENGTH and re.search(_SECRET_VARIABLE, name):
                self.add(value)

    def add(self, secret: str) -> None:
        if (secret := secret.strip()) and secret not in self._secrets:
            self._secrets.add(secret)
            self._unexpanded.append(secret)

    def mask(self, text: str, words: bool = True) -> str:
        """Without `words`, short secrets stay: a token `test` must not rename every case that has that word."""
        if self._unexpanded:
            self._expand()
        for form in self._forms:
            if form in text:
                text = text.replace(form, MASK)
        for word in self._words if words else ():
            if word in text:
                text = re.sub(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", MASK, text)
        return text

    def _expand(self) -> None:
        for secret in self._unexpanded:
            for form in dict.fromkeys(_forms(secret)):
                if len(form) >= _DISTINCTIVE_LENGTH:
                    self._forms.append(form)
                elif len(secret) >= 3 and len(form) >= len(secret):
                    self._words.append(form)
        self._unexpanded.clear()
        self._forms.sort(key=len, reverse=True)


def _forms(secret: str) -> Iterator[str]:
    from base64 import b64encode

    data = secret.encode(errors="surrogateescape")
    yield secret
    yield b64encode(data).decode()
    for shift, lead in enumerate((0, 2, 3)):  # inside a longer text, the secret may start at any byte of a group
        core = b64encode(bytes(shift) + data).decode()[lead : (shift + len(data)) * 4 // 3]
        yield from (core, core.replace("+", "-").replace("/", "_"))
        yield core.replace("+", "%2B").replace("/", "%2F")
    if not re.fullmatch(r"[\w.-]+", secret, re.ASCII):
        yield from _escaped_forms(secret, data)
        yield from (line.strip() for line in secret.splitlines() if len(line.strip()) >= _DISTINCTIVE_LENGTH)


def _escaped_forms(secret: str, data: bytes) -> Iterator[str]:
    import html
    import json
    from urllib.parse import quote, quote_plus

    for encoded in (quote(data), quote(data, safe=""), quote_plus(data), quote(data, safe="$&+,;=")):
        yield from (encoded, re.sub(r"%..", lambda escape: escape[0].lower(), encoded))
    yield html.escape(secret).replace("&quot;", "&#34;").replace("&#x27;", "&#39;")
    texts = {secret}
    for _ in range(3):  # JSON in a JSON body, quoted once more by a failure message
        plain = {json.dumps(text, ensure_ascii=ascii_only)[1:-1] for text in texts for ascii_only in (False, True)}
        texts = plain | {re.sub("[<>&\u2028\u2029]", lambda c: f"\\u{ord(c[0]):04x}", text) for text in plain}
        yield from sorted(texts)
    yield json.dumps(secret)[1:-1].replace("/", "\\/")
