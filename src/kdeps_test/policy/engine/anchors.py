"""Match file rules against a path, given the home folder and workspace that their patterns hang from."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from kdeps_test.policy.folding import fold
from kdeps_test.policy.globs.paths import Anchor, PathPattern, Remainders
from kdeps_test.policy.model import Rule

FileRule = Rule[PathPattern]


class Anchors:
    """Home and workspace, each in its cleaned and its resolved form."""

    def __init__(self, home: Sequence[str], workspace: Sequence[str]) -> None:
        self._exact: dict[Anchor, Sequence[str]] = {"home": home, "workspace": workspace}
        self._folded: dict[Anchor, Sequence[str]] = {
            anchor: tuple(map(fold, folders)) for anchor, folders in self._exact.items()
        }

    def first_objecting(self, rules: Sequence[FileRule], forms: Sequence[str]) -> tuple[FileRule, str] | None:
        """The first of some deny or ask rules to match any form of a path, and that form."""
        text = "\0".join(forms)
        text += "" if (folded_text := fold(text)) == text else f"\0{folded_text}"
        if not (suspects := {each.id: each for each in rules for clue in each.pattern.clues if clue in text}):
            return None
        spellings = [(form, *self._spellings(form)) for form in forms]
        for rule in suspects.values():
            for form, exact, folded in spellings:
                if rule.pattern.matches_loosely(exact, folded):
                    return rule, form
        return None

    def first_allowing(self, rules: Iterable[FileRule], form: str) -> FileRule | None:
        exact = _remainders(form, self._exact)
        return next((rule for rule in rules if rule.pattern.matches(exact)), None)

    def in_workspace(self, path: str) -> bool:
        return bool(_remainders(path, self._exact)["workspace"])

    def first_denying_tail(self, rules: Iterable[FileRule], tail: str) -> FileRule | None:
        """The first rule that matches the end of a path whatever folder it is in."""
        openings = {"**/": tail, "/**/": f"/{tail}"} | ({"~/**/": f"/{tail}"} if "/" in self._exact["home"] else {})
        for rule in rules:
            anchor = rule.pattern.anchor
            for opening, text in openings.items():
                if rule.pattern.text.startswith(opening) and rule.pattern.matches_loosely(
                    {anchor: [text]}, {anchor: [fold(text)]}
                ):
                    return rule
        return None

    def _spellings(self, path: str) -> tuple[Remainders, Remainders]:
        exact, folded = _remainders(path, self._exact), _remainders(fold(path), self._folded)
        return exact, exact if folded == exact else folded


def _remainders(path: str, anchors: dict[Anchor, Sequence[str]]) -> Remainders:
    remainders: dict[Anchor, list[str]] = {"root": [path], "home": [], "workspace": []}
    for anchor, folders in anchors.items():
        for folder in folders:
            if path == folder:
                remainders[anchor].append("")
            elif path.startswith(stem := folder.rstrip("/")) and path[len(stem)] == "/":
                remainders[anchor].append(path[len(stem) :])
    return remainders
