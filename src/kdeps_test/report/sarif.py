"""SARIF 2.1.0 for GitHub code scanning: failures only, so a passing run closes the old alerts."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any
from urllib.parse import quote

from kdeps_test import __version__
from kdeps_test.codes import SUMMARIES
from kdeps_test.report.problems import Problem, problems, repository_path
from kdeps_test.report.terminal import visible
from kdeps_test.report.text import as_json
from kdeps_test.results import Location, Run

_MOST_RESULTS = 5000  # GitHub keeps no more
# The findings of a run that did not finish. GitHub discards such an analysis, so that it closes no alert.
_UNFINISHED = frozenset({"usage", "cancelled", "crash", "missing-shard", "mixed-shards"})
_CASE_RULES = {
    "mismatch": "A case got an answer that it does not expect",
    "error": "A case could not run",
    "invalid": "A file could not be loaded",
}


def render(run: Run, root: Path) -> str:
    levels = ("error", "warning") if "strict" in run.exit_reasons() else ("error",)
    failures = [problem for problem in problems(run) if problem.level in levels]
    placed = [(problem, problem.location) for problem in failures if problem.location][:_MOST_RESULTS]
    codes = sorted({problem.code for problem, _ in placed})
    driver = {"name": "kdeps-test", "version": __version__, "rules": list(map(_rule, codes))}
    unplaced = [{"level": "error", "message": _message(problem)} for problem in failures if not problem.location]
    left_out = [problem for problem in problems(run) if problem.code == "left-out"]
    unplaced += [{"level": "note", "message": _message(problem)} for problem in left_out]
    finished = _UNFINISHED.isdisjoint(run.exit_reasons())
    sarif_run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": finished, "toolExecutionNotifications": unplaced}],
        "results": [_result(problem, location, root) for problem, location in placed],
        "properties": {"upstreams": {suite.file: suite.upstreams for suite in run.suites if suite.upstreams}},
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return as_json({"$schema": schema, "version": "2.1.0", "runs": [sarif_run]}, indent=2)


def _rule(code: str) -> dict[str, Any]:
    description = {"text": _CASE_RULES.get(code) or SUMMARIES.get(code, code)}
    advice = {"text": "The alert's message gives the cause. Run `kdeps-test run` to see it again."}
    return {"id": code, "shortDescription": description, "fullDescription": description, "help": advice}


def _message(problem: Problem) -> dict[str, str]:
    """In SARIF's plain text, `[text](target)` is a link and `{0}` a placeholder."""
    text = visible(problem.text).replace("](", "\\](")
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _result(problem: Problem, location: Location, root: Path) -> dict[str, Any]:
    path, top = (root / location.file).resolve(), root.resolve()
    # No relative path leads from one drive of Windows to another.
    file = repository_path(root, os.path.relpath(path, top)) if path.drive == top.drive else path.as_posix()
    line, column = location.line, location.column
    physical = {
        "artifactLocation": {"uri": quote(os.fsencode(file))},
        "region": {"startLine": line, "startColumn": column, "endLine": line, "endColumn": column + 1},
    }
    return {
        "ruleId": problem.code,
        "level": problem.level,
        "message": _message(problem),
        "locations": [{"physicalLocation": physical}],
    }
