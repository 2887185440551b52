"""The ways in which one policy could be looser than another, and what it takes to settle each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from kdeps_test.policy.model import Action, ActionKind, Category, Policy, Rule
from kdeps_test.policy.platforms import drives
from kdeps_test.results import Location

CWD = WORKSPACE = "/work/repo"
HOME = "/home/dev"


class Witness(NamedTuple):
    """An action that two policies may decide differently. Only the engine can say that they do."""

    action: Action
    file: str = ""  # a canonical path that must exist, for an action on the folder that holds it

    @property
    def shown_file(self) -> str:
        return drives.display(self.file) if self.action.platform == "windows" else self.file


def witness(kind: ActionKind, text: str, cwd: str = CWD) -> Witness:
    return Witness(Action(kind, text, cwd, HOME, WORKSPACE))


class Opening:
    """An edit that could let an action through. Its witnesses come with the most readable first."""

    name: str
    location: Location  # in the looser policy

    def likely(self) -> Iterable[Witness]:
        """The plainest witnesses, which cost little to find."""
        return ()

    def closers(self) -> list[str] | None:
        """What proves that nothing gets through; None if there is no proof."""
        return None

    def sought(self) -> Iterable[Witness]:
        """Those that take a search, which a proof makes needless."""
        return ()

    def beyond_proof(self) -> Iterable[Witness]:
        """Those of which a proof says nothing."""
        return ()

    def side_effects(self) -> Iterable[Witness]:
        """Odd spellings that even a plain tightening lets through. Beside a proof, they are told but do not fail."""
        return ()


class RuleEdit(NamedTuple):
    """A deny or ask rule that is gone, or an ask or allow rule that is new to a restricted category.

    An action gets through if the rule matches it, no blocker does, and the looser policy covers it.
    """

    category: Category
    rule: Rule[Any] | None  # None stands for every action, when the category is no longer restricted
    is_removal: bool
    blockers: Sequence[Rule[Any]]
    looser: Policy
    in_any_case: bool = False  # also look for spellings that a new rule matches by folding alone

    def permits(self) -> Sequence[Rule[Any]] | None:
        """One of these must match too. None if there is no such need."""
        rules = self.looser.category(self.category)
        return rules.allow + rules.ask if self.is_removal and self.looser.restricts(self.category) else None


class RuleOpening(Opening):
    def __init__(self, edit: RuleEdit) -> None:
        self._edit = edit
        if edit.rule is None:
            self.name, self.location = f"{edit.category} are no longer restricted", edit.looser.location(edit.category)
        elif edit.is_removal:
            self.name, self.location = f"{edit.rule} is gone", edit.looser.location(edit.category, edit.rule.decision)
        else:
            self.name, self.location = f"{edit.rule} is new", edit.rule.location

    def side_effects(self) -> Iterable[Witness]:
        """A new ask rule covers spellings in other letter case, which the allow rule around it left denied."""
        if self._edit.is_removal or not self._edit.rule or not self._edit.rule.ignores_case:
            return ()
        folding = type(self)(self._edit._replace(in_any_case=True))
        return chain(folding.likely(), folding.sought())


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
