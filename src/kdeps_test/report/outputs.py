"""The action's outputs: counts and paths only."""

from __future__ import annotations

import os
from collections.abc import Mapping

from kdeps_test.results import Run

OUTPUTS = {
    "exit-code": "0 if all passed, 1 if not, 2 for incorrect inputs",
    "passed": "How many cases passed",
    "failed": "How many cases got a wrong answer",
    "errors": "How many cases could not run; a file that cannot load counts as one",
    "skipped": "How many cases were not run, as after fail-fast",
    "junit-file": "The JUnit XML report, relative to the workspace",
    "json-file": "The JSON report, relative to the workspace",
    "sarif-file": "The SARIF report, if one was asked for",
}


def render(run: Run, files: Mapping[str, str]) -> str:
    values = {"exit-code": run.exit_code(), **run.totals()._asdict(), **files}
    return "".join(_block(name, str(values.get(name, ""))) for name in OUTPUTS)


def _block(name: str, value: str) -> str:
    delimiter = f"end_{os.urandom(12).hex()}"  # random, so that no value can hold it
    return f"{name}<<{delimiter}\n{value}\n{delimiter}\n"
