"""The report files that a run can write. A new format is one module beside this one, and one line here."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from kdeps_test.report import json_report, junit, sarif, summary
from kdeps_test.results import Run


@dataclass(frozen=True)
class Format:
    option: str  # the flag, and the action's input, that names the file
    description: str
    render: Callable[[Run, Path], str]  # given the masked result, and the folder that its paths start at
    signature: str  # a pattern for the beginning of such a report, by which an old one is told from a user's file


FORMATS = (
    Format("junit-file", "Write a JUnit XML report here", junit.render, r"<testsuites?[\s/>]"),
    Format("json-file", "Write the JSON report here", json_report.render, r'\A\{\s*"version": 1,\s*"toolVersion"'),
    Format("summary-file", "Write the Markdown summary here", summary.render, r"\A## ..? kdeps-test (passed|failed)"),
    Format(
        "sarif-file", "Write a SARIF report of the failures here", sarif.render, r'"driver": \{\s*"name": "kdeps-test"'
    ),
)
