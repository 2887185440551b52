"""Match file rules against a path, given the home folder and workspace that their patterns are relative to."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kdeps_test.policy.engine.paths import LinkResolver
from kdeps_test.policy.globs.paths import Anchor, PathPattern, Remainders
from kdeps_test.policy.model import Rule
from kdeps_test.policy.platforms.folding import fold

FileRule = Rule[PathPattern]


class FormMatch(NamedTuple):
    """A rule, and the form of a path that it matches."""

    rule: FileRule
    form: str


class Anchors:
    """Home and workspace, each in its cleaned and its resolved form."""

    def __init__(self, home: Sequence[str], workspace: Sequence[str]) -> None:
        self._exact: dict[Anchor, Sequence[str]] = {"home": home, "workspace": workspace}
        self._folded: dict[Anchor, Sequence[str]] = {
            anchor: tuple(map(fold, folders)) for anchor, folders in self._exact.items()
        }

    @classmethod
    def resolving(cls, resolver: LinkResolver, home: str, workspace: str) -> Anchors:
        return cls(resolver.forms(home).all, resolver.forms(workspace).all)

    def first_objecting(self, rules: Sequence[FileRule], forms: Sequence[str]) -> FormMatch | None:
        """The first of some deny or ask rules to match any form of a path."""
        suspects = _rules_with_a_clue(rules, forms)
        if not suspects:
            return None
        remainders = {form: self._exact_and_folded(form) for form in forms}
        for rule in suspects:
            for form, (exact, folded) in remainders.items():
                if rule.pattern.matches_loosely(exact, folded):
                    return FormMatch(rule, form)
        return None

    def first_allowing(self, rules: Iterable[FileRule], form: str) -> FileRule | None:
        exact = _remainders(form, self._exact)
        return next((rule for rule in rules if rule.pattern.matches(exact)), None)

    def in_workspace(self, path: str) -> bool:
        return bool(_remainders(path, self._exact)["workspace"])

    def first_denying_tail(self, rules: Iterable[FileRule], tail: str) -> FileRule | None:
        """The first rule that matches the end of a path whatever folder it is in."""
        # How such a pattern starts, and the text that it is then tried on.
        starts = {"**/": tail, "/**/": f"/{tail}"}
        if "/" in self._exact["home"]:
            starts["~/**/"] = f"/{tail}"
        for rule in rules:
            pattern = rule.pattern
            for start, text in starts.items():
                exact, folded = {pattern.anchor: [text]}, {pattern.anchor: [fold(text)]}
                if pattern.text.startswith(start) and pattern.matches_loosely(exact, folded):
                    return rule
        return None

    def _exact_and_folded(self, path: str) -> tuple[Remainders, Remainders]:
        """The remainders of a path as written and folded. Equal ones are one object, so they are matched once."""
        exact = _remainders(path, self._exact)
        folded = _remainders(fold(path), self._folded)
        return exact, exact if folded == exact else folded


def _rules_with_a_clue(rules: Sequence[FileRule], forms: Sequence[str]) -> list[FileRule]:
    """The few rules that can match at all. A scan would take too long if it tried each rule on each entry."""
    text = "\0".join(forms)
    folded = fold(text)
    if folded != text:
        text = f"{text}\0{folded}"
    by_id = {rule.id: rule for rule in rules for clue in rule.pattern.clues if clue in text}
    return list(by_id.values())


def _remainders(path: str, anchors: dict[Anchor, Sequence[str]]) -> Remainders:
    remainders: dict[Anchor, list[str]] = {"root": [path], "home": [], "workspace": []}
    for anchor, folders in anchors.items():
        for folder in folders:
            stem = folder.rstrip("/")
            if path == folder:
                remainders[anchor].append("")
            elif path.startswith(stem) and path[len(stem)] == "/":
                remainders[anchor].append(path[len(stem) :])
    return remainders
