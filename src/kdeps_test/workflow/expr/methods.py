"""The methods of Go's dates, durations, months, weekdays and time zones."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from kdeps_test.errors import NotBuilt
from kdeps_test.golang.durations import HOUR, MICROSECOND, MILLISECOND, MINUTE, SECOND, Duration
from kdeps_test.golang.json import JsonError
from kdeps_test.golang.numbers import MAX_INT, MIN_INT, quotient, remainder, wrap
from kdeps_test.golang.printing import quote, type_name
from kdeps_test.golang.times import LOCAL, UTC, ZERO_TIME, Time, Zone
from kdeps_test.golang.values import Int64, to_bytes, to_text
from kdeps_test.workflow.expr.errors import Fault
from kdeps_test.workflow.expr.limits import MAX_DATE_SHIFT, past_limit
from kdeps_test.workflow.expr.operators import add, subtract
from kdeps_test.workflow.expr.scope import STRING, Function, Signature
from kdeps_test.workflow.expr.values import Month, Weekday

TIME = Time.go_type
DURATION = Duration.go_type
ZONE = Zone.go_type
BYTES = "[]uint8"

# They give three results, which the checker refuses; on a value of unknown type they give the first.
THREE_RESULTS = ("Clock", "Date")


def bound_method(owner: Any, name: str) -> Function | None:
    method = methods_of(type_name(owner)).get(name)
    return method and Function(method.signature, partial(method.call, owner))


@cache
def methods_of(go_type: str) -> dict[str, Function]:
    """The methods of a Go type, by name. Each takes its owner as its first argument."""
    if go_type not in (TIME, DURATION, ZONE, Month.go_type, Weekday.go_type):
        return {}
    common = {"String": _method(STRING, str)}
    if go_type == TIME:
        return _time_methods() | common
    if go_type == DURATION:
        return _duration_methods() | common
    return common


def _method(result: str, call: Callable[..., Any], *parameters: str) -> Function:
    return Function(Signature(parameters, result=result), call)


def _field(name: str, kind: type[int] = int) -> Function:
    return _method(type_name(kind()), lambda time: kind(getattr(time.fields(), name)))


def _since_epoch(unit: int) -> Function:
    return _method("int64", lambda time: Int64(wrap(time.nanoseconds // unit)))


def _unsupported(name: str, result: str, *parameters: str) -> Function:
    def refuse(*_: Any) -> Any:
        raise NotBuilt(f"the date method {name} is not supported")

    return _method(result, refuse, *parameters)


def _time_methods() -> dict[str, Function]:
    return {
        **{name: _field(name.lower()) for name in ("Year", "Day", "Hour", "Minute", "Second", "Nanosecond")},
        "Month": _field("month", Month),
        "Weekday": _field("weekday", Weekday),
        "YearDay": _field("year_day"),
        "Date": _field("year"),
        "Clock": _field("hour"),
        "ISOWeek": _method("int", _iso_year),
        "Unix": _since_epoch(SECOND),
        "UnixMilli": _since_epoch(MILLISECOND),
        "UnixMicro": _since_epoch(MICROSECOND),
        "UnixNano": _since_epoch(1),
        "Add": _method(TIME, add, DURATION),
        "AddDate": _method(TIME, _add_date, "int", "int", "int"),
        "Sub": _method(DURATION, subtract, TIME),
        "After": _method("bool", lambda time, other: _compare(time, other) > 0, TIME),
        "Before": _method("bool", lambda time, other: _compare(time, other) < 0, TIME),
        "Equal": _method("bool", lambda time, other: time == other, TIME),
        "Compare": _method("int", _compare, TIME),
        "IsZero": _method("bool", lambda time: time == ZERO_TIME),
        "IsDST": _method("bool", lambda time: time.offset.is_summer),
        "Round": _method(TIME, partial(_round_time, to_nearest=True), DURATION),
        "Truncate": _method(TIME, partial(_round_time, to_nearest=False), DURATION),
        "In": _method(TIME, _in_zone, ZONE),
        "UTC": _method(TIME, lambda time: _in_zone(time, UTC)),
        "Local": _method(TIME, lambda time: _in_zone(time, LOCAL)),
        "Location": _method(ZONE, lambda time: time.zone),
        "Zone": _method(STRING, lambda time: time.offset.abbreviation),
        "Format": _method(STRING, Time.format, STRING),
        "GoString": _method(STRING, _as_go_source),
        "MarshalJSON": _method(BYTES, _marshal),
        "MarshalText": _method(BYTES, lambda time: _marshal(time)[1:-1]),
        "AppendText": _method(BYTES, lambda time, start: start + _marshal(time)[1:-1], BYTES),
        "AppendFormat": _method(BYTES, _append_format, BYTES, STRING),
        "AppendBinary": _unsupported("AppendBinary", BYTES, BYTES),
        "MarshalBinary": _unsupported("MarshalBinary", BYTES),
        "GobEncode": _unsupported("GobEncode", BYTES),
        "ZoneBounds": _unsupported("ZoneBounds", TIME),
    }


def _compare(time: Time, other: Time) -> int:
    return (time.nanoseconds > other.nanoseconds) - (time.nanoseconds < other.nanoseconds)


def _add_date(time: Time, years: int, months: int, days: int) -> Time:
    if max(abs(years), abs(months), abs(days)) > MAX_DATE_SHIFT:
        raise past_limit("an argument of AddDate", MAX_DATE_SHIFT, "units")
    at = time.fields()
    since_midnight = at.hour * HOUR + at.minute * MINUTE + at.second * SECOND + at.nanosecond
    return Time.on_date(at.year + years, at.month + months, at.day + days, since_midnight, time.zone)


def _iso_year(time: Time) -> int:
    at = time.fields()
    thursday = at.day + 4 - (at.weekday or 7)
    return Time.on_date(at.year, at.month, thursday).fields().year


def _round_time(time: Time, unit: Duration, to_nearest: bool) -> Time:
    excess = (time.nanoseconds - ZERO_TIME.nanoseconds) % unit if unit > 0 else 0
    goes_up = to_nearest and 2 * excess >= unit > 0
    return Time(time.nanoseconds - excess + (unit if goes_up else 0), time.zone)


def _in_zone(time: Time, zone: Zone | None) -> Time:
    if zone is None:
        raise Fault("time: missing Location in call to Time.In", "In needs a zone, such as timezone('Europe/Oslo')")
    return Time(time.nanoseconds, zone)


def _as_go_source(time: Time) -> str:
    at = time.fields()
    zone = time.zone.name if time.zone in (UTC, LOCAL) else f"Location({quote(time.zone.name)})"
    clock = f"{at.hour}, {at.minute}, {at.second}, {at.nanosecond}"
    return f"time.Date({at.year}, time.{Month(at.month)}, {at.day}, {clock}, time.{zone})"


def _marshal(time: Time) -> bytes:
    try:
        return to_bytes(time.to_json())
    except JsonError as error:
        raise Fault(str(error).partition("time.Time: ")[2]) from None


def _append_format(time: Time, start: bytes, layout: str) -> bytes:
    return to_bytes(to_text(start) + time.format(layout))


def _duration_methods() -> dict[str, Function]:
    fractional = {"Hours": HOUR, "Minutes": MINUTE, "Seconds": SECOND}
    whole = {"Milliseconds": MILLISECOND, "Microseconds": MICROSECOND, "Nanoseconds": 1}
    return {
        **{name: _method("float64", partial(Duration.counted_in, unit=unit)) for name, unit in fractional.items()},
        **{name: _method("int64", partial(_whole_units, unit=unit)) for name, unit in whole.items()},
        "Abs": _method(DURATION, lambda span: Duration(min(abs(span), MAX_INT))),
        "Round": _method(DURATION, _round_duration, DURATION),
        "Truncate": _method(DURATION, _truncate_duration, DURATION),
    }


def _whole_units(span: Duration, unit: int) -> Int64:
    return Int64(quotient(span, unit))


def _truncate_duration(span: Duration, unit: Duration) -> Duration:
    return Duration(span - remainder(span, unit)) if unit > 0 else span


def _round_duration(span: Duration, unit: Duration) -> Duration:
    if unit <= 0:
        return span
    size = (2 * abs(span) + unit) // (2 * unit) * unit
    return Duration(min(size, MAX_INT) if span >= 0 else max(-size, MIN_INT))
