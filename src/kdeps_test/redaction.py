"""What a reporter may see of a result: secrets masked, then long texts cut, and paths made relative."""

from __future__ import annotations

import os
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import get_args

from kdeps_test.results import Case, Finding, GraphNode, Location, Note, Run, Status, Suite, Target
from kdeps_test.secrets.masks import Masks

MAX_TEXT = 4000
_BLANK_CASES = {status: Case("", Location(""), status) for status in get_args(Status)}


class Presenter:
    def __init__(self, root: Path, masks: Masks | None = None) -> None:
        self.masks = masks or Masks(os.environ)
        self._paths: dict[str, str] = {}
        self._roots = [os.path.join(form, "") for form in (root, root.resolve())]

    def path(self, file: str) -> str:
        if file not in self._paths:
            whole = os.path.join(os.path.abspath(file), "")
            inside = (whole.removeprefix(root).removesuffix("/") for root in self._roots if whole.startswith(root))
            self._paths[file] = next(inside, file) or "."
        return self._paths[file]

    def text(self, text: str) -> str:
        text = text and self.masks.mask(text)
        return text if len(text) <= MAX_TEXT else f"{text[:MAX_TEXT]}... ({len(text) - MAX_TEXT:,} more characters)"

    def run(self, run: Run) -> Run:
        return replace(run, suites=list(map(self.suite, run.suites)), findings=list(map(self._finding, run.findings)))

    def outline(self, suite: Suite) -> Suite:
        """The suite without its coverage, and with cases that can only be counted."""
        return replace(
            suite,
            name=self._name(suite.name),
            file=self.path(suite.file),
            policy=suite.policy and self.path(suite.policy),
            cases=[_BLANK_CASES[case.status] for case in suite.cases],
            findings=list(map(self._finding, suite.findings)),
            coverage=[],
            graph=[],
        )

    def suite(self, suite: Suite) -> Suite:
        return replace(
            self.outline(suite),
            cases=list(map(self.case, suite.cases)),
            coverage=[Target(t.kind, self._name(t.name), self._place(t.location), t.reached) for t in suite.coverage],
            graph=[GraphNode(self._name(n.id), tuple(map(self._name, n.requires)), n.state) for n in suite.graph],
        )

    def case(self, case: Case) -> Case:
        shown = copy(case)
        shown.name, shown.location = self._name(case.name), self._place(case.location)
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
