"""A text that a regular expression matches, for the patterns that people write in validations."""

from __future__ import annotations

import re
import string
from collections import deque

from kdeps_test.golang import regex

_LONGEST = 1000
# A repeat, a group's opening, a class, an escape, or any one character.
_TOKEN = (
    r"(?:[*+?]|\{\d+(?:,\d*)?\})\??"
    r"|\(\?[a-zA-Z-]+\)|\((?:\?P?<\w+>|\?[a-zA-Z-]*:)?"
    r"|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\]"
    r"|\\[pPx]\{[^}]*\}|\\[pP]\w|\\x..|\\.|."
)
_NO_TEXT = r"[$^]|\\[AbBz]|\(\?[a-zA-Z-]+\)"
_CHARACTERS = string.ascii_letters + "1234567890 " + string.punctuation


def matching_text(pattern: str, length: int = 0) -> str | None:
    """A match of at least this length, or None if none is found."""
    if len(pattern) > _LONGEST:
        return None
    tokens = re.findall(_TOKEN, pattern, re.DOTALL)
    try:
        for extra in range(min(length, _LONGEST) + 1):
            text = _first_alternative(deque(tokens), extra)
            if len(text) >= length and regex.matches(pattern, text):
                return text
    except ValueError:  # the pattern is invalid
        return None
    return None


def _first_alternative(tokens: deque[str], extra: int) -> str:
    """Consume the tokens to the end of the group. `extra` is how often a repeat goes beyond its least, if it may."""
    alternatives: list[list[str]] = [[]]
    while tokens:
        token, parts = tokens.popleft(), alternatives[-1]
        if token == ")":
            break
        if token == "|":
            alternatives.append([])
        elif re.fullmatch(_NO_TEXT, token):
            continue
        elif token.startswith("("):
            parts.append(_first_alternative(tokens, extra))
        elif parts and re.match(r"[*+?]|\{\d", token):
            parts[-1] = (parts[-1] * _repeats(token, extra))[:_LONGEST]
        else:
            parts.append(_character(token))
    return "".join(alternatives[0])


def _repeats(token: str, extra: int) -> int:
    bounds = {"*": "0,", "+": "1,", "?": "0,1"}.get(token[0], token.strip("{}?"))
    least, comma, most = bounds.partition(",")
    if not comma:
        most = least
    return min(max(int(least), 1) + extra, int(most or _LONGEST), _LONGEST)


def _character(token: str) -> str:
    if len(token) == 1 and token != ".":
        return token
    return next((character for character in _CHARACTERS if regex.matches(token, character)), "")
