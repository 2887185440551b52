"""Find the few recordings that could answer a request, so that a replay's cost grows in step with its calls."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from kdeps_test.secrets.known import REDACTED
from kdeps_test.workflow.outbound.exchanges import CannedExchange
from kdeps_test.workflow.outbound.sent import Sent, scalars_in

_FEW = 4  # so many different requests are compared faster than they are indexed
_WORD = re.compile(r"[\w*]+")


class Index:
    """Recordings, with those of equal requests in one group, and each group filed under its rarest word."""

    def __init__(self, exchanges: Iterable[CannedExchange]) -> None:
        by_request: dict[str, list[CannedExchange]] = {}
        for exchange in exchanges:
            key = json.dumps([exchange.request, exchange.needs_credentials], default=str)
            by_request.setdefault(key, []).append(exchange)
        self.groups = list(by_request.values())
        self._by_word: dict[str, list[int]] = {}
        if len(self.groups) > _FEW:
            self._file_groups()

    def candidates(self, sent: Sent) -> Sequence[list[CannedExchange]]:
        """In the file's order, groups among which are all that answer the request."""
        if not self._by_word:
            return self.groups
        words = _words([sent.url, sent.headers, sent.body, sent.json])
        words |= {part for word in words for part in word.split("*")}
        numbers = {number for word in (*words, "") for number in self._by_word.get(word, ())}
        return [self.groups[number] for number in sorted(numbers)]

    def _file_groups(self) -> None:
        required = [_required_words(group[0]) for group in self.groups]
        counts = Counter(word for words in required for word in words)
        for number, words in enumerate(required):
            rarest = min(words, key=lambda word: (counts[word], word), default="")
            self._by_word.setdefault(rarest, []).append(number)


def _required_words(exchange: CannedExchange) -> set[str]:
    """Words that any request which it answers must hold. A word with a wildcard in it is none."""
    request = exchange.request
    headers = [value for value in request.get("headers", {}).values() if REDACTED not in value]
    words = _words([request.get("url"), headers, request.get("body"), request.get("json")])
    return {word for word in words if "*" not in word and REDACTED not in word}


def _words(data: Any) -> set[str]:
    words: set[str] = set()
    for value in scalars_in(data):
        if isinstance(value, str):
            words.update(_WORD.findall(value))
        elif isinstance(value, int | float):
            words.add(f"#{hash(value)}")  # the same for 1 and 1.0
    return words
