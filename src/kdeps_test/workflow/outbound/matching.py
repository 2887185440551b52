"""The one matcher: how a request differs from the `request` or `expect` of a stub or recording."""

from __future__ import annotations

import base64
import json
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import takewhile
from typing import Any, NamedTuple

from kdeps_test.documents.nodes import dotted
from kdeps_test.workflow.outbound.calls import Call, canonical_name
from kdeps_test.workflow.outbound.credentials import REDACTED, is_credential, without_user_info

ABSENT: Any = object()
_CONTEXT_WORDS = 6
_BODY_KEYS = ("json", "body", "base64", "fields", "contains")
_VARYING_HEADERS = r"(?i)user-agent|referer|(.*-)?date|.*(request-?id|correlation|trace|idempotency|timestamp|nonce).*"


class Sent(NamedTuple):
    """A request, under the names that a pattern uses."""

    method: str
    url: str
    headers: dict[str, str]
    body: str
    json: Any  # ABSENT if the body is not JSON
    backend: Any = ABSENT  # these three are text for a call to a model
    model: Any = ABSENT
    prompt: Any = ABSENT

    @classmethod
    def of(cls, call: Call) -> Sent:
        url = without_user_info(call.url).partition("#")[0].replace("*", "%2A")
        headers = {canonical_name(name): value for name, value in call.headers.items()}
        body = (call.body or b"").decode(errors="surrogateescape")
        chat = (call.chat.backend, call.chat.model, call.chat.prompt) if call.chat else ()
        return cls(call.method, url, headers, body, json_of(body), *chat)

    @property
    def steady_headers(self) -> dict[str, str]:
        """Those that a recording keeps: no credential, and none that changes with each request."""
        return {
            name: value
            for name, value in self.headers.items()
            if not (is_credential(name) or re.fullmatch(_VARYING_HEADERS, name))
        }

    @property
    def title(self) -> str:
        return f"{self.method} {self.url}" if self.model is ABSENT else f'the chat with "{self.model}"'


class Difference(NamedTuple):
    subject: str
    wanted: Any
    sent: Any
    is_phrase: bool = False  # `wanted` had only to be somewhere in `sent`

    def describe(self, scrub: Callable[[Any], Any]) -> str:
        wanted, sent = scrub(self.wanted), scrub(self.sent)
        if self.is_phrase:
            return f"{self.subject} lacks {_shown(wanted)}: it is {_shown(sent)}"
        if isinstance(wanted, str) and isinstance(sent, str):
            wanted, sent = _around_the_change(wanted, sent)
        return f"{self.subject} is {_shown(sent)}, not {_shown(wanted)}"


def json_of(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return ABSENT


def differences(pattern: Mapping[str, Any], sent: Sent) -> Iterator[Difference]:
    for key, wanted in pattern.items():
        match key:
            case "method" | "url" | "backend" | "model":
                yield from _text_differences(f"the {key}", wanted, getattr(sent, key), stars=True)
            case "headers":
                for name, value in wanted.items():
                    given = sent.headers.get(canonical_name(name), "" if value == REDACTED else ABSENT)
                    yield from _text_differences(f"the header {name}", value, given, stars=True)
            case "prompt":
                yield from _missing_phrases("the prompt", wanted, sent.prompt)
            case "contains":  # Go escapes <, > and & in JSON, which nobody would think to write in a phrase
                unescaped = (
                    "" if sent.json is ABSENT else json.dumps(sent.json, ensure_ascii=False, separators=(",", ":"))
                )
                missing = _missing_phrases("the body", wanted, sent.body)
                yield from (difference for difference in missing if difference.wanted not in unescaped)
            case "json" | "fields":
                yield from _json_differences((), wanted, sent.json, whole=key == "json")
            case "body":
                yield from _text_differences("the body", wanted, sent.body)
            case "base64":
                given = base64.b64encode(sent.body.encode(errors="surrogateescape")).decode()
                if "".join(wanted.split()) != given:
                    yield Difference("the body", "the bytes that are given", "other bytes")


def additions(recorded: Mapping[str, Any], sent: Sent) -> Iterator[Difference]:
    """A recording of an API call is the whole request, so what was sent beyond it is a difference too."""
    if "url" not in recorded:
        return
    known = set(map(canonical_name, recorded.get("headers", ())))
    for name, value in sent.steady_headers.items():
        if name not in known:
            yield Difference(f"the header {name}", ABSENT, value)
    if sent.body and recorded.keys().isdisjoint(_BODY_KEYS):
        yield Difference("the body", ABSENT, sent.body)


def _missing_phrases(subject: str, phrases: str | list[str], text: Any) -> Iterator[Difference]:
    for phrase in [phrases] if isinstance(phrases, str) else phrases:
        if text is ABSENT or phrase not in text:
            yield Difference(subject, phrase, text, is_phrase=True)


def _text_differences(subject: str, wanted: str, sent: Any, *, stars: bool = False) -> Iterator[Difference]:
    if not (isinstance(sent, str) and _text_fits(wanted, sent, stars)):
        yield Difference(subject, wanted, sent)


def _text_fits(pattern: str, text: str, stars: bool) -> bool:
    """A removed credential stands for any one word, even an empty one, so that a replay needs no key."""
    first, *rest = re.split(rf"({REDACTED}|\*)" if stars else f"({REDACTED})", pattern)
    if not rest:
        return pattern == text
    gaps = [".*?" if wildcard == "*" else r"[^\s&]*?" for wildcard in rest[::2]]
    *middle, last = (gap + re.escape(literal) for gap, literal in zip(gaps, rest[1::2], strict=True))
    atomic = "".join(f"(?>{piece})" for piece in middle)  # as in fnmatch, against exponential backtracking
    return re.fullmatch(re.escape(first) + atomic + last, text, re.DOTALL) is not None


def _json_differences(path: tuple[str | int, ...], wanted: Any, sent: Any, *, whole: bool) -> Iterator[Difference]:
    subject = dotted(path) or "the JSON body"
    if wanted == REDACTED and sent is not ABSENT:
        return
    if isinstance(wanted, dict) and isinstance(sent, dict):
        for key in wanted | sent if whole else wanted:
            yield from _json_differences((*path, key), wanted.get(key, ABSENT), sent.get(key, ABSENT), whole=whole)
    elif isinstance(wanted, list) and isinstance(sent, list):
        for index in range(max(len(wanted), len(sent))):
            pair = [items[index] if index < len(items) else ABSENT for items in (wanted, sent)]
            yield from _json_differences((*path, index), *pair, whole=whole)
    elif isinstance(wanted, str):
        yield from _text_differences(subject, wanted, sent)
    elif wanted != sent or isinstance(wanted, bool) != isinstance(sent, bool):
        yield Difference(subject, wanted, sent)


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
