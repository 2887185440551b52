"""Counting the calls that a change decides differently, by the rule that is responsible."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from kdeps_test.policy.audit.deciding import BothPolicies, VerdictPair
from kdeps_test.policy.audit.examples import example, shown_text
from kdeps_test.policy.cases.outcomes import cause
from kdeps_test.policy.model import DECISIONS, Action, Decision, Verdict
from kdeps_test.results import Example, RuleImpact

EXAMPLES_FOR_A_RULE = 3
# Past this many different actions under one rule, the rarer half is forgotten. The rule's own count stays exact.
_MOST_ACTIONS = 10_000


@dataclass
class RuleTally:
    """The calls that one rule moves to one decision."""

    verdict: Verdict  # the responsible one
    is_old_rule: bool
    decision: Decision
    loosens: bool
    calls: int = 0
    _counts: Counter[str] = field(default_factory=Counter)
    _actions: dict[str, Action] = field(default_factory=dict)

    def add(self, action: Action, shown: str) -> None:
        self.calls += 1
        self._counts[shown] += 1
        self._actions.setdefault(shown, action)
        if len(self._counts) > _MOST_ACTIONS:
            self._counts = Counter(dict(self._counts.most_common(_MOST_ACTIONS // 2)))
            self._actions = {kept: self._actions[kept] for kept in self._counts}

    def examples(self, policies: BothPolicies) -> tuple[Example, ...]:
        commonest = self._counts.most_common(EXAMPLES_FOR_A_RULE)
        return tuple(example(self._actions[shown], calls, policies) for shown, calls in commonest)


@dataclass(frozen=True, slots=True)
class ChangedCall:
    """A changed call, made ready to be counted any number of times."""

    rule: RuleTally
    action: Action
    shown: str

    def count(self) -> None:
        self.rule.add(self.action, self.shown)


class Tally:
    def __init__(self, policies: BothPolicies) -> None:
        self._policies = policies
        self._rules: dict[tuple[str, bool, Decision, bool], RuleTally] = {}

    def entry(self, outcome: VerdictPair) -> ChangedCall:
        """Where a changed call is counted. If loosened, under the rule that held it, or a new one that admits it."""
        is_let_in = outcome.before.uncovered is not None and outcome.after.matched is not None
        is_old_rule = outcome.is_loosened and not is_let_in
        verdict = outcome.before if is_old_rule else outcome.after
        key = (verdict.rule, is_old_rule, outcome.after.decision, outcome.is_loosened)
        if key not in self._rules:
            self._rules[key] = RuleTally(verdict, is_old_rule, outcome.after.decision, outcome.is_loosened)
        action = outcome.action
        return ChangedCall(self._rules[key], action, f"{action.kind}: {shown_text(action)}")

    def impacts(self) -> tuple[RuleImpact, ...]:
        """The newly denied first, then the asked and the allowed, and within each the most calls first."""
        counted = [rule for rule in self._rules.values() if rule.calls]
        counted.sort(key=lambda rule: (-DECISIONS.index(rule.decision), -rule.calls))
        return tuple(map(self._impact, counted))

    def _impact(self, rule: RuleTally) -> RuleImpact:
        new = self._policies.new
        reported = rule.verdict.reported
        if not rule.is_old_rule:
            note = cause(new, rule.verdict)
            location = note.location if note else None
        else:
            location = new.location(reported.category, reported.decision) if reported else None
        return RuleImpact(
            decision=rule.decision,
            effect="loosens" if rule.loosens else "tightens",
            rule=rule.verdict.rule,
            pattern=reported.text if reported else "",
            side="old" if rule.is_old_rule else "new",
            location=location or new.location(),
            calls=rule.calls,
            examples=rule.examples(self._policies),
        )
