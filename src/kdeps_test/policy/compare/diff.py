"""The actions that two policies decide differently.

Each edit that could loosen is settled in one of three ways: a witness that the engine confirms, a proof that other
rules still cover it, or neither, which counts as a loosening. So no change that is reported is untrue.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain
from typing import NamedTuple

from kdeps_test.policy.compare.command_edits import CommandOpening
from kdeps_test.policy.compare.edits import Opening, RuleOpening, Witness, rule_edits
from kdeps_test.policy.compare.path_edits import FileOpening, McpOpening
from kdeps_test.policy.compare.switches import switch_openings
from kdeps_test.policy.compare.windows_witnesses import named_drives, windows_first
from kdeps_test.policy.engine.decisions import UNJUDGED, Engine
from kdeps_test.policy.engine.inspector import Inspector
from kdeps_test.policy.filesystem import MemoryTree
from kdeps_test.policy.model import CATEGORIES, Category, Policy, Verdict, is_looser
from kdeps_test.policy.platforms.ntfs import DriveTree
from kdeps_test.results import Location

MAX_COMPARING_SECONDS = 60  # of processor time, in each direction

OPENINGS: dict[Category, type[RuleOpening]] = {"files": FileOpening, "commands": CommandOpening, "mcp": McpOpening}


class Change(NamedTuple):
    witness: Witness
    before: Verdict
    after: Verdict

    def reversed(self) -> Change:
        return Change(self.witness, self.after, self.before)


class EditOutcome(NamedTuple):
    """What came of one edit. With neither a change nor closers, it is in doubt."""

    opening: Opening
    change: Change | None
    closers: list[str] | None


class Difference(NamedTuple):
    """Each location is that of the edit, in the new policy."""

    loosened: dict[Change, Location]
    doubtful: dict[str, Location]
    side_effects: dict[Change, Location]
    tightened: list[Change]


def is_loosened(before: Verdict, after: Verdict) -> bool:
    return is_looser(after.decision, before.decision) and before.rule not in UNJUDGED


def compare(old: Policy, new: Policy) -> Difference:
    difference, forward = Difference({}, {}, {}, []), Comparison(old, new)
    is_late = _time_limit()
    for opening, change, closers in forward.outcomes():
        if change:
            difference.loosened.setdefault(change, opening.location)
        elif closers is None:
            doubt = f"{opening.name}; no action was found that this loosens, but no rule that still covers it either"
            difference.doubtful[doubt] = opening.location
        elif change := forward.confirm(opening.side_effects()):
            difference.side_effects.setdefault(change, opening.location)
        if is_late():
            doubt = f"the edits were not all compared within the limit of {MAX_COMPARING_SECONDS} s; make fewer at once"
            difference.doubtful[doubt] = new.location()
            break
    return difference._replace(tightened=list(dict.fromkeys(_tightenings(old, new))))


def _tightenings(old: Policy, new: Policy) -> Iterator[Change]:
    is_late = _time_limit()
    for outcome in Comparison(new, old).outcomes():
        if outcome.change:
            yield outcome.change.reversed()
        if is_late():
            return


def _time_limit() -> Callable[[], bool]:
    end = time.process_time() + MAX_COMPARING_SECONDS
    return lambda: time.process_time() > end


def inspector_with(file: str) -> Inspector:
    """A machine that holds this one file, or nothing."""
    tree, drives = MemoryTree(), DriveTree()
    if file:
        tree.add(file, "file")
    if file.count("/") > 1:
        drives.add(file, "file")
    return Inspector(tree, drives)


class Comparison:
    """Looks for what the second policy lets through and the first does not."""

    def __init__(
        self, stricter: Policy, looser: Policy, inspector: Callable[[str], Inspector] = inspector_with
    ) -> None:
        self._stricter = stricter
        self._looser = looser
        self._drives = named_drives([stricter, looser])
        self._engines = cache(lambda file: (Engine(stricter, shared := inspector(file)), Engine(looser, shared)))

    def outcomes(self) -> Iterator[EditOutcome]:
        for category in CATEGORIES:
            for edit in rule_edits(self._stricter, self._looser, category):
                yield self._settle(OPENINGS[category](edit))
        yield from map(self._settle, switch_openings(self._stricter, self._looser))

    def confirm(self, witnesses: Iterable[Witness]) -> Change | None:
        """The first that the engine finds to be loosened."""
        for witness in windows_first(witnesses, self._drives):
            before, after = (engine.decide(witness.action) for engine in self._engines(witness.file))
            if is_loosened(before, after):
                return Change(witness, before, after)
        return None

    def _settle(self, opening: Opening) -> EditOutcome:
        if change := self.confirm(opening.likely()):
            return EditOutcome(opening, change, None)
        if (closers := opening.closers()) is None:
            change = self.confirm(chain(opening.sought(), opening.beyond_proof(), opening.side_effects()))
        else:
            change = self.confirm(opening.beyond_proof())
        return EditOutcome(opening, change, None if change else closers)
