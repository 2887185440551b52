"""What each database's module provides: a class `Connection(address, portable, runtime)` of this shape."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple, Protocol

from kdeps_test.errors import CannotRun, ResourceError
from kdeps_test.golang.durations import HOUR, MINUTE, SECOND
from kdeps_test.golang.times import UTC, Time, Zone, fixed_zone

Row = dict[str, Any]
CONNECT_TIMEOUT_SECONDS = 10
MAX_RESULT_BYTES = 64 * 2**20
_BYTES_PER_VALUE = 16  # beside its text, so that a flood of numbers counts too
ZERO_TIME = Time.on_date(1, 1, 1)

_TIME = re.compile(
    r"(\d{4})-(\d\d)-(\d\d)(?:[ T](\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?(?:([+-])(\d\d)(?::(\d\d))?)?)?)?", re.ASCII
)


class RowsChanged(NamedTuple):
    rows: int
    last_id: int


class Unreachable(Exception):
    """The database cannot be reached, refuses us, or has gone away. `cause` is in the Go driver's words."""

    def __init__(self, cause: str, host: str = "", help: str = "", step: str = "ping") -> None:
        super().__init__(cause)
        self.cause = cause
        self.host = host
        self.help = help
        self.step = step  # `open` for an address that the driver cannot read
        self.connected_before = False


class LateFailure(ResourceError):
    """A query that compiled, and failed while its rows were being read."""


class Connection(Protocol):
    """An open connection to a database.

    It commits each statement unless told `BEGIN`. A failed statement is a `ResourceError` in the driver's words.
    """

    def query(self, text: str, parameters: list[Any], limit: int) -> list[Row]: ...

    def execute(self, text: str, parameters: list[Any]) -> RowsChanged: ...

    def interrupt(self) -> None:
        """Stop the running statement, from another thread."""

    def close(self) -> None: ...


def too_large() -> CannotRun:
    message = f"the query gave more than the limit of {MAX_RESULT_BYTES >> 20} MiB for a result"
    return CannotRun(message, help="select less, or lower `maxRows`")


def collect(records: Iterable[Sequence[Any]], limit: int) -> list[Sequence[Any]]:
    """The first `limit` records. Raises `CannotRun` as soon as they pass `MAX_RESULT_BYTES`."""
    kept, size = [], 0
    for record in islice(records, limit):
        size += sum(_BYTES_PER_VALUE + (len(value) if isinstance(value, str | bytes) else 0) for value in record)
        if size > MAX_RESULT_BYTES:
            raise too_large()
        kept.append(record)
    return kept


def read_time(text: str, zone: Zone = UTC) -> Time | None:
    """A date or timestamp as databases write them. It is in `zone` unless it has an offset."""
    if not (parts := _TIME.fullmatch(text)):
        return None
    year, month, day, hour, minute, second, fraction, sign, hours, minutes = parts.groups("0")
    try:
        datetime(int(year) or 400, int(month), int(day), int(hour), int(minute), int(second))  # Go has a year 0
    except ValueError:
        return None
    if offset := int(f"{sign}{int(hours) * 3600 + int(minutes) * 60}"):
        zone = fixed_zone("", offset)
    clock = int(hour) * HOUR + int(minute) * MINUTE + int(second) * SECOND + int(fraction[:9].ljust(9, "0"))
    return Time.on_date(int(year), int(month), int(day), clock, zone)
