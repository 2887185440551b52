"""Users' regular expressions, in Go's dialect and in linear time."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

from kdeps_test.errors import CannotRun, NotBuilt
from kdeps_test.golang.values import to_bytes

MAX_MATCH_STEPS = 1_000_000_000

_MAX_PROGRAM_BYTES = 64 << 20
_INVALID_BYTES = dict.fromkeys(range(0xDC80, 0xDD00), "\ufffd")
_ESCAPE = r"(?s)\\Q.*?(?:\\E|\Z)|(?P<opening>\\[pP]\{\^?)(?P<name>[\w -]+)\}|\\."

# Go knows Unicode's classes by these names too, in any case; RE2 only by the short ones.
_CLASS_ALIASES = {
    "letter": "L", "uppercaseletter": "Lu", "lowercaseletter": "Ll", "titlecaseletter": "Lt", "modifierletter": "Lm",
    "otherletter": "Lo", "mark": "M", "combiningmark": "M", "nonspacingmark": "Mn", "spacingmark": "Mc",
    "enclosingmark": "Me", "number": "N", "decimalnumber": "Nd", "digit": "Nd", "letternumber": "Nl",
    "othernumber": "No", "punctuation": "P", "punct": "P", "connectorpunctuation": "Pc", "dashpunctuation": "Pd",
    "openpunctuation": "Ps", "closepunctuation": "Pe", "initialpunctuation": "Pi", "finalpunctuation": "Pf",
    "otherpunctuation": "Po", "symbol": "S", "mathsymbol": "Sm", "currencysymbol": "Sc", "modifiersymbol": "Sk",
    "othersymbol": "So", "separator": "Z", "spaceseparator": "Zs", "lineseparator": "Zl", "paragraphseparator": "Zp",
    "other": "C", "control": "Cc", "cntrl": "Cc", "format": "Cf", "surrogate": "Cs", "privateuse": "Co",
}  # fmt: skip
_CLASSES_THAT_RE2_LACKS = ("ascii", "assigned", "unassigned", "cn", "lc", "casedletter")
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


class RegexError(ValueError):
    """A pattern that Go would refuse. The message is Go's."""


def matches(pattern: str, text: str) -> bool:
    """Whether the pattern is found anywhere in the text; raises `RegexError`."""
    subject = text if text.isascii() else text.translate(_INVALID_BYTES)
    compiled = compile_regex(pattern)
    if compiled.programsize * len(text) > MAX_MATCH_STEPS:
        raise CannotRun(
            (f"this pattern on a text of this length is past the limit of {MAX_MATCH_STEPS:,} steps"),
            help="shorten the pattern or the text",
        )
    return compiled.search(to_bytes(subject)) is not None


@lru_cache(maxsize=256)
def compile_regex(pattern: str) -> Any:
    """An RE2 pattern over bytes; raises `RegexError`."""
    import re2  # noqa: PLC0415 - slow to import

    options = re2.Options()
    options.log_errors = False
    options.max_mem = _MAX_PROGRAM_BYTES
    try:
        return re2.compile(to_bytes(re.sub(_ESCAPE, _as_re2_escape, pattern)), options)
    except re2.error as error:
        raise RegexError(_in_go_words(error.args[0].decode(errors="replace"), pattern)) from None


def _as_re2_escape(escape: re.Match[str]) -> str:
    if escape[0] == r"\C":
        raise RegexError(r"error parsing regexp: invalid escape sequence: `\C`")
    if not escape["name"]:
        return escape[0]
    name = re.sub("[_ -]", "", escape["name"]).lower()
    if name in _CLASSES_THAT_RE2_LACKS:
        raise NotBuilt(
            f"the class {escape[0]} in a pattern is not supported", alternative="write its characters as a range"
        )
    return f"{escape['opening']}{_CLASS_ALIASES.get(name, name.title())}}}"


def _in_go_words(complaint: str, pattern: str) -> str:
    reason, _, fragment = complaint.partition(": ")
    if fragment in ("(?<=", "(?<!"):
        reason, fragment = "invalid named capture", pattern[pattern.index(fragment) :]
    return f"error parsing regexp: {_GO_REASONS.get(reason, reason)}: `{fragment}`"
