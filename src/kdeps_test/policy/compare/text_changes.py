"""What a reviewer sees in the diff of a policy: for each edited entry, its old text, its new text and its line."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import product
from typing import Any, Literal

from kdeps_test.documents.nodes import Node
from kdeps_test.frozen import frozen
from kdeps_test.policy.compare.edits import Entry, rules_missing_from
from kdeps_test.policy.model import CATEGORIES, DECISIONS, Category, Policy, Rule
from kdeps_test.results import Location

Effect = Literal["loosens", "tightens", "informs"]

_SWITCHES = {
    "defaults.posture": "posture",
    "files.containing": "containing",
    "commands.denyInterpreters": "deny_interpreters",
    "secrets.action": "secrets_action",
}
_LEAST_LIKENESS = 0.6  # of an old and a new pattern, for one to count as an edit of the other
_MOST_PAIRS = 400  # that are measured for their likeness at once


@frozen
class TextChange:
    part: str  # `files.deny`, `metadata.name`
    old: str  # empty if the entry is new
    new: str  # empty if it is gone
    location: Location  # in the new policy

    def __str__(self) -> str:
        if not self.old:
            return f"{self.part}: `{self.new}` is new"
        if not self.new:
            return f"{self.part}: `{self.old}` is gone"
        return f"{self.part}: `{self.old}` became `{self.new}`"


def text_changes(old: Policy, new: Policy) -> dict[Entry, TextChange]:
    """The change of each rule and switch that differs. An old pattern and its replacement share one change."""
    changes: dict[Entry, TextChange] = {}
    for category in CATEGORIES:
        changes |= _RuleChanges(old, new, category).by_entry()
    for part, attribute in _SWITCHES.items():
        was, now = (str(getattr(policy, attribute)).lower() for policy in (old, new))
        if was != now:
            changes[Entry(part)] = TextChange(part, was, now, changed_line(old, new, ["spec", *part.split(".")]))
    for index, rule in enumerate(new.ignored_secrets):
        if rule not in old.ignored_secrets:
            location = new.location("secrets", "ignore", index)
            changes[Entry("secrets.ignore", rule)] = TextChange("secrets.ignore", "", rule, location)
    for index, rule in enumerate(old.ignored_secrets):
        if rule not in new.ignored_secrets:
            location = _line_of_lost_item(old, new, ["spec", "secrets", "ignore"], index)
            changes[Entry("secrets.ignore", rule)] = TextChange("secrets.ignore", rule, "", location)
    return changes


def changed_line(old: Policy, new: Policy, path: Sequence[str]) -> Location:
    """The line of a setting in the new policy. If the setting is gone, it is the line next to where it stood."""
    old_node, new_node = old.source, new.source
    for key in path:
        child = new_node.get(key)
        if child is None:
            return _line_of_gap(list(old_node.value), key, new_node)
        new_node = child
        old_node = old_node.get(key) or child
    return new_node.entry_location


def _line_of_gap(old_keys: list[str], lost_key: str, new_map: Node) -> Location:
    following = old_keys[old_keys.index(lost_key) :] if lost_key in old_keys else []
    for key in following:
        if key in new_map.value:
            return new_map.nearest([key]).entry_location
    last = new_map
    while isinstance(last.value, dict | list) and last.value:
        last = next(reversed(last.value.values())) if isinstance(last.value, dict) else last.value[-1]
    return last.entry_location


def _line_of_lost_item(old: Policy, new: Policy, path: Sequence[str], index: int) -> Location:
    """The line of the item that now stands at this index of a list, or else of the list's last item."""
    node = new.source.get(*path)
    if not (node and node.value):
        return changed_line(old, new, path)
    item: Node = node.value[min(index, len(node.value) - 1)]
    return item.location


