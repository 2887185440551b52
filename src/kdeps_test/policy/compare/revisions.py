"""Compares each policy of the base revision with what became of it."""

from __future__ import annotations

import os
from collections.abc import Container, Iterable, Iterator
from functools import cached_property
from pathlib import Path

from kdeps_test.errors import InputError
from kdeps_test.policy.cases.checking import Trial, load_trials
from kdeps_test.policy.compare.history import changes
from kdeps_test.policy.compare.moves import find_moves
from kdeps_test.policy.loading.policies import load_policy
from kdeps_test.policy.model import Policy
from kdeps_test.results import Change, Finding, Location
from kdeps_test.suites import Revisions, SuiteList
from kdeps_test.system import git
from kdeps_test.system.paths import relative_name


class PolicyComparison:
    """Both sides are keyed by their place in the base."""

    def __init__(self, revisions: Revisions) -> None:
        self._revisions = revisions
        self.paired: list[tuple[Policy, Policy]] = []  # each old policy with its new one, in all shards, once compared

    @cached_property
    def _tracked_files(self) -> list[str]:
        return git.tracked_files(Path.cwd()) or git.tracked_files(self._revisions.root)

    def findings(self) -> Iterator[Finding]:
        revisions = self._revisions
        old, errors = _load_policies(filter(revisions.is_in_base, revisions.then.policies()))
        yield from (error.as_invalid_base() for error in errors.values())
        current, faults = _load_policies(revisions.now.policies())
        new = {revisions.in_base(path): policy for path, policy in current.items()}
        invalid = set(map(revisions.in_base, faults))  # these have failed the run already
        added = {path: policy for path, policy in new.items() if not revisions.is_in_base(path)}
        moves = find_moves(self._removed_among(old), added)
        for path, policy in old.items():
            if path not in invalid:
                yield from self._of_policy(policy, new.get(moves.get(path, path)), revisions.then)
        unmatched = {path: policy for path, policy in new.items() if path not in old and path not in moves.values()}
        if unmatched:
            yield from self._of_unmatched(unmatched, old.keys())

    def _of_unmatched(self, unmatched: dict[Path, Policy], known: Container[Path]) -> Iterator[Finding]:
        """Look through the whole base for the policies that this run's paths did not yield in it."""
        revisions = self._revisions
        try:
            whole = revisions.whole_base()
            paths = [path for path in whole.policies() if path not in known and revisions.is_in_base(path)]
            others, _ = _load_policies(paths)
        except InputError:
            others = {}
        for source, target in find_moves(self._removed_among(others), unmatched).items():
            yield from self._of_policy(others[source], unmatched.pop(target), whole)
        for policy in unmatched.values():
            if revisions.is_in_shard(Path(policy.source.file)):
                message = f'the policy "{policy.name}" was not tested in {revisions.name}, so nothing was compared'
                yield Finding("notice", "new-policy", message, Location(policy.source.file))

    def _removed_among(self, policies: dict[Path, Policy]) -> dict[Path, Policy]:
        in_checkout = self._revisions.in_checkout
        return {path: policy for path, policy in policies.items() if not os.path.lexists(in_checkout(path))}

    def _of_policy(self, old: Policy, new: Policy | None, then: SuiteList) -> Iterator[Finding]:
        revisions = self._revisions
        if new:
            self.paired.append((old, new))
        if not revisions.is_in_shard(Path((new or old).source.file)):
            return
        if new is None:
            exists = revisions.in_checkout(Path(old.source.file)).exists()
            fate = "is no longer tested: it is excluded, ignored by git, or no longer a policy" if exists else "is gone"
            change = Change("loosens", "policy", old.name, "policy", "tested", "not tested" if exists else "")
            message = f'the policy "{old.name}" {fate}'
            yield Finding("error", "removed-policy", message, Location(old.source.file), change=change)
            return
        shown = relative_name(new.source.file, revisions.root)
        earlier, _ = _trials(then, old)
        current, complete = _trials(revisions.now, new)
        # Shared cases are compared once, as a file, and not again for each policy.
        shared = {str(suite.file) for suite in then.policies()[Path(old.source.file)] if suite.is_shared}
        earlier = [trial for trial in earlier if trial.case.location.file not in shared]
        yield from changes(old, new, earlier if complete else [], current, shown, self._tracked_files)


def _load_policies(paths: Iterable[Path]) -> tuple[dict[Path, Policy], dict[Path, InputError]]:
    policies, errors = {}, {}
    for path in paths:
        try:
            policies[path] = load_policy(path)
        except InputError as error:
            errors[path] = error
    return policies, errors


def _trials(plan: SuiteList, policy: Policy) -> tuple[list[Trial], bool]:
    """The cases that can be read, and whether that is all of them."""
    trials, complete = [], True
    for suite in plan.policies()[Path(policy.source.file)]:
        try:
            trials += load_trials(suite.file, plan.settings.entry(suite.kind, suite.file))
        except InputError:
            complete = False
    return trials, complete
