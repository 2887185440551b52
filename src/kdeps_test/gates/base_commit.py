"""Which commit the checkout is compared with. The commit need not be in the checkout."""

from __future__ import annotations

from pathlib import Path

from kdeps_test.errors import InputError
from kdeps_test.gates.event import Event, is_commit_id
from kdeps_test.system.git import git

OR_OPT_OUT = "or set `base: none` to compare nothing"
_MERGE_REF = "refs/pull/${{ github.event.pull_request.number }}/merge"
_HOW_TO_CHECK_OUT = {
    "pull_request": "remove `ref:` and `repository:` from actions/checkout",
    "merge_group": "remove `ref:` and `repository:` from actions/checkout",
    "pull_request_target": f"run on `pull_request`, or give actions/checkout `ref: {_MERGE_REF}`",
    "workflow_run": "run on `pull_request`, or give actions/checkout `ref: ${{ github.event.workflow_run.head_sha }}`",
}


def choose_base(repository: Path, given: str | None, event: Event) -> tuple[str, str]:
    """The base's name for people, and its commit. Raises `InputError`."""
    if not event.proposes_change:
        return str(given), _resolve(repository, str(given), event)
    _require_head(repository)
    merge = _trial_merge(repository, event)
    may_choose_checkout = given and event.name in ("pull_request", "merge_group") and given != event.base
    if not (merge or may_choose_checkout):
        _require_change(repository, event)
    if given and given != event.base:
        return given, _resolve(repository, given, event)
    commit = _parents(repository, merge)[0] if merge else _without_trial_merge(repository, event)
    return commit, commit


def _resolve(repository: Path, revision: str, event: Event) -> str:
    """In a CI checkout a branch is known only as the remote's. In a GitHub job, a missing commit is fetched later."""
    commit = _commit(repository, revision) or _commit(repository, f"origin/{revision}")
    if commit:
        return commit
    if event.name and is_commit_id(revision):
        return revision
    advice = _missing_base_advice(repository, revision, event)
    raise InputError(f'the base revision "{revision}" is not in this checkout', help=advice)


def _missing_base_advice(repository: Path, revision: str, event: Event) -> str:
    if event.proposes_change:
        return "remove `base`, so that kdeps-test finds the base itself, or give actions/checkout `fetch-depth: 0`"
    if not _commit(repository, "HEAD"):
        return "nothing is committed yet, so commit first"
    if git(repository, "rev-parse", "--is-shallow-repository").stdout.strip() == b"true":
        return f"the checkout is shallow: give actions/checkout `fetch-depth: 0`, or run `git fetch origin {revision}`"
    return f"check the name with `git branch --all`, or run `git fetch origin {revision}`"


def _trial_merge(repository: Path, event: Event) -> str:
    """The commit that merges the change into its base branch, if the checkout holds one."""
    if event.is_merge_queue:
        return ""
    merge = event.trial_merge
    if merge and _holds(repository, merge) and len(_parents(repository, merge)) == 2:
        return merge
    return "HEAD" if event.head and _parents(repository, "HEAD")[1:] == [event.head] else ""


def _require_head(repository: Path) -> None:
    done = git(repository, "rev-parse", "--verify", "HEAD")
    if done.returncode:
        message = f"git cannot read the checkout: {done.stderr.decode(errors='replace').strip()}"
        raise InputError(message, help=f"run actions/checkout first, {OR_OPT_OUT}")


def _require_change(repository: Path, event: Event) -> None:
    if event.head and not _holds(repository, event.head):
        message = (
            f"the checkout lacks the change ({event.head[:7]}), "
            f"so under {event.name} the change would pass without being tested"
        )
        raise InputError(message, help=f"{_HOW_TO_CHECK_OUT[event.name]}; {OR_OPT_OUT}")
    if not event.head and not event.is_merge_queue:
        message = f"the {event.name} event names no commit, so the checkout is not known to hold the change"
        raise InputError(message, help=f"{_HOW_TO_CHECK_OUT[event.name]}; {OR_OPT_OUT}")


def _without_trial_merge(repository: Path, event: Event) -> str:
    """A merge queue names its base. Otherwise it is the commit at which the change left its base branch."""
    if event.is_merge_queue:
        if not event.base:
            raise InputError("the merge_group event names no base", help=f"give `base` a revision, {OR_OPT_OUT}")
        return event.base
    branch = event.base_branch and f"refs/remotes/origin/{event.base_branch}"
    for tip in filter(None, (branch, event.base)):
        done = git(repository, "merge-base", "HEAD", tip)
        if done.returncode == 0:
            return done.stdout.decode().strip()
    message = "the checkout is not GitHub's trial merge, and has too little history to show where the change began"
    raise InputError(message, help=f"give actions/checkout `fetch-depth: 0`, {OR_OPT_OUT}")


def _holds(repository: Path, commit: str) -> bool:
    """Whether the commit is HEAD or comes before it."""
    if commit in _parents(repository, "HEAD"):
        return True
    return git(repository, "merge-base", "--is-ancestor", commit, "HEAD").returncode == 0


def _parents(repository: Path, commit: str) -> list[str]:
    """They are read from the commit's own text, since in a shallow checkout git's other commands hide them."""
    headers = git(repository, "cat-file", "commit", commit).stdout.partition(b"\n\n")[0]
    return [line.split()[1].decode() for line in headers.split(b"\n") if line.startswith(b"parent ")]


def _commit(repository: Path, name: str) -> str:
    done = git(repository, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
    return done.stdout.decode().strip()
