"""The `base` gate: what this change loosens, compared with a git revision."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from kdeps_test.policy.gates.history import changes
from kdeps_test.policy.gates.trials import Trial, load_trials
from kdeps_test.policy.loading.policies import load_policy
from kdeps_test.policy.model import Policy
from kdeps_test.results import Finding, InputError, Location
from kdeps_test.runner import checkout, git
from kdeps_test.runner.layout import Layout, survey
from kdeps_test.runner.lowering import lowered_settings
from kdeps_test.runner.selection import in_share
from kdeps_test.runner.settings import absolute

_ALLOWING = "if this is meant, run with allow-loosening"
_RENAMES: tuple[Callable[[Policy], object], ...] = (
    lambda policy: policy.name,
    lambda policy: os.path.basename(policy.source.file),
    lambda policy: policy.source.value["spec"].plain(),
    lambda _: "the only one left",
)


def judge(given: Mapping[str, Any], now: Layout, root: Path) -> list[Finding]:
    revision = str(now.options.base)
    try:
        if (repository := git.repository_of(Path.cwd())) is None:
            raise InputError("base needs a git repository, and this is none", help="check the repository out with git")
        commit = checkout.resolve(repository, revision)
        with tempfile.TemporaryDirectory(prefix="kdeps-test-") as scratch:
            in_use = {
                os.path.relpath(path, repository) for suite in now.found.suites for path in (suite.file, suite.subject)
            }
            checkout.copy_revision(repository, commit, Path(scratch), in_use)
            comparison = _Comparison(repository, Path(scratch), revision, root)
            return [_graded(finding, now.options.allow_loosening) for finding in comparison.findings(given, now)]
    except InputError as error:
        return [Finding("error", "no-base", error.message, error.location, error.help, "base")]


def _graded(finding: Finding, allowed: bool) -> Finding:
    if finding.level != "error":
        return finding._replace(gate="base")
    if allowed:
        return finding._replace(level="notice", gate="base", help="allowed by allow-loosening")
    return finding._replace(gate="base", help=_ALLOWING)


class _Comparison:
    def __init__(self, repository: Path, copy: Path, revision: str, root: Path) -> None:
        self._repository, self._copy, self._revision, self._root = repository, copy, revision, root

    def findings(self, given: Mapping[str, Any], now: Layout) -> Iterator[Finding]:
        try:
            then = survey(self._flags_then(given), self._copy, self._then(Path.cwd()))
            found = list(lowered_settings(then, now, self._now))
            found += self._of_policies(then, now) if now.options.only != "workflow" else []
        except InputError as error:
            found = [self._unreadable(error)]
        for finding in found:
            message = finding.message.replace(f"{self._copy}/", f"{self._revision}:")
            where = finding.location and finding.location._replace(file=str(self._now(Path(finding.location.file))))
            yield finding._replace(message=message, location=where)

    def _then(self, path: Path) -> Path:
        return self._copy / path.relative_to(self._repository) if path.is_relative_to(self._repository) else path

    def _now(self, path: Path) -> Path:
        return self._repository / path.relative_to(self._copy) if path.is_relative_to(self._copy) else path

    def _flags_then(self, given: Mapping[str, Any]) -> dict[str, Any]:
        flags = dict(given)
        for name in given.keys() & {"policy", "cases", "settings"}:
            flags[name] = str(self._then(absolute(given[name])))
        if "paths" in given:
            flags["paths"] = tuple(str(self._then(absolute(path))) for path in given["paths"])
        if not os.path.exists(flags.get("settings", "/")):
            del flags["settings"]
        return flags

    def _of_policies(self, then: Layout, now: Layout) -> Iterator[Finding]:
        old, new = {}, {}
        for path in now.policies():
            with suppress(InputError):  # its suite has failed the run
                new[path] = load_policy(path)
        for path in filter(Path.exists, then.policies()):
            try:
                old[path] = load_policy(path)
            except InputError as error:
                yield self._unreadable(error)
        for path, successor in self._successors(old, new, now).items():
            if in_share(successor or self._now(path), self._root, now.options.shard):
                yield from self._of_policy(old[path], new[successor] if successor else None, then, now)

    def _successors(self, old: dict[Path, Policy], new: dict[Path, Policy], now: Layout) -> dict[Path, Path | None]:
        """Where each policy is today. One that is there but invalid is left out."""
        present = now.policies()
        found: dict[Path, Path | None] = {path: self._now(path) for path in old if self._now(path) in new}
        lost = [path for path in old if self._now(path) not in present]
        for mark in _RENAMES:
            for path in (path for path in lost if path not in found and not self._now(path).exists()):
                added = [other for other in new if other not in found.values() and mark(new[other]) == mark(old[path])]
                if len(added := [other for other in added if not self._then(other).exists()]) == 1:
                    found[path] = added[0]
        return dict.fromkeys(lost) | found

    def _of_policy(self, old: Policy, new: Policy | None, then: Layout, now: Layout) -> Iterator[Finding]:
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


def _trials(layout: Layout, policy: Policy) -> tuple[list[Trial], bool]:
    """The cases that can be read, and whether that is all of them."""
    trials, complete = [], True
    for suite in layout.policies()[Path(policy.source.file)]:
        try:
            trials += load_trials(suite.file, layout.settings.entry("policy", suite.file))
        except InputError:
            complete = False
    return trials, complete
