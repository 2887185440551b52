"""The lines in which two large values differ."""

from __future__ import annotations

import json
import re
from itertools import zip_longest

LARGE = 160  # characters; a longer value cannot be compared with another at a glance
_CONTEXT_LINES = 2
_MOST_COMPARED = 500  # lines of each side, since the comparison's cost grows with their square
_MOST_SHOWN = 40
_LONGEST_LINE = 300  # characters
_BEFORE_THE_DIFFERENCE = 40  # characters that are kept of a longer line


def is_large(value: str | None) -> bool:
    return value is not None and (len(value) > LARGE or "\n" in value.rstrip("\n"))


def diff(old: str, new: str) -> str:
    """Lines that start with `- `, `+ ` or two spaces, and `...` for what is left out. Empty if none differs."""
    old_lines, new_lines = _lines(old), _lines(new)
    if old_lines == new_lines:
        return ""
    start = max(0, _first_difference(old_lines, new_lines) - _CONTEXT_LINES)
    end = start + _MOST_COMPARED
    is_partial = max(len(old_lines), len(new_lines)) > end
    old_lines, new_lines = old_lines[start:end], new_lines[start:end]
    from difflib import SequenceMatcher  # noqa: PLC0415 - only a failure needs it

    shown = ["..."] if start else []
    for hunk in SequenceMatcher(None, old_lines, new_lines).get_grouped_opcodes(_CONTEXT_LINES):
        for tag, old_start, old_end, new_start, new_end in hunk:
            removed, added = old_lines[old_start:old_end], new_lines[new_start:new_end]
            if tag == "equal":
                shown += [f"  {_window(line, line)}" for line in removed]
            else:
                shown += _marked("-", removed, added) + _marked("+", added, removed)
        if old_end < len(old_lines):
            shown.append("...")
    if len(shown) > _MOST_SHOWN or is_partial:
        shown = [*shown[:_MOST_SHOWN], "(the rest is not shown)"]
    return "\n".join(shown)


def _lines(value: str) -> list[str]:
    """JSON has a line for each member, and a long line of text has one for each sentence."""
    if value.lstrip().startswith(("{", "[")):
        try:
            return json.dumps(json.loads(value), indent=2, sort_keys=True, ensure_ascii=False).split("\n")
        except (ValueError, RecursionError):
            pass
    if not value:
        return []
    lines: list[str] = []
    for line in value.split("\n"):
        lines += re.split(r"(?<=[.!?]) ", line) if len(line) > LARGE else [line]
    return lines


def _marked(mark: str, lines: list[str], counterparts: list[str]) -> list[str]:
    pairs = zip_longest(lines, counterparts[: len(lines)], fillvalue="")
    return [f"{mark} {_window(line, counterpart)}" for line, counterpart in pairs]


def _window(line: str, counterpart: str) -> str:
    """The part of a long line in which it first differs from its counterpart."""
    if len(line) <= _LONGEST_LINE:
        return line
    start = max(0, _first_difference(line, counterpart) - _BEFORE_THE_DIFFERENCE)
    opening = "..." if start else ""
    closing = "..." if start + _LONGEST_LINE < len(line) else ""
    return opening + line[start : start + _LONGEST_LINE] + closing


def _first_difference(one: str | list[str], other: str | list[str]) -> int:
    return next((position for position, pair in enumerate(zip_longest(one, other)) if pair[0] != pair[1]), 0)
