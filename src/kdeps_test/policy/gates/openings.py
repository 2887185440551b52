"""The ways in which one policy could be looser than another, and what it takes to settle each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from kdeps_test.policy.model import Action, ActionKind, Category, Policy, Rule

CWD = WORKSPACE = "/work/repo"
HOME = "/home/dev"


class Witness(NamedTuple):
    """An action that two policies may decide differently. Only the engine can say that they do."""

    action: Action
    file: str = ""  # must exist, for an action on the folder that holds it


def witness(kind: ActionKind, text: str, cwd: str = CWD) -> Witness:
    return Witness(Action(kind, text, cwd, HOME, WORKSPACE))


class Opening(Protocol):
    def witnesses(self) -> Iterator[Witness]:
        """The likeliest and most readable first."""

    def closers(self) -> list[str] | None:
        """What proves that nothing gets through; None if there is no proof."""


class RuleEdit(NamedTuple):
    """A deny or ask rule that is gone, or an ask or allow rule that is new to a restricted category.

    An action gets through if the rule matches it, no blocker does, and the looser policy covers it.
    """

    category: Category
    rule: Rule[Any] | None  # None stands for every action, when the category is no longer restricted
    is_removal: bool
    blockers: Sequence[Rule[Any]]
    looser: Policy
    only_other_case: bool = False  # look for spellings that the rule matches by folding alone

    def permits(self) -> Sequence[Rule[Any]] | None:
        """One of these must match too. None if there is no such need."""
        rules = self.looser.category(self.category)
        return rules.allow + rules.ask if self.is_removal and self.looser.restricts(self.category) else None


def folds(rule: Rule[Any]) -> bool:
    return ".allow[" not in rule.id


def rule_edits(stricter: Policy, looser: Policy, category: Category) -> Iterator[RuleEdit]:
    before, after = stricter.category(category), looser.category(category)
    for rule in _lacking(before.deny, after.deny):
        yield RuleEdit(category, rule, True, after.deny, looser)
    for rule in _lacking(before.ask, after.ask):
        yield RuleEdit(category, rule, True, after.deny + after.ask + before.deny, looser)
    if not stricter.restricts(category):
        return
    blockers = before.allow + before.ask + after.deny
    if not looser.restricts(category):
        yield RuleEdit(category, None, False, blockers, looser)
        return
    for rule in _lacking(after.allow, before.allow) + _lacking(after.ask, before.ask):
        yield RuleEdit(category, rule, False, blockers, looser)


def _lacking(rules: Sequence[Rule[Any]], others: Sequence[Rule[Any]]) -> list[Rule[Any]]:
    texts = {rule.text for rule in others}
    return [rule for rule in rules if rule.text not in texts]
