"""The one matcher: how a request differs from the `request` or `expect` of a stub or recording."""

from __future__ import annotations

import base64
import json
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import takewhile
from typing import Any

from kdeps_test.documents.nodes import dotted
from kdeps_test.frozen import frozen
from kdeps_test.secrets.known import REDACTED
from kdeps_test.secrets.names import is_credential_header
from kdeps_test.workflow.outbound.calls import canonical_name
from kdeps_test.workflow.outbound.sent import ABSENT, Sent, compact_json, with_empty_parts_named

Scrub = Callable[[Any], Any]

_CONTEXT_WORDS = 6
_BODY_KEYS = ("json", "body", "base64", "fields", "contains")
_ANY_WORD_OR_NONE = r"[^\s&]*?"
# Go prints a missing value as `<nil>`, and a quote at the start is the end of an empty JSON string.
_ANY_WORD = r"""(?!<nil>|%3Cnil%3E|["';])[^\s&]+?"""


@frozen
class UnmatchedPart:
    """One part of a request that is not as wanted."""

    subject: str
    wanted: Any
    sent: Any
    is_phrase: bool = False  # `wanted` had only to be somewhere in `sent`

    def describe(self, scrub: Scrub) -> str:
        """As a sentence."""
        wanted, sent = self._sides(scrub)
        if self.is_phrase:
            return f"{self.subject} lacks {wanted}: it is {sent}"
        return f"{self.subject} is {sent}, not {wanted}"

    def labelled_lines(self, scrub: Scrub) -> list[str]:
        """As a diff against a recording."""
        wanted, sent = self._sides(scrub)
        return [self.subject, f"  recorded: {wanted}", f"  sent:     {sent}"]

    def _sides(self, scrub: Scrub) -> tuple[str, str]:
        wanted, sent = scrub(self.wanted), scrub(self.sent)
        if isinstance(wanted, str) and isinstance(sent, str) and not self.is_phrase:
            wanted, sent = _around_the_change(wanted, sent)
        return _shown(wanted), _shown(sent)


def differences(pattern: Mapping[str, Any], sent: Sent, *, needs_credentials: bool = False) -> Iterator[UnmatchedPart]:
    """The ways in which a request does not fit a pattern.

    The mark of a removed credential stands for any one word. Without `needs_credentials` it may be empty too.
    """
    matcher = _Matcher(needs_credentials)
    for key, wanted in pattern.items():
        match key:
            case "method" | "backend" | "model":
                yield from matcher.text(f"the {key}", wanted, getattr(sent, key), stars=True)
            case "url":
                yield from matcher.url(wanted, sent.url)
            case "headers":
                yield from matcher.headers(wanted, sent.headers)
            case "connection":
                # A proxy sees no connection's name, but only the header that it supplied.
                if wanted != sent.connection and not any(map(is_credential_header, sent.headers)):
                    yield UnmatchedPart("the connection", wanted, sent.connection or ABSENT)
            case "prompt":
                yield from _missing_phrases("the prompt", wanted, sent.prompt)
            case "contains":  # Go escapes <, > and & in JSON, which nobody would think to write in a phrase
                unescaped = "" if sent.json is ABSENT else compact_json(sent.json)
                missing = _missing_phrases("the body", wanted, sent.body)
                yield from (difference for difference in missing if difference.wanted not in unescaped)
            case "json" | "fields":
                yield from matcher.json((), wanted, sent.json, whole=key == "json")
            case "body":
                yield from matcher.text("the body", wanted, sent.body)
            case "base64":
                yield from _other_bytes(wanted, sent.body)


def _other_bytes(wanted_base64: str, body: str) -> Iterator[UnmatchedPart]:
    given = base64.b64encode(body.encode(errors="surrogateescape")).decode()
    if "".join(wanted_base64.split()) != given:
        yield UnmatchedPart("the body", "the bytes that are given", "other bytes")


def additions(recorded: Mapping[str, Any], sent: Sent) -> Iterator[UnmatchedPart]:
    """What was sent beyond a recording of an API call, which is the whole request but for its credentials."""
    if "url" not in recorded:
        return
    known = set(map(canonical_name, recorded.get("headers", ())))
    for name, value in sent.steady_headers.items():
        if name not in known and not is_credential_header(name):
            yield UnmatchedPart(f"the header {name}", ABSENT, value)
    if sent.body and recorded.keys().isdisjoint(_BODY_KEYS):
        yield UnmatchedPart("the body", ABSENT, sent.body)


