"""Go's instants and time zones: nanoseconds, any year, and fields that roll over."""

from __future__ import annotations

import datetime
import os
import time
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from kdeps_test.golang.durations import SECOND
from kdeps_test.golang.json import JsonError
from kdeps_test.golang.time_layouts import RFC3339_NANO, Fields, format_fields

_DAY = 86_400
_EPOCH_ORDINAL = datetime.date(1970, 1, 1).toordinal()
# The calendar repeats after 400 years, which brings any year within the reach of `datetime`.
_CYCLE_YEARS = 400
_CYCLE_DAYS = 146_097
_CYCLE_SECONDS = _CYCLE_DAYS * _DAY


class Offset(NamedTuple):
    abbreviation: str
    seconds: int
    is_summer: bool = False


class Zone:
    """A `*time.Location`."""

    go_type = "*time.Location"

    def __init__(self, name: str, offset_at: Callable[[int], Offset]) -> None:
        self.name = name
        self._offset_at = offset_at

    def offset_at(self, unix: int) -> Offset:
        if not -_CYCLE_SECONDS < unix < 2 * _CYCLE_SECONDS:
            unix = -_CYCLE_SECONDS if unix < 0 else unix % _CYCLE_SECONDS + _CYCLE_SECONDS
        return self._offset_at(unix)

    def __str__(self) -> str:
        return (os.environ.get("TZ", self.name) or UTC.name) if self is LOCAL else self.name

    def to_json(self) -> str:
        return "{}"


def fixed_zone(name: str, seconds: int) -> Zone:
    return Zone(name, lambda _: Offset(name, seconds))


def _local_offset(unix: int) -> Offset:
    local = time.localtime(unix)
    return Offset(local.tm_zone, local.tm_gmtoff, local.tm_isdst > 0)


UTC = fixed_zone("UTC", 0)
LOCAL = Zone("Local", _local_offset)


@lru_cache(maxsize=64)
def load_zone(name: str) -> Zone:
    """`time.LoadLocation`; raises `ValueError` with Go's text."""
    import zoneinfo  # noqa: PLC0415 - few workflows name a time zone

    if name in ("", "UTC", "Local"):
        return LOCAL if name == "Local" else UTC
    if ".." in name or name.startswith(("/", "\\")):
        raise ValueError("time: invalid location name")
    try:
        rules = zoneinfo.ZoneInfo(name)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f"unknown time zone {name}") from None

    def offset_at(unix: int) -> Offset:
        local = datetime.datetime.fromtimestamp(unix, rules)
        ahead = local.utcoffset() or datetime.timedelta()
        return Offset(local.tzname() or "", int(ahead.total_seconds()), bool(local.dst()))

    return Zone(name, offset_at)


class Time:
    """An instant, in nanoseconds since 1970, and the zone in which it is shown."""

    __slots__ = ("nanoseconds", "zone")
    go_type = "time.Time"

    def __init__(self, nanoseconds: int, zone: Zone = UTC) -> None:
        self.nanoseconds = nanoseconds
        self.zone = zone

    @classmethod
    def now(cls, zone: Zone = LOCAL) -> Time:
        return cls(time.time_ns(), zone)

    @classmethod
    def on_date(cls, year: int, month: int, day: int, since_midnight: int = 0, zone: Zone = UTC) -> Time:
        """The instant at which the zone's clocks show this date and time of day. January 32 is February 1."""
        years, month_index = divmod(month - 1, 12)
        cycles, year_index = divmod(year + years - 1, _CYCLE_YEARS)
        first = datetime.date(year_index + 1, month_index + 1, 1).toordinal() + cycles * _CYCLE_DAYS
        shown = (first + day - 1 - _EPOCH_ORDINAL) * _DAY * SECOND + since_midnight
        estimate = shown // SECOND - zone.offset_at(shown // SECOND).seconds
        return cls(shown - zone.offset_at(estimate).seconds * SECOND, zone)

    @property
    def unix(self) -> int:
        return self.nanoseconds // SECOND

    @property
    def offset(self) -> Offset:
        return self.zone.offset_at(self.unix)

    def fields(self) -> Fields:
        offset = self.offset
        days, seconds = divmod(self.unix + offset.seconds, _DAY)
        cycles, day_index = divmod(days + _EPOCH_ORDINAL - 1, _CYCLE_DAYS)
        date = datetime.date.fromordinal(day_index + 1)
        return Fields(
            year=date.year + cycles * _CYCLE_YEARS,
            month=date.month,
            day=date.day,
            hour=seconds // 3600,
            minute=seconds // 60 % 60,
            second=seconds % 60,
            nanosecond=self.nanoseconds % SECOND,
            weekday=date.isoweekday() % 7,
            year_day=date.timetuple().tm_yday,
            zone=offset.abbreviation,
            offset=offset.seconds,
        )

    def format(self, layout: str = RFC3339_NANO) -> str:
        return format_fields(self.fields(), layout)

    def __str__(self) -> str:
        return self.format("2006-01-02 15:04:05.999999999 -0700 MST")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Time) and self.nanoseconds == other.nanoseconds

    def __hash__(self) -> int:
        return hash(self.nanoseconds)

    def to_json(self) -> str:
        fields = self.fields()
        prefix = "json: error calling MarshalJSON for type time.Time: Time.MarshalJSON:"
        if not 0 <= fields.year <= 9999:
            raise JsonError(f"{prefix} year outside of range [0,9999]")
        if abs(fields.offset) >= _DAY:
            raise JsonError(f"{prefix} timezone hour outside of range [0,23]")
        return f'"{format_fields(fields, RFC3339_NANO)}"'


ZERO_TIME = Time.on_date(1, 1, 1)
