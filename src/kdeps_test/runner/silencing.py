"""Warnings that the user has switched off, in the settings or by a comment on their line."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from kdeps_test.results import Finding
from kdeps_test.runner.settings import Settings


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
    try:
        lines = Path(file).read_text(encoding="utf-8", errors="replace").split("\n")
    except OSError:  # a file of a package, say, which is gone by now
        return {}
    comments = (re.findall(r"#\s*kdeps-test:\s*ignore\[([^\]]*)\]", line) for line in lines)
    return {number: re.findall(r"[\w-]+", " ".join(codes)) for number, codes in enumerate(comments, 1) if codes}
