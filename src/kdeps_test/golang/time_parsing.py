"""Reading a time by one of Go's layouts."""

from __future__ import annotations

import re

from kdeps_test.golang.durations import SECOND, quote_bytes
from kdeps_test.golang.time_layouts import MONTHS, WEEKDAYS, split_layout
from kdeps_test.golang.times import LOCAL, UTC, Time, Zone, fixed_zone

# An element of a layout: the field that it sets, and the text that it takes.
_NUMBERS = {
    "2006": ("year", r"\d{4}"),
    "06": ("year", r"[\d+-]\d"),
    "1": ("month", r"\d\d?"),
    "01": ("month", r"\d\d"),
    "2": ("day", r"\d\d?"),
    "_2": ("day", r" ?\d\d?"),
    "02": ("day", r"\d\d"),
    "__2": ("year_day", r" {0,2}\d{1,3}"),
    "002": ("year_day", r"\d{3}"),
    "15": ("hour", r"\d\d?"),
    "3": ("hour", r"\d\d?"),
    "03": ("hour", r"\d\d"),
    "4": ("minute", r"\d\d?"),
    "04": ("minute", r"\d\d"),
    "5": ("second", r"\d\d?"),
    "05": ("second", r"\d\d"),
}
_RANGES = {"month": range(1, 13), "hour": range(24), "minute": range(60), "second": range(60)}
_HALF_DAY_HOURS = range(13)
_NAMES = {
    "January": ("month", MONTHS),
    "Jan": ("month", tuple(name[:3] for name in MONTHS)),
    "Monday": ("weekday", WEEKDAYS),
    "Mon": ("weekday", tuple(name[:3] for name in WEEKDAYS)),
}
_SIGNED_HOURS = r"[+-]0*(?:2[0-3]|1?\d)(?!\d)"
_ZONE_NAME = rf"UTC|ChST|MeST|GMT(?:{_SIGNED_HOURS})?|(?=...){_SIGNED_HOURS}|(?:[A-Z]{{3,4}}T|WITA|[A-Z]{{3}})(?![A-Z])"


def parse_time(layout: str, text: str, zone: Zone | None = None) -> Time:
    """`time.Parse`, or with a zone `time.ParseInLocation`; raises `ValueError` with Go's text."""
    reader = _Reader(layout, text)
    pieces = split_layout(layout)
    for position, piece in enumerate(pieces):
        if position % 2:
            reader.read_element(piece, following="".join(pieces[position + 2 : position + 3]))
        else:
            for part in re.findall(r"(?s) +|.", piece):
                reader.take(r" +|\Z" if part[0] == " " else re.escape(part), piece)
    if reader.rest:
        raise reader.fault(f"extra text: {quote_bytes(reader.rest)}")
    return reader.placed(zone or UTC, zone or LOCAL)


