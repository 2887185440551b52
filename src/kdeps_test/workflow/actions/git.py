"""`git`: the git program, with what it prints read into fields. No field is interpolated."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from typing import Any, NamedTuple

from kdeps_test.errors import CannotRun, ResourceError
from kdeps_test.golang.printing import quote
from kdeps_test.golang.values import MapList, NilList, StringList
from kdeps_test.workflow.actions.context import ActionContext
from kdeps_test.workflow.actions.processes import run_child
from kdeps_test.workflow.model import Action
from kdeps_test.workflow.runtime.runtime import Runtime

Fields = dict[str, Any]
DEFAULT_MAX_COUNT = 10
_COMMIT_FIELDS = {"hash": "%H", "author": "%an", "email": "%ae", "date": "%ai", "message": "%s"}
_REQUIRED = {
    "commit": ("message", "git: commit message is required"),
    "clone": ("url", "git: URL is required for clone operation"),
}


class Query(NamedTuple):
    options: list[str]
    read: Callable[[str], Fields]


class Change(NamedTuple):
    options: list[str]
    flag: str  # true in the output, unless it is a dry run
    repeats: tuple[str, ...] = ()  # the fields that the output repeats


def run(action: Action, context: ActionContext) -> Fields:
    operation = action.fields.get("operation")
    if not operation:
        raise ResourceError("git: operation is required")
    fields = {"branch": "", "message": "", "url": "", "workingDir": "", "paths": NilList()} | action.fields
    fields["remote"] = fields.get("remote") or "origin"
    plan = _plans(fields).get(operation)
    if plan is None:
        raise ResourceError(f"git: unsupported operation {quote(operation)}", action.locate("operation"))
    if operation in _REQUIRED and not fields[_REQUIRED[operation][0]]:
        raise ResourceError(_REQUIRED[operation][1])

    if isinstance(plan, Query):
        return {"success": True, **plan.read(_git(operation, plan.options, action, context.runtime))}
    output = {"success": True} | {name: fields[name] for name in plan.repeats}
    if fields.get("dryRun"):
        return output | {"dryRun": True, plan.flag: False}
    _git(operation, plan.options, action, context.runtime)
    if operation == "init":
        output["path"] = fields["workingDir"] or str(context.runtime.folder)
    return output | {plan.flag: True}


def _plans(fields: Fields) -> dict[str, Query | Change]:
    paths_given = not isinstance(fields["paths"], NilList)
    paths = ["--", *fields["paths"]] if paths_given else []
    branch, folder = ([fields[name]] if fields[name] else [] for name in ("branch", "workingDir"))
    count = max(fields.get("maxCount", 0), 0) or DEFAULT_MAX_COUNT
    return {
        "status": Query(["--porcelain", "-b"], _read_status),
        "diff": Query(["--no-color", *paths], _read_diff),
        "log": Query([f"--max-count={count}", f"--format={'|'.join(_COMMIT_FIELDS.values())}", *paths], _read_log),
        "show": Query(["--no-color", "--format=fuller", *fields.get("args", [])], lambda text: {"output": text}),
        "branch": Query(["-a"], _read_branches),
        "remote": Query(["-v"], _read_remotes),
        "init": Change([], "initialized"),
        "add": Change(fields["paths"] if paths_given else ["."], "staged"),
        "commit": Change(["-m", fields["message"]], "committed", ("message",)),
        "checkout": Change([*branch, *paths], "switched", ("branch", "paths")),
        "clone": Change([fields["url"], *folder], "cloned", ("url",)),
        "push": Change([fields["remote"], *branch], "pushed", ("remote", "branch")),
        "pull": Change([fields["remote"], *branch], "pulled", ("remote", "branch")),
    }


def _git(operation: str, options: list[str], action: Action, runtime: Runtime) -> str:
    if not shutil.which("git", path=runtime.environ.get("PATH", "")):
        raise CannotRun("a git resource needs git, which was not found", action.location, "install git")
    ended = run_child(
        runtime,
        ["git", operation, *options],
        action.location,
        folder=action.fields.get("workingDir", ""),
        env={"GIT_PAGER": "cat", "GIT_TERMINAL_PROMPT": "0"},
    )
    if ended.failure:
        # For a git that ran, kdeps prints an error that is not there.
        reason = "%!w(<nil>)" if ended.failure.startswith(("exit status", "signal")) else ended.failure
        explanation = f"git {operation} failed: {ended.failure}\n{ended.stderr or ended.stdout}".strip()
        raise ResourceError(f"git {operation} failed: {reason}", explanation=explanation)
    return ended.stdout


def _lines(text: str) -> list[str]:
    return [line for line in text.split("\n") if line]


def _read_status(text: str) -> Fields:
    heading, *entries = _lines(text)
    files: dict[str, list[str]] = {"staged": [], "unstaged": [], "untracked": [], "conflicts": []}
    for entry in entries:
        files[_file_state(entry[:2])].append(entry[3:].strip())
    branch = heading.removeprefix("##").partition("...")[0].strip()
    return {"branch": branch} | {state: StringList(names) or NilList() for state, names in files.items()}


def _file_state(code: str) -> str:
    if code == "??":
        return "untracked"
    if "U" in code:
        return "conflicts"
    return "unstaged" if code.startswith(" ") else "staged"


def _read_diff(text: str) -> Fields:
    additions, deletions = (text.count(f"\n{sign}") - text.count(f"\n{sign * 3}") for sign in "+-")
    return {"diff": text, "additions": additions, "deletions": deletions}


def _read_log(text: str) -> Fields:
    rows = [line.split("|", len(_COMMIT_FIELDS) - 1) for line in _lines(text)]
    commits = [dict(zip(_COMMIT_FIELDS, row, strict=True)) for row in rows if len(row) == len(_COMMIT_FIELDS)]
    return _counted("commits", commits)


def _read_branches(text: str) -> Fields:
    marked = [(line[0], line[1:].strip()) for line in _lines(text)]
    branches = [
        {"name": name.removeprefix("remotes/"), "current": mark == "*", "remote": name.startswith("remotes/")}
        for mark, name in marked
    ]
    return _counted("branches", branches) | {"current": next((name for mark, name in marked if mark == "*"), "")}


def _read_remotes(text: str) -> Fields:
    remotes: dict[tuple[str, str], Fields] = {}
    for name, url, use in (words[:3] for words in map(str.split, _lines(text)) if len(words) >= 3):
        remotes.setdefault((name, url), {"name": name, "url": url, "type": use})
    return _counted("remotes", list(remotes.values()))


def _counted(name: str, entries: list[Fields]) -> Fields:
    return {name: MapList(entries) or NilList(), "count": len(entries)}
