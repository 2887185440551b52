"""The actions that two policies decide differently.

Each edit that could loosen is settled in one of three ways: a witness that the engine confirms, a proof that other
rules still cover it, or neither, which counts as a loosening. So no change that is reported is untrue.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from kdeps_test.policy.engine.decisions import UNJUDGED, Engine
from kdeps_test.policy.engine.inspector import Inspector
from kdeps_test.policy.filesystem import MemoryTree
from kdeps_test.policy.gates.command_openings import CommandOpening
from kdeps_test.policy.gates.named_openings import FileOpening, McpOpening
from kdeps_test.policy.gates.openings import Opening, RuleEdit, Witness, folds, rule_edits
from kdeps_test.policy.gates.switches import switch_openings
from kdeps_test.policy.model import CATEGORIES, DECISIONS, Category, Decision, Policy, Verdict
from kdeps_test.results import Location

_OPENINGS: dict[Category, Callable[[RuleEdit], Opening]] = {
    "files": FileOpening,
    "commands": CommandOpening,
    "mcp": McpOpening,
}


class Change(NamedTuple):
    witness: Witness
    before: Verdict
    after: Verdict

    def reversed(self) -> Change:
        return Change(self.witness, self.after, self.before)


class Outcome(NamedTuple):
    """What came of one edit."""

    edit: str
    location: Location  # in the looser policy
    change: Change | None
    closers: list[str] | None  # with no change either, the edit is in doubt
    only_other_case: bool = False


class Difference(NamedTuple):
    loosened: list[Outcome]
    doubtful: list[Outcome]
    loosened_in_other_case: list[Outcome]
    tightened: list[Change]


def is_looser(decision: Decision, than: Decision) -> bool:
    return DECISIONS.index(decision) < DECISIONS.index(than)


def compare(old: Policy, new: Policy) -> Difference:
    forward = list(Comparison(old, new).outcomes())
    changed = list({outcome.change.witness: outcome for outcome in forward if outcome.change}.values())
    backward = (outcome.change for outcome in Comparison(new, old).outcomes() if outcome.change)
    return Difference(
        loosened=[outcome for outcome in changed if not outcome.only_other_case],
        doubtful=[outcome for outcome in forward if not outcome.change and outcome.closers is None],
        loosened_in_other_case=[outcome for outcome in changed if outcome.only_other_case],
        tightened=list({change.witness: change.reversed() for change in backward}.values()),
    )


def inspector_with(file: str) -> Inspector:
    """A machine that holds this one file, or nothing."""
    tree = MemoryTree()
    if file:
        tree.add(file, "file")
    return Inspector(tree)


class Comparison:
    def __init__(
        self, stricter: Policy, looser: Policy, inspector: Callable[[str], Inspector] = inspector_with
    ) -> None:
        self._stricter = stricter
        self._looser = looser
        self._engines = cache(lambda file: (Engine(stricter, shared := inspector(file)), Engine(looser, shared)))

    def outcomes(self) -> Iterator[Outcome]:
        for category in CATEGORIES:
            for edit in rule_edits(self._stricter, self._looser, category):
                outcome = self._settle(_OPENINGS[category](edit), *self._described(edit))
                if not outcome.change and edit.rule and folds(edit.rule) and not edit.is_removal:
                    change = self.confirm(_OPENINGS[category](edit._replace(only_other_case=True)).witnesses())
                    outcome = outcome._replace(change=change, only_other_case=outcome.closers is not None)
                yield outcome
        for switch in switch_openings(self._stricter, self._looser):
            yield self._settle(switch, f"{'.'.join(switch.path)} {switch.change}", self._looser.location(*switch.path))

    def confirm(self, witnesses: Iterable[Witness]) -> Change | None:
        """The first that the engine finds to be loosened."""
        for witness in witnesses:
            before, after = (engine.decide(witness.action) for engine in self._engines(witness.file))
            if is_looser(after.decision, before.decision) and before.rule not in UNJUDGED:
                return Change(witness, before, after)
        return None

    def _settle(self, opening: Opening, edit: str, location: Location) -> Outcome:
        change = self.confirm(opening.witnesses())
        return Outcome(edit, location, change, None if change else opening.closers())

    def _described(self, edit: RuleEdit) -> tuple[str, Location]:
        if edit.rule is None:
            path = ("defaults", "posture") if self._stricter.posture != self._looser.posture else (edit.category,)
            return f"{edit.category} are no longer restricted", self._looser.location(*path)
        if edit.is_removal:
            decision = edit.rule.id.partition(".")[2].partition("[")[0]
            return f"{edit.rule} is gone", self._looser.location(edit.category, decision)
        return f"{edit.rule} is new", edit.rule.location
