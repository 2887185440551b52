"""GitHub's workflow commands, which put each problem on its line of the pull request."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from kdeps_test.plurals import plural
from kdeps_test.report import text as wording
from kdeps_test.report.diffs import diff, is_large
from kdeps_test.report.digest import Breakage, Edit, digest
from kdeps_test.report.problems import Problem, of_case, of_finding, repository_path
from kdeps_test.report.terminal import disarmed, visible
from kdeps_test.results import Finding, Location, Run

# GitHub shows ten of each level for a step, and cuts a message at this many UTF-16 units.
_MOST_SHOWN = 10
_MOST_UNITS = 4096
_MOST_CASES_NAMED = 5


def commands(run: Run, root: Path) -> Iterator[str]:
    everything = list(_by_importance(run))
    for level in ("error", "warning", "notice"):
        found = [problem for problem in everything if problem.level == level]
        shown = found if len(found) <= _MOST_SHOWN else found[: _MOST_SHOWN - 1]
        for problem in shown:
            yield _command(problem._replace(text=wording.short_revision(problem.text, run)), root)
        if rest := found[len(shown) :]:
            text = f"{len(rest)} more {level}s are in the log and the step summary"
            yield _command(rest[0]._replace(title=f"{len(rest)} more", text=text), root)


def _by_importance(run: Run) -> Iterator[Problem]:
    """Each edit and each cause comes once before any comes again, so that the most widespread hides no other."""
    sorted_run = digest(run)
    unloaded = [breakage for breakage in sorted_run.breakages if breakage.cases[0].invalid]
    broken = [breakage for breakage in sorted_run.breakages if not breakage.cases[0].invalid]
    loosenings = [edit for edit in sorted_run.edits if edit.loosens]
    edited_lines = {str(finding.location) for edit in loosenings for finding in edit.findings}
    yield from (of_case(breakage.cases[0]) for breakage in unloaded)
    yield from (_of_edit(edit, edit.findings[0]) for edit in loosenings)
    for breakage in broken:
        yield of_case(breakage.cases[0])
        yield from (_of_cause(breakage, line) for line in _further_lines(breakage)[:1])
        near_miss = breakage.near_miss
        if near_miss and str(near_miss.location) not in edited_lines:
            text = f"{near_miss.location}: {breakage.cases[0].name}: {near_miss.message}"
            yield Problem("error", breakage.cases[0].fault, "A failed case points here", near_miss.location, text)
    yield from map(of_finding, [*sorted_run.errors, *sorted_run.impact, *sorted_run.caveats, *sorted_run.remarks])
    yield from (_of_edit(edit, edit.findings[0]) for edit in sorted_run.edits if not edit.loosens)
    for edit in loosenings:
        yield from (_of_edit(edit, finding) for finding in edit.findings[1:])
    for breakage in broken:
        yield from (_of_cause(breakage, line) for line in _further_lines(breakage)[1:_MOST_SHOWN])
        yield from map(of_case, breakage.cases[1:])
    if run.touched is None:  # any file may be the reviewer's concern
        yield from (of_finding(finding) for finding in sorted_run.background if finding.level == "warning")


def _further_lines(breakage: Breakage) -> list[Location]:
    """The lines of the cause, but for one that the first case's own annotation is on."""
    own_line = str(breakage.cases[0].location)
    return [line for line in breakage.cause_lines() if str(line) != own_line]


def _of_cause(breakage: Breakage, line: Location) -> Problem:
    cases = [case for case in breakage.cases if case.cause and str(case.cause.location) == str(line)]
    title = f"{plural(len(cases), 'case')} {wording.fate(cases[0])} here"
    lines = [f"{line}: {wording.shared_cause(cases[0])}"]
    lines += [f"{case.location}: {case.name}: {wording.short_headline(case)}" for case in cases[:_MOST_CASES_NAMED]]
    if len(cases) > _MOST_CASES_NAMED:
        lines.append(f"and {len(cases) - _MOST_CASES_NAMED} more")
    return Problem("error", cases[0].fault, title, line, "\n".join(lines))


def _of_edit(edit: Edit, finding: Finding) -> Problem:
    problem, change = of_finding(finding), edit.change
    lines = [problem.text]
    if is_large(change.old) or is_large(change.new):
        lines.append(diff(change.old, change.new))
    count = len(edit.subjects)
    if count > 1:
        lines.append(f"the same edit is in {plural(count, change.kind)}")
    return problem._replace(title=f"{edit.label.capitalize()}: {change.part}", text="\n".join(lines))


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
