"""The reasons to fail that only a whole run shows. Each becomes an error among its findings."""

from __future__ import annotations

from collections.abc import Iterator

from kdeps_test.plurals import plural
from kdeps_test.results import Finding, Location, Run, Suite, Target


def pool_coverage(run: Run) -> None:
    """A rule is reached if any of its policy's suites reached it."""
    suites = [suite for suite in run.suites if suite.policy]
    reached = {(rule.name, rule.location) for suite in suites for rule in suite.coverage if rule.reached}
    for suite in suites:
        suite.coverage = [rule._replace(reached=(rule.name, rule.location) in reached) for rule in suite.coverage]


def _why_coverage_is_unknown(suite: Suite) -> str:
    if suite.kind == "workflow" and not suite.cases:
        return "no case ran"
    if "live" in suite.upstreams:
        return "kdeps-test cannot see inside the server at `base-url`"
    return "kdeps sent no events" if suite.engine in ("kdeps", "both") and not suite.coverage else ""


def coverage_shortfalls(run: Run, minimum: float) -> Iterator[Finding]:
    for suite in run.suites:
        why = _why_coverage_is_unknown(suite)
        if minimum and why:
            message = f"the coverage is not known to reach the minimum of {minimum:g}%, because {why}"
            yield Finding("error", "low-coverage", message, Location(suite.file), gate="min-coverage")
    subjects: dict[str, list[Target]] = {suite.policy or suite.file: suite.coverage for suite in run.suites}
    for file, targets in subjects.items():
        gaps = [target for target in targets if not target.reached]
        reached = len(targets) - len(gaps)
        if 100 * reached < minimum * len(targets):
            percent = 1000 * reached // len(targets) / 10
            names = "; ".join(f"{gap.kind} {gap.name} (line {gap.location.line})" for gap in gaps)
            message = f"the cases reach {reached} of {len(targets)} ({percent:g}%), under the minimum of {minimum:g}%"
            where = gaps[0].location if gaps[0].location.file == file else Location(file)
            yield Finding("error", "low-coverage", message, where, f"add cases for: {names}", gate="min-coverage")


def strict_failure(run: Run) -> Iterator[Finding]:
    if count := run.totals().warnings:
        advice = "fix each, or silence it with the comment `# kdeps-test: ignore[CODE]` on its line"
        yield Finding(
            "error", "strict", (f"{plural(count, 'warning')}, and under strict any warning fails the run"), help=advice
        )


def unproven(run: Run, name_filter: str = "") -> Iterator[Finding]:
    """Green needs a case that passed, and none that was left out for no reason."""
    totals = run.totals()
    if run.exit_reasons():
        return
    if totals.skipped:
        yield Finding("error", "incomplete", f"{plural(totals.skipped, 'case')} did not run")
    elif totals.passed == 0 and name_filter:
        yield Finding("error", "no-cases", f'no case has "{name_filter}" in its name', help="check the filter")
    elif totals.passed == 0:
        advice = (
            "add `evals:` to a workflow.yaml (`tests:` before kdeps v3), or NAME.tests.yaml beside a policy; "
            "`kdeps-test init` writes both"
        )
        yield Finding("error", "no-cases", "no cases were found", help=advice)
