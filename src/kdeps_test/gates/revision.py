"""The `base` gate: what this change loosens, compared with a git revision."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from kdeps_test.config.options import Options
from kdeps_test.config.settings import FILE_NAME
from kdeps_test.discovery.plan import Plan, plan_run
from kdeps_test.discovery.selection import in_shard, is_wanted
from kdeps_test.errors import InputError
from kdeps_test.gates import checkout
from kdeps_test.gates.moves import find_moves
from kdeps_test.gates.weakened_settings import weakened_settings
from kdeps_test.policy.checking import Trial, load_trials
from kdeps_test.policy.compare.history import changes
from kdeps_test.policy.kind import POLICY
from kdeps_test.policy.loading.policies import load_policy
from kdeps_test.policy.model import Policy
from kdeps_test.results import Finding, Location
from kdeps_test.system import git
from kdeps_test.system.paths import absolute, within

_ALLOWING = "if this is meant, run with allow-loosening"


def judge(now: Plan, root: Path) -> list[Finding]:
    """Compare the checkout's policies and settings with those of the base revision."""
    revision = str(now.options.base)
    try:
        repository = git.repository_of(Path.cwd())
        if repository is None:
            raise InputError("base needs a git repository, and this is none", help="check the repository out with git")
        commit = checkout.resolve(repository, revision)
        with tempfile.TemporaryDirectory(prefix="kdeps-test-") as scratch:
            comparison = _Comparison(repository, Path(scratch).resolve(), revision, root)
            comparison.copy_base(commit, now)
            return [_with_gate_level(finding, now.options.allow_loosening) for finding in comparison.findings(now)]
    except InputError as error:
        return [Finding("error", "no-base", error.message, error.location, error.help, "base")]
    except OSError as error:
        return [Finding("error", "no-base", f"the base revision cannot be copied: {error}", gate="base")]


def _with_gate_level(finding: Finding, allowed: bool) -> Finding:
    if finding.level != "error":
        return finding._replace(gate="base")
    if allowed:
        return finding._replace(level="notice", gate="base", help="allowed by allow-loosening")
    return finding._replace(gate="base", help=_ALLOWING)