class _RuleChanges:
    """Pairs the rules that one category has lost with those that it has gained."""

    def __init__(self, old: Policy, new: Policy, category: Category) -> None:
        self._old, self._new, self._category = old, new, category
        self._changes: dict[Entry, TextChange] = {}
        self._lost: list[Rule[Any]] = []
        self._gained: list[Rule[Any]] = []
        # For each of those rules, the pattern of the nearest rule above it that both policies have in that list.
        self._kept_above: dict[Entry, Entry] = {}
        self._index_below: dict[Entry, int] = {}  # for each rule of the new policy, the index that follows it
        for decision in DECISIONS:
            before, after = (policy.category(category).listed_under(decision) for policy in (old, new))
            self._lost += self._rules_only_in(before, after)
            self._gained += self._rules_only_in(after, before)
            for index, rule in enumerate(after):
                self._index_below[Entry.of_rule(rule)] = index + 1

    def _rules_only_in(self, rules: Sequence[Rule[Any]], others: Sequence[Rule[Any]]) -> list[Rule[Any]]:
        kept = {rule.text for rule in others}
        above = ""
        for rule in rules:
            entry = Entry.of_rule(rule)
            if rule.text in kept:
                above = rule.text
            else:
                self._kept_above.setdefault(entry, Entry(entry.part, above))
        return rules_missing_from(others, rules)

    def by_entry(self) -> dict[Entry, TextChange]:
        self._note_whole_allow_list()
        gained_by_text = {rule.text: rule for rule in self._unpaired(self._gained)}
        for rule in self._unpaired(self._lost):
            if rule.text in gained_by_text:
                self._note_pair(rule, gained_by_text.pop(rule.text))
        for lost, gained in self._neighbours():
            self._pair_similar(lost, gained)
            lost, gained = self._unpaired(lost), self._unpaired(gained)
            if len(lost) == len(gained):
                for pair in zip(lost, gained, strict=True):
                    self._note_pair(*pair)
        self._pair_similar(self._unpaired(self._lost), self._unpaired(self._gained))
        for rule in self._unpaired(self._lost):
            self._note_loss(rule)
        for rule in self._unpaired(self._gained):
            entry = Entry.of_rule(rule)
            self._changes[entry] = TextChange(entry.part, "", rule.text, rule.location)
        return self._changes

    def _unpaired(self, rules: list[Rule[Any]]) -> list[Rule[Any]]:
        return [rule for rule in rules if Entry.of_rule(rule) not in self._changes]

    def _note_whole_allow_list(self) -> None:
        """An allow list that comes or goes is one change, since its effect is on all that it does not name."""
        before, after = (policy.category(self._category).allow for policy in (self._old, self._new))
        if self._old.restricts(self._category) == self._new.restricts(self._category) or bool(before) == bool(after):
            return
        part = f"{self._category}.allow"
        was, now = (", ".join(rule.text for rule in rules) for rules in (before, after))
        change = TextChange(part, was, now, changed_line(self._old, self._new, ["spec", self._category, "allow"]))
        for entry in (Entry(part), *map(Entry.of_rule, before + after)):
            self._changes[entry] = change

    def _neighbours(self) -> Iterator[tuple[list[Rule[Any]], list[Rule[Any]]]]:
        """The lost and the gained rules that stand at one place in a list."""
        lost, gained = self._by_place(self._lost), self._by_place(self._gained)
        return ((rules, gained[place]) for place, rules in lost.items())

    def _by_place(self, rules: list[Rule[Any]]) -> dict[Entry, list[Rule[Any]]]:
        groups = defaultdict(list)
        for rule in self._unpaired(rules):
            groups[self._kept_above[Entry.of_rule(rule)]].append(rule)
        return groups

    def _pair_similar(self, lost: list[Rule[Any]], gained: list[Rule[Any]]) -> None:
        if len(lost) * len(gained) > _MOST_PAIRS:
            return
        pairs = [pair for pair in product(lost, gained) if _likeness(pair) >= _LEAST_LIKENESS]
        for pair in sorted(pairs, key=_likeness, reverse=True):
            if len(self._unpaired(list(pair))) == len(pair):
                self._note_pair(*pair)

    def _note_pair(self, lost: Rule[Any], gained: Rule[Any]) -> None:
        if lost.decision == gained.decision:
            change = TextChange(Entry.of_rule(lost).part, lost.text, gained.text, gained.location)
        else:
            was, now = (f"{rule.decision}: {rule.text}" for rule in (lost, gained))
            change = TextChange(self._category, was, now, gained.location)
        self._changes[Entry.of_rule(lost)] = self._changes[Entry.of_rule(gained)] = change

    def _note_loss(self, rule: Rule[Any]) -> None:
        entry = Entry.of_rule(rule)
        index = self._index_below.get(self._kept_above[entry], 0)
        location = _line_of_lost_item(self._old, self._new, ["spec", rule.category, rule.decision], index)
        self._changes[entry] = TextChange(entry.part, rule.text, "", location)


def _likeness(pair: tuple[Rule[Any], Rule[Any]]) -> float:
    lost, gained = pair
    return SequenceMatcher(None, lost.text, gained.text).ratio()
