"""The runs of a text that are percent escapes, `\\uXXXX` escapes, hex or base64, and what they decode to."""

import binascii
import re
from collections.abc import Iterator
from typing import NamedTuple

_ESCAPE = "%[0-9A-Fa-f]{2}"
_RUN = re.compile(
    rf"(?P<percent>{_ESCAPE}(?:.*{_ESCAPE})?)"
    r"|(?P<unicode>(?:\\{1,2}[uU][0-9A-Fa-f]{4})+)"
    r"|(?P<hex>[0-9A-Fa-f]{32,})"
    r"|(?P<base64>[\w/+-]{16,}={0,2})",
    re.ASCII,
)
_PRINTABLE = bytes(range(0x09, 0x7F))
_DIGITS = frozenset("0123456789")
_BASE64_SIGNS = _DIGITS | frozenset("+/-_")
_URL_SAFE = str.maketrans("-_", "+/")


class Run(NamedTuple):
    start: int
    end: int
    decoded: str


def encoded_runs(text: str) -> Iterator[Run]:
    for match in _RUN.finditer(text):
        decoded = _DECODERS[str(match.lastgroup)](match[0])
        if decoded is not None and decoded != match[0]:
            yield Run(match.start(), match.end(), decoded)


def _percent(run: str) -> str:
    return re.sub(_ESCAPE, lambda escape: _printable(bytes.fromhex(escape[0][1:])) or escape[0], run)


def _unicode(run: str) -> str:
    codes = (int(escape[1:], 16) for escape in run.split("\\") if escape)
    return "".join(chr(code) for code in codes if not 0xD800 <= code <= 0xDFFF)


def _hex(run: str) -> str | None:
    return None if len(run) % 2 or _DIGITS.isdisjoint(run) else _printable(bytes.fromhex(run))


def _base64(run: str) -> str | None:
    """Standard with its padding, or URL-safe without any."""
    if _BASE64_SIGNS.isdisjoint(run):
        return None
    if frozenset("+/=").isdisjoint(run):
        run = run.translate(_URL_SAFE) + "=" * (-len(run) % 4)
    try:
        return None if len(run) % 4 else _printable(binascii.a2b_base64(run, strict_mode=True))
    except binascii.Error:
        return None


def _printable(data: bytes) -> str | None:
    return None if data.translate(None, _PRINTABLE) else data.decode()


_DECODERS = {"percent": _percent, "unicode": _unicode, "hex": _hex, "base64": _base64}
