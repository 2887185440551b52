"""The checkout beside a copy of the base revision. Each kind of suite compares its own through this."""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from kdeps_test.config.options import Options
from kdeps_test.config.settings import FILE_NAME
from kdeps_test.discovery.plan import Plan, plan_run
from kdeps_test.discovery.selection import in_shard, refuse_if_privileged
from kdeps_test.gates.reach import Reach
from kdeps_test.gates.trees import Commit, WorkTree, git_name
from kdeps_test.results import Finding, Location
from kdeps_test.suites import Found, RevisionRun, Snapshot
from kdeps_test.system.paths import absolute, within
from kdeps_test.workers.pool import Workers
from kdeps_test.workers.process import can_fork

_DOTENV = ".env"


class RevisionPair:
    """Implements `suites.Revisions`. "Then" is the base revision, and "now" is the checkout."""

    def __init__(
        self, name: str, base: Commit, checkout: WorkTree, now: Plan, root: Path, scratch: Path, workers: Workers
    ) -> None:
        self.name = name
        self.now = now
        self.root = root
        self.audit_log = now.options.audit_log and str(absolute(now.options.audit_log))
        self.repository = checkout.repository
        self._base = base
        self._checkout = checkout
        self._scratch = scratch
        self._workers = workers
        self._copy = scratch / "base"
        self._shown_as = {self._copy: f"{name}:"}  # for each copy, what stands before its paths in a message
        self._touched = checkout.differing_from(base)
        self._copy.mkdir()
        in_use = {self._git_name(path) for suite in now.suites for path in (suite.file, suite.subject)}
        base.copy_for_planning(self._copy, in_use, self._git_name(absolute(now.options.settings or FILE_NAME)))

    @cached_property
    def then(self) -> Plan:
        """What the same flags find in the base. Raises `InputError`."""
        flags = self.now.flags

        def in_base(path: str | None) -> str | None:
            return path and str(self.in_base(absolute(path)))

        settings = in_base(flags.settings)
        same_flags = replace(
            flags,
            paths=tuple(str(in_base(path)) for path in flags.paths),
            policy=in_base(flags.policy),
            cases=in_base(flags.cases),
            settings=settings if settings and os.path.exists(settings) else None,
        )
        return plan_run(same_flags, self._copy, self.in_base(Path.cwd()))

    def whole_base(self) -> Plan:
        return plan_run(Options(), self._copy, self._copy)

    # Paths

    def in_base(self, path: Path) -> Path:
        """The path may reach the repository through a link, as under /tmp on macOS, or be a folder above it."""
        path = within(self.repository, path)
        if path.is_relative_to(self.repository):
            return self._copy / path.relative_to(self.repository)
        return self._copy if self.repository.is_relative_to(path) else path

    def in_checkout(self, path: Path) -> Path:
        for copy in (path, *path.parents):
            if copy in self._shown_as:
                return self.repository / path.relative_to(copy)
        return path

    def is_in_base(self, path: Path) -> bool:
        return path.is_relative_to(self._copy) and path.exists()

    def is_in_shard(self, path: Path) -> bool:
        return in_shard(self.in_checkout(path), self.root, self.now.options.shard)

    def touched_files(self) -> list[Path]:
        return [self.repository / name for name in sorted(self._touched)]

    def without_copies(self, finding: Finding) -> Finding:
        """The finding with the checkout's paths in place of those of our copies."""
        message, where = finding.message, finding.location
        if str(self._scratch) in message:
            for copy, prefix in self._shown_as.items():
                message = _with_prefix(message, copy, prefix)
        if where:
            where = Location(str(self.in_checkout(Path(where.file))), where.line, where.column)
        return finding._replace(message=message, location=where)

    def _git_name(self, path: Path) -> str:
        return git_name(within(self.repository, self.in_checkout(path)), self.repository)

    # Running suites

    def snapshots(
        self, old: Found, new: Found, folders_of: Callable[[Path], Iterable[Path]]
    ) -> tuple[Snapshot, Snapshot] | None:
        then = self.then if old in self.then.suites else self.whole_base()
        in_checkout = self._files_of(new, self.now, self._reach_now, folders_of)
        removed_from = [self.in_checkout(folder) for folder in (old.file.parent, *folders_of(old.file))]
        is_edited = not self._touched.isdisjoint(in_checkout) or self._lost_a_file(removed_from)
        if not is_edited and self._settings_of(old, then) == self._settings_of(new, self.now):
            return None
        in_base = self._files_of(old, then, self._reach_then, folders_of)
        folder = self._scratch / str(len(self._shown_as))
        self._shown_as |= {folder / "then": f"{self.name}:", folder / "now": ""}
        self._base.copy(in_base, folder / "then")
        self._checkout.copy(in_checkout, folder / "now")
        self._copy_ignored_variables(in_checkout, [folder / "then", folder / "now"])
        return self._snapshot(old, then, folder / "then"), self._snapshot(new, self.now, folder / "now")

    def may_run(self, suite: Found) -> bool:
        return can_fork() and refuse_if_privileged(suite, self.now.options).error is None

    def observe(self, trials: Sequence[RevisionRun]) -> list[list[Any]]:
        return self._workers.observations(self.now, trials)

    @cached_property
    def _reach_then(self) -> Reach:
        return Reach(self._base)

    @cached_property
    def _reach_now(self) -> Reach:
        return Reach(self._checkout)

    def _files_of(
        self, suite: Found, plan: Plan, reach: Reach, folders_of: Callable[[Path], Iterable[Path]]
    ) -> set[str]:
        entry = plan.settings.entry(suite.kind, suite.file)
        folders = map(self._git_name, folders_of(suite.file))
        return reach.of(self._git_name(suite.file.parent), folders, json.dumps(entry and entry.plain(), default=str))

    def _lost_a_file(self, folders: Sequence[Path]) -> bool:
        return any(file.is_relative_to(folder) for file in self._removed_files for folder in folders)

    @cached_property
    def _removed_files(self) -> list[Path]:
        return [file for file in self.touched_files() if not os.path.lexists(file)]

    def _settings_of(self, suite: Found, plan: Plan) -> list[Any]:
        """All that the settings say of a suite, in a form that is equal in two revisions that say the same."""
        entry = plan.settings.entry(suite.kind, suite.file)
        excluded = {self._git_name(path) for path in _excluded(plan) if path.is_relative_to(suite.file.parent)}
        return [entry and entry.plain(), _edition(plan, suite), excluded]

    def _copy_ignored_variables(self, names: Iterable[str], tops: Sequence[Path]) -> None:
        """A `.env` is kept out of git, and both revisions would run with the one that is here."""
        for folder in {os.path.dirname(name) for name in names}:
            source = self.repository / folder / _DOTENV
            if self._git_name(source) in self._checkout.files or not source.is_file():
                continue
            for top in tops:
                if (top / folder).is_dir() and not os.path.lexists(top / folder / _DOTENV):
                    shutil.copyfile(source, top / folder / _DOTENV)

    def _snapshot(self, suite: Found, plan: Plan, top: Path) -> Snapshot:
        return Snapshot(
            suite=suite,
            file=top / self._git_name(suite.file),
            top=top,
            checkout=self.repository,
            settings=plan.settings.entry(suite.kind, suite.file),
            edition=_edition(plan, suite),
            excluded=frozenset(top / self._git_name(path) for path in _excluded(plan)),
        )


def _with_prefix(message: str, folder: Path, prefix: str) -> str:
    """The message with each path in the folder as the prefix and git's name for it, which has `/` on Windows too."""
    in_folder = re.escape(os.path.join(folder, "")) + r"([^\s:]*)"
    return re.sub(in_folder, lambda found: prefix + found[1].replace(os.sep, "/"), message)


def _edition(plan: Plan, suite: Found) -> str | None:
    return plan.options.edition or plan.settings.edition(suite.kind, suite.file)


def _excluded(plan: Plan) -> list[Path]:
    return [hidden.path for hidden in plan.left_out.get("exclude", ())]
