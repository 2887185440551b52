"""The functions that make dates, durations and time zones."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from kdeps_test.golang.durations import parse_duration
from kdeps_test.golang.printing import quote
from kdeps_test.golang.time_layouts import RFC3339
from kdeps_test.golang.time_parsing import parse_time
from kdeps_test.golang.times import LOCAL, Time, Zone, load_zone
from kdeps_test.workflow.expr.builtins.declaring import Builtin, typed
from kdeps_test.workflow.expr.errors import Fault
from kdeps_test.workflow.expr.frame import Frame
from kdeps_test.workflow.expr.scope import STRING
from kdeps_test.workflow.expr.types import DURATION, TIME, Type
from kdeps_test.workflow.expr.values import as_text

_LAYOUTS = (
    "2006-01-02",
    "15:04:05",
    "2006-01-02 15:04:05",
    RFC3339,
    "02 Jan 06 15:04 MST",
    "Monday, 02-Jan-06 15:04:05 MST",
    "Mon, 02 Jan 2006 15:04:05 MST",
)


def _reading(function: Callable[..., Any], advice: str) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        try:
            return function(*arguments)
        except ValueError as error:
            raise Fault(str(error), f"{error}; {advice}") from None

    return call


_zone = _reading(load_zone, "a zone has a name such as Europe/Oslo")
_parse = _reading(parse_time, "a layout spells out the moment 2006-01-02 15:04:05")


def _date(*arguments: Any) -> Any:
    """Read a time. The arguments are an optional zone, then a text, its layout and the name of its zone."""
    zone = arguments[0] if isinstance(arguments[0], Zone) else None
    match [as_text(argument) for argument in arguments[1 if zone else 0 :]]:
        case []:
            raise Fault("runtime error: index out of range [0] with length 0", "date needs a text after the zone")
        case [text, layout]:
            return _parse(layout, text, zone)
        case [text, layout, name]:
            return _parse(layout, text, _zone(name))
        case [text, *_]:
            return _in_any_layout(text, zone)


def _in_any_layout(text: str, zone: Zone | None) -> Time:
    for layout in _LAYOUTS:
        with suppress(ValueError):
            return parse_time(layout, text, zone)
    explanation = f"{quote(text)} is no real date in a known layout; give one, as in date(x, '02/01/2006')"
    raise Fault(f"invalid date {text}", explanation)


def _check_date(_: str, arguments: Sequence[Type], __: Sequence[int]) -> Type:
    if not arguments:
        raise Fault("invalid number of arguments (expected at least 1, got 0)")
    if (count := len(arguments) - (arguments[0].name == Zone.go_type)) > 3:
        raise Fault(f"invalid number of arguments (expected at most 3, got {count})")
    return TIME


def _now(frame: Frame, zone: Any = LOCAL) -> Time:
    if not isinstance(zone, Zone):
        raise Fault("invalid number of arguments (expected 0, got 1)")
    return Time(frame.scope.now(), zone)


def _check_now(_: str, arguments: Sequence[Type], __: Sequence[int]) -> Type:
    if [argument.name for argument in arguments] not in ([], [Zone.go_type]):
        raise Fault(f"invalid number of arguments (expected 0, got {len(arguments)})", "now takes a time zone at most")
    return TIME


BUILTINS = {
    "now": Builtin(_now, _check_now, counts=(0, 1), wants_frame=True),
    "date": Builtin(_date, _check_date, counts=range(1, 5)),
    "duration": typed(_reading(parse_duration, "the units are ns, us, ms, s, m and h"), DURATION.name, (STRING,)),
    "timezone": typed(_zone, Zone.go_type, (STRING,)),
}
