"""Compare two policies: for each edit, whether it loosens or tightens, and an example that shows it."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from typing import Literal, get_args

from kdeps_test.frozen import frozen
from kdeps_test.policy.compare.comparison import Comparison, Side, indexed_judge
from kdeps_test.policy.compare.edits import Entry
from kdeps_test.policy.compare.fields import field_changes
from kdeps_test.policy.compare.real_witnesses import RealWitnesses
from kdeps_test.policy.compare.text_changes import Effect, TextChange, text_changes
from kdeps_test.policy.compare.witnesses import Example
from kdeps_test.policy.model import Policy

MAX_COMPARING_SECONDS = 60  # of processor time, in each direction

# In the order in which they are listed.
Code = Literal[
    "loosened", "may-loosen", "other-case-asks", "option-as-glob", "option-after-dashes", "tightened", "policy-edited"
]
_CODE_OF_EFFECT: dict[Effect, Code] = {"loosens": "loosened", "tightens": "tightened", "informs": "policy-edited"}

_NO_WITNESS = "this edit may loosen the policy: no example was found, but no other single rule covers what it gave up"
_OTHER_CASE = "unlike an allow rule, an ask rule covers any letter case, link or outer folder"
_OPTION_AS_GLOB = "other rules cover the option when it is written out, but not as a file-name glob"
_AFTER_DASHES = "other rules cover the option, but not after `--`, where a program takes it for an operand"


@frozen
class Difference:
    """One effect of one edit. An edit that both loosens and tightens has two."""

    code: Code
    text: TextChange
    example: Example | None = None
    reason: str = ""

    @property
    def fails(self) -> bool:
        return self.code in ("loosened", "may-loosen")


def compare(old: Policy, new: Policy, tracked_files: Iterable[str] = ()) -> list[Difference]:
    """The differences, with the loosenings first. A repository's tracked files are preferred as witnesses."""
    changes = text_changes(old, new)
    found = [
        Difference(_CODE_OF_EFFECT[field.effect], field.text, None, field.reason) for field in field_changes(old, new)
    ]
    if changes:
        before, after = Side(old, indexed_judge(old)), Side(new, indexed_judge(new))
        real_witnesses = RealWitnesses(tracked_files)
        found += _loosenings(Comparison(before, after, real_witnesses), changes)
        found += _tightenings(Comparison(after, before, real_witnesses), changes)
    explained = {difference.text for difference in found if difference.code in ("loosened", "may-loosen", "tightened")}
    found += [Difference("policy-edited", text) for text in changes.values() if text not in explained]
    return _one_for_each_effect(sorted(found, key=lambda difference: get_args(Code).index(difference.code)))


def _loosenings(comparison: Comparison, changes: dict[Entry, TextChange]) -> Iterator[Difference]:
    end = time.process_time() + MAX_COMPARING_SECONDS
    for outcome in comparison.outcomes():
        text = _text_change(outcome.edit.entry(), changes)
        if outcome.example:
            yield Difference("loosened", text, outcome.example)
        elif outcome.covering_rules is None:
            yield Difference("may-loosen", text, reason=_NO_WITNESS)
        elif example := comparison.confirm(outcome.edit.side_effects()):
            yield _side_effect(text, example)
        if time.process_time() > end:
            reason = f"the edits after it were not compared within the limit of {MAX_COMPARING_SECONDS} s"
            yield Difference("may-loosen", text, reason=f"{reason}; make fewer at once")
            return


def _side_effect(text: TextChange, example: Example) -> Difference:
    if " -- " in example.witness.action.text:
        return Difference("option-after-dashes", text, example, _AFTER_DASHES)
    if example.before.decision == "deny":
        return Difference("other-case-asks", text, example, _OTHER_CASE)
    return Difference("option-as-glob", text, example, _OPTION_AS_GLOB)


def _tightenings(backwards: Comparison, changes: dict[Entry, TextChange]) -> Iterator[Difference]:
    """A tightening is what would be a loosening if the edit were undone."""
    end = time.process_time() + MAX_COMPARING_SECONDS
    for outcome in backwards.outcomes():
        if outcome.example:
            yield Difference("tightened", _text_change(outcome.edit.entry(), changes), outcome.example.reversed())
        if time.process_time() > end:
            return


def _text_change(entry: Entry, changes: dict[Entry, TextChange]) -> TextChange:
    """The change behind an edit. If a restriction came or went and its allow list did not, that is the posture."""
    return changes.get(entry) or changes[Entry("defaults.posture")]


def _one_for_each_effect(differences: list[Difference]) -> list[Difference]:
    """Keep the first of each code for each change. A change that is shown to loosen is no longer in doubt."""
    first: dict[tuple[Code, TextChange], Difference] = {}
    for difference in differences:
        is_settled = difference.reason == _NO_WITNESS and ("loosened", difference.text) in first
        if not is_settled:
            first.setdefault((difference.code, difference.text), difference)
    return list(first.values())
