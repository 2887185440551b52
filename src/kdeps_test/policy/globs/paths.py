"""File patterns: an anchor, then a glob in the dialect of Go's doublestar library."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Literal

from kdeps_test.policy.globs.automaton import (
    DOUBLE_STAR,
    NOT_SLASH,
    Characters,
    Fork,
    Glob,
    InvalidGlob,
    Jump,
    Star,
    Token,
)
from kdeps_test.policy.platforms.drives import drive_root, has_drive, starts_with_drive_letter, with_slashes

Anchor = Literal["root", "home", "workspace"]

# What follows each anchor in some forms of a path: `/w/a` is "/w/a" from the root and "/a" from the workspace `/w`.
Remainders = Mapping[Anchor, Iterable[str]]

_PIECE = re.compile(r"\[[!^]?+(?:\\.|[^\\\]])*+\]|\*\*|.", re.DOTALL)
_MEMBER = r"(?s)(?:\\(.)|(.))(?:-(?:\\(.)|(.)))?"
_SPECIAL = frozenset("*?[{}\\")
_WILDCARDS: dict[str, Token] = {"**": DOUBLE_STAR, "*": Star(NOT_SLASH), "?": NOT_SLASH}


class PathPattern:
    """A file pattern, ready to match. Making one raises `InvalidGlob`.

    `text` is the pattern with a Windows drive in canonical form, as it is on every system.
    A path can match only if it, or its folded form, holds one of the `clues`.
    """

    __slots__ = ("_exact", "_folded", "anchor", "clues", "text")

    def __init__(self, written: str) -> None:
        self.text = drive_root(written[0]) + with_slashes(written[2:]) if has_drive(written) else written
        self.anchor, glob = _split_anchor(self.text)
        tokens = path_tokens(glob)
        _check_segments(self.text)
        _check_opening_braces(self.text, tokens)
        self._exact = Glob(tokens)
        self._folded = self._exact.folded(glob, path_tokens)
        clues = self._exact.clues()
        if self._folded and self._folded is not self._exact:
            clues = clues + self._folded.clues()
        self.clues = tuple(set(clues))

    def forget(self) -> None:
        """Free the memory that makes later matches quicker."""
        self._exact.forget()
        if self._folded:
            self._folded.forget()

    def matches(self, exact: Remainders) -> bool:
        return any(map(self._exact.matches, exact[self.anchor]))

    def matches_loosely(self, exact: Remainders, folded: Remainders) -> bool:
        """Whether it matches as written or folded. Both are tried, because folding alters a range such as `[A-z]`."""
        if self._folded and any(map(self._folded.matches, folded[self.anchor])):
            return True
        was_tried = self._folded is self._exact and folded is exact
        return not was_tried and self.matches(exact)


def _split_anchor(text: str) -> tuple[Anchor, str]:
    if text.startswith(("/", "**/")):
        return "root", text
    if text == "~" or text.startswith("~/"):
        return "home", text[1:]
    if text.startswith("~"):
        raise InvalidGlob("it starts with `~`, but only `~` and `~/` name the home folder")
    if starts_with_drive_letter(text):
        raise InvalidGlob("it starts with a drive letter that no slash follows")
    return "workspace", f"/{text}"


def _check_segments(text: str) -> None:
    if text.endswith("/"):
        raise InvalidGlob("it ends in `/`; end it in `/**` to cover a folder and all in it")
    for segment in text.removeprefix("/").split("/"):
        if not segment:
            raise InvalidGlob("it has an empty segment, so it can never match a path")
        if segment in (".", ".."):
            raise InvalidGlob(f"it has a `{segment}` segment, so it can never match a path")


def _check_opening_braces(text: str, tokens: list[Token]) -> None:
    """Refuse an anchor inside leading braces, since the anchor is chosen before braces are read."""
    pending = [1] if text.startswith("{") else []
    while pending:
        start = pending.pop()
        first = tokens[start]
        if isinstance(first, Fork):
            pending += first.targets
            continue
        beginning = "".join(map(_outline, tokens[start : start + 2]))
        if beginning.startswith(("~", "/", "**/")) or starts_with_drive_letter(beginning):
            raise InvalidGlob(
                "it opens with braces that hold an anchor such as `~/` or `**/`; "
                "write each alternative as a pattern of its own"
            )


def _outline(token: Token) -> str:
    """A token as text, with `?` for all that is neither a character nor `**`."""
    if isinstance(token, str):
        return token
    return "**" if token is DOUBLE_STAR else "?"


def path_tokens(glob: str) -> list[Token]:
    if _SPECIAL.isdisjoint(glob):
        return list(glob)
    tokens: list[Token] = []
    open_forks: list[Fork] = []
    for piece in _PIECE.findall(glob):
        if piece == "\\":
            raise InvalidGlob("it has a backslash; separate folders with `/`, and write `[*]` for a literal star")
        if piece == "{":
            open_forks.append(Fork(len(tokens) + 1))
            tokens.append(open_forks[-1])
        elif piece == "," and open_forks:
            tokens.append(Jump(open_forks[-1]))
            open_forks[-1].targets.append(len(tokens))
        elif piece == "}":
            if not open_forks:
                raise InvalidGlob("it has a `}` that closes nothing")
            tokens.append(Jump(open_forks[-1]))
            open_forks.pop().end = len(tokens)
        else:
            tokens.append(_character_class(piece) if piece[0] == "[" else _WILDCARDS.get(piece, piece))
    if open_forks:
        raise InvalidGlob("it has a `{` that is never closed")
    return tokens


def _character_class(piece: str) -> Characters:
    negated = piece[1:2] in ("!", "^")
    members = piece[1 + negated : -1]
    if not members:
        raise InvalidGlob("it has a `[` that is never closed" if piece == "[" else "it has empty brackets")
    ranges = []
    for escaped_low, plain_low, escaped_high, plain_high in re.findall(_MEMBER, members):
        low = escaped_low or plain_low
        ranges.append((low, max(low, escaped_high or plain_high)))  # a backward range still holds its first member
    return Characters(ranges, negated)
