"""Deciding a call under the old and the new policy."""

from __future__ import annotations

from kdeps_test.frozen import frozen
from kdeps_test.policy.audit.calls import Call
from kdeps_test.policy.engine.decisions import UNJUDGED, Engine
from kdeps_test.policy.engine.inspector import Inspector
from kdeps_test.policy.model import DECISIONS, Action, Decision, Policy, Verdict, is_looser
from kdeps_test.policy.platforms.filesystem import MemoryTree

# Engines remember what they learn about each action, so they are replaced after this much text.
_TEXT_FOR_ONE_ENGINE = 200_000


@frozen
class VerdictPair:
    """The two verdicts on a whole call."""

    before: Verdict
    after: Verdict
    action: Action  # the one that the stricter of the two is about
    is_judged: bool  # False if a verdict on any of the actions says nothing about its policy

    @property
    def decisions(self) -> tuple[Decision, Decision]:
        return self.before.decision, self.after.decision

    @property
    def is_changed(self) -> bool:
        return self.before.decision != self.after.decision

    @property
    def is_loosened(self) -> bool:
        return is_looser(self.after.decision, than=self.before.decision)


class BothPolicies:
    """Decides on an empty disk: the log does not say what the person's held, and ours has no bearing."""

    def __init__(self, old: Policy, new: Policy) -> None:
        self.old = old
        self.new = new
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.inspector = Inspector(MemoryTree())
        self._old_engine = Engine(self.old, self.inspector)
        self._new_engine = Engine(self.new, self.inspector)
        self._text_seen = 0

    def decide(self, call: Call) -> VerdictPair:
        if self._text_seen > _TEXT_FOR_ONE_ENGINE:
            self._start_afresh()
        self._text_seen += sum(len(action.text) + len(action.workspace) for action in call)
        old_verdicts = [self._old_engine.decide(action) for action in call]
        new_verdicts = [self._new_engine.decide(action) for action in call]
        before = max(old_verdicts, key=_strictness)
        after = max(new_verdicts, key=_strictness)
        if is_looser(after.decision, than=before.decision):
            action = call[old_verdicts.index(before)]
        else:
            action = call[new_verdicts.index(after)]
        is_judged = not any(verdict.rule in UNJUDGED for verdict in old_verdicts + new_verdicts)
        return VerdictPair(before, after, action, is_judged)


def _strictness(verdict: Verdict) -> int:
    return DECISIONS.index(verdict.decision)
