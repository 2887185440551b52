"""GitHub's workflow commands, which put each problem on its line of the pull request."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from kdeps_test.report.problems import Problem, problems, repository_path
from kdeps_test.report.terminal import disarmed, visible
from kdeps_test.results import Run

# GitHub shows ten of each level for a step, and cuts a message at this many UTF-16 units.
_MOST_SHOWN = 10
_MOST_UNITS = 4096


def commands(run: Run, root: Path) -> Iterator[str]:
    everything = problems(run)
    for level in ("error", "warning", "notice"):
        found = [problem for problem in everything if problem.level == level]
        shown = found if len(found) <= _MOST_SHOWN else found[: _MOST_SHOWN - 1]
        yield from (_command(problem, root) for problem in shown)
        if rest := found[len(shown) :]:
            text = f"{len(rest)} more {level}s are in the log and the step summary"
            yield _command(rest[0]._replace(title=f"{len(rest)} more", text=text), root)


def _command(problem: Problem, root: Path) -> str:
    properties = {"title": visible(problem.title[:200])}
    if where := problem.location:
        file = visible(repository_path(root, where.file))
        properties = {"file": file, "line": str(where.line), "col": str(where.column), **properties}
    listed = ",".join(f"{name}={_escape_property(value)}" for name, value in properties.items())
    text = disarmed(visible(problem.text))
    units = text.encode("utf-16-le")
    if len(units) > 2 * _MOST_UNITS:
        text = units[: 2 * (_MOST_UNITS - 3)].decode("utf-16-le", "ignore") + "..."
    return f"::{problem.level} {listed}::{_escape_data(text)}"


def _escape_data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _escape_property(text: str) -> str:
    return _escape_data(text).replace(":", "%3A").replace(",", "%2C")