@frozen
class _Matcher:
    needs_credentials: bool

    def url(self, wanted: str, sent: str) -> Iterator[UnmatchedPart]:
        if not self._fits(_with_sorted_query(wanted), _with_sorted_query(sent), stars=True):
            yield from self.text("the url", wanted, sent, stars=True)

    def headers(self, wanted: Mapping[str, str], sent: Mapping[str, str]) -> Iterator[UnmatchedPart]:
        for name, value in wanted.items():
            given = sent.get(canonical_name(name), ABSENT)
            if self.needs_credentials and given is not ABSENT:
                given = with_empty_parts_named(given)
            may_be_missing = REDACTED in value and not self.needs_credentials
            if not (given is ABSENT and may_be_missing):
                yield from self.text(f"the header {name}", value, given, stars=True)

    def text(self, subject: str, wanted: str, sent: Any, *, stars: bool = False) -> Iterator[UnmatchedPart]:
        if not (isinstance(sent, str) and self._fits(wanted, sent, stars=stars)):
            yield UnmatchedPart(subject, wanted, sent)

    def json(self, path: tuple[str | int, ...], wanted: Any, sent: Any, *, whole: bool) -> Iterator[UnmatchedPart]:
        if isinstance(wanted, dict) and isinstance(sent, dict):
            keys = wanted | sent if whole else wanted
            for key in keys:
                yield from self.json((*path, key), wanted.get(key, ABSENT), sent.get(key, ABSENT), whole=whole)
        elif isinstance(wanted, list) and isinstance(sent, list):
            for index in range(max(len(wanted), len(sent))):
                yield from self.json((*path, index), _item(wanted, index), _item(sent, index), whole=whole)
        elif not self._value_fits(wanted, sent):
            yield UnmatchedPart(dotted(path) or "the JSON body", wanted, sent)

    def _value_fits(self, wanted: Any, sent: Any) -> bool:
        if wanted == REDACTED:
            return sent not in (ABSENT, None, "", "<nil>") if self.needs_credentials else sent is not ABSENT
        if isinstance(wanted, str):
            return isinstance(sent, str) and self._fits(wanted, sent, stars=False)
        return bool(wanted == sent) and isinstance(wanted, bool) == isinstance(sent, bool)

    def _fits(self, pattern: str, text: str, *, stars: bool) -> bool:
        if pattern == text:
            return True
        first, *rest = re.split(rf"({REDACTED}|\*)" if stars else f"({REDACTED})", pattern)
        if not rest or not text.startswith(first):
            return False
        credential = _ANY_WORD if self.needs_credentials else _ANY_WORD_OR_NONE
        gaps = [".*?" if wildcard == "*" else credential for wildcard in rest[::2]]
        *middle, last = (gap + re.escape(literal) for gap, literal in zip(gaps, rest[1::2], strict=True))
        atomic = "".join(f"(?>{piece})" for piece in middle)  # as in fnmatch, against exponential backtracking
        return re.fullmatch(atomic + last, text[len(first) :], re.DOTALL) is not None


def _with_sorted_query(url: str) -> str:
    """The URL with its parameters in the order of their names. The values of one name keep their order."""
    address, mark, query = url.partition("?")
    return address + mark + "&".join(sorted(query.split("&"), key=lambda pair: pair.partition("=")[0]))


def _item(items: list[Any], index: int) -> Any:
    return items[index] if index < len(items) else ABSENT


def _missing_phrases(subject: str, phrases: str | list[str], text: Any) -> Iterator[UnmatchedPart]:
    if isinstance(phrases, str):
        phrases = [phrases]
    for phrase in phrases:
        if text is ABSENT or phrase not in text:
            yield UnmatchedPart(subject, phrase, text, is_phrase=True)


def _around_the_change(*texts: str) -> list[str]:
    """Leave out most of what two texts share at either end. Only whole words go, so no secret is cut."""
    word_lists = [re.findall(r"\S+\s*|\s+", text) for text in texts]
    head = _shared_length(*word_lists)
    tail = _shared_length(*(words[head:][::-1] for words in word_lists))
    head, tail = max(head - _CONTEXT_WORDS, 0), max(tail - _CONTEXT_WORDS, 0)
    return [
        ("... " if head else "") + "".join(words[head : len(words) - tail]) + ("..." if tail else "")
        for words in word_lists
    ]


def _shared_length(one: list[str], other: list[str]) -> int:
    return sum(1 for _ in takewhile(bool, map(operator.eq, one, other)))


def _shown(value: Any) -> str:
    return "absent" if value is ABSENT else json.dumps(value, ensure_ascii=False)
