"""Powers, rounded step by step as Go does on amd64. C's last digit often differs, and that digit is in the answer."""

from __future__ import annotations

import math

# The logarithm of 2 in two parts, split in one way for each series.
_LOG_TWO_FOR_EXP = (0.6931471805596629565116018056869506835937, 0.28235290563031577122588448175013e-12)
_LOG_TWO_FOR_LOG = (6.93147180369123816490e-01, 1.90821492927058770002e-10)
_LOG_ODD_TERMS = (
    1.479819860511658591e-01,
    1.818357216161805012e-01,
    2.857142874366239149e-01,
    6.666666666666735130e-01,
)
_LOG_EVEN_TERMS = (1.531383769920937332e-01, 2.222219843214978396e-01, 3.999999999940941908e-01)


def power(base: float, exponent: float) -> float:
    """`math.Pow`: a series for the exponent's fraction, and repeated squaring for the rest."""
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
    mantissa, scale = _exp(fraction * _log(base)) if fraction else 1.0, 0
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


def _fused(factor: float, other: float, addend: float) -> float:
    """A product and a sum, rounded once."""
    from fractions import Fraction

    return float(Fraction(factor) * Fraction(other) + Fraction(addend))


def _exp(number: float) -> float:
    twos = round(number * math.log2(math.e))
    for part in _LOG_TWO_FOR_EXP:
        number = _fused(-twos, part, number)
    number, series = number / 16, 0.0
    for term in range(8, 0, -1):
        series = _fused(series, number, 1 / math.factorial(term))
    excess = number * series
    for _ in range(3):
        excess *= excess + 2
    return math.ldexp(_fused(excess, excess + 2, 1), twos)


def _polynomial(terms: tuple[float, ...], at: float) -> float:
    total = 0.0
    for term in terms:
        total = total * at + term
    return total


def _log(number: float) -> float:
    mantissa, twos = math.frexp(number)
    if mantissa < math.sqrt(2) / 2:
        mantissa, twos = mantissa * 2, twos - 1
    excess = mantissa - 1
    ratio = excess / (2 + excess)
    square = ratio * ratio
    fourth = square * square
    tail = square * _polynomial(_LOG_ODD_TERMS, fourth) + fourth * _polynomial(_LOG_EVEN_TERMS, fourth)
    half_square, (high, low) = 0.5 * excess * excess, _LOG_TWO_FOR_LOG
    return twos * high - ((half_square - (ratio * (half_square + tail) + twos * low)) - excess)
