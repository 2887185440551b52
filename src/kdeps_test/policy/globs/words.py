"""Globs over one command argument or MCP name: the dialect of Go's `path.Match`, but `*` and `?` match `/` too."""

from __future__ import annotations

import re

from kdeps_test.policy.globs.automaton import ANY, Characters, Glob, InvalidGlob, Star, Token
from kdeps_test.policy.platforms.folding import fold

_PIECE = r"(?s)\[\^?+(?:\\.|[^\\\]])*+\]|\\.|\*+|."
_MEMBER = r"(?s)(?:\\(.)|([^-]))(?:-(?:\\(.)|([^-])))?|-"
_WILDCARDS: dict[str, Token] = {"*": Star(ANY), "?": ANY}
_SPECIAL = frozenset("*?[\\")


class WordPattern:
    """A glob over one word, ready to match. Making one raises `InvalidGlob`.

    `literal` is the one text that it matches, if it has no wildcard. `folded_literal` is that text folded.
    """

    __slots__ = ("_exact", "_folded", "folded_literal", "literal")

    def __init__(self, glob: str) -> None:
        self._exact = self._folded = None
        tokens = word_tokens(glob)
        characters = [token for token in tokens if isinstance(token, str)]
        self.literal = "".join(characters) if len(characters) == len(tokens) else None
        self.folded_literal = None if self.literal is None else fold(self.literal)
        if self.literal is None:
            self._exact = Glob(tokens)
            self._folded = self._exact.folded(glob, word_tokens)

    def matches(self, text: str) -> bool:
        return self._exact.matches(text) if self._exact else text == self.literal

    def matches_loosely(self, text: str, folded: str) -> bool:
        """Whether it matches as written or folded. Both are tried, because folding alters a range such as `[A-z]`."""
        if not self._exact:
            return folded == self.folded_literal
        return self._exact.matches(text) or (self._folded is not None and self._folded.matches(folded))


def word_tokens(glob: str) -> list[Token]:
    if _SPECIAL.isdisjoint(glob):
        return list(glob)
    return list(map(_token, re.findall(_PIECE, glob)))


def _token(piece: str) -> Token:
    if piece == "\\":
        raise InvalidGlob("it ends in a backslash")
    if piece[0] == "\\":
        return piece[1]
    return _character_class(piece) if piece[0] == "[" else _WILDCARDS.get(piece[0], piece)


def _character_class(piece: str) -> Characters:
    negated = piece[1:2] == "^"
    members = piece[1 + negated : -1]
    if not members:
        raise InvalidGlob("it has a `[` that is never closed" if piece == "[" else "it has empty brackets")
    ranges = []
    for escaped_low, plain_low, escaped_high, plain_high in re.findall(_MEMBER, members):
        low = escaped_low or plain_low
        if not low:
            raise InvalidGlob("it has a `-` in brackets that is not part of a range; write `\\-`")
        ranges.append((low, escaped_high or plain_high or low))
    return Characters(ranges, negated)
