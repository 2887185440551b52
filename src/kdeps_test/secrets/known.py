"""The one notion of a secret, which logs, reports and recordings share.

A secret becomes known by its source (`add`, `add_variables`), or by its name or shape in a text (`learn`).
From then on, `remove` takes it out of any text, in its encoded forms too.
"""

from __future__ import annotations

import json
import re
import threading
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

from kdeps_test.secrets import names
from kdeps_test.secrets.encoded_forms import decoded_layer, encoded_forms, unescaped_forms
from kdeps_test.secrets.named_values import Span, secret_spans, spans_in_value
from kdeps_test.secrets.patterns import lazy_pattern
from kdeps_test.secrets.search import DISTINCTIVE_LENGTH, TextSearch
from kdeps_test.secrets.shaped_values import shaped_secrets

MASK = "***"  # stands for a secret in logs and reports
REDACTED = "_REDACTED_"  # and in recordings: no escaping changes it, so a replayed workflow can send it on

_SHORTEST = 3
_SHORTEST_GUESSED = 6
_ENCODING_LAYERS = 2
_MOST_REMEMBERED = 20_000
_LONGEST_REMEMBERED = 2000
# Passwords that protect nothing and are common as data. They are followed only if a workflow reads them.
_STOCK_PASSWORDS = {
    "admin", "changeme", "default", "demo", "dev", "dummy", "example", "fake", "guest", "key", "local", "localhost",
    "mariadb", "minio", "mongo", "mysql", "ollama", "pass", "password", "postgres", "rabbitmq", "redis", "root",
    "secret", "test", "testing", "token", "unused", "user",
}  # fmt: skip
# A database address may lack a scheme, and its password may hold any character.
_PASSWORD_IN_ADDRESS = lazy_pattern(r"(?:[\w+]+://)?[^\s:/@]*:(?!//|\d+/)(\S+)@[^@\s]*")
_PATH_OF_WEBHOOK = lazy_pattern(r"https?://(?:hooks?\.[^/]+|\S+/webhooks?(?=/\d+/))/(\S{8,})")
_BARE_NUMBER = lazy_pattern(r'(\\*")\s?:\s?$')


