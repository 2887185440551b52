"""A run sorted by what a reviewer needs first. The summary, the annotations and the console's last lines share it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import field, replace
from functools import cached_property
from typing import TypeVar

from kdeps_test.codes import LEVELS
from kdeps_test.frozen import frozen
from kdeps_test.report import text as wording
from kdeps_test.results import Case, Change, Finding, Location, Note, Run, Suite

Item = TypeVar("Item")

_EFFECTS = ("loosens", "tightens", "informs")  # in the order of the table
NOT_COMPARED = ("invalid-base", "no-base")
_ABOUT_REAL_WORK = ("impact", "newly-allowed", "newly-asked", "newly-denied")


@frozen
class Edit:
    """One change since the base, and its finding in each policy or workflow in which it was made."""

    change: Change
    findings: list[Finding] = field(default_factory=list)
    also_tightens: Change | None = None  # a pattern that is replaced may do both

    @property
    def loosens(self) -> bool:
        return self.change.effect == "loosens"

    @property
    def fails(self) -> bool:
        return any(finding.level == "error" for finding in self.findings)

    @property
    def is_unproven(self) -> bool:
        return all(finding.code == "may-loosen" for finding in self.findings)

    @property
    def label(self) -> str:
        if self.is_unproven:
            return "may loosen"
        return {"loosens": "loosened", "tightens": "tightened", "informs": "changed"}[self.change.effect]

    @cached_property
    def subjects(self) -> list[tuple[str, Location | None]]:
        """The name of each policy or workflow, and the changed line. Two files may have the same name."""
        found: dict[tuple[str, str], tuple[str, Location | None]] = {}
        for finding in self.findings:
            assert finding.change
            name, location = finding.change.name, finding.location
            found.setdefault((name, location.file if location else ""), (name, location))
        return list(found.values())


@frozen
class Breakage:
    """The cases that one cause broke."""

    cases: list[Case] = field(default_factory=list)

    @property
    def cause(self) -> Note | None:
        return self.cases[0].cause

    @property
    def near_miss(self) -> Note | None:
        """The rule that almost matched a policy case. If it was narrowed, its line is the one in the diff."""
        first = self.cases[0]
        return next((note for note in first.notes if note.location), None) if first.rule else None

    def cause_lines(self) -> list[Location]:
        """There are several if the same rule decided in several policies."""
        places = [case.cause.location for case in self.cases if case.cause and case.cause.location]
        return list({(place.file, place.line): place for place in places}.values())


@frozen
class Digest:
    edits: list[Edit]  # loosenings first, and among them the rarest, since an accident is seldom made twice
    breakages: list[Breakage]  # files that cannot load first, then the widest
    errors: list[Finding]  # all else that fails the run
    impact: list[Finding]  # what the edits would do to the actions in an audit log
    caveats: list[Finding]  # what was not run or not compared
    remarks: list[Finding]  # warnings and notices that this change has to answer for
    background: list[Finding]  # the other warnings and notices


def digest(run: Run) -> Digest:
    findings = list(map(_with_change, run.all_findings()))
    sorted_run = Digest(
        _edits(_without_echoes(run, findings)),
        _breakages(run),
        errors=[],
        impact=[],
        caveats=[],
        remarks=[],
        background=[],
    )
    is_strict = "strict" in run.exit_reasons()
    touched = frozenset(run.touched or ())
    for finding in findings:
        if finding.change or finding.code == wording.THROWAWAY_TOKEN:
            continue
        is_touched = finding.location is not None and finding.location.file in touched
        is_coverage = finding.gate == "mutate"
        if finding.level == "error":
            sorted_run.errors.append(finding)
        elif finding.code in _ABOUT_REAL_WORK:
            sorted_run.impact.append(finding)
        elif finding.code == "left-out" or finding.gate == "base":
            sorted_run.caveats.append(finding)
        elif (is_touched and not is_coverage) or (is_strict and finding.level == "warning"):
            sorted_run.remarks.append(finding)
        else:
            sorted_run.background.append(finding)
    for suite in run.suites:
        if any(map(wording.may_lack_the_token, suite.cases)):
            sorted_run.remarks.extend(each for each in suite.findings if each.code == wording.THROWAWAY_TOKEN)
    return sorted_run


def _with_change(finding: Finding) -> Finding:
    """A loosening that does not describe its edit is told by its message, so that the verdict never misses one."""
    is_loosening = finding.gate == "base" and LEVELS.get(finding.code) == "error" and finding.code not in NOT_COMPARED
    if finding.change or not is_loosening:
        return finding
    return finding._replace(change=Change("loosens", "policy", "", finding.message.replace("\n", "; ")))


def _without_echoes(run: Run, findings: list[Finding]) -> list[Finding]:
    """A case that was edited to suit its policy repeats that policy's change, and is no further policy."""
    cases_files = {suite.file for suite in run.suites if suite.policy not in (None, suite.file)}
    on_cases: list[Finding] = []
    elsewhere: list[Finding] = []
    for finding in findings:
        is_on_a_case = finding.location is not None and finding.location.file in cases_files
        (on_cases if is_on_a_case else elsewhere).append(finding)
    told = {(finding.change.name, finding.change.key) for finding in elsewhere if finding.change}
    return elsewhere + [each for each in on_cases if each.change and (each.change.name, each.change.key) not in told]


def _edits(findings: list[Finding]) -> list[Edit]:
    edits: dict[Hashable, Edit] = {}
    # By place, so that the order is the same however the run was split into shards.
    for finding in sorted(findings, key=lambda finding: finding.location or Location("")):
        if finding.change:
            edits.setdefault(finding.change.key, Edit(finding.change)).findings.append(finding)
    for key, edit in list(edits.items()):
        if edit.loosens:
            tightening = edits.get(replace(edit.change, effect="tightens").key)
            if tightening and tightening.subjects == edit.subjects:
                edits[key] = replace(edit, also_tightens=edits.pop(tightening.change.key).change)
    return sorted(edits.values(), key=lambda edit: (_EFFECTS.index(edit.change.effect), len(edit.subjects)))


def _breakages(run: Run) -> list[Breakage]:
    breakages: dict[Hashable, Breakage] = {}
    for suite in run.suites:
        for case in suite.cases:
            if case.fault:
                breakages.setdefault(cause_key(suite, case), Breakage()).cases.append(case)
    return sorted(breakages.values(), key=lambda each: (not each.cases[0].invalid, -len(each.cases)))


def cause_key(suite: Suite, case: Case) -> Hashable:
    """What the cases that one cause broke have in common."""
    cause = case.cause
    if case.invalid:
        return ("invalid", case.location, case.message)
    if suite.kind == "policy":  # a fleet's policies repeat each other, and so do their failures
        without_policy = case.message.partition(": ")[2] if suite.is_shared else case.message
        return ("rule", cause.message if cause else "", without_policy)
    if cause is None or cause.location is None:
        return ("message", suite.file, case.message, cause)
    return ("line", cause.location.file, cause.location.line, case.status)


def unique(items: Iterable[Item]) -> list[Item]:
    return list(dict.fromkeys(items))
