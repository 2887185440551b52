"""Secrets are taken out of a result here, in all their spellings."""

from __future__ import annotations

import re
from collections.abc import Mapping

from kdeps_test.secrets.encoded_forms import encoded_forms

MASK = "***"
_SECRET_VARIABLE = r"(?i)(TOKEN|SECRET|PASSWORD|PASSWD|(API|ACCESS|PRIVATE|SECRET)_?KEY)$"
# A shorter secret is also an ordinary run of letters, so it is masked only where it stands alone.
_DISTINCTIVE_LENGTH = 8


class Masks:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._secrets: set[str] = set()
        self._forms_by_start: dict[str, set[str]] = {}
        self._words: list[str] = []
        self._unexpanded: list[str] = []
        self.add_variables(environment)

    def add_variables(self, environment: Mapping[str, str]) -> None:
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
        forms = [form for start in self._starts_in(text) for form in self._forms_by_start[start]]
        for form in sorted(forms, key=lambda form: (-len(form), form)):
            text = text.replace(form, MASK)
        for word in self._words if words else ():
            if word in text:
                text = re.sub(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", MASK, text)
        return text

    def _starts_in(self, text: str) -> set[str]:
        """Goes through the shorter of the two, since a monorepo has a token for each of its suites."""
        if len(self._forms_by_start) < len(text):
            return {start for start in self._forms_by_start if start in text}
        pieces = (text[offset : offset + _DISTINCTIVE_LENGTH] for offset in range(len(text) - _DISTINCTIVE_LENGTH + 1))
        return self._forms_by_start.keys() & pieces

    def _expand(self) -> None:
        for secret in self._unexpanded:
            lines = [line.strip() for line in secret.splitlines() if len(line.strip()) >= _DISTINCTIVE_LENGTH]
            for form in sorted(encoded_forms(secret).union(lines)):
                if len(form) >= _DISTINCTIVE_LENGTH:
                    self._forms_by_start.setdefault(form[:_DISTINCTIVE_LENGTH], set()).add(form)
                elif len(secret) >= 3 and len(form) >= len(secret):
                    self._words.append(form)
        self._unexpanded.clear()
