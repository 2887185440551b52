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


def power(base: float, exponent: float) -> float:
    """Raise a number to a power, as `math.Pow` does.

    Go multiplies out a whole exponent, which shows in the last digit, and has NaN or an infinity for an error.
    """
    if exponent.is_integer() and 0 < abs(product := _multiplied_out(base, int(abs(exponent)))) < math.inf:
        return product if exponent > 0 else 1 / product
    is_ordinary = 0 < base < math.inf and math.isfinite(exponent) and abs(exponent) != 0.5
    try:
        exact = math.pow(base, exponent)
        return _by_logarithm(base, exponent) if is_ordinary and 1e-150 < exact < 1e150 else exact
    except (OverflowError, ValueError):
        if base < 0 and not exponent.is_integer():
            return math.nan
        return math.copysign(math.inf, base) if exponent % 2 == 1 else math.inf


def _by_logarithm(base: float, exponent: float) -> float:
    """Compute a power as x^(n+f) = x^n * e^(f ln x).

    Like Go's, it is less exact than C's: `8 ** (1 / 3)` falls just short of 2.
    """
    whole = math.ceil(abs(exponent) - 0.5)
    product = math.exp((abs(exponent) - whole) * math.log(base)) * _multiplied_out(base, whole)
    return product if exponent > 0 else 1 / product


def _multiplied_out(base: float, times: int) -> float:
    """Compute a whole power by repeated squaring."""
    product = 1.0
    while times:
        times, is_odd = divmod(times, 2)
        product, base = product * base if is_odd else product, base * base
    return product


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
