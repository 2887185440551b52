"""Look for what one policy lets through and another does not.

Each edit that could loosen is settled in one of three ways: by a witness that the engine confirms, by a proof that
other rules still cover it, or by neither, which leaves it in doubt. So every example that is reported is true.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from itertools import chain
from typing import Any

from kdeps_test.frozen import frozen
from kdeps_test.policy.compare.command_edits import CommandEdit
from kdeps_test.policy.compare.edits import Edit, RuleEdit, rule_edits
from kdeps_test.policy.compare.path_edits import FileEdit, McpEdit
from kdeps_test.policy.compare.real_witnesses import RealWitnesses
from kdeps_test.policy.compare.rule_index import PolicyIndex, RuleIndex
from kdeps_test.policy.compare.switches import switch_edits
from kdeps_test.policy.compare.windows_witnesses import named_drives, windows_first
from kdeps_test.policy.compare.witnesses import Example, Witness
from kdeps_test.policy.engine.decisions import UNJUDGED, Engine
from kdeps_test.policy.engine.inspector import Inspector
from kdeps_test.policy.model import CATEGORIES, Category, Policy, Rule, Verdict, is_looser
from kdeps_test.policy.platforms.filesystem import MemoryTree
from kdeps_test.policy.platforms.ntfs import DriveTree

Judge = Callable[[Witness], Verdict]

_EDIT_KINDS: dict[Category, type[RuleEdit]] = {"files": FileEdit, "commands": CommandEdit, "mcp": McpEdit}


@frozen
class EditOutcome:
    """What came of one edit. With neither an example nor covering rules, it is in doubt."""

    edit: Edit
    example: Example | None = None
    covering_rules: list[str] | None = None


def is_loosened(before: Verdict, after: Verdict) -> bool:
    return is_looser(after.decision, before.decision) and before.rule not in UNJUDGED


def inspector_with(file: str) -> Inspector:
    """A machine that holds this one file, or nothing."""
    tree, drives = MemoryTree(), DriveTree()
    if file:
        tree.add(file, "file")
    if file.count("/") > 1:
        drives.add(file, "file")
    return Inspector(tree, drives)


def judge_on(inspector: Inspector, policy: Policy) -> Judge:
    """Decide witnesses on a given machine. One that needs a file gets a machine of its own."""
    engine_with = lru_cache(maxsize=8)(lambda file: Engine(policy, inspector_with(file) if file else inspector))
    return lambda witness: engine_with(witness.file).decide(witness.action)


def indexed_judge(policy: Policy) -> Judge:
    """Decide witnesses on an empty machine, each by only the rules that bear on it."""
    inspector = inspector_with("")
    index = PolicyIndex(policy, inspector)

    def decide(witness: Witness) -> Verdict:
        if witness.file:
            return Engine(policy, inspector_with(witness.file)).decide(witness.action)
        return Engine(index.policy_for(witness.action), inspector).decide(witness.action)

    return decide


@cache
def everyday_witnesses() -> RealWitnesses:
    return RealWitnesses()


def actions_matching(rule: Rule[Any], policy: Policy) -> Iterator[Witness]:
    """Actions that one of a policy's rules matches: the everyday ones, and then some made from its pattern."""
    edit = _EDIT_KINDS[rule.category](rule.category, rule, policy, is_removal=True, blockers=RuleIndex(()))
    return windows_first(chain(everyday_witnesses().of(edit), edit.quick_witnesses()), named_drives([policy]))


@frozen
class Side:
    """One of the two policies that are compared."""

    policy: Policy
    judge: Judge


class Comparison:
    def __init__(self, stricter: Side, looser: Side, real_witnesses: RealWitnesses) -> None:
        self._stricter = stricter
        self._looser = looser
        self._real_witnesses = real_witnesses
        self._drives = named_drives([stricter.policy, looser.policy])

    def outcomes(self) -> Iterator[EditOutcome]:
        stricter, looser = self._stricter.policy, self._looser.policy
        for category in CATEGORIES:
            yield from map(self._settle, rule_edits(stricter, looser, category, _EDIT_KINDS[category]))
        yield from map(self._settle, switch_edits(stricter, looser))

    def confirm(self, witnesses: Iterable[Witness]) -> Example | None:
        """The first of the witnesses that the looser policy does decide more loosely."""
        for witness in windows_first(witnesses, self._drives):
            before = self._stricter.judge(witness)
            if before.decision == "allow":
                continue
            after = self._looser.judge(witness)
            if is_loosened(before, after):
                return Example(witness, before, after)
        return None

    def _settle(self, edit: Edit) -> EditOutcome:
        """Try what is cheap first. Only when there is no proof is it worth looking for the most telling witness."""
        quick_example = self.confirm(edit.quick_witnesses())
        covering_rules = None if quick_example else edit.covering_rules()
        if covering_rules is not None:
            example = self.confirm(edit.extra_witnesses())
            return EditOutcome(edit, example) if example else EditOutcome(edit, covering_rules=covering_rules)
        example = self._real_example(edit) or quick_example
        if example is None:
            example = self.confirm(chain(edit.searched_witnesses(), edit.extra_witnesses(), edit.side_effects()))
        return EditOutcome(edit, example)

    def _real_example(self, edit: Edit) -> Example | None:
        return self.confirm(self._real_witnesses.of(edit)) if isinstance(edit, RuleEdit) else None
