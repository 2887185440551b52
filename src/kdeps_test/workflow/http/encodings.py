"""Percent-encoding and media types, read as strictly as Go reads them."""

from __future__ import annotations

import re
from urllib.parse import unquote

from kdeps_test.golang.printing import quote

TOKEN = r"[!#$%&'*+.^_`{|}~0-9A-Za-z-]+"
_BAD_ESCAPE = r"(?s)%(?![0-9A-Fa-f]{2}).{0,2}"
_PARAMETER = rf'\s*;\s*({TOKEN})\s*=\s*(?:({TOKEN})|"((?:[^"\\\r\n]|\\.)*)")'
_ESCAPED_IN_QUOTES = r'\\([()<>@,;:\\"/\[\]?=])'


def unescape(text: str) -> str:
    """Decode the `%` escapes in a text. Raises `ValueError`, in Go's words."""
    if "%" in text and (bad := re.search(_BAD_ESCAPE, text)):
        raise ValueError(f"invalid URL escape {quote(bad[0])}")
    return unquote(text, errors="surrogateescape")


def parse_pairs(text: str) -> tuple[dict[str, str], str]:
    """The first value of each key of a query or form, and what was wrong with a pair that had to be dropped."""
    values: dict[str, str] = {}
    fault = ""
    for pair in filter(None, text.split("&")):
        if ";" in pair:
            fault = "invalid semicolon separator in query"
            continue
        key, _, value = pair.replace("+", " ").partition("=")
        try:
            values.setdefault(unescape(key), unescape(value))
        except ValueError as error:
            fault = fault or str(error)
    return values, fault


def parse_media_type(header: str) -> tuple[str, dict[str, str]] | None:
    """A `Content-Type` or `Content-Disposition` and its parameters, with names in lower case; None if malformed."""
    kind = header.partition(";")[0]
    parameters: dict[str, str] = {}
    position = len(kind)
    while match := re.compile(_PARAMETER).match(header, position):
        value = match[2] or re.sub(_ESCAPED_IN_QUOTES, r"\1", match[3])
        if parameters.setdefault(match[1].lower(), value) != value:
            return None
        position = match.end()
    if header[position:].strip() not in ("", ";") or not re.fullmatch(rf"{TOKEN}(/{TOKEN})?", kind.strip()):
        return None
    for name, value in list(parameters.items()):
        if name.endswith("*") and (extended := re.fullmatch(r"(?i)(?:utf-8|us-ascii)'[^']*'(.*)", value)):
            parameters[name[:-1]] = unquote(extended[1], errors="surrogateescape")
    return kind.strip().lower(), parameters
