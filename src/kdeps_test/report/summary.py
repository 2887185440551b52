"""The step summary: totals, then failures, then the rest for as long as there is room."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from kdeps_test.report import text as wording
from kdeps_test.report.markdown import fenced, folded, inline, mermaid
from kdeps_test.results import Case, Finding, Run, Status, Suite

# GitHub discards the whole of a larger summary.
MOST_BYTES = 1_048_576
_ROOM_FOR_THE_CUT = 200
_MOST_GAPS = 100
_MARKS = {"error": "❌", "warning": "⚠️", "notice": "💡"}
_GATE_TITLES = {"base": "Policy changes", "mutate": "Rules that no case guards", "min-coverage": "Coverage gate"}


class _Section(NamedTuple):
    opening: str
    items: list[str]  # the summary is cut only between these
    noun: str


def render(run: Run, root: Path, budget: int = MOST_BYTES) -> str:
    verdict = "❌ kdeps-test failed" if run.exit_code() else "✅ kdeps-test passed"
    shard = f" (shard {run.shard})" if run.shard and run.shard.total > 1 else ""
    parts = [f"## {verdict}{shard}\n\n{wording.totals(run)}\n\n", *_caveats(run)]
    room = budget - _ROOM_FOR_THE_CUT - sum(len(part.encode()) for part in parts)
    if room < 0:
        return ""
    left_out: Counter[str] = Counter()
    for section in _sections(run):
        for number, item in enumerate(section.items):
            text = item if number else f"\n{section.opening}{item}"
            if left_out or len(text.encode()) > room:
                left_out[section.noun] += 1
            else:
                parts.append(text)
                room -= len(text.encode())
    if left_out:
        counts = ", ".join(wording.plural(count, noun) for noun, count in left_out.items())
        parts.append(f"\n**Left out for want of room:** {counts}. The JSON report has them all.\n")
    return "".join(parts)


def _caveats(run: Run) -> Iterator[str]:
    for finding in run.all_findings():
        if finding.code in ("left-out", "resource-stubbed"):
            yield f"⚠️ {inline(finding.message)}\n\n"
    if any(suite.kind == "policy" for suite in run.suites):
        if run.base:
            yield f"Policies were compared with {inline(run.base)}. {wording.INTENT_ONLY}\n"
        else:
            yield f"Whether this change loosens a policy was not checked: set `base`. {wording.INTENT_ONLY}\n"


def _sections(run: Run) -> Iterator[_Section]:
    findings = run.all_findings()
    failures = sorted((case for case in run.cases() if case.fault), key=lambda case: not case.invalid)
    errors = [finding for finding in findings if finding.level == "error" and not finding.gate]
    yield _Section("### Failures\n\n", [*map(_finding, errors), *map(_failure, failures)], "failure")
    for gate, title in _GATE_TITLES.items():
        yield _Section(
            f"### {title}\n\n", [_finding(finding) for finding in findings if finding.gate == gate], "finding"
        )
    warnings = [_finding(finding) for finding in findings if finding.level == "warning" and not finding.gate]
    yield _Section("### Warnings\n\n", warnings, "finding")
    graded = [case for case in run.cases() if case.status == "passed" and (case.runs or case.reviews)]
    yield _Section("### Repeated and judged cases\n\n", list(map(_graded_pass, graded)), "passed case")
    header = "| | Suite | Judged as | Passed | Failed | Errors | Skipped | Coverage |\n|-|-|-|-:|-:|-:|-:|-:|\n"
    yield _Section(f"### Suites\n\n{header}", list(map(_row, run.suites)), "suite")
    subjects = {suite.policy or suite.file: suite for suite in run.suites if suite.coverage}
    yield _Section("### Coverage\n\n", [_coverage(*entry) for entry in subjects.items()], "coverage list")


def _failure(case: Case) -> str:
    details = "\n".join([wording.headline(case), *wording.plain_lines(wording.explanation(case))])
    return f"❌ **{inline(case.name)}** at {inline(str(case.location))}\n\n{fenced(details)}\n\n"


def _graded_pass(case: Case) -> str:
    share = wording.passing_share(case)
    title = f"✅ {case.name} ({share})" if share else f"✅ {case.name}"
    return folded(title, fenced("\n".join(wording.evidence(case)))) + "\n\n"


def _finding(finding: Finding) -> str:
    place = f" at {inline(str(finding.location))}" if finding.location else ""
    details = "\n".join(filter(None, (finding.message, finding.help and f"help: {finding.help}")))
    snippet = f"{fenced(finding.snippet, 'yaml')}\n\n" if finding.snippet else ""
    return f"{_MARKS[finding.level]} **{inline(finding.code)}**{place}\n\n{fenced(details)}\n\n{snippet}"


def _row(suite: Suite) -> str:
    count = Counter(case.status for case in suite.cases)
    counts = [str(count[status]) for status in ("passed", "failed", "error", "skipped")]
    reached = sum(target.reached for target in suite.coverage)
    coverage = f"{reached} of {len(suite.coverage)}" if suite.coverage else ""
    cells = [_mark(count), inline(wording.subject(suite)), inline(wording.about(suite)), *counts, coverage]
    return f"| {' | '.join(cells)} |\n"


def _mark(count: Counter[Status]) -> str:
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
    return folded(title, "\n\n".join(parts)) + "\n\n"
