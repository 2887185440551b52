"""The step summary: the verdict and why, the edits, the failures by cause, and then all the rest folded away."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from kdeps_test.frozen import frozen
from kdeps_test.plurals import plural
from kdeps_test.report import edit_table, verdict
from kdeps_test.report import text as wording
from kdeps_test.report.digest import Breakage, Digest, digest, unique
from kdeps_test.report.markdown import FOLD_END, code, fenced, fold_start, folded, inline, mermaid, prose
from kdeps_test.results import Case, Finding, Run, Status, Suite

# GitHub discards the whole of a larger summary.
MOST_BYTES = 1_048_576
_ROOM_FOR_THE_CUT = 250
_MOST_GAPS = 100
_MOST_IN_SIGHT = 5  # causes, findings or diffs; further ones are folded
_MOST_HARMLESS_ROWS = 10
_MOST_CASES_NAMED = 3
_WIDTH = 110  # characters
_MARKS = {"error": "❌", "warning": "⚠️", "notice": "💡"}


@frozen
class _Section:
    """Blocks of Markdown. A section without items is left out, and the summary is cut only between items."""

    noun: str
    items: Sequence[str]
    opening: str = ""
    closing: str = ""


def render(run: Run, root: Path, budget: int = MOST_BYTES) -> str:
    sorted_run = digest(run)
    parts = [_heading(run, sorted_run)]
    room = budget - _ROOM_FOR_THE_CUT - _size(parts[0])
    if room < 0:
        return ""
    left_out: Counter[str] = Counter()
    for section in _sections(run, sorted_run):
        fitting = [] if left_out else _fitting(section, room)
        if fitting:
            parts.append("".join([section.opening, *fitting, section.closing]))
            room -= _size(parts[-1])
        if len(fitting) < len(section.items):
            left_out[section.noun] += len(section.items) - len(fitting)
    if left_out:
        counts = ", ".join(plural(count, noun) for noun, count in left_out.items())
        parts.append(f"**Left out for lack of space:** {counts}. The JSON report has them all.\n")
    return "".join(parts)


def _size(text: str) -> int:
    return len(text.encode())


def _fitting(section: _Section, room: int) -> Sequence[str]:
    room -= _size(section.opening) + _size(section.closing)
    for count, item in enumerate(section.items):
        room -= _size(item)
        if room < 0:
            return section.items[:count]
    return section.items


def _heading(run: Run, sorted_run: Digest) -> str:
    mark = "⚠️" if any(edit.loosens for edit in sorted_run.edits) else "✅"
    if run.exit_code():
        mark = "❌"
    shard = f" (shard {run.shard})" if run.shard and run.shard.total > 1 else ""
    title = f"## {mark} kdeps-test {verdict.outcome(run)}{shard}: {verdict.why(run, sorted_run)}"
    sentences = [_comparison(run, sorted_run), f"Cases: {wording.totals(run)}." if run.exit_code() else ""]
    return "\n\n".join(filter(None, [title, " ".join(filter(None, sentences))])) + "\n\n"


def _comparison(run: Run, sorted_run: Digest) -> str:
    if run.base:
        revision = code(wording.short_revision(run.base, run))
        has_news = sorted_run.edits or any(finding.gate == "base" for finding in run.all_findings())
        if has_news or run.exit_code():
            return f"Compared with {revision}."
        return f"Compared with {revision}, and found nothing loosened."
    if any(suite.kind == "policy" for suite in run.suites):
        return "Whether this change loosens a policy was not checked, since there was no base to compare with."
    return ""


def _sections(run: Run, sorted_run: Digest) -> Iterator[_Section]:
    yield from _edit_sections(sorted_run)
    yield from _first_few("error", [_finding(run, finding) for finding in sorted_run.errors])
    yield from _first_few("cause", list(map(_breakage, sorted_run.breakages)))
    diffs = [edit_table.diff_block(edit) for edit in sorted_run.edits if edit_table.needs_diff(edit)]
    yield from _first_few("diff", diffs)
    impact = [_finding(run, finding) for finding in sorted_run.impact]
    yield from _first_few("effect", impact, "### What this change does to real work\n\n")
    yield from _first_few("note", [_finding(run, finding) for finding in sorted_run.caveats])
    yield from _first_few("warning", [_finding(run, finding) for finding in sorted_run.remarks])
    failures = [_failure(case) for breakage in sorted_run.breakages for case in breakage.cases]
    yield _fold(f"{plural(len(failures), 'failure')} in full", "failure", failures)
    background = [_finding(run, finding) for finding in sorted_run.background]
    yield _fold(_background_title(run, sorted_run.background), "note", background)
    graded = [_graded_pass(case) for case in run.cases() if case.status == "passed" and (case.runs or case.reviews)]
    yield _fold(f"{plural(len(graded), 'repeated or judged case')} passed", "passed case", graded)
    yield _suites(run)
    subjects = {suite.policy or suite.file: suite for suite in run.suites if suite.coverage}
    targets = [target for suite in subjects.values() for target in suite.coverage]
    title = f"Coverage: the cases reach {sum(target.reached for target in targets)} of {len(targets)}"
    yield _fold(title, "coverage list", [_coverage(file, suite) for file, suite in subjects.items()])


def _fold(title: str, noun: str, items: Sequence[str]) -> _Section:
    return _Section(noun, items, fold_start(title), FOLD_END)


def _first_few(noun: str, items: Sequence[str], heading: str = "") -> Iterator[_Section]:
    yield _Section(noun, items[:_MOST_IN_SIGHT], heading)
    rest = items[_MOST_IN_SIGHT:]
    yield _fold(plural(len(rest), f"more {noun}"), noun, rest)


def _edit_sections(sorted_run: Digest) -> Iterator[_Section]:
    """No loosening is ever folded away."""
    edits = sorted_run.edits
    loosenings = [edit for edit in edits if edit.loosens]
    rows = list(map(edit_table.row, edits))
    in_sight = len(loosenings) + _MOST_HARMLESS_ROWS
    yield _Section("edit", rows[:in_sight], edit_table.HEADER, "\n")
    title = plural(len(rows[in_sight:]), "more edit") + ", with nothing loosened"
    yield _Section("edit", rows[in_sight:], fold_start(title) + edit_table.HEADER, f"\n{FOLD_END}")
    advice = unique(finding.help for edit in loosenings for finding in edit.findings if finding.help)
    yield from _first_few("hint", [f"{prose(wording.sentence(text))}\n\n" for text in advice])


def _breakage(breakage: Breakage) -> str:
    """The cause once, and a few of the cases that it broke."""
    cases, lines = breakage.cases, breakage.cause_lines()
    first = cases[0]
    if first.invalid:
        title = f"**Cannot load** {code(str(first.location))}"
    elif len(cases) == 1:
        title = f"**{inline(first.name)}** {wording.fate(first)} at {code(str(first.location))}"
    else:
        title = f"**{len(cases)} cases {wording.fate(first)}** from one cause"
        if lines:
            title += f", at {code(str(lines[0]))}"
        if len(lines) > 1:
            title += f" and in {plural(len(lines) - 1, 'more policy')}"
    if len(cases) == 1 or first.invalid:
        return f"❌ {title}\n\n{fenced(_wrapped(wording.in_brief(first)))}\n\n"
    named = [_case_line(case) for case in cases[:_MOST_CASES_NAMED]]
    if len(cases) > _MOST_CASES_NAMED:
        named.append(f"- and {len(cases) - _MOST_CASES_NAMED} more\n")
    return f"❌ {title}\n\n{fenced(_wrapped(wording.shared_cause(first)))}\n\n{''.join(named)}\n"


def _wrapped(text: str) -> str:
    """GitHub scrolls a long line out of sight. An indented one, such as an excerpt with a caret, must stay whole."""
    lines = []
    for line in text.split("\n"):
        if len(line) > _WIDTH and not line.startswith(" "):
            lines += textwrap.wrap(line, _WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
        else:
            lines.append(line)
    return "\n".join(lines)


def _case_line(case: Case) -> str:
    return f"- **{inline(case.name)}** at {code(str(case.location))}: {inline(wording.short_headline(case))}\n"


def _failure(case: Case) -> str:
    details = "\n".join([wording.short_headline(case), *wording.plain_lines(wording.explanation(case))])
    return f"**{inline(case.name)}** at {code(str(case.location))}\n\n{fenced(details)}\n\n"


def _graded_pass(case: Case) -> str:
    evidence = "\n".join(wording.evidence(case))
    return f"**{inline(case.name)}**\n\n{fenced(evidence)}\n\n"


def _finding(run: Run, finding: Finding) -> str:
    first_line, _, further_lines = wording.short_revision(finding.message, run).partition("\n")
    place = f"{code(str(finding.location))}: " if finding.location else ""
    label = f" ({code(finding.code)})" if finding.level != "notice" else ""
    blocks = [f"{_MARKS[finding.level]} {place}{prose(first_line)}{label}"]
    if further_lines.strip():
        blocks.append(fenced(further_lines))
    if finding.help:
        blocks.append(f"> {prose(wording.sentence(finding.help))}")
    if finding.snippet:
        blocks.append(folded("YAML to paste", fenced(finding.snippet, "yaml")).rstrip())
    return "\n\n".join(blocks) + "\n\n"


def _background_title(run: Run, findings: Sequence[Finding]) -> str:
    warnings = sum(finding.level == "warning" for finding in findings)
    counts = []
    if warnings:
        counts.append(plural(warnings, "warning") + ("" if run.touched is None else " on untouched files"))
    if len(findings) > warnings:
        counts.append(plural(len(findings) - warnings, "note"))
    return ", ".join(counts)


def _suites(run: Run) -> _Section:
    header = "| | Suite | Judged as | Passed | Failed | Errors | Skipped | Coverage |\n|-|-|-|-:|-:|-:|-:|-:|\n"
    limit = f"{wording.INTENT_ONLY}\n\n" if any(suite.kind == "policy" for suite in run.suites) else ""
    opening = fold_start(plural(len(run.suites), "suite")) + header
    return _Section("suite", list(map(_suite_row, run.suites)), opening, f"\n{limit}{FOLD_END}")


def _suite_row(suite: Suite) -> str:
    count = Counter(case.status for case in suite.cases)
    counts = [str(count[status]) for status in ("passed", "failed", "error", "skipped")]
    reached = sum(target.reached for target in suite.coverage)
    coverage = f"{reached} of {len(suite.coverage)}" if suite.coverage else ""
    cells = [_suite_mark(count), inline(wording.subject(suite)), inline(wording.about(suite)), *counts, coverage]
    return f"| {' | '.join(cells)} |\n"


def _suite_mark(count: Counter[Status]) -> str:
    if count["failed"] or count["error"]:
        return "❌"
    return "✅" if count["passed"] else "⚪"


def _coverage(file: str, suite: Suite) -> str:
    gaps = [target for target in suite.coverage if not target.reached]
    lines = [f"{gap.location}: {gap.kind} {gap.name}" for gap in gaps[:_MOST_GAPS]]
    if len(gaps) > _MOST_GAPS:
        lines.append(f"and {len(gaps) - _MOST_GAPS} more, in the JSON report")
    parts = ["No case reached:\n\n" + fenced("\n".join(lines)) if gaps else "The cases reach everything."]
    if suite.graph:
        parts.append(mermaid(suite.graph))
    title = f"{file}: {len(suite.coverage) - len(gaps)} of {len(suite.coverage)} reached"
    return folded(title, "\n\n".join(parts))
