"""Backslash escapes, and the bytes that they can spell."""

import re

_LETTERS = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))
_ESCAPE = (
    r"(?s)\\(?:(?P<octal>%s)|x(?P<hex>[0-9a-fA-F]{1,2})|(?P<code>u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8})|(?P<letter>.))"
)
_ANSI_ESCAPE = _ESCAPE % "[0-7]{1,3}"
_ECHO_ESCAPE = _ESCAPE % "0[0-7]{0,3}"


def to_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def from_bytes(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def byte(value: int) -> str:
    return from_bytes(bytes([value & 0xFF]))


def reassemble(text: str) -> str:
    """Join bytes that were spelt one by one into the characters that they encode."""
    return text if text.isascii() else from_bytes(to_bytes(text))


def unescape(text: str) -> str:
    """Remove the backslashes of unquoted text."""
    return re.sub(r"(?s)\\(.)", r"\1", text) if "\\" in text else text


def unescape_quoted(text: str) -> str:
    """Remove the backslashes that are special within double quotes."""
    return re.sub(r'\\([$`"\\])', r"\1", text) if "\\" in text else text


def unescape_heredoc(text: str) -> str:
    return re.sub(r"\\([$`\\])", r"\1", text)


def decode_portable(text: str, may_end_at_nul: bool) -> str | None:
    """The value of `$'text'`, or None if shells differ on it."""
    pieces, start = [], 0
    for escape in re.finditer(_ANSI_ESCAPE, text):
        pieces.append(text[start : escape.start()])
        start, octal = escape.end(), escape["octal"]
        if escape[0] in ("\\0", "\\x0", "\\x00"):
            return "".join(pieces) if may_end_at_nul else None
        if octal:
            portable = octal[0] != "0" and int(octal, 8) <= 0xFF
        else:
            portable = bool(escape["hex"]) or (escape["letter"] in _LETTERS and escape["letter"] not in '"?')
        if not portable:
            return None
        pieces.append(_decode(escape))
    return "".join(pieces) + text[start:]


def decode_ansi(text: str) -> str:
    """Decode all that Bash knows in `$'text'` and in the format of `printf`. Other escapes stay."""
    return reassemble(re.sub(_ANSI_ESCAPE, _decode, text))


def decode_echo(text: str) -> str:
    """The same, but as for `echo -e`, where only `\\0` starts an octal number."""
    return reassemble(re.sub(_ECHO_ESCAPE, _decode, text))


def _decode(escape: re.Match[str]) -> str:
    if escape["octal"]:
        return byte(int(escape["octal"], 8))
    if escape["hex"]:
        return byte(int(escape["hex"], 16))
    if escape["code"]:
        code = int(escape["code"][1:], 16)
        return "\ufffd" if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF else chr(code)
    return _LETTERS.get(escape["letter"], escape[0])
