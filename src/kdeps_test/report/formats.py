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


FORMATS = (
    Format("junit-file", "Write a JUnit XML report here", junit.render),
    Format("json-file", "Write the JSON report here", json_report.render),
    Format("summary-file", "Write the Markdown summary here", summary.render),
    Format("sarif-file", "Write a SARIF report of the failures here", sarif.render),
)
