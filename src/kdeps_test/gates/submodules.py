"""Makes the files of submodules part of both revisions, so that a bump is compared like any other edit."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from kdeps_test.errors import InputError
from kdeps_test.frozen import frozen
from kdeps_test.gates.fetching import repository_with
from kdeps_test.gates.pair import RevisionPair
from kdeps_test.gates.trees import Commit, WorkTree
from kdeps_test.results import Finding, Location
from kdeps_test.secrets.known import Secrets


@frozen
class UnreadSubmodule:
    """A submodule that has changed, and whose files in the base cannot be read."""

    folder: Path
    reason: str


def include_submodules(base: Commit, checkout: WorkTree, scratch: Path, secrets: Secrets) -> list[UnreadSubmodule]:
    """Add the files of each submodule that is checked out to both trees, and return the changed ones that are not."""
    unread = []
    commits_then, commits_now = base.submodules(), checkout.submodules()
    for name in sorted(commits_then.keys() | commits_now.keys()):
        folder = checkout.repository / name
        if name not in commits_now:
            unread.append(UnreadSubmodule(folder, "it was removed"))
            continue
        if not os.path.exists(folder / ".git"):
            if commits_then.get(name, commits_now[name]) != commits_now[name]:
                reason = "it is not checked out; give actions/checkout `submodules: recursive`"
                unread.append(UnreadSubmodule(folder, reason))
            continue
        inner_checkout = WorkTree(folder)
        if name in commits_then:
            try:
                inner_base = _read_commit(commits_then[name], inner_checkout, scratch, secrets)
            except InputError:
                reason = (
                    f"its commit {commits_then[name][:7]} cannot be fetched; give actions/checkout `fetch-depth: 0`"
                )
                unread.append(UnreadSubmodule(folder, reason))
            else:
                unread += include_submodules(inner_base, inner_checkout, scratch, secrets)
                base.include(name, inner_base)
        checkout.include(name, inner_checkout)
    return unread


def _read_commit(commit: str, checkout: WorkTree, scratch: Path, secrets: Secrets) -> Commit:
    fetched = Path(tempfile.mkdtemp(prefix="submodule-", dir=scratch)) / "fetched"
    source = repository_with(commit, checkout.repository, fetched, secrets)
    return Commit(source, commit, without=checkout.left_out)


def uncompared_submodules(unread: list[UnreadSubmodule], pair: RevisionPair) -> Iterator[Finding]:
    """An error for each, since it may have held a policy or a workflow. Both revisions can exclude it to say no."""
    for submodule in unread:
        if _is_excluded(submodule.folder, pair):
            continue
        name = submodule.folder.relative_to(pair.repository).as_posix()
        message = (
            f"the submodule {name} has changed and cannot be compared, because {submodule.reason}\n"
            "if it holds no policy or workflow, list it under `exclude` in kdeps-test.yaml before it changes"
        )
        yield Finding("error", "uncompared-submodule", message, Location(str(submodule.folder)))


def _is_excluded(folder: Path, pair: RevisionPair) -> bool:
    is_excluded_now = pair.now.settings.excludes(folder, pair.repository)
    return is_excluded_now and pair.then.settings.excludes(pair.in_base(folder), pair.in_base(pair.repository))
