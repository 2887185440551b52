"""Failed cases and findings in one shape, for the formats that pin a message to a line."""

from __future__ import annotations

import os
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from kdeps_test.report import text as wording
from kdeps_test.results import Case, Finding, Level, Location, Run


class Problem(NamedTuple):
    level: Level
    code: str
    title: str
    location: Location | None
    text: str  # names the case and the place itself, since a log shows nothing else


def problems(run: Run) -> list[Problem]:
    """Invalid files first, since they hide all their cases."""
    failures = [case for case in run.cases() if case.fault]
    cases = map(of_case, sorted(failures, key=lambda case: not case.invalid))
    return [*cases, *map(of_finding, run.all_findings())]


def of_case(case: Case) -> Problem:
    name = "" if case.invalid else f"{case.name}: "
    lines = [f"{case.location}: {name}{wording.short_headline(case)}", *wording.plain_lines(wording.explanation(case))]
    return Problem("error", case.fault, "Cannot load" if case.invalid else case.name, case.location, "\n".join(lines))


def of_finding(finding: Finding) -> Problem:
    first = wording.located(finding.location, f"{finding.message} [{finding.code}]")
    text = "\n".join([first, *wording.plain_lines(wording.advice(finding))])
    return Problem(finding.level, finding.code, finding.code, finding.location, text)


def repository_path(root: Path, file: str) -> str:
    """GitHub wants a path from the repository's top, and a job may have checked it out into a subfolder."""
    path = PurePosixPath(Path(os.path.normpath(file)).as_posix())
    checkouts = (folder for folder in reversed(path.parents) if os.path.exists(root / folder / ".git"))
    return str(path.relative_to(next(checkouts, ".")) if not path.is_absolute() else path)
