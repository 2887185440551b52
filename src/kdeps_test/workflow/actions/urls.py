"""URLs as Go's client reads and writes them: the path is escaped but not cleaned, and the query is left alone."""

from __future__ import annotations

import re
from urllib.parse import quote as escape
from urllib.parse import unquote_to_bytes

from kdeps_test.errors import ResourceError
from kdeps_test.golang.printing import quote
from kdeps_test.golang.values import to_bytes

_PARTS = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*:)?(//[^/?#]*)?([^?#]*)([^#]*)(.*)", re.DOTALL)
_ESCAPED_PATH = re.compile(r"[\w.~!$&'()*+,;=:@\[\]%/-]*", re.ASCII)
_BAD_ESCAPE = re.compile(r"%(?![0-9A-Fa-f]{2}).{0,2}", re.DOTALL)


def normalise(url: str) -> str:
    """The URL as it is to be sent. Raises `ResourceError`, in Go's words, for one that does not parse."""
    parts = _PARTS.fullmatch(url)
    assert parts
    scheme, authority, path, query, fragment = parts.groups("")
    if fault := _fault(scheme, authority, path, query):
        raise ResourceError(f"parse {quote(url.removesuffix(fragment))}: {fault}")
    if fault := _escape_fault(fragment):
        raise ResourceError(f"parse {quote(url)}: {fault}")
    if not _ESCAPED_PATH.fullmatch(path) and not _is_opaque(scheme, authority, path):
        path = escape(unquote_to_bytes(to_bytes(path)), safe="$&+,/:;=@")
    return scheme.lower() + authority.removesuffix(":") + path + query + fragment


def _is_opaque(scheme: str, authority: str, path: str) -> bool:
    return bool(scheme) and not authority and not path.startswith("/")


def _fault(scheme: str, authority: str, path: str, query: str) -> str:
    if re.search(r"[\x00-\x1f\x7f]", authority + path + query):
        return "net/url: invalid control character in URL"
    if _is_opaque(scheme, authority, path):
        return ""
    if path.startswith(":"):
        return "missing protocol scheme"
    if ":" in path.partition("/")[0]:
        return "first path segment in URL cannot contain colon"
    return _authority_fault(authority.removeprefix("//")) or _escape_fault(path)


def _authority_fault(authority: str) -> str:
    user, _, address = authority.rpartition("@")
    if address.startswith("[") and "]" not in address:
        return "missing ']' in host"
    port = address.rpartition("]")[2] if address.startswith("[") else "".join(address.partition(":")[1:])
    if not re.fullmatch("(:[0-9]*)?", port):
        return f"invalid port {quote(port)} after host"
    if character := re.search(r"[ \\^`{|}]", address):
        return f"invalid character {quote(character[0])} in host name"
    if ascii_escape := re.search("%(?!25|[89A-Fa-f][0-9A-Fa-f]).{0,2}", address):
        return f"invalid URL escape {quote(ascii_escape[0])}"
    if not re.fullmatch(r"[\w.:~!$&'()*+,;=%@-]*", user, re.ASCII):
        return "net/url: invalid userinfo"
    return _escape_fault(user)


def _escape_fault(text: str) -> str:
    found = _BAD_ESCAPE.search(text)
    return f"invalid URL escape {quote(found[0])}" if found else ""
