"""The `mutate` gate, over all the suites of each policy."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from kdeps_test.errors import InputError
from kdeps_test.policy.cases.checking import load_trials
from kdeps_test.policy.compare.mutation import mutant_count, survivors
from kdeps_test.policy.loading.policies import load_policy
from kdeps_test.results import Finding, Location, Suite
from kdeps_test.suites import SuiteList


def unguarded_rules(plan: SuiteList, ran: Sequence[Suite]) -> Iterator[Finding]:
    """Only the policies of this share, and of those only the ones that load: the others have failed the run."""
    tested = plan.policies()
    for path in dict.fromkeys(Path(suite.policy) for suite in ran if suite.policy):
        with suppress(InputError):
            entries = ((suite.file, plan.settings.entry(suite.kind, suite.file)) for suite in tested[path])
            policy = load_policy(path)
            findings = survivors(policy, [trial for entry in entries for trial in load_trials(*entry)])
            total = mutant_count(policy)
            message = f"the cases notice the loss of {total - len(findings)} of {total} rules and switches"
            yield from (*findings, Finding("notice", "mutated", message, Location(str(path))))
