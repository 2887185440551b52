"""The console output of `run`: each case as it finishes, and why it failed."""

from __future__ import annotations

from collections.abc import Iterable

from kdeps_test.report import text as wording
from kdeps_test.report.terminal import Console, Style, Terminal, one_line
from kdeps_test.results import Case, Finding, Level, Run, Status, Suite

INDENT = " " * 8
VERDICTS: dict[Status, tuple[Style, str]] = {
    "passed": ("green", "PASS"),
    "failed": ("red", "FAIL"),
    "error": ("red", "ERROR"),
    "skipped": ("dim", "SKIP"),
}
_LEVELS: dict[Level, Style] = {"error": "red", "warning": "yellow", "notice": "cyan"}
_SLOW_SECONDS = 0.1
_MOST_RECAPPED = 20


def print_labelled(out: Terminal, labelled: Iterable[tuple[str, str]]) -> None:
    for label, text in labelled:
        gap = "" if text.startswith("\n") else " "
        out.line(INDENT, ("dim", f"{label}:"), gap, wording.hanging(text, len(INDENT) + 2))


def print_finding(out: Terminal, finding: Finding, indent: str = "  ") -> None:
    label: tuple[Style, str] = (_LEVELS[finding.level], f"{finding.level}[{finding.code}]")
    message = wording.hanging(finding.message, len(INDENT) + 2)
    out.line(indent, label, " ", wording.located(finding.location, message))
    print_labelled(out, wording.advice(finding))


class RunView:
    def __init__(self, console: Console) -> None:
        self.out = console.out
        self.err = console.err

    def suite_started(self, suite: Suite) -> None:
        facts = wording.about(suite)
        self.out.line(("bold", f"{suite.kind} {one_line(wording.subject(suite))}"), ("dim", facts and f" ({facts})"))

    def case_finished(self, suite: Suite, case: Case) -> None:
        style, word = VERDICTS[case.status]
        start = ("  ", (style, f"{word:5}"), " ", one_line(case.name))
        if case.status in ("passed", "skipped"):
            duration = f"{case.seconds:.1f}s" if case.seconds >= _SLOW_SECONDS else ""
            facts = ", ".join(filter(None, (duration, wording.passing_share(case))))
            self.out.line(*start, ("dim", facts and f" ({facts})"))
            print_labelled(self.out, wording.reviews(case))
            return
        self.out.line(*start)
        self.out.line(INDENT, ("cyan", str(case.location)), ": ", ("bold", wording.headline(case)))
        print_labelled(self.out, wording.explanation(case))

    def suite_finished(self, suite: Suite) -> None:
        if skipped := sum(case.status == "skipped" for case in suite.cases):
            self.out.line("  ", ("dim", f"SKIP  {wording.plural(skipped, 'case')} not run"))
        for finding in suite.findings:
            print_finding(self.out, finding)
        self.out.line()

    def progress(self, message: str) -> None:
        self.err.line("  ", ("dim", message))

    def run_finished(self, run: Run) -> None:
        for finding in run.findings:
            print_finding(self.err if finding.code == "usage" else self.out, finding, indent="")
        if run.exit_code() == 2:
            return
        failures = [case for case in run.cases() if case.fault]
        if len(run.suites) > 1:  # the failures may have scrolled far away
            for case in failures[:_MOST_RECAPPED]:
                self.out.line(VERDICTS[case.status], " ", ("cyan", str(case.location)), " ", one_line(case.name))
        if any(suite.follows for suite in run.suites):
            self.out.line(("dim", wording.INTENT_ONLY))
        unmet = f"; the run fails: {', '.join(run.exit_reasons())}" if run.exit_code() and not failures else ""
        self.out.line(("red" if run.exit_code() else "green", wording.totals(run) + unmet))


class FailuresView(RunView):
    def case_finished(self, suite: Suite, case: Case) -> None:
        if case.fault:
            super().case_finished(suite, case)
