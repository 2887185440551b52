"""Users' regular expressions, in Go's dialect and in linear time."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

from kdeps_test.workflow.golang.values import to_bytes

_MAX_PROGRAM_BYTES = 64 << 20
_INVALID_BYTES = dict.fromkeys(range(0xDC80, 0xDD00), "\ufffd")


class RegexError(ValueError):
    """Its text is Go's."""


@lru_cache(maxsize=256)
def compile_regex(pattern: str) -> Any:
    """An RE2 pattern over bytes; raises `RegexError`."""
    import re2

    # RE2 has this one escape more than Go.
    if r"\C" in re.findall(r"(?s)\\Q.*?(?:\\E|\Z)|\\.", pattern):
        raise RegexError(r"error parsing regexp: invalid escape sequence: `\C`")
    options = re2.Options()
    options.log_errors = False
    options.max_mem = _MAX_PROGRAM_BYTES
    try:
        return re2.compile(to_bytes(pattern), options)
    except re2.error as error:
        raise RegexError(_in_go_words(error.args[0].decode(errors="replace"), pattern)) from None


_GO_REASONS = {
    "missing )": "missing closing )",
    "missing ]": "missing closing ]",
    "no argument for repetition operator": "missing argument to repetition operator",
    "bad repetition operator": "invalid nested repetition operator",
    "invalid repetition size": "invalid repeat count",
    "invalid perl operator": "invalid or unsupported Perl syntax",
    "invalid named capture group": "invalid named capture",
    "trailing \\": "trailing backslash at end of expression",
}


def _in_go_words(complaint: str, pattern: str) -> str:
    reason, _, fragment = complaint.partition(": ")
    if fragment in ("(?<=", "(?<!"):
        reason, fragment = "invalid named capture", pattern[pattern.index(fragment) :]
    return f"error parsing regexp: {_GO_REASONS.get(reason, reason)}: `{fragment}`"


def matches(pattern: str, text: str) -> bool:
    """Whether the pattern is found anywhere in the text; raises `RegexError`."""
    subject = text if text.isascii() else text.translate(_INVALID_BYTES)
    return compile_regex(pattern).search(to_bytes(subject)) is not None
