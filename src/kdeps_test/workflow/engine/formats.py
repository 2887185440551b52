"""The text formats that a rule can ask for, as strict and as lax as the Go parsers behind them.

Each function gives kdeps' message for a text that it refuses, and otherwise an empty one.
"""

from __future__ import annotations

import ipaddress
import re
from contextlib import suppress

from kdeps_test.golang.time_layouts import RFC3339
from kdeps_test.golang.time_parsing import parse_time

# Classes that take all of Unicode are written by what they leave out, which compiles ten times faster.
_ATOM_CHARACTER = r'[^\x00-\x20\x7f"(),.:;<>@\[\\\]]'
_DOT_ATOM = rf"{_ATOM_CHARACTER}++(?:\.{_ATOM_CHARACTER}++)*+"
_QUOTED_CHARACTER = r'(?:[^"\\\x00-\x08\x0a-\x1f\x7f]|\\[^\x00-\x08\x0a-\x1f\x7f])'
_PLAIN_COMMENT = r"\((?:[^()\\]|\\.)*+\)"
_GAP = rf"(?:[ \t]|\((?:[^()\\]|\\.|{_PLAIN_COMMENT})*+\))*+"
_ADDRESS = rf'[ \t]*+(?:{_DOT_ATOM}|"{_QUOTED_CHARACTER}++")@[ \t]*+(?:{_DOT_ATOM}|\[(?P<literal>[^\]]*+)\])'
_PHRASE = rf'(?:(?:(?:{_ATOM_CHARACTER}|\.)++|"{_QUOTED_CHARACTER}*+"){_GAP})++'
_MAILBOX = (
    rf"[ \t]*+(?P<group>{_PHRASE}:[ \t]*+)?(?P<angle>(?:{_PHRASE})?<)?{_ADDRESS}(?(angle)>){_GAP}(?(group);{_GAP})"
)

_URL = r"(?:(?P<scheme>[A-Za-z][A-Za-z0-9+.-]*+):)?(?://(?P<authority>[^/?]*+))?(?P<path>[^?]*+)(?:\?.*)?"
_ESCAPE = r"%[0-9A-Fa-f]{2}"
_ESCAPED_TEXT = rf"(?:[^%]|{_ESCAPE})*+"
_HOST_NAME = r"""(?:[^\x00-\x20\x7f#%/:?@\[\\^`{|}]|%25|%[89A-Fa-f][0-9A-Fa-f])*+"""
_AUTHORITY = (
    rf"(?:(?:[A-Za-z0-9\-._:~!$&'()*+,;=@]|{_ESCAPE})*@)?"
    rf"(?P<host>(?:\[(?P<address>[^\]%@]*+)(?:%25[^\]@]++)?\]|{_HOST_NAME}(?P<colons>(?::{_HOST_NAME}(?=:))*+))(?::[0-9]*+)?)"
)

_HYPHENATED_UUID = rb"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_UUID = rb"(?is)[0-9a-f]{32}|(?:urn:uuid:)?%b|.%b." % (_HYPHENATED_UUID, _HYPHENATED_UUID)


def email_fault(text: str) -> str:
    mailbox = re.fullmatch(_MAILBOX, text, re.DOTALL)
    valid = mailbox and (mailbox["literal"] is None or _ip_version(mailbox["literal"]))
    return "" if valid else "invalid email format"


def url_fault(text: str) -> str:
    host = _host_of(text)
    if host is None:
        return "invalid URL format"
    if not text.startswith(("http://", "https://")):
        return "URL must start with http:// or https://"
    return "" if host else "URL must have a valid host"


def uuid_fault(text: str) -> str:
    return "" if re.fullmatch(_UUID, text.encode(errors="surrogateescape")) else "invalid UUID format"


def date_fault(text: str) -> str:
    for layout in (RFC3339, "2006-01-02"):
        with suppress(ValueError):
            parse_time(layout, text)
            return ""
    return "invalid date format (expected RFC3339 or YYYY-MM-DD)"


def _host_of(text: str) -> str | None:
    """The host with its port, which may be empty; None if the text is no URL at all."""
    location, _, fragment = text.partition("#")
    url = re.fullmatch(_URL, location)
    if not url or re.search(r"[\x00-\x1f\x7f]", location) or not re.fullmatch(_ESCAPED_TEXT, fragment):
        return None
    first_segment = url["path"].partition("/")[0]
    if url["scheme"] and first_segment:
        return ""
    if ":" in first_segment or not re.fullmatch(_ESCAPED_TEXT, url["path"]):
        return None
    authority = re.fullmatch(_AUTHORITY, url["authority"] or "")
    if authority and authority["colons"] and (url["scheme"] or "").lower() in ("http", "https"):
        return None
    if not authority or (authority["address"] is not None and _ip_version(authority["address"]) != 6):
        return None
    return authority["host"]


def _ip_version(text: str) -> int | None:
    try:
        return ipaddress.ip_address(text).version
    except ValueError:
        return None
