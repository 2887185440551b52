"""Warnings that the user has switched off, in the settings or by a comment on their line."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import islice, takewhile
from pathlib import Path

from kdeps_test.config.settings import Settings
from kdeps_test.results import Finding

_COMMENT = r"#\s*kdeps-test:\s*ignore\[([^\]#]*)\]"
_BLOCK_START = r"\s[|>][-+0-9]*\s+#"


def audible(findings: Iterable[Finding], settings: Settings) -> list[Finding]:
    """An error is never silenced."""
    return [finding for finding in findings if finding.level == "error" or not _off(finding, settings)]


def _off(finding: Finding, settings: Settings) -> bool:
    if finding.location is None:
        return settings.main is not None and finding.code in settings.main.texts("ignore")
    file, line, _ = finding.location
    return finding.code in settings.silenced(Path(file)) or finding.code in _ignore_comments(file).get(line, ())


@cache
def _ignore_comments(file: str) -> dict[int, list[str]]:
    """The codes by line. No comment can stand inside a `|` or `>` block, so one on its key's line covers it all."""
    lines = _lines_of(file)
    silenced: dict[int, list[str]] = defaultdict(list)
    for index, line in enumerate(lines):
        if codes := re.findall(r"[\w-]+", " ".join(re.findall(_COMMENT, line))):
            block = _block_length(line, islice(lines, index + 1, None)) if re.search(_BLOCK_START, line) else 0
            for number in range(index + 1, index + block + 2):
                silenced[number] += codes
    return silenced


def _lines_of(file: str) -> list[str]:
    try:
        text = Path(file).read_text(encoding="utf-8", errors="replace") if os.path.isfile(file) else ""
    except OSError:
        return []
    return text.split("\n") if "kdeps-test" in text else []


def _block_length(header: str, following: Iterable[str]) -> int:
    key_column = _indent(re.sub(r"- (?=.*:\s)", "  ", header.partition(" #")[0]))
    return len(list(takewhile(lambda line: not line.strip() or _indent(line) > key_column, following)))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
