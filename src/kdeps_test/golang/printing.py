"""How Go prints a value (`%v`), quotes text (`%q`) and names a type (`%T`)."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from kdeps_test.golang.values import Record, to_bytes

_TYPE_NAMES: dict[type, str] = {
    bool: "bool",
    int: "int",
    float: "float64",
    str: "string",
    list: "[]interface {}",
    dict: "map[string]interface {}",
    bytes: "[]uint8",
}
_ESCAPES = {"\a": r"\a", "\b": r"\b", "\f": r"\f", "\n": r"\n", "\r": r"\r", "\t": r"\t", "\v": r"\v", "\\": r"\\"}


def type_name(value: Any) -> str:
    if value is None:
        return "<nil>"
    name: str | None = _TYPE_NAMES.get(type(value)) or getattr(value, "go_type", None)
    if name:
        return name
    inherited = (name for kind, name in _TYPE_NAMES.items() if isinstance(value, kind))
    return next(inherited, type(value).__name__)


def plain_print(value: Any) -> str:
    if isinstance(value, str):
        return value
    pieces: list[str] = []
    _write(value, pieces)
    return "".join(pieces)


def _write(value: Any, pieces: list[str]) -> None:
    if isinstance(value, (list, bytes)):
        opener, closer, members = "[", "]", [("", element) for element in value]
    elif isinstance(value, Record):
        opener, closer, members = "{", "}", [("", field) for field in value.fields.values()]
    elif isinstance(value, Mapping):
        keys = sorted(value, key=_key_order)
        opener, closer, members = "map[", "]", [(plain_print(key) + ":", value[key]) for key in keys]
    else:
        pieces.append(_print_scalar(value))
        return
    pieces.append(opener)
    for position, (label, member) in enumerate(members):
        pieces.append(" " + label if position else label)
        _write(member, pieces)
    pieces.append(closer)


def _print_scalar(value: Any) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if value is None:
        return "<nil>"
    return format_float(value) if isinstance(value, float) else str(value)


def _key_order(key: Any) -> tuple[str, Any]:
    if isinstance(key, str):
        return "string", to_bytes(key)
    return type_name(key), key if isinstance(key, int | float) else str(key)


def format_float(number: float, plain: range = range(-4, 6), exponent_digits: int = 2) -> str:
    """The shortest digits that read back as the number, with an exponent unless its power of ten is in `plain`."""
    if math.isnan(number):
        return "NaN"
    if math.isinf(number):
        return "+Inf" if number > 0 else "-Inf"
    sign = "-" if math.copysign(1, number) < 0 else ""
    if number == 0:
        return sign + "0"
    digits, power = _shortest_digits(abs(number))
    if power not in plain:
        mantissa = f"{digits[0]}.{digits[1:]}".rstrip(".")
        return f"{sign}{mantissa}e{power:+0{exponent_digits + 1}d}"
    if power < 0:
        return f"{sign}0.{'0' * (-power - 1)}{digits}"
    return f"{sign}{digits[: power + 1].ljust(power + 1, '0')}.{digits[power + 1 :]}".rstrip(".")


def _shortest_digits(number: float) -> tuple[str, int]:
    """The significant digits, and the power of ten of the first."""
    mantissa, _, exponent = repr(number).partition("e")
    whole, _, fraction = mantissa.partition(".")
    significant = (whole + fraction).lstrip("0")
    return significant.rstrip("0"), int(exponent or 0) + len(significant) - len(fraction) - 1


def quote(text: str, mark: str = '"') -> str:
    escapes = {ord(character): _escape(character) for character in set(text)} | {ord(mark): f"\\{mark}"}
    return mark + text.translate(escapes) + mark


def _escape(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if character.isprintable():
        return character
    code = ord(character)
    if code < 0x80 or 0xDC80 <= code <= 0xDCFF:
        return f"\\x{code & 0xFF:02x}"
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"