class Secrets:
    """The secrets that are known so far. `announce` is told of each new one."""

    def __init__(self, announce: Callable[[str], None] | None = None) -> None:
        self._announce = announce
        self._values: set[str] = set()
        self._waiting: deque[str] = deque()  # not yet in the search, since a run that shows no text needs none
        self._search = TextSearch()
        self._learned: dict[str | tuple[str, str], list[Span]] = {}  # texts and headers that were read already
        self._searching = threading.Lock()  # a server has a thread for each request

    @classmethod
    def of_environment(cls, variables: Mapping[str, str]) -> Secrets:
        secrets = cls()
        secrets.add_variables(variables)
        return secrets

    def __len__(self) -> int:
        return len(self._values)

    def add(self, secret: str, even_if_stock: bool = False) -> None:
        """Know a value that is a secret for certain."""
        secret = str(secret).strip()
        if len(secret) < _SHORTEST or secret in self._values or REDACTED in secret or secret == MASK:
            return
        if secret.lower() in _STOCK_PASSWORDS and not even_if_stock:
            return
        self._values.add(secret)
        self._waiting.append(secret)
        if self._announce:
            self._announce(secret)

    def add_variables(self, variables: Mapping[str, str]) -> None:
        """Know the secrets among environment variables, or among settings that are named like them."""
        for name, value in variables.items():
            for secret in self._in_variable(name, value):
                self.add(secret)

    def add_stock_passwords(self, variables: Mapping[str, str]) -> None:
        """Know the stock passwords in variables that a workflow reads. Any other `admin` is ordinary data."""
        for name, value in variables.items():
            passwords = [value[start:end] for start, end in secret_spans(value)]
            if found := _PASSWORD_IN_ADDRESS.fullmatch(value):
                passwords.append(found[1])
            if names.hint_of_variable(name) is names.Hint.CERTAIN:
                passwords.append(value)
            for password in passwords:
                if password.lower() in _STOCK_PASSWORDS:
                    self.add(password, even_if_stock=True)

    def add_address(self, address: str) -> None:
        """Know the secrets in a URL or a connection string that was configured."""
        passwords = [address[start:end] for start, end in secret_spans(address)]
        if found := _PASSWORD_IN_ADDRESS.fullmatch(address):
            passwords.append(found[1])
        if webhook := _PATH_OF_WEBHOOK.fullmatch(address):
            passwords.append(webhook[1])
        if address.startswith(("http://", "https://")):
            passwords += [part for part in re.split("[/?&=]", address)[3:] if len(part) >= 20 and names.is_random(part)]
        for password in passwords:
            for form in unescaped_forms(password):
                if len(form) > _SHORTEST:
                    self.add(form)

    def learn_exchange(self, url: str = "", headers: Mapping[str, str] | None = None, body: bytes | None = b"") -> None:
        """Know the secrets in an HTTP request or reply."""
        for name, value in (headers or {}).items():
            if (name, value) not in self._learned:
                self._learn_header(name, value)
        self.learn(url)
        self.learn((body or b"").decode(errors="surrogateescape"))

    def learn_data(self, data: Any) -> None:
        """Know the secrets in what a resource gave, such as a command's output or the rows of a query."""
        pending = [("", data)]
        while pending:
            name, value = pending.pop()
            if isinstance(value, dict):
                pending += [(str(key), item) for key, item in value.items()]
            elif isinstance(value, list):
                pending += [(name, item) for item in value]
            elif isinstance(value, str):
                for start, end in spans_in_value(name, value, names.hint_of_field(name)):
                    self._add_guess(value[start:end])
                self.learn(value)

    def learn(self, text: str, layers: int = _ENCODING_LAYERS) -> list[Span]:
        """Know the secrets that a name or a shape gives away in a text. Gives the places of the named ones."""
        if (spans := self._learned.get(text)) is not None:
            return spans
        spans = list(secret_spans(text))
        for value in dict.fromkeys(text[start:end] for start, end in spans):
            self._add_guess(value)
        for value in shaped_secrets(text):
            self.add(value)
        if layers and (decoded := decoded_layer(text)):
            self.learn(decoded, layers - 1)
        self._remember(text, spans)
        return spans

    def remove(self, value: Any, mark: str = MASK, name: str = "") -> Any:
        """A text or JSON data, with the mark in place of each secret. `name` is the header that holds it, if any."""
        if isinstance(value, str):
            named = spans_in_value(name, value, names.hint_of_header(name)) if name else ()
            return self._replace(value, [*named, *self.learn(value)], mark)
        if not isinstance(value, dict | list):
            return value
        text = json.dumps(value, ensure_ascii=False, default=str)
        spans = self.learn(text)
        return value if self._replace(text, spans, mark) == text else self._remove_from_data(value, mark, name)

    def remove_from_name(self, name: str) -> str:
        """As `remove`, but words stay: a password `orders` must not rename every case that has that word."""
        self.learn(name)
        return self._replace(name, [], MASK, words=False)

    @staticmethod
    @lru_cache(maxsize=1024)  # every suite reads the environment several times, and inherits these answers
    def _in_variable(name: str, value: str) -> tuple[str, ...]:
        hint = names.hint_of_variable(name)
        if names.is_switch_or_path(value) or names.is_symbol_of_coin(name, value):
            return ()
        found: list[str] = []
        secrets = Secrets(announce=found.append)
        if names.is_named_secret(name, value):
            secrets.add(value)
        for start, end in spans_in_value(name, value, hint):
            secrets.add(value[start:end])
            secrets._add_guess(value[start:end])
        if not hint and names.is_unnamed_secret(name, value):
            secrets.add(value)
        secrets.add_address(value)
        return tuple(found)

    def _learn_header(self, name: str, value: str) -> None:
        for start, end in spans_in_value(name, value, names.hint_of_header(name)):
            self._add_guess(value[start:end])
        if value[:6].lower() == "basic ":
            self._add_guess(decoded_layer(value, shortest=8).partition(":")[2])
        self._remember((name, value), self.learn(value))

    def _remember(self, read: str | tuple[str, str], spans: list[Span]) -> None:
        """Cases repeat their headers and messages, and each text is shown on the console and again in reports."""
        if len(self._learned) >= _MOST_REMEMBERED:
            self._learned.clear()
        if len(read) <= _LONGEST_REMEMBERED:
            self._learned[read] = spans

    def _add_guess(self, written: str) -> None:
        """Know a value that was found by its name, unless it is so short that it would turn up by chance."""
        for form in unescaped_forms(written):
            value = form.strip('"\\')  # or the quotes around other JSON strings would go with it
            if len(value) >= (DISTINCTIVE_LENGTH if names.is_word(value) else _SHORTEST_GUESSED):
                self.add(value)
        if "/" in written:  # the last part of a webhook's path may be sent on alone
            last = written.partition("?")[0].rpartition("/")[2]
            if len(last) >= 16 and names.is_random(last):
                self.add(last)

    def _remove_from_data(self, value: Any, mark: str, name: str) -> Any:
        if isinstance(value, dict):
            return {
                self._replace(key, [], mark, words=False): self._remove_from_data(item, mark, key)
                for key, item in value.items()
            }
        if isinstance(value, list):
            return [self._remove_from_data(item, mark, name) for item in value]
        hint = names.hint_of_field(name)
        if isinstance(value, str):
            return self._replace(value, [*spans_in_value(name, value, hint), *secret_spans(value)], mark)
        if type(value) is int and value >= 1000 and (hint is names.Hint.CERTAIN or str(value) in self._values):
            return mark
        return value

    def _replace(self, text: str, named: Iterable[Span], mark: str, words: bool = True) -> str:
        """Put one mark in place of each run of secrets: the named ones, and the known ones wherever they stand."""
        with self._searching:
            while self._waiting:
                self._prepare(self._waiting[0])
                self._waiting.popleft()
            spans = sorted([*named, *self._search.find(text, words)])
        if not spans:
            return text
        pieces = []
        taken = 0
        for start, end in spans:
            if start >= taken:
                pieces += [text[taken:start], _mark_for(text, start, end, mark)]
            taken = max(taken, end)
        return "".join(pieces) + text[taken:]

    def _prepare(self, secret: str) -> None:
        if secret.lower() in _STOCK_PASSWORDS:
            self._search.add_common_word(secret)
            return
        lines = [line.strip() for line in secret.splitlines()]
        for form in encoded_forms(secret).union(line for line in lines if len(line) >= 2 * DISTINCTIVE_LENGTH):
            if len(form) >= DISTINCTIVE_LENGTH and not (form == secret and names.is_word(secret)):
                self._search.add(form)
            elif len(form) >= len(secret):
                self._search.add_word(form)


def _mark_for(text: str, start: int, end: int, mark: str) -> str:
    """In place of a JSON number the mark is quoted, so that the text stays JSON."""
    field = _BARE_NUMBER.search(text, max(start - 20, 0), start) if text[start:end].isdigit() else None
    return f"{field[1]}{mark}{field[1]}" if field else mark
