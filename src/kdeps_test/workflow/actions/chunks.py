"""Cutting a text into overlapping chunks at its coarsest boundary, as LangChain's recursive splitter does."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import groupby

_BOUNDARIES = ("\n\n", "\n", " ", "")


def split(text: str, size: int, overlap: int) -> Iterator[str]:
    boundary = next(boundary for boundary in _BOUNDARIES if boundary in text)
    parts = text.split(boundary) if boundary else text
    for short, pieces in groupby(parts, key=lambda piece: len(piece) < size):
        if short:
            yield from filter(None, map(str.strip, _pack(pieces, boundary, size, overlap)))
        elif boundary:
            for piece in pieces:
                yield from split(piece, size, overlap)
        else:
            yield from pieces


def _pack(pieces: Iterable[str], boundary: str, size: int, overlap: int) -> Iterator[str]:
    """Slide a window over the pieces; each chunk starts with as much of the last as `overlap` allows."""
    window: deque[str] = deque()
    gap = len(boundary)
    length = -gap  # of the window's pieces, joined
    for piece in pieces:
        if window and length + gap + len(piece) > size:
            yield boundary.join(window)
            while length > overlap or (len(window) > 1 and length + gap + len(piece) > size):
                length -= len(window.popleft()) + gap
            # A last piece is measured without its boundary, so a chunk can pass the size by that much.
            if window and length + len(piece) > size:
                length -= len(window.popleft()) + gap
        window.append(piece)
        length += gap + len(piece)
    yield boundary.join(window)
