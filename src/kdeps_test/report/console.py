"""The console output of `run`: each case as it finishes, or in a long run each suite, and then the verdict."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from functools import partial

from kdeps_test.plurals import plural
from kdeps_test.report import text as wording
from kdeps_test.report import verdict
from kdeps_test.report.diffs import diff, is_large
from kdeps_test.report.digest import Breakage, Digest, Edit, cause_key, digest, unique
from kdeps_test.report.terminal import Console, Style, Terminal, one_line
from kdeps_test.results import Case, Finding, Level, Note, Run, Status, Suite

INDENT = " " * 8
MOST_CASES_LISTED = 50
VERDICTS: dict[Status, tuple[Style, str]] = {
    "passed": ("green", "PASS"),
    "failed": ("red", "FAIL"),
    "error": ("red", "ERROR"),
    "skipped": ("dim", "SKIP"),
}
_LEVELS: dict[Level, Style] = {"error": "red", "warning": "yellow", "notice": "cyan"}
_SLOW_SECONDS = 0.1
_PATIENCE_SECONDS = 5  # of cases whose lines are held back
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
    """Lists every case of a short run. Of a long one it gives a line for each suite, and the failures.

    A suite's size is known only once it has loaded. So lines are held back until the run is known to be short or
    long, or until someone has waited too long for them.
    """

    def __init__(self, console: Console, verbose: bool = False) -> None:
        self.out = console.out
        self.err = console.err
        self.is_brief = False
        self._verbose = verbose
        self._suites_to_come = 0
        self._cases_planned = 0
        self._held: list[Callable[[], None]] | None = None
        self._held_seconds = 0.0
        self._listing: _Listing | None = None
        self._told: dict[Hashable, Case] = {}  # the first case of each cause

    def suites_found(self, count: int) -> None:
        self._suites_to_come = count
        self._held = None if self._verbose else []

    def suite_started(self, suite: Suite) -> None:
        self._suites_to_come -= 1
        self._cases_planned += len(suite.cases)
        if self._cases_planned > MOST_CASES_LISTED and not self._verbose:
            self.is_brief = True
        if self.is_brief or not self._suites_to_come:
            self._release()
        self._show(partial(self._start_listing, suite))

    def case_finished(self, suite: Suite, case: Case) -> None:
        self._held_seconds += case.seconds
        if self._held_seconds > _PATIENCE_SECONDS:
            self._release()
        self._show(partial(self._list_case, case))

    def suite_finished(self, suite: Suite) -> None:
        self._show(partial(self._end_listing, suite))

    def progress(self, message: str) -> None:
        self.err.line("  ", ("dim", message))

    def run_finished(self, run: Run) -> None:
        self._release()
        _print_ending(Console(self.out, self.err), run)

    def _show(self, printing: Callable[[], None]) -> None:
        if self._held is None:
            printing()
        else:
            self._held.append(printing)

    def _release(self) -> None:
        held, self._held = self._held or [], None
        for printing in held:
            printing()

    def _start_listing(self, suite: Suite) -> None:
        self._listing = _Listing(self.out, suite, self.is_brief, self._verbose, self._told)

    def _list_case(self, case: Case) -> None:
        assert self._listing
        self._listing.add(case)

    def _end_listing(self, suite: Suite) -> None:
        assert self._listing
        self._listing.end(suite)


class FailuresView(RunView):
    """Lists no passing case, however short the run is."""

    def __init__(self, console: Console) -> None:
        super().__init__(console)
        self.is_brief = True


class _Listing:
    """The lines of one suite."""

    def __init__(self, out: Terminal, suite: Suite, is_brief: bool, verbose: bool, told: dict[Hashable, Case]) -> None:
        self._out = out
        self._suite = suite
        self._is_brief = is_brief
        self._verbose = verbose
        self._told = told
        self._failures: list[Case] = []
        if not is_brief:
            out.line(*self._heading())

    def _heading(self) -> list[tuple[Style, str]]:
        facts = wording.about(self._suite)
        return [
            ("bold", f"{self._suite.kind} {one_line(wording.subject(self._suite))}"),
            ("dim", facts and f" ({facts})"),
        ]

    def add(self, case: Case) -> None:
        if case.fault:
            self._failures.append(case)
        if not self._is_brief:
            self._print_case(case)

    def end(self, suite: Suite) -> None:
        statuses = Counter(case.status for case in suite.cases)
        if self._is_brief:
            self._out.line(*self._heading(), ": ", ("red" if self._failures else "green", wording.tally(statuses)))
            for case in self._failures:
                self._print_case(case)
        elif statuses["skipped"]:
            self._out.line("  ", ("dim", f"SKIP  {plural(statuses['skipped'], 'case')} not run"))
        findings = list(filter(self._is_worth_telling, suite.findings))
        for finding in findings:
            print_finding(self._out, self._without_repetition(finding))
        if not self._is_brief or self._failures or findings:
            self._out.line()

    def _is_worth_telling(self, finding: Finding) -> bool:
        return finding.code != wording.THROWAWAY_TOKEN or any(map(wording.may_lack_the_token, self._failures))

    def _without_repetition(self, finding: Finding) -> Finding:
        notes = (note for case in self._failures for note in case.notes)
        if any(note.location == finding.location and finding.message in note.message for note in notes):
            return finding._replace(message="see the note above", help="")
        return finding

    def _print_case(self, case: Case) -> None:
        style, word = VERDICTS[case.status]
        start = ("  ", (style, f"{word:5}"), " ", one_line(case.name))
        if case.fault:
            self._out.line(*start)
            self._out.line(INDENT, ("cyan", str(case.location)), ": ", ("bold", wording.short_headline(case)))
            print_labelled(self._out, wording.explanation(self._news_in(case), with_response=not case.transcript))
        else:
            decision = f"{case.actual} by {case.rule}" if self._verbose and case.rule else ""
            duration = f"{case.seconds:.1f}s" if case.seconds >= _SLOW_SECONDS else ""
            facts = ", ".join(filter(None, (decision, duration, wording.passing_share(case))))
            self._out.line(*start, ("dim", facts and f" ({facts})"))
            print_labelled(self._out, wording.reviews(case))
        print_labelled(self._out, case.transcript)

    def _news_in(self, case: Case) -> Case:
        """The failure without what an earlier one with the same cause has said of the workflow's lines."""
        first = self._told.setdefault(cause_key(self._suite, case), case)
        if first is case or not case.cause or case.cause != first.cause or self._suite.kind == "policy":
            return case
        cause = Note(f'the same as for "{one_line(first.name)}"', case.cause.location)
        notes = tuple(note for note in case.notes if not (note.location and note in first.notes))
        return replace(case, cause=cause, notes=notes)


