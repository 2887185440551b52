"""`git`: the git program, with what it prints read into fields. No field is interpolated."""

from collections.abc import Callable, Sequence
from dataclasses import field
from typing import Any

from kdeps_test.errors import CannotRun, ResourceError
from kdeps_test.frozen import frozen
from kdeps_test.golang.printing import quote
from kdeps_test.golang.values import MapList, NilMapList, NilStringList, StringList
from kdeps_test.workflow.actions.context import ActionContext, ShippedComponent
from kdeps_test.workflow.actions.layouts import layout_of
from kdeps_test.workflow.actions.resource_type import ResourceType
from kdeps_test.workflow.model import Action
from kdeps_test.workflow.runtime.runtime import Runtime

Fields = dict[str, Any]
DEFAULT_MAX_COUNT = 10
_COMMIT_FIELDS = {"hash": "%H", "author": "%an", "email": "%ae", "date": "%ai", "message": "%s"}


@frozen
class _Settings:
    operation: str = ""
    working_dir: str = ""
    message: str = ""
    branch: str = ""
    url: str = ""
    remote: str = ""
    max_count: int = 0
    dry_run: bool = False


@frozen
class Git(_Settings):
    format: str = ""
    paths: Sequence[str] | None = None
    args: Sequence[str] = ()


@frozen
class GitInputs(_Settings):
    """The shipped component's, whose lists are text with spaces between the entries."""

    paths: str = ""
    args: str = ""


@frozen
class ReadingCommand:
    options: list[str]
    read: Callable[[str], Fields]


@frozen
class WritingCommand:
    options: list[str]
    flag: str  # true in the output, unless it is a dry run
    repeats: Fields = field(default_factory=dict)  # what the output repeats of the fields


def run(action: Action[Git], context: ActionContext) -> Fields:
    spec = action.spec
    if not spec.operation:
        raise ResourceError("git: operation is required")
    plan = _plans(spec).get(spec.operation)
    if plan is None:
        raise ResourceError(f"git: unsupported operation {quote(spec.operation)}", action.locate("operation"))
    if spec.operation == "commit" and not spec.message:
        raise ResourceError("git: commit message is required")
    if spec.operation == "clone" and not spec.url:
        raise ResourceError("git: URL is required for clone operation")

    if isinstance(plan, ReadingCommand):
        return {"success": True, **plan.read(_git(spec.operation, plan.options, action, context.runtime))}
    output = {"success": True, **plan.repeats}
    if spec.dry_run:
        return output | {"dryRun": True, plan.flag: False}
    _git(spec.operation, plan.options, action, context.runtime)
    if spec.operation == "init":
        output["path"] = spec.working_dir or str(context.runtime.folder)
    return output | {plan.flag: True}


def run_component(action: Action[GitInputs], context: ActionContext) -> Fields:
    inputs = action.spec
    lists: Fields = {"paths": inputs.paths.split() or None, "args": inputs.args.split()}
    return run(Action(action.kind, Git(**vars(inputs) | lists), action.fields, action.location, action.node), context)


def _plans(spec: Git) -> dict[str, ReadingCommand | WritingCommand]:
    paths = [] if spec.paths is None else ["--", *spec.paths]
    branch = [spec.branch] if spec.branch else []
    folder = [spec.working_dir] if spec.working_dir else []
    remote = spec.remote or "origin"
    count = max(spec.max_count, 0) or DEFAULT_MAX_COUNT
    switched = {"branch": spec.branch, "paths": NilStringList() if spec.paths is None else spec.paths}
    return {
        "status": ReadingCommand(["--porcelain", "-b"], _read_status),
        "diff": ReadingCommand(["--no-color", *paths], _read_diff),
        "log": ReadingCommand(
            [f"--max-count={count}", f"--format={'|'.join(_COMMIT_FIELDS.values())}", *paths], _read_log
        ),
        "show": ReadingCommand(["--no-color", "--format=fuller", *spec.args], lambda text: {"output": text}),
        "branch": ReadingCommand(["-a"], _read_branches),
        "remote": ReadingCommand(["-v"], _read_remotes),
        "init": WritingCommand([], "initialized"),
        "add": WritingCommand(["."] if spec.paths is None else list(spec.paths), "staged"),
        "commit": WritingCommand(["-m", spec.message], "committed", {"message": spec.message}),
        "checkout": WritingCommand([*branch, *paths], "switched", switched),
        "clone": WritingCommand([spec.url, *folder], "cloned", {"url": spec.url}),
        "push": WritingCommand([remote, *branch], "pushed", {"remote": remote, "branch": spec.branch}),
        "pull": WritingCommand([remote, *branch], "pulled", {"remote": remote, "branch": spec.branch}),
    }


def _git(operation: str, options: list[str], action: Action[Git], runtime: Runtime) -> str:
    if not runtime.which("git"):
        raise CannotRun("a git resource needs git, which was not found", action.location, "install git")
    ended = runtime.run_resource(
        ["git", operation, *options],
        location=action.location,
        cwd=action.spec.working_dir,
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
    return {"branch": branch} | {state: StringList(names) or NilStringList() for state, names in files.items()}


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
    return {name: MapList(entries) or NilMapList(), "count": len(entries)}


TYPE = ResourceType(
    layout_of(Git),
    run,
    has_success_key=True,
    component=ShippedComponent("git", layout_of(GitInputs), run_component, required=("operation",)),
)
