"""A piece of the workflow as an explanation shows it."""

from __future__ import annotations

_INDENT = "  "
_SHOWN_LINES = 4


def excerpt(source: str, offset: int | None = None) -> str:
    """The line that holds the offset, over a caret; without one, the first lines. No line is cut short."""
    if offset is None:
        lines = source.strip().split("\n")
        shown = lines if len(lines) <= _SHOWN_LINES else [*lines[:_SHOWN_LINES], "..."]
        return "\n".join(_INDENT + line for line in shown)
    offset = min(offset, len(source.rstrip()))
    before = source[:offset].rpartition("\n")[2].lstrip()
    line = before + source[offset:].partition("\n")[0]
    return f"{_INDENT}{line}\n{_INDENT}{' ' * len(before)}^".replace("\t", " ")
