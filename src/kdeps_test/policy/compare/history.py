"""What a change did to one policy and to the cases that guarded it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from kdeps_test.policy.checking import Trial
from kdeps_test.policy.compare import messages
from kdeps_test.policy.compare.diff import compare, is_loosened
from kdeps_test.policy.engine.decisions import Engine
from kdeps_test.policy.model import Policy, is_looser
from kdeps_test.results import Finding, Location


def changes(old: Policy, new: Policy, earlier: Sequence[Trial], current: Sequence[Trial], shown: str) -> list[Finding]:
    """An error for each loosening and a notice for each tightening. `shown` is the new policy's name in messages."""
    found = [*messages.findings(old, new, compare(old, new), shown), *_of_cases(old, new, earlier, current, shown)]
    return sorted(found, key=lambda finding: finding.level != "error")


def _of_cases(
    old: Policy, new: Policy, earlier: Sequence[Trial], current: Sequence[Trial], shown: str
) -> Iterator[Finding]:
    engines = cache(lambda inspector: (Engine(old, inspector), Engine(new, inspector)))
    successors = defaultdict(list)
    for trial in current:
        successors[trial.identity].append(trial)
    cases_file = Location(current[0].case.location.file) if current else new.location()
    for trial in earlier:
        kept = successors[trial.identity]
        before, after = (engine.decide(trial.action) for engine in engines(trial.inspector))
        if is_loosened(before, after):
            sides = messages.both_sides(old, new, before, after, shown)
            message = f"{before.decision} -> {after.decision}, {_told(trial)}\n{sides}"
            yield Finding("error", "loosened", message, kept[0].case.expect_location if kept else new.location())
        elif (
            kept
            and before.decision == trial.case.expect
            and all(is_looser(now.case.expect, trial.case.expect) for now in kept)
        ):
            message = f"{_told(trial)} expected {trial.case.expect}, and now expects {kept[0].case.expect}"
            yield Finding("error", "loosened", message, kept[0].case.expect_location)
        if not kept:
            yield Finding("error", "removed-case", f"{_told(trial)} is gone: no case has its action", cases_file)
        elif trial.pin and not any(now.pin for now in kept):
            yield Finding(
                "error", "lowered-gate", f"{_told(trial)} is no longer pinned to a rule", kept[0].case.expect_location
            )


def _told(trial: Trial) -> str:
    """The run masks only the credentials of today's cases, so one of the base is told by its name, without them."""
    name = trial.case.name
    for secret in sorted(trial.secrets(), key=len, reverse=True):
        name = name.replace(secret, "***")
    return f'the case "{name}" ({trial.case.expect_location})'
