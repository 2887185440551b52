"""The `base` gate: what this change loosens, compared with a git revision."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from kdeps_test.discovery.plan import Plan
from kdeps_test.discovery.selection import is_wanted
from kdeps_test.errors import InputError
from kdeps_test.gates.base_commit import OR_OPT_OUT, choose_base
from kdeps_test.gates.event import LABEL, Event, is_commit_id
from kdeps_test.gates.fetching import repository_with
from kdeps_test.gates.pair import RevisionPair
from kdeps_test.gates.submodules import UnreadSubmodule, include_submodules, uncompared_submodules
from kdeps_test.gates.trees import Commit, WorkTree
from kdeps_test.gates.weakened_settings import dropped_engines, weakened_settings
from kdeps_test.kinds import KINDS
from kdeps_test.results import Finding, Run
from kdeps_test.secrets.known import Secrets
from kdeps_test.system import git
from kdeps_test.workers.pool import Workers


def judge(run: Run, now: Plan, event: Event, root: Path, workers: Workers, secrets: Secrets) -> None:
    """Compare the checkout's settings and suites with those of the base revision, and add the outcome to the run."""
    places = [Path.cwd(), *(suite.file for suite in now.suites)]
    if not now.options.base and not any(place.is_relative_to(root) for place in places):
        return  # a job may also test files outside its workspace, which are no part of the change
    try:
        repository = _repository(now, event)
        name, commit = choose_base(repository, now.options.base, event)
        with tempfile.TemporaryDirectory(prefix="kdeps-test-", ignore_cleanup_errors=True) as folder:
            scratch = Path(folder).resolve()
            source = repository_with(commit, repository, scratch / "fetched", secrets)
            checkout = WorkTree(repository)
            base = Commit(source, commit, without=checkout.left_out)
            unread = include_submodules(base, checkout, scratch, secrets)
            short_name = name[:7] if is_commit_id(name) else name
            pair = RevisionPair(short_name, base, checkout, now, root, scratch, workers)
            for finding in _findings(pair, unread):
                run.findings.append(_with_gate_level(pair.without_copies(finding), now.options.allow_loosening, event))
            run.base = name
            run.touched = tuple(map(str, pair.touched_files()))
    except InputError as error:
        run.findings.append(Finding("error", "no-base", error.message, error.location, error.help, "base"))
    except OSError as error:
        run.findings.append(Finding("error", "no-base", f"the base revision cannot be copied: {error}", gate="base"))


def _repository(now: Plan, event: Event) -> Path:
    """That of the working directory, or else that of the suites, as after actions/checkout with a `path`."""
    if not shutil.which("git"):
        raise InputError("base needs git, which is not installed", help=f"install git, {OR_OPT_OUT}")
    for path in (Path.cwd(), *(suite.file.parent for suite in now.suites)):
        if repository := git.repository_of(path):
            return repository.resolve()
    advice = "run it in a git checkout, or leave out --base"
    if event.name:
        advice = f"install git before actions/checkout, which otherwise unpacks an archive; {OR_OPT_OUT}"
    raise InputError("`base` needs a git repository, but this folder is not in one", help=advice)


def _findings(pair: RevisionPair, unread: list[UnreadSubmodule]) -> Iterator[Finding]:
    try:
        then = pair.then
    except InputError as error:
        yield error.as_invalid_base()
        return
    yield from uncompared_submodules(unread, pair)
    yield from weakened_settings(then, pair.now)
    yield from dropped_engines(then, pair.now, pair.in_checkout)
    # In the kinds' order, so that what only reads files is judged before any code from the checkout runs.
    for kind in KINDS:
        if is_wanted(kind, pair.now.options):
            yield from kind.compare(pair)


def _with_gate_level(finding: Finding, is_allowed: bool, event: Event) -> Finding:
    """A loosening is an error that says how to allow it, or a notice that says what did."""
    finding = finding._replace(gate="base")
    if finding.level != "error" or finding.code == "crash":
        return finding
    if event.is_merge_queue:
        return finding._replace(level="notice", help="allowed in a merge queue, since the pull request has passed")
    if event.has_label:
        return finding._replace(level="notice", help=f"allowed by the label `{LABEL}`")
    if is_allowed:
        return finding._replace(level="notice", help="allowed by allow-loosening")
    if event.name.startswith("pull_request"):
        return finding._replace(help=f"if this is meant, add the label `{LABEL}`")
    if event.name:
        return finding._replace(help="if this is meant, give the action `allow-loosening: true`")
    return finding._replace(help="if this is meant, run again with --allow-loosening")
