"""Finds what became of each workflow of the base revision, and has those that changed tried in workers."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from kdeps_test.documents.nodes import Node
from kdeps_test.documents.sniffing import AFTER_KEY, RawFile
from kdeps_test.errors import InputError
from kdeps_test.results import Change, Finding, Location
from kdeps_test.suites import Found, Revisions, SuiteKind, SuiteList
from kdeps_test.workflow.compare.gaps import no_longer_tested, not_compared
from kdeps_test.workflow.compare.settings_edits import of_settings
from kdeps_test.workflow.compare.successors import pair_up
from kdeps_test.workflow.loading.manifest import manifest_in

_MANIFEST_MARK = re.compile(rf"\btargetActionId{AFTER_KEY}")
_CAN_BE_MANIFEST = re.compile(r"workflow|\.(ya?ml|j2)\b")


class WorkflowComparison:
    """This module runs on Windows too, where a workflow can be found but not loaded."""

    def __init__(self, kind: SuiteKind, revisions: Revisions) -> None:
        self._kind = kind
        self._revisions = revisions

    def findings(self) -> Iterator[Finding]:
        revisions = self._revisions
        old, new = self._workflows(revisions.then), self._workflows(revisions.now)
        pairs = self._pairs(old, new)
        for suite in old:
            if suite not in pairs and revisions.is_in_shard(suite.file) and self._kind.may_hold_cases(suite):
                yield from self._of_lost(suite, new)
        followed = set(pairs.values())
        added = [suite for suite in new if suite not in followed]
        if added:
            with suppress(InputError):  # it may have moved here from outside the paths of this run
                elsewhere = [suite for suite in self._workflows(revisions.whole_base()) if suite not in old]
                pairs |= self._pairs(elsewhere, added)
        touched = set(revisions.touched_files())
        for suite in added:
            is_touched = not touched.isdisjoint([suite.file, *suite.file.parents])  # a submodule counts as one file
            if suite not in pairs.values() and is_touched and revisions.is_in_shard(suite.file):
                message = f"this workflow is not in {revisions.name}, so it was not compared"
                yield not_compared(message, str(suite.file))
        ours = {earlier: suite for earlier, suite in pairs.items() if revisions.is_in_shard(suite.file)}
        for earlier, suite in ours.items():
            yield from of_settings(revisions, earlier, suite, _name_of(suite.file))
        yield from self._of_changed(ours)

    def _workflows(self, plan: SuiteList) -> list[Found]:
        return [suite for suite in plan.suites if suite.kind is self._kind]

    def _pairs(self, old: Sequence[Found], new: Sequence[Found]) -> dict[Found, Found]:
        """A workflow is followed by its path, then by its folder, its name or the paths that it serves."""
        in_checkout = self._revisions.in_checkout
        by_path = {suite.file: suite for suite in new}
        pairs = {suite: by_path[in_checkout(suite.file)] for suite in old if in_checkout(suite.file) in by_path}
        gone = [suite for suite in old if suite not in pairs and not in_checkout(suite.file).exists()]
        fresh = [suite for suite in new if not self._revisions.is_in_base(self._revisions.in_base(suite.file))]
        moves = pair_up(
            gone,
            fresh,
            lambda suite: in_checkout(suite.file).parent,
            lambda suite: _name_of(suite.file),
            lambda suite: _route_paths(suite.file),
        )
        return pairs | {gone[source]: fresh[target] for source, target in moves.items()}

    def _of_lost(self, suite: Found, tested: Sequence[Found]) -> Iterator[Finding]:
        """A workflow that is still in the checkout has to be tested. One that was deleted is only shown."""
        place, name = self._revisions.in_checkout(suite.file), _name_of(suite.file)
        if place.exists() or manifest_in(place.parent, "workflow"):
            why = "it is excluded, ignored by git, or no longer a workflow"
        elif moved := self._untested_manifest(name, tested):
            place, why = moved, "it was moved out of the paths that are searched"
        else:
            change = Change("informs", "workflow", name, "workflow", "tested", "")
            yield Finding("notice", "changed", f'the workflow "{name}" is gone', Location(str(place)), change=change)
            return
        yield no_longer_tested(name, why, str(place))

    def _untested_manifest(self, name: str, tested: Sequence[Found]) -> Path | None:
        """A new file that is a workflow's manifest, and no suite. One of this name comes first."""
        revisions, in_use = self._revisions, {suite.file for suite in tested}
        manifests = [
            file
            for file in revisions.touched_files()
            if _CAN_BE_MANIFEST.search(file.name)
            and file not in in_use
            and file.is_file()
            and not revisions.is_in_base(revisions.in_base(file))
            and _MANIFEST_MARK.search(RawFile(file).text)
        ]
        return min(manifests, key=lambda file: _name_of(file) != name, default=None)

    def _of_changed(self, pairs: dict[Found, Found]) -> Iterator[Finding]:
        """A workflow that may not be run has failed the run already."""
        revisions = self._revisions
        snapshots = {
            suite: revisions.snapshots(earlier, suite, _agency_folders)
            for earlier, suite in pairs.items()
            if revisions.may_run(suite)
        }
        changed = {suite: pair for suite, pair in snapshots.items() if pair}
        if not changed:
            return
        # The engine is loaded once, before workers are forked.
        from kdeps_test.workflow.compare import findings, trial  # noqa: PLC0415

        token = os.urandom(16).hex()
        trials = [each for then, now in changed.values() for each in trial.four_trials(then, now, token)]
        observed = iter(revisions.observe(trials))
        for suite in changed:
            yield from findings.findings(
                str(suite.file), next(observed), next(observed), next(observed), next(observed)
            )


def _agency_folders(manifest: Path) -> list[Path]:
    """A workflow can call the other agents of an agency above it."""
    return [folder for folder in manifest.parents if manifest_in(folder, "agency")][:1]


def _name_of(manifest: Path) -> str:
    """Its `metadata.name`, or its folder's name where that cannot be read without loading it."""
    root = RawFile(manifest).root
    name = root.get("metadata", "name") if isinstance(root, Node) else None
    return name.text if name else manifest.parent.name


def _route_paths(manifest: Path) -> frozenset[str] | Path:
    """What tells a workflow that has both another folder and another name."""
    paths = frozenset(re.findall(rf"\bpath{AFTER_KEY}(/[^\s,}}\"']*)", RawFile(manifest).text))
    return paths or manifest