class _Reader:
    def __init__(self, layout: str, text: str) -> None:
        self.layout = layout
        self.text = text
        self.rest = text
        self.found: dict[str, int] = {}
        self.zone_name = ""

    def fault(self, reason: str) -> ValueError:
        return ValueError(f"parsing time {quote_bytes(self.text)}: {reason}")

    def take(self, pattern: str, element: str) -> str:
        match = re.match(pattern, self.rest, re.ASCII)
        if match is None:
            text, layout, rest, element = map(quote_bytes, (self.text, self.layout, self.rest, element))
            raise ValueError(f"parsing time {text} as {layout}: cannot parse {rest} as {element}")
        self.rest = self.rest[match.end() :]
        return match[0]

    def read_element(self, element: str, following: str) -> None:
        if element in _NUMBERS:
            self.read_number(element)
            if _NUMBERS[element][0] == "second" and not following.startswith((".", ",")):
                self.read_fraction(".9")
        elif element in _NAMES:
            field, names = _NAMES[element]
            self.found[field] = names.index(self.take("(?i)" + "|".join(names), element).title()) + 1
        elif element in ("PM", "pm"):
            self.found["afternoon"] = self.take("[AP]M" if element == "PM" else "[ap]m", element) == element
        elif element == "MST":
            self.zone_name = self.take(_ZONE_NAME, element)
        elif element[0] in "-Z":
            self.read_offset(element)
        else:
            self.read_fraction(element)

    def read_number(self, element: str) -> None:
        field, pattern = _NUMBERS[element]
        number = int(self.take(pattern, element))
        allowed = _HALF_DAY_HOURS if element in ("3", "03") else _RANGES.get(field)
        if allowed and number not in allowed:
            raise self.fault(f"{field} out of range")
        if element == "06":  # a year without its century
            number += 1900 if number >= 69 else 2000
        self.found[field] = number

    def read_fraction(self, element: str) -> None:
        pattern = rf"[.,]\d{{{len(element) - 1}}}" if element[1] == "0" else r"(?:[.,]\d+)?"
        if fraction := self.take(pattern, element):
            self.found["nanosecond"] = int(fraction[1:10].ljust(9, "0"))

    def read_offset(self, element: str) -> None:
        pattern = "[+-]" + re.sub(r"\d", r"\\d", element[1:])
        written = self.take(f"Z|{pattern}" if element[0] == "Z" else pattern, element)
        if written == "Z":
            self.zone_name = "UTC"
            return
        hours, minutes, seconds = (*map(int, re.findall(r"\d\d", written)), 0, 0)[:3]
        for name, excess in (("second", seconds > 60), ("minute", minutes > 60), ("hour", hours > 24)):
            if excess:
                raise self.fault(f"time zone offset {name} out of range")
        self.found["offset"] = (hours * 3600 + minutes * 60 + seconds) * (-1 if written[0] == "-" else 1)

    def date(self) -> tuple[int, int, int]:
        found = self.found
        year, month, day = found.get("year", 0), found.get("month", 1), found.get("day", 1)
        if "year_day" in found:
            counted = Time.on_date(year, 1, found["year_day"]).fields()
            if counted.year != year:
                raise self.fault("day-of-year out of range")
            for name, value in (("month", counted.month), ("day", counted.day)):
                if found.get(name, value) != value:
                    raise self.fault(f"day-of-year does not match {name}")
            return year, counted.month, counted.day
        if Time.on_date(year, month, day).fields().day != day:
            raise self.fault("day out of range")
        return year, month, day

    def since_midnight(self) -> int:
        hour, minute, second, nanosecond = (
            self.found.get(name, 0) for name in ("hour", "minute", "second", "nanosecond")
        )
        if "afternoon" in self.found and hour <= 12:
            hour = hour % 12 + 12 * self.found["afternoon"]
        return (hour * 3600 + minute * 60 + second) * SECOND + nanosecond

    def placed(self, default: Zone, local: Zone) -> Time:
        """The instant, shown in the local zone if the written offset or name is one of that zone's."""
        name, date = self.zone_name, self.date()
        if not name and "offset" not in self.found:
            return Time.on_date(*date, self.since_midnight(), default)
        shown = Time.on_date(*date, self.since_midnight())
        if name == "UTC":
            return shown
        if "offset" in self.found:
            offset = self.found["offset"]
            instant = Time(shown.nanoseconds - offset * SECOND, local)
            is_local = instant.offset.seconds == offset and name in ("", instant.offset.abbreviation)
            return instant if is_local else Time(instant.nanoseconds, fixed_zone(name, offset))
        for unix in (shown.unix, *(Time.on_date(2020, month, 1).unix for month in (1, 7))):
            if (known := local.offset_at(unix)).abbreviation == name:
                return Time(shown.nanoseconds - known.seconds * SECOND, local)
        hours = int(name[3:] or 0) if name.startswith("GMT") else 0
        return Time(shown.nanoseconds, fixed_zone(name, hours * 3600))
