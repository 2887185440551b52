"""Go's numbers: 64-bit integers that wrap, and how text becomes a number."""

from __future__ import annotations

import math
import re

MIN_INT = -(2**63)
MAX_INT = 2**63 - 1

_INTEGER = re.compile(r"([+-]?)0*([0-9]{1,19})")
_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_HEX_DIGITS = r"[0-9a-f]+(?:_[0-9a-f]+)*"
_FLOAT = (
    rf"(?ai)(?P<named>[+-]?inf(?:inity)?|nan)"
    rf"|[+-]?(?:{_DIGITS}(?:\.(?:{_DIGITS})?)?|\.{_DIGITS})(?:e[+-]?{_DIGITS})?"
    rf"|(?P<hex>[+-]?0x(?:_?{_HEX_DIGITS}(?:\.(?:{_HEX_DIGITS})?)?|\.{_HEX_DIGITS})p[+-]?{_DIGITS})"
)


def wrap(number: int) -> int:
    """What is left of an integer in 64 bits."""
    return number if MIN_INT <= number <= MAX_INT else (number - MIN_INT) % 2**64 + MIN_INT


def truncate(number: float) -> int:
    """Go's conversion of a float to an integer; out of range it gives the lowest one, as on amd64."""
    return int(number) if MIN_INT <= number < 2**63 else MIN_INT


def quotient(dividend: int, divisor: int) -> int:
    """Integer division towards zero."""
    size = abs(dividend) // abs(divisor)
    return size if (dividend < 0) == (divisor < 0) else -size


def remainder(dividend: int, divisor: int) -> int:
    """The remainder with the sign of the dividend."""
    return dividend - divisor * quotient(dividend, divisor)


def parse_int(text: str) -> int | None:
    """`strconv.Atoi`, or None."""
    match = _INTEGER.fullmatch(text)
    if match is None:
        return None
    number = int(match[1] + match[2])
    return number if MIN_INT <= number <= MAX_INT else None


def parse_float(text: str) -> float | None:
    """`strconv.ParseFloat`, or None; a number too large for a float is none."""
    match = re.fullmatch(_FLOAT, text)
    if match is None:
        return None
    digits = text.replace("_", "")
    try:
        number = float.fromhex(digits) if match["hex"] else float(digits)
    except OverflowError:
        return None
    return number if match["named"] or math.isfinite(number) else None


def power(base: float, exponent: float) -> float:
    """`math.Pow`. It squares repeatedly, so that its last digit often differs from that of C's."""
    if base == 0 and exponent < 0:
        return math.copysign(math.inf, base) if exponent % 2 == 1 else math.inf
    if base == 0 or not math.isfinite(base) or not math.isfinite(exponent):
        return math.pow(base, exponent)
    fraction, whole = math.modf(abs(exponent))
    if fraction and base < 0:
        return math.nan
    if abs(exponent) == 0.5:
        return math.sqrt(base) if exponent > 0 else 1 / math.sqrt(base)
    if fraction > 0.5:
        fraction, whole = fraction - 1, whole + 1
    mantissa, scale = math.exp(fraction * math.log(base)) if fraction else 1.0, 0
    square, square_scale = math.frexp(base)
    for bit in reversed(f"{int(whole):b}"):
        if bit == "1":
            mantissa, scale = mantissa * square, scale + square_scale
        square, shift = math.frexp(square * square)
        square_scale = 2 * square_scale + shift
    if exponent < 0:
        mantissa, scale = 1 / mantissa, -scale
    try:
        return math.ldexp(mantissa, scale)
    except OverflowError:
        return math.copysign(math.inf, mantissa)
