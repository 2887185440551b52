"""Cases for a policy that has none: those that mutation would ask for."""

from __future__ import annotations

from kdeps_test.policy.engine.decisions import Engine
from kdeps_test.policy.gates.diff import inspector_with
from kdeps_test.policy.gates.mutation import survivors
from kdeps_test.policy.gates.openings import witness
from kdeps_test.policy.gates.wording import case_text
from kdeps_test.policy.loading.cases import MAX_CASES
from kdeps_test.policy.model import Policy
from kdeps_test.results import InputError

_EVERYDAY = {"reading the README": witness("read", "README.md"), "listing files": witness("command", "ls")}


def starter_cases(policy: Policy) -> list[str]:
    """Items of `tests:`, each expecting what the policy decides today."""
    engine = Engine(policy, inspector_with(""))
    cases = [finding.snippet for finding in survivors(policy, []) if finding.code == "unguarded"]
    if len(cases) > MAX_CASES:
        message = f"the policy needs {len(cases):,} cases, over the limit of {MAX_CASES} for one file"
        raise InputError(message, policy.location(), "`kdeps-test run --mutate` prints them, to paste into several")
    cases += [case_text(name, action, engine.decide(action).decision) for name, (action, _) in _EVERYDAY.items()]
    return cases[:MAX_CASES]
