"""What a reporter may see of a result: secrets masked, then long texts cut, and paths made relative."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

from kdeps_test.results import Case, Finding, GraphNode, Location, Note, Run, Suite, Target
from kdeps_test.runner.masking import Masks

MAX_TEXT = 4000


class Presenter:
    def __init__(self, root: Path) -> None:
        self.masks = Masks(os.environ)
        self._roots = [os.path.join(form, "") for form in (root, root.resolve())]

    def path(self, file: str) -> str:
        return next((file.removeprefix(root) for root in self._roots if file.startswith(root)), file)

    def text(self, text: str) -> str:
        text = text and self.masks.mask(text)
        return text if len(text) <= MAX_TEXT else f"{text[:MAX_TEXT]}... ({len(text) - MAX_TEXT:,} more characters)"

    def run(self, run: Run) -> Run:
        return replace(run, suites=list(map(self.suite, run.suites)), findings=list(map(self._finding, run.findings)))

    def heading(self, suite: Suite) -> Suite:
        """The suite's own fields; its cases are only counted."""
        policy = suite.policy and self.path(suite.policy)
        cases = [Case("", Location(""))] * len(suite.cases)
        return replace(suite, name=self._name(suite.name), file=self.path(suite.file), policy=policy, cases=cases)

    def suite(self, suite: Suite) -> Suite:
        return replace(
            self.heading(suite),
            cases=list(map(self.case, suite.cases)),
            findings=list(map(self._finding, suite.findings)),
            coverage=[Target(t.kind, self._name(t.name), self._place(t.location), t.reached) for t in suite.coverage],
            graph=[GraphNode(self._name(n.id), tuple(map(self._name, n.requires)), n.state) for n in suite.graph],
        )

    def case(self, case: Case) -> Case:
        shown = replace(case, name=self._name(case.name), location=self._place(case.location))
        if case.status == "passed":
            shown.body, shown.cause, shown.notes = None, None, ()
        shown.message, shown.help = self.text(case.message), self.text(case.help)
        shown.expected = case.expected and self.text(case.expected)
        shown.actual = case.actual and self.text(case.actual)
        shown.body = shown.body and self.text(shown.body)
        shown.cause = shown.cause and self._note(shown.cause)
        shown.notes = tuple(map(self._note, shown.notes))
        return shown

    def _finding(self, finding: Finding) -> Finding:
        return finding._replace(
            message=self.text(finding.message),
            location=finding.location and self._place(finding.location),
            help=self.text(finding.help),
            snippet=self.text(finding.snippet),
        )

    def _note(self, note: Note) -> Note:
        return Note(self.text(note.message), note.location and self._place(note.location))

    def _name(self, name: str) -> str:
        return self.masks.mask(str(name), words=False)

    def _place(self, location: Location) -> Location:
        return Location(self.path(location.file), location.line, location.column)
