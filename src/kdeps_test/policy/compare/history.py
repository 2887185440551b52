"""What a change did to one policy and to the cases that guarded it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from kdeps_test.policy.cases.checking import Trial
from kdeps_test.policy.compare import messages
from kdeps_test.policy.compare.comparison import is_loosened
from kdeps_test.policy.compare.diff import Difference, compare
from kdeps_test.policy.compare.edits import Entry
from kdeps_test.policy.compare.mutation import without
from kdeps_test.policy.compare.text_changes import TextChange, text_changes
from kdeps_test.policy.engine.decisions import UNJUDGED, Engine
from kdeps_test.policy.model import Policy, Verdict, is_looser
from kdeps_test.results import Change, Finding, Location

_SWITCH_OF_ORIGIN = {"secrets": "secrets.action", "interpreters": "commands.denyInterpreters"}


def changes(
    old: Policy,
    new: Policy,
    earlier: Sequence[Trial],
    current: Sequence[Trial],
    shown: str,
    tracked_files: Iterable[str] = (),
) -> list[Finding]:
    """An error for each loosening, and a notice for each other edit. `shown` is the new policy's name in messages."""
    differences = compare(old, new, tracked_files)
    found = [messages.as_finding(old, new, difference, shown) for difference in differences]
    cases = _CaseHistory(old, new, current, differences, shown)
    for trial in earlier:
        found += cases.findings_about(trial)
    return sorted(found, key=lambda finding: finding.level != "error")


class _CaseHistory:
    """Follows each case of the base to the cases that have its action now."""

    def __init__(
        self, old: Policy, new: Policy, current: Sequence[Trial], differences: list[Difference], shown: str
    ) -> None:
        self._old, self._new, self._shown = old, new, shown
        self._changes = text_changes(old, new)
        self._loosenings = {difference.text: difference for difference in differences if difference.code == "loosened"}
        self._successors = defaultdict(list)
        for trial in current:
            self._successors[trial.identity].append(trial)
        self._cases_file = Location(current[0].case.location.file) if current else new.location()
        deleted_rules = _with_only_deleted_rules(old, self._changes)
        self._old_engine = cache(lambda inspector: Engine(old, inspector))
        self._new_engine = cache(lambda inspector: Engine(new, inspector))
        self._deleted_rules_engine = cache(lambda inspector: Engine(deleted_rules, inspector))

    def findings_about(self, trial: Trial) -> Iterator[Finding]:
        successors = self._successors[trial.identity]
        before = self._old_engine(trial.inspector).decide(trial.action)
        after = self._new_engine(trial.inspector).decide(trial.action)
        expects_less = bool(successors) and all(is_looser(now.case.expect, trial.case.expect) for now in successors)
        if is_loosened(before, after):
            yield from self._loosened_action(trial, before, after, expects_less)
        elif expects_less and before.decision == trial.case.expect:
            now = successors[0].case
            message = f"{_describe(trial)} expected {trial.case.expect}, and now expects {now.expect}"
            change = self._case_change(trial, f"expect: {now.expect}")
            yield Finding("error", "loosened", message, now.expect_location, change=change)
        if not successors:
            yield from self._removed_case(trial, before, after)
        elif trial.pin and not any(now.pin for now in successors):
            message = f"{_describe(trial)} is no longer pinned to a rule"
            change = replace(self._case_change(trial, ""), old=f"pinned to {trial.pin.text}")
            yield Finding("error", "lowered-gate", message, successors[0].case.expect_location, change=change)

    def _loosened_action(self, trial: Trial, before: Verdict, after: Verdict, was_edited: bool) -> Iterator[Finding]:
        """Report a case whose action is now decided more loosely, unless the edit's own finding says all of it."""
        edit = self._loosening_behind(before, after)
        if edit and not was_edited:
            return
        if edit:
            change = messages.as_finding(self._old, self._new, edit).change
        else:
            change = self._case_change(trial, f"decided: {after.decision}")
        sides = messages.both_sides(self._old, self._new, before, after, self._shown)
        message = f"{before.decision} -> {after.decision}, {_describe(trial)}\n{sides}"
        successors = self._successors[trial.identity]
        location = successors[0].case.expect_location if successors else self._new.location()
        yield Finding("error", "loosened", message, location, change=change)

    def _loosening_behind(self, before: Verdict, after: Verdict) -> Difference | None:
        """The reported edit of what decided an action, in either policy."""
        entries = [Entry.of_rule(verdict.reported) for verdict in (before, after) if verdict.reported]
        if before.uncovered:
            entries += [Entry(f"{before.uncovered}.allow"), Entry("defaults.posture")]
        if before.origin in _SWITCH_OF_ORIGIN:
            entries.append(Entry(_SWITCH_OF_ORIGIN[before.origin]))
        if before.origin == "secrets":
            entries.append(Entry("secrets.ignore", before.rule.removeprefix("secrets.")))
        for entry in entries:
            if entry in self._changes and self._changes[entry] in self._loosenings:
                return self._loosenings[self._changes[entry]]
        return None

    def _removed_case(self, trial: Trial, before: Verdict, after: Verdict) -> Iterator[Finding]:
        """A case may go if a tightening has outdated it, or if it was the case of a needless rule that went with it."""
        if after.rule not in UNJUDGED and is_looser(trial.case.expect, than=after.decision):
            return
        if after.decision == before.decision:
            deleted_rule = self._deleted_rules_engine(trial.inspector).decide(trial.action).matched
            if deleted_rule:
                return
        message = f"{_describe(trial)} is gone: no case has its action"
        yield Finding("error", "removed-case", message, self._cases_file, change=self._case_change(trial, ""))

    def _case_change(self, trial: Trial, new_text: str) -> Change:
        part = f'case "{trial.masked_name()}"'
        return Change("loosens", "policy", self._new.name, part, f"expect: {trial.case.expect}", new_text)


def _with_only_deleted_rules(old: Policy, changes: dict[Entry, TextChange]) -> Policy:
    """The old policy with no rules but those that are gone and have no replacement."""
    deleted = {entry for entry, change in changes.items() if not change.new}
    others = [rule for rule in old.rules() if Entry.of_rule(rule) not in deleted]
    return without(old, others)._replace(posture="deny-listed")


def _describe(trial: Trial) -> str:
    return f'the case "{trial.masked_name()}" ({trial.case.expect_location})'
