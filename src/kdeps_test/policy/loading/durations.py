"""Durations as Go writes them, such as `1h30m`."""

from __future__ import annotations

import re

SECOND = 10**9
_UNITS = {"ns": 1, "us": 10**3, "\u00b5s": 10**3, "\u03bcs": 10**3, "ms": 10**6}
_UNITS |= {"s": SECOND, "m": 60 * SECOND, "h": 3600 * SECOND}
_PAIR = rf"(?=\.?[0-9])([0-9]*+)(?:\.([0-9]*+))?({'|'.join(_UNITS)})"


def nanoseconds(text: str) -> int | None:
    """None if the text is no duration, or one too long for 64 bits."""
    if not re.fullmatch(rf"[-+]?(?:0|(?:{_PAIR})+)", text):
        return None
    pairs = re.findall(_PAIR, text)
    total = sum(int(whole + fraction) * _UNITS[unit] // 10 ** len(fraction) for whole, fraction, unit in pairs)
    return None if total >= 2**63 else -total if text.startswith("-") else total
