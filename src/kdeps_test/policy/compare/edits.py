"""The ways in which one policy could be looser than another, and what it takes to settle each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from kdeps_test.frozen import frozen
from kdeps_test.policy.compare.rule_index import RuleIndex
from kdeps_test.policy.compare.witnesses import Witness
from kdeps_test.policy.model import Category, Policy, Rule


@frozen
class Entry:
    """Names a place in a policy: a setting, or one item of a list."""

    part: str  # `files.deny`, `secrets.action`
    item: str = ""

    @classmethod
    def of_rule(cls, rule: Rule[Any]) -> Entry:
        return cls(f"{rule.category}.{rule.decision}", rule.text)


class Edit:
    """A difference between two policies that could let an action through. Readable witnesses come first."""

    def entry(self) -> Entry:
        """The place in the policies that differs."""
        raise NotImplementedError

    def quick_witnesses(self) -> Iterable[Witness]:
        """The plainest witnesses, which cost little to find."""
        return ()

    def covering_rules(self) -> list[str] | None:
        """The names of the rules which prove that nothing gets through, or None if there is no such proof."""
        return None

    def searched_witnesses(self) -> Iterable[Witness]:
        """The witnesses that take a search. They are tried only if there is no proof."""
        return ()

    def extra_witnesses(self) -> Iterable[Witness]:
        """Actions of a kind that the proof does not consider. They are tried even if there is one."""
        return ()

    def side_effects(self) -> Iterable[Witness]:
        """Oddly written actions that even a plain tightening lets through. If there is a proof, they do not fail."""
        return ()


@frozen
class RuleEdit(Edit):
    """A deny or ask rule that is gone, or an ask or allow rule that is new to a restricted category.

    An action gets through if the rule matches it, no blocker does, and the looser policy covers it.
    """

    category: Category
    rule: Rule[Any] | None  # None stands for every action, when the category is no longer restricted
    looser: Policy
    is_removal: bool
    blockers: RuleIndex
    permits: RuleIndex | None = None  # the rules of which one must cover the action, where the category needs that
    in_any_case: bool = False  # also look for actions that a new rule matches only in another letter case

    def entry(self) -> Entry:
        return Entry.of_rule(self.rule) if self.rule else Entry(f"{self.category}.allow")

    def side_effects(self) -> Iterable[Witness]:
        """A new ask rule covers actions in another letter case, which the allow rule around it left denied."""
        if self.is_removal or not self.rule or not self.rule.ignores_case:
            return ()
        folding = replace(self, in_any_case=True)
        return chain(folding.quick_witnesses(), folding.searched_witnesses())


def rule_edits(stricter: Policy, looser: Policy, category: Category, kind: type[RuleEdit]) -> Iterator[RuleEdit]:
    """The edits of one category's rules, as instances of the class for that category."""
    before, after = stricter.category(category), looser.category(category)
    permits = RuleIndex(after.allow + after.ask) if looser.restricts(category) else None

    blockers = RuleIndex(after.deny)
    for rule in rules_missing_from(after.deny, before.deny):
        yield kind(category, rule, looser, is_removal=True, blockers=blockers, permits=permits)

    blockers = RuleIndex(after.deny + after.ask + before.deny)
    for rule in rules_missing_from(after.ask, before.ask):
        yield kind(category, rule, looser, is_removal=True, blockers=blockers, permits=permits)

    if not stricter.restricts(category):
        return
    blockers = RuleIndex(before.allow + before.ask + after.deny)
    if not looser.restricts(category):
        yield kind(category, None, looser, is_removal=False, blockers=blockers)
        return
    for rule in rules_missing_from(before.allow, after.allow) + rules_missing_from(before.ask, after.ask):
        yield kind(category, rule, looser, is_removal=False, blockers=blockers)


def rules_missing_from(others: Sequence[Rule[Any]], rules: Sequence[Rule[Any]]) -> list[Rule[Any]]:
    """The rules whose patterns the others lack. A pattern that is repeated counts once."""
    seen = {rule.text for rule in others}
    missing = []
    for rule in rules:
        if rule.text not in seen:
            seen.add(rule.text)
            missing.append(rule)
    return missing
