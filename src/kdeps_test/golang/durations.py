"""Go's durations: a count of nanoseconds, written like `1h30m`."""

from __future__ import annotations

import re

from kdeps_test.golang.numbers import MAX_INT, quotient, remainder
from kdeps_test.golang.values import to_bytes

MICROSECOND = 1000
MILLISECOND = 1000 * MICROSECOND
SECOND = 1000 * MILLISECOND
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE

_UNITS = {
    "ns": 1,
    "us": MICROSECOND,
    "\N{MICRO SIGN}s": MICROSECOND,
    "\N{GREEK SMALL LETTER MU}s": MICROSECOND,
    "ms": MILLISECOND,
    "s": SECOND,
    "m": MINUTE,
    "h": HOUR,
}
_TERM = re.compile(r"([0-9]*)(?:\.([0-9]*))?([^0-9.]*)")
_INT_DIGITS = 19


class Duration(int):
    """Go's `time.Duration`, in nanoseconds. `str` gives Go's notation."""

    go_type = "time.Duration"

    @property
    def seconds(self) -> float:
        return self.counted_in(SECOND)

    def counted_in(self, unit: int) -> float:
        return quotient(self, unit) + remainder(self, unit) / unit

    def __str__(self) -> str:
        sign, size = "-" if self < 0 else "", abs(self)
        for name, unit in (("ns", 1), ("\N{MICRO SIGN}s", MICROSECOND), ("ms", MILLISECOND)):
            if 0 < size < 1000 * unit:
                return sign + _decimal(size, unit) + name
        hours = f"{size // HOUR}h" if size >= HOUR else ""
        minutes = f"{size % HOUR // MINUTE}m" if size >= MINUTE else ""
        return f"{sign}{hours}{minutes}{_decimal(size % MINUTE, SECOND)}s"


def _decimal(size: int, unit: int) -> str:
    return f"{size // unit}.{str(unit + size % unit)[1:].rstrip('0')}".rstrip(".")


def parse_duration(text: str) -> Duration:
    """`time.ParseDuration`; raises `ValueError` with Go's text."""
    negative = text.startswith("-")
    terms = text[1:] if text.startswith(("-", "+")) else text
    if terms == "0":
        return Duration(0)
    total = sum(_read_term(match, text) for match in _TERM.finditer(terms) if match[0])
    if not terms or total > MAX_INT + negative:
        raise ValueError(f"time: invalid duration {quote_bytes(text)}")
    return Duration(-total if negative else total)


def _read_term(match: re.Match[str], text: str) -> int:
    whole, fraction, name = match.groups("")
    if not (whole or fraction) or len(whole.lstrip("0")) > _INT_DIGITS:
        raise ValueError(f"time: invalid duration {quote_bytes(text)}")
    if not name:
        raise ValueError(f"time: missing unit in duration {quote_bytes(text)}")
    if name not in _UNITS:
        raise ValueError(f"time: unknown unit {quote_bytes(name)} in duration {quote_bytes(text)}")
    unit, fraction = _UNITS[name], fraction[: _INT_DIGITS - 1]
    return int(whole.lstrip("0") or 0) * unit + int(int(fraction or 0) * (unit / 10 ** len(fraction)))


def quote_bytes(text: str) -> str:
    """Quote a text as the errors of Go's time package do, with every byte outside ASCII escaped."""
    escapes = {byte: f"\\x{byte:02x}" for byte in (*range(0x20), *range(0x80, 0x100))}
    return '"' + to_bytes(text).decode("latin-1").translate(escapes | {ord("\\"): r"\\", ord('"'): r"\""}) + '"'
