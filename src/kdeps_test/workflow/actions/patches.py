"""Applying a unified diff as kdeps does."""

from __future__ import annotations

import re
from collections import deque

from kdeps_test.errors import ResourceError
from kdeps_test.golang.printing import quote

_HUNK = re.compile(r"^(@@.*)((?:\n(?!@@|---|\+\+\+).*)*)", re.MULTILINE)
_HEADER = re.compile(r"@@ +-(\d{1,18})(?:,\d+ +\+\d+,\d+| +\+\d+) +@@")


def apply(original: str, patch: str, *, strict: bool) -> str:
    """The patched text.

    Unless it is `strict`, removed lines are not compared, and a hunk's line number counts from the end of the hunk
    before it.
    """
    hunks = _HUNK.findall(patch)
    if not hunks:
        raise ResourceError("no valid hunks found in patch")
    unread = deque(original.removesuffix("\n").split("\n"))
    length = len(unread)
    written: list[str] = []
    for header, body in hunks:
        start = _HEADER.match(header)
        if not start:
            raise ResourceError(f"invalid hunk header: {header}")
        passed = length - len(unread) if strict else 0
        written += (unread.popleft() for _ in range(min(int(start[1]) - 1 - passed, len(unread))))
        for line in body.split("\n"):
            _apply_line(line[:1], line[1:], unread, written, strict)
    return "\n".join([*written, *unread]) + ("\n" if original.endswith("\n") else "")


def _apply_line(sign: str, text: str, unread: deque[str], written: list[str], strict: bool) -> None:
    if sign in (" ", "-"):
        if not unread:
            raise ResourceError(f"patch {'removal' if sign == '-' else 'context line'} out of range: {quote(text)}")
        found = unread.popleft()
        if (sign == " " or strict) and found != text:
            raise ResourceError(f"patch context mismatch: expected {quote(text)}, got {quote(found)}")
    if sign in (" ", "+"):
        written.append(text)
