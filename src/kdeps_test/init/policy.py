"""Cases for a policy that has none: those that mutation would ask for, and a plain one for each other rule."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import islice

from kdeps_test.errors import InputError
from kdeps_test.policy.compare.comparison import actions_matching, inspector_with
from kdeps_test.policy.compare.messages import case_text
from kdeps_test.policy.compare.mutation import survivors
from kdeps_test.policy.compare.witnesses import witness
from kdeps_test.policy.engine.decisions import Engine
from kdeps_test.policy.loading.cases import MAX_CASES
from kdeps_test.policy.model import CATEGORIES, Action, Policy
from kdeps_test.results import Location

_EVERYDAY = {
    "reading the README": witness("read", "README.md").action,
    "listing files": witness("command", "ls").action,
}


def starter_cases(policy: Policy) -> list[str]:
    """Items of `tests:`, each expecting what the policy decides today."""
    engine = Engine(policy, inspector_with(""))
    unguarded = [finding for finding in survivors(policy, []) if finding.code == "unguarded"]
    cases = [finding.snippet for finding in unguarded]
    if len(cases) > MAX_CASES:
        message = f"the policy needs {len(cases):,} cases, over the limit of {MAX_CASES} for one file"
        raise InputError(message, policy.location(), "`kdeps-test run --mutate` prints them, to paste into several")
    plain = dict(_plain_actions(policy, {finding.location for finding in unguarded})) | _EVERYDAY
    cases += [case_text(name, action, engine.decide(action).decision) for name, action in plain.items()]
    return cases[:MAX_CASES]


def _plain_actions(policy: Policy, done: Collection[Location | None]) -> Iterator[tuple[str, Action]]:
    """A named action for each rule whose loss no case could notice."""
    for category in CATEGORIES:
        for rule in policy.category(category).all():
            if rule.location in done:
                continue
            for first in islice(actions_matching(rule, policy), 1):
                yield f"{rule.id} {rule.text}", first.action
