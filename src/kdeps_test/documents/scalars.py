"""What an unquoted scalar means to each tool's Go reader. PyYAML's own rules (`no` is false) suit neither."""

from __future__ import annotations

import math
import re
from datetime import datetime
from functools import lru_cache

_WORDS: dict[str, object] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys((".inf", ".Inf", ".INF"), math.inf),
    **dict.fromkeys(("-.inf", "-.Inf", "-.INF"), -math.inf),
    **dict.fromkeys((".nan", ".NaN", ".NAN"), math.nan),
}
_NUMBER_STARTS = frozenset("+-.0123456789")
_INTEGER = r"([-+]?)(?:0[xX]([0-9a-fA-F]{1,64})|0[bB]([01]{1,128})|0[oO]?([0-7]{1,64})|(0|[1-9][0-9]{0,30}))"
_FLOAT = r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?"
_TIMESTAMP = (
    r"(?a)(\d{4})-(\d\d?)-(\d\d?)(?:([Tt]| +)(\d\d?):(\d\d?):(\d\d?)(?:[.,](\d+))?(Z|[-+](?:[01]\d|2[0-3]):[0-5]\d)?)?"
)


class Timestamp(str):
    """An unquoted date or time, as the RFC 3339 text that Go encodes it to."""

    __slots__ = ()


@lru_cache(maxsize=1024)
def kdeps_scalar(text: str) -> object:
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in _NUMBER_STARTS:
        return text
    if text in ("+.inf", "+.Inf", "+.INF"):
        return math.inf
    if text.startswith("._"):
        return text
    if text[4:5] == "-" and (timestamp := _timestamp(text)):
        return timestamp
    digits = text.replace("_", "")
    if (integer := _integer(digits)) is not None:
        return integer
    return float(digits) if re.fullmatch(_FLOAT, digits) and math.isfinite(float(digits)) else text


def cyberboar_scalar(text: str) -> object:
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in _NUMBER_STARTS:
        return text
    digits = text.replace("_", "")
    if "." in digits:
        return float(digits) if re.fullmatch(_FLOAT, digits) and math.isfinite(float(digits)) else text
    integer = _integer(digits)
    return text if integer is None else integer


def _integer(digits: str) -> int | None:
    if not (match := re.fullmatch(_INTEGER, digits)):
        return None
    sign, *digits_by_base = match.groups()
    value = next(int(sign + text, base) for text, base in zip(digits_by_base, (16, 2, 8, 10), strict=True) if text)
    return value if -(2**63) <= value < 2**64 else None


def _timestamp(text: str) -> Timestamp | None:
    if not (match := re.fullmatch(_TIMESTAMP, text)):
        return None
    year, month, day, separator, hour, minute, second, fraction, zone = match.groups("")
    if (separator in ("T", "t")) != bool(zone):
        return None
    try:
        moment = datetime(int(year), int(month), int(day), int(hour or 0), int(minute or 0), int(second or 0))
    except ValueError:
        return None
    fraction = f".{fraction[:9]}".rstrip("0").rstrip(".")
    return Timestamp(moment.isoformat() + fraction + ("Z" if zone[1:] in ("", "00:00") else zone))
