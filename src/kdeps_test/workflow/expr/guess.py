"""kdeps' guess at whether a string without `{{ }}` is plain text or an expression."""

from __future__ import annotations

import re
from functools import cache

from kdeps_test.golang.values import to_bytes

_SPACE = r"[ \t\n\f\r]"
_NAME = r"[A-Za-z_]\w*"

_TEXT_SHAPE = re.compile(
    r"""
      [A-Za-z][A-Za-z0-9+.-]*:// | (?i:mailto|tel|sips?): | localhost: | 127\.0\.0\.1:  # an address
    | [A-Za-z][\w-]*/(?:[A-Za-z][\w.+-]*(?:;.*)? | \d.*)\Z                              # a media type or a user agent
    | (?![A-Za-z_]\w*\.[A-Za-z_])[\w.-]{8,}\Z                                           # a key
    """,
    re.ASCII | re.VERBOSE,
)
_SIGN_OF_EXPRESSION = re.compile(
    rf"(?:get|set|file|info|len|env)\(|[=!<>]=|&&|\|\||\w{_SPACE}*[+*/]{_SPACE}*\w|{_SPACE}[-+*/<>]{_SPACE}"
    r"|(?m:^)[^\[\n]*\[.*\]",
    re.ASCII,
)
_PATH_START = re.compile(rf"{_NAME}(?:\.{_NAME}|\[[^\]]+\])", re.ASCII)
_METHOD_CALL = re.compile(rf"\.{_NAME}\(", re.ASCII)
_HOST_NAME = re.compile(
    r"(?=[A-Za-z0-9][A-Za-z0-9.-]*\.(?:com|org|net|edu|gov|mil|biz|info|pro)\Z)(?:[^.]{3,}\.[^.]*\Z|.*\.[^.-](?>.*?\.))"
)
_LONGEST_NON_TOKEN = 100


@cache
def expression_sign(text: str) -> str | None:
    """The part of the text that makes kdeps take it for an expression, or None if it is taken for text."""
    if _TEXT_SHAPE.match(text) or _is_signed_token(text):
        return None
    if sign := _SIGN_OF_EXPRESSION.search(text):
        return sign[0][sign[0].find("[") :] if sign[0].endswith("]") else sign[0]
    path = _PATH_START.match(text)
    return path[0] if path and not _METHOD_CALL.search(text) and not _HOST_NAME.match(text) else None


def _is_signed_token(text: str) -> bool:
    return text.count(".") == 2 and len(to_bytes(text)) > _LONGEST_NON_TOKEN and set(text).isdisjoint("()[]{}'\" ")
