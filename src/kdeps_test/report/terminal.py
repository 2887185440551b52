"""The one writer through which text reaches a log.

Case names, bodies and file names are untrusted, and a CI runner obeys commands that it finds in a
log, whether or not we know that we are under one. So every line is made inert here.
"""

from __future__ import annotations

import os
import re
import sys
from contextlib import suppress
from typing import Literal, NamedTuple, TextIO

Style = Literal["bold", "dim", "red", "green", "yellow", "cyan"]

_ANSI: dict[Style, int] = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"


def disarmed(text: str) -> str:
    """Break up the commands that GitHub, Azure Pipelines and TeamCity find anywhere in a line of a log."""
    return re.sub(r"(?i)##(?=(vso|teamcity)?\[)", "## ", text) if "##" in text else text


def visible(text: str) -> str:
    """Spell out what could move a cursor, end a line or break an XML file. Tabs and line feeds stay."""
    if text.isprintable():
        return text
    return re.sub(_CONTROL, lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return visible(text).replace("\n", "\\n")


class Terminal:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._colour = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

    def line(self, *parts: str | tuple[Style, str]) -> None:
        """Write the parts, which may hold line feeds, and end the line."""
        text = "".join(visible(part) if isinstance(part, str) else self._styled(*part) for part in parts)
        if "::" in text:
            text = re.sub(r"(?m)^([^\S\n]*)::", r"\1|::", text)
        self.command(text)

    def command(self, text: str) -> None:
        """Write a line that may start with `::`, and whose control characters the caller has escaped."""
        with suppress(OSError):  # a closed terminal or a reader that left must not cost us the reports
            self._stream.write(disarmed(text) + "\n")
            self._stream.flush()

    def _styled(self, style: Style, text: str) -> str:
        return f"\x1b[{_ANSI[style]}m{visible(text)}\x1b[0m" if self._colour and text else visible(text)


class Console(NamedTuple):
    out: Terminal
    err: Terminal


def standard_console() -> Console:
    def reopened(stream: TextIO | None) -> Terminal:
        descriptor = stream.fileno() if stream else os.open(os.devnull, os.O_WRONLY)
        return Terminal(open(descriptor, "w", encoding="utf-8", errors="backslashreplace", closefd=False))

    return Console(reopened(sys.stdout), reopened(sys.stderr))
