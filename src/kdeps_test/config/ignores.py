"""Warnings that the user has switched off, in the settings or by a comment on their line."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from pathlib import Path

from kdeps_test import codes
from kdeps_test.config.settings import Settings
from kdeps_test.documents.sniffing import RawFile
from kdeps_test.frozen import frozen
from kdeps_test.results import Finding, Location
from kdeps_test.typos import closest, likely_meant

_COMMENT = r"#\s*kdeps-test:\s*ignore\[([^\]#]*)\]"
_BLOCK_START = r"\s[|>][-+0-9]*\s+#"
_MOST_UNKNOWN = 20


@frozen
class _Comment:
    codes: list[str]
    lines: range  # its own, and those of the `|` or `>` block that starts on it, inside which no comment can stand


class Ignores:
    """What is switched off during one run."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._comments = cache(_comments_in)
        self._codes_by_line = cache(self._read_codes_by_line)

    def not_silenced(self, findings: Iterable[Finding]) -> list[Finding]:
        """The findings that are to be shown. An error always is."""
        return [finding for finding in findings if finding.level == "error" or not self._is_silenced(finding)]

    def unknown_codes(self, files: Iterable[str | Path]) -> list[Finding]:
        """An error for each code that does not exist, in the settings that were read or in these files' comments."""
        known = codes.SUMMARIES.keys() | codes.RETIRED
        mentions = dict.fromkeys(self._mentions(sorted(map(Path, files))))
        unknown = (_unknown(code, location) for location, code in mentions if code not in known)
        return list(islice(unknown, _MOST_UNKNOWN))

    def _mentions(self, files: list[Path]) -> Iterator[tuple[Location, str]]:
        applying = self._settings.files()
        for settings in applying:
            for index, code in enumerate(settings.ignore):
                yield settings.root.nearest(["ignore", index]).location, code
        for file in map(str, [*files, *(settings.path for settings in applying)]):
            for comment in self._comments(file):
                yield from ((Location(file, comment.lines.start), code) for code in comment.codes)

    def _is_silenced(self, finding: Finding) -> bool:
        place = finding.location
        if place is None:
            return self._settings.main is not None and finding.code in self._settings.main.ignore
        if any(finding.code in settings.ignore for settings in self._settings.above(Path(place.file))):
            return True
        return finding.code in self._codes_by_line(place.file).get(place.line, ())

    def _read_codes_by_line(self, file: str) -> dict[int, list[str]]:
        by_line: dict[int, list[str]] = defaultdict(list)
        for comment in self._comments(file):
            for line in comment.lines:
                by_line[line] += comment.codes
        return by_line


def _unknown(code: str, location: Location) -> Finding:
    known = [name for name, level in codes.LEVELS.items() if level != "error"]
    meant = likely_meant(code, known)
    advice = f"did you mean `{meant}`?" if meant else f"remove it; the nearest code is `{closest(code, known)}`"
    return Finding("error", "unknown-code", f"no finding has the code `{code}`", location, advice)


def _comments_in(file: str) -> list[_Comment]:
    text = RawFile(file).text if os.path.isfile(file) else ""
    if "kdeps-test:" not in text:
        return []
    lines = text.split("\n")
    comments = []
    for number, line in enumerate(lines, 1):
        if named := re.findall(r"[\w-]+", " ".join(re.findall(_COMMENT, line))):
            block = _block_length(line, islice(lines, number, None)) if re.search(_BLOCK_START, line) else 0
            comments.append(_Comment(named, range(number, number + block + 1)))
    return comments


def _block_length(header: str, following: Iterable[str]) -> int:
    """How many of the following lines belong to the block that the header line starts."""
    key_column = _indent(re.sub(r"- (?=.*:\s)", "  ", header.partition(" #")[0]))
    length = 0
    for line in following:
        if line.strip() and _indent(line) <= key_column:
            break
        length += 1
    return length


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