def _print_ending(console: Console, run: Run) -> None:
    """The findings of the whole run, each edit, each cause of failures, and the verdict."""
    out = console.out
    for finding in run.findings:
        if not finding.change:
            shown = finding._replace(message=wording.short_revision(finding.message, run))
            print_finding(console.err if finding.code == "usage" else out, shown, indent="")
    if run.exit_code() == 2:
        return
    sorted_run = digest(run)
    _print_edits(out, run, sorted_run.edits)
    if len(run.suites) > 1 or sorted_run.edits or run.totals().failed > 1:  # the failures may have scrolled far away
        for breakage in sorted_run.breakages[:_MOST_RECAPPED]:
            _print_recap(out, breakage)
    if any(suite.follows for suite in run.suites):
        out.line(("dim", wording.INTENT_ONLY))
    out.line(("red" if run.exit_code() else "green", _last_line(run, sorted_run)))


def _print_edits(out: Terminal, run: Run, edits: list[Edit]) -> None:
    """The loosenings come last, next to the verdict."""
    if edits:
        out.line(("bold", f"Changes since {wording.short_revision(run.base or 'the base', run)}"))
    for edit in sorted(edits, key=lambda edit: edit.loosens):
        finding, change = edit.findings[0], edit.change
        print_finding(out, finding._replace(message=wording.short_revision(finding.message, run), help=""))
        if is_large(change.old) or is_large(change.new):
            print_labelled(out, [("diff", f"\n{diff(change.old, change.new)}")])
        if others := [name for name, _ in edit.subjects[1:]]:
            print_labelled(out, [("also in", one_line(", ".join(others)))])
    for advice in unique(finding.help for edit in edits for finding in edit.findings if finding.help):
        out.line("  ", ("dim", "help:"), " ", advice)
    if edits:
        out.line()


def _print_recap(out: Terminal, breakage: Breakage) -> None:
    first, others = breakage.cases[0], len(breakage.cases) - 1
    names = one_line(first.name) + (f", and {others} more" if others else "")
    lines = breakage.cause_lines()
    out.line(
        VERDICTS[first.status], " ", ("cyan", str(first.location)), " ", names, f" (cause: {lines[0]})" if lines else ""
    )


def _last_line(run: Run, sorted_run: Digest) -> str:
    """The counts of the cases, after the verdict if they do not tell it."""
    if not (sorted_run.errors or any(edit.loosens for edit in sorted_run.edits)):
        return wording.totals(run)
    reasons = verdict.why(run, sorted_run)
    counts = f"; {wording.totals(run)}" if run.exit_code() else ""
    return f"kdeps-test {verdict.outcome(run)}: {reasons}{counts}"
