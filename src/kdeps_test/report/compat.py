"""The line layouts of `kdeps test` and `cyberboar test`. What we add is indented below the line that it explains."""

from __future__ import annotations

import os

from kdeps_test.report import text
from kdeps_test.report.console import INDENT, RunView, print_finding, print_labelled
from kdeps_test.report.terminal import Console, Terminal, one_line
from kdeps_test.results import Case, Run, Suite


def print_refusal(out: Terminal, prefix: str, case: Case) -> None:
    out.line(prefix, text.hanging(case.message.rstrip(), len(INDENT)))
    print_labelled(out, [("at", str(case.location))])
    if case.help:
        print_labelled(out, [("help", case.help)])


class _CompatView(RunView):
    """The real tools print no warnings here, so ours go to stderr."""

    def __init__(self, console: Console) -> None:
        super().__init__(console)
        self.passed = self.failed = 0

    def suite_started(self, suite: Suite) -> None:
        pass

    def suite_finished(self, suite: Suite) -> None:
        pass

    def run_finished(self, run: Run) -> None:
        for finding in run.all_findings():
            if finding.code == "usage":
                self.err.line(finding.message)
            else:
                print_finding(self.err, finding)

    def count(self, case: Case) -> None:
        self.passed += case.status == "passed"
        self.failed += case.status != "passed"

    def print_explanation(self, case: Case) -> None:
        print_labelled(self.out, [("at", str(case.location)), *text.explanation(case, with_response=False)])


class KdepsView(_CompatView):
    noun = "test"

    def case_finished(self, suite: Suite, case: Case) -> None:
        if case.invalid:
            print_refusal(self.err, "error: ", case)
            return
        if self.passed + self.failed == 0:
            self.noun = "eval" if suite.edition == "v3" else "test"
            self.out.line(f"\nRunning {len(suite.cases)} {self.noun}(s) for {one_line(suite.name)}\n")
        self.count(case)
        if case.status == "passed":
            facts = filter(None, (str(case.http_status), _go_duration(case.seconds), text.passing_share(case)))
            self.out.line("  ", ("green", "PASS"), f"  {one_line(case.name)} ({', '.join(facts)})")
            print_labelled(self.out, text.reviews(case))
            return
        self.out.line("  ", ("red", "FAIL"), f"  {one_line(case.name)}: {text.headline(case)}")
        if case.http_status:
            self.out.line(f"{INDENT}status: {case.http_status}")
        if case.body:
            self.out.line(f"{INDENT}body: {text.cut_body(case.body)}")
        self.print_explanation(case)

    def run_finished(self, run: Run) -> None:
        if self.passed + self.failed:
            self.out.line(f"\n{self.passed} passed, {self.failed} failed")
        super().run_finished(run)
        if self.failed:
            self.err.line(f"error: {self.failed} {self.noun}(s) failed")


class CyberBoarView(_CompatView):
    def __init__(self, console: Console) -> None:
        super().__init__(console)
        self.paths_as_given: tuple[str, ...] = ()

    def case_finished(self, suite: Suite, case: Case) -> None:
        if case.invalid:
            for given in self.paths_as_given:
                case.message = case.message.replace(f"open {os.path.abspath(given)}:", f"open {given}:")
            print_refusal(self.err, "test: ", case)
            return
        self.count(case)
        if case.status == "passed":
            self.out.line(("green", "PASS"), f" {one_line(case.name)}: {case.actual}")
        else:
            self.out.line(("red", "FAIL"), f" {one_line(case.name)}: {text.headline(case)}")
            self.print_explanation(case)

    def run_finished(self, run: Run) -> None:
        if self.passed + self.failed:
            self.out.line(f"{self.passed} passed, {self.failed} failed")
        super().run_finished(run)


def _go_duration(seconds: float) -> str:
    milliseconds = round(seconds * 1000)
    if milliseconds < 1000:
        return f"{milliseconds}ms" if milliseconds else "0s"
    minutes, milliseconds = divmod(milliseconds, 60_000)
    hours_part = f"{minutes // 60}h" if minutes >= 60 else ""
    minutes_part = f"{minutes % 60}m" if minutes else ""
    return f"{hours_part}{minutes_part}{milliseconds / 1000:g}s"
