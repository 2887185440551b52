"""The report files that a run can write. A new format is one module beside this one, and one line here."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path

from kdeps_test.frozen import frozen
from kdeps_test.results import Run


@frozen
class Format:
    option: str  # the flag, and the action's input, that names the file
    description: str
    module: str  # the one beside this that has its `render`; imported on use, since many runs write no report
    signature: str  # a pattern for the beginning of such a report, by which an old one is told from a user's file

    def render(self, run: Run, root: Path) -> str:
        """The report of a masked result, whose paths start at `root`."""
        text: str = import_module(f"{__package__}.{self.module}").render(run, root)
        return text


FORMATS = (
    Format("junit-file", "Write a JUnit XML report here", "junit", r"<testsuites?[\s/>]"),
    Format("json-file", "Write the JSON report here", "json_report", r'\A\{\s*"version": 1,\s*"toolVersion"'),
    Format("summary-file", "Write the Markdown summary here", "summary", r"\A## ..? kdeps-test (passed|failed)"),
    Format("sarif-file", "Write a SARIF report of the failures here", "sarif", r'"driver": \{\s*"name": "kdeps-test"'),
)
