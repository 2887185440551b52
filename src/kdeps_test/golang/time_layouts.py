"""Go's time layouts, which spell out one reference moment: Mon Jan 2 15:04:05 MST 2006."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from kdeps_test.errors import CannotRun

MAX_LAYOUT_LENGTH = 1_000

RFC3339 = "2006-01-02T15:04:05Z07:00"
RFC3339_NANO = "2006-01-02T15:04:05.999999999Z07:00"

MONTHS = (
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
)
WEEKDAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")

_ELEMENT = re.compile(
    r"(January|Jan(?![a-z])|Monday|Mon(?![a-z])|MST|0[1-6]|002|15|2006|[1-5]|_2(?!006)|__2|PM|pm"
    r"|[-Z]07(?:0000|:00:00|00|:00)?|[.,](?:0+|9+)(?![0-9]))"
)


class Fields(NamedTuple):
    """What a calendar and a clock show."""

    year: int
    month: int
    day: int
    hour: int
    minute: int
    second: int
    nanosecond: int
    weekday: int
    year_day: int
    zone: str
    offset: int


_WRITERS: dict[str, Callable[[Fields], str]] = {
    "2006": lambda at: f"{at.year:0{4 + (at.year < 0)}d}",
    "06": lambda at: f"{max(at.year, 0) % 100:02d}",
    "January": lambda at: MONTHS[at.month - 1],
    "Jan": lambda at: MONTHS[at.month - 1][:3],
    "1": lambda at: str(at.month),
    "01": lambda at: f"{at.month:02d}",
    "Monday": lambda at: WEEKDAYS[at.weekday],
    "Mon": lambda at: WEEKDAYS[at.weekday][:3],
    "2": lambda at: str(at.day),
    "_2": lambda at: f"{at.day:2d}",
    "02": lambda at: f"{at.day:02d}",
    "__2": lambda at: f"{at.year_day:3d}",
    "002": lambda at: f"{at.year_day:03d}",
    "15": lambda at: f"{at.hour:02d}",
    "3": lambda at: str(at.hour % 12 or 12),
    "03": lambda at: f"{at.hour % 12 or 12:02d}",
    "4": lambda at: str(at.minute),
    "04": lambda at: f"{at.minute:02d}",
    "5": lambda at: str(at.second),
    "05": lambda at: f"{at.second:02d}",
    "PM": lambda at: "PM" if at.hour >= 12 else "AM",
    "pm": lambda at: "pm" if at.hour >= 12 else "am",
    "MST": lambda at: at.zone or _write_offset(at.offset, "-0700"),
}


def split_layout(layout: str) -> list[str]:
    """Split a layout, so that plain text is at the even positions and the elements are between."""
    if len(layout) > MAX_LAYOUT_LENGTH:
        raise CannotRun(f"the layout of a date is past the limit of {MAX_LAYOUT_LENGTH:,} characters")
    return _ELEMENT.split(layout)


def format_fields(fields: Fields, layout: str) -> str:
    pieces = split_layout(layout)
    pieces[1::2] = [_write(element, fields) for element in pieces[1::2]]
    return "".join(pieces)


def _write(element: str, fields: Fields) -> str:
    if element in _WRITERS:
        return _WRITERS[element](fields)
    if element[0] in "-Z":
        return _write_offset(fields.offset, element)
    fraction = element[0] + f"{fields.nanosecond:09d}"[: len(element) - 1]
    return fraction if element[1] == "0" else fraction.rstrip("0").rstrip(".,")


def _write_offset(offset: int, element: str) -> str:
    if offset == 0 and element[0] == "Z":
        return "Z"
    size = abs(offset)
    parts = [f"{part:02d}" for part in (size // 3600, size // 60 % 60, size % 60)]
    wanted = len(element.replace(":", "")) // 2
    return ("-" if offset <= -60 else "+") + (":" if ":" in element else "").join(parts[:wanted])