class _Comparison:
    """The checkout, which is "now", against a copy of the base revision, which is "then"."""

    def __init__(self, repository: Path, copy: Path, revision: str, root: Path) -> None:
        self._repository = repository
        self._copy = copy
        self._revision = revision
        self._root = root

    def copy_base(self, commit: str, now: Plan) -> None:
        def name(path: Path) -> str:
            return checkout.git_name(self._then(path), self._copy)

        in_use = {name(path) for suite in now.suites for path in (suite.file, suite.subject)}
        settings = name(absolute(now.options.settings or FILE_NAME))
        checkout.copy_revision(self._repository, commit, self._copy, in_use, settings)

    def findings(self, now: Plan) -> Iterator[Finding]:
        try:
            then = plan_run(self._flags_then(now.flags), self._copy, self._then(Path.cwd()))
            found = list(weakened_settings(then, now, self._now))
            if is_wanted(POLICY, now.options):
                found += self._of_policies(then, now)
        except InputError as error:
            found = [self._unreadable(error)]
        for finding in found:
            message = finding.message.replace(os.path.join(self._copy, ""), f"{self._revision}:")
            where = finding.location and finding.location._replace(file=str(self._now(Path(finding.location.file))))
            yield finding._replace(message=message, location=where)

    def _then(self, path: Path) -> Path:
        """The path's place in the base. It may reach the repository through a link, as under /tmp on macOS."""
        path = within(self._repository, path)
        return self._copy / path.relative_to(self._repository) if path.is_relative_to(self._repository) else path

    def _now(self, path: Path) -> Path:
        """The place in the checkout of a path in the base."""
        return self._repository / path.relative_to(self._copy) if path.is_relative_to(self._copy) else path

    def _flags_then(self, flags: Options) -> Options:
        """The same flags, with their paths in the base."""

        def then(path: str | None) -> str | None:
            return path and str(self._then(absolute(path)))

        settings = then(flags.settings)
        return replace(
            flags,
            paths=tuple(str(then(path)) for path in flags.paths),
            policy=then(flags.policy),
            cases=then(flags.cases),
            settings=settings if settings and os.path.exists(settings) else None,
        )

    def _of_policies(self, then: Plan, now: Plan) -> Iterator[Finding]:
        """Compare each policy of the base with what became of it. Both sides are keyed by their place in the base."""
        old, errors = _load_policies(path for path in then.policies() if self._is_in_base(path))
        yield from map(self._unreadable, errors.values())
        current, faults = _load_policies(now.policies())
        new = {self._then(path): policy for path, policy in current.items()}
        invalid = set(map(self._then, faults))  # these have failed the run already
        added = {path: policy for path, policy in new.items() if not self._is_in_base(path)}
        moves = find_moves(self._removed_among(old), added)
        for path, policy in old.items():
            if path not in invalid:
                yield from self._of_policy(policy, new.get(moves.get(path, path)), then, now)
        unmatched = {path: policy for path, policy in new.items() if path not in old and path not in moves.values()}
        if unmatched:
            yield from self._of_unmatched(unmatched, old.keys(), now)

    def _of_unmatched(self, unmatched: dict[Path, Policy], known: Container[Path], now: Plan) -> Iterator[Finding]:
        """Look through the whole base for the policies that this run's paths did not yield in it."""
        try:
            whole = plan_run(Options(), self._copy, self._copy)
            others, _ = _load_policies(
                path for path in whole.policies() if path not in known and self._is_in_base(path)
            )
        except InputError:
            others = {}
        for source, target in find_moves(self._removed_among(others), unmatched).items():
            yield from self._of_policy(others[source], unmatched.pop(target), whole, now)
        for policy in unmatched.values():
            if self._is_in_shard(policy, now):
                message = f'the policy "{policy.name}" was not tested in {self._revision}, so nothing was compared'
                yield Finding("notice", "new-policy", message, Location(policy.source.file))

    def _is_in_base(self, path: Path) -> bool:
        return path.is_relative_to(self._copy) and path.exists()

    def _removed_among(self, policies: dict[Path, Policy]) -> dict[Path, Policy]:
        return {path: policy for path, policy in policies.items() if not os.path.lexists(self._now(path))}

    def _is_in_shard(self, policy: Policy, now: Plan) -> bool:
        return in_shard(self._now(Path(policy.source.file)), self._root, now.options.shard)

    def _of_policy(self, old: Policy, new: Policy | None, then: Plan, now: Plan) -> Iterator[Finding]:
        if not self._is_in_shard(new or old, now):
            return
        if new is None:
            exists = self._now(Path(old.source.file)).exists()
            fate = "is no longer tested: it is excluded, hidden or no policy any more" if exists else "is gone"
            yield Finding("error", "removed-policy", f'the policy "{old.name}" {fate}', Location(old.source.file))
            return
        shown = os.path.relpath(new.source.file, self._root)
        earlier, _ = _trials(then, old)
        current, complete = _trials(now, new)
        yield from changes(old, new, earlier if complete else [], current, shown)

    def _unreadable(self, error: InputError) -> Finding:
        message = f"nothing can be compared, because {error.location} is invalid: {error.message}"
        return Finding("error", "invalid-base", message, error.location and Location(error.location.file))


def _load_policies(paths: Iterable[Path]) -> tuple[dict[Path, Policy], dict[Path, InputError]]:
    policies, errors = {}, {}
    for path in paths:
        try:
            policies[path] = load_policy(path)
        except InputError as error:
            errors[path] = error
    return policies, errors


def _trials(plan: Plan, policy: Policy) -> tuple[list[Trial], bool]:
    """The cases that can be read, and whether that is all of them."""
    trials, complete = [], True
    for suite in plan.policies()[Path(policy.source.file)]:
        try:
            trials += load_trials(suite.file, plan.settings.entry(POLICY, suite.file))
        except InputError:
            complete = False
    return trials, complete
