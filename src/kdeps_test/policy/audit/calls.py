"""From a logged event to the actions that can be decided again."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from kdeps_test.policy.audit.homes import guess_home
from kdeps_test.policy.audit.log import Event
from kdeps_test.policy.compare.everyday import usual_action
from kdeps_test.policy.model import Action, ActionKind, Places
from kdeps_test.policy.platforms.drives import has_drive
from kdeps_test.policy.platforms.interface import ShellName

Call = tuple[Action, ...]  # one tool call of an agent; its decision is the strictest of its actions'

# Each reason why an event cannot be replayed: its name in JSON, and the words that follow a count.
REASONS = {
    "no-actions": "with no action",
    "actions-omitted": "with actions left out",
    "cut": "with a cut command or path",
    "redacted": "with a credential",
    "hook-state": "decided by the hook's own files or state",
    "no-cwd": "without a usable cwd",
    "unknown-action": "with an unknown kind of action",
    "unjudged": "that kdeps-test cannot judge",
}

_KINDS: dict[str, ActionKind] = {"shell": "command", "read": "read", "write": "write", "list": "list", "mcp": "mcp"}
_SHELLS: dict[str, ShellName] = {"": "bash", "bash": "bash", "powershell": "powershell"}
_CUT_ENDING = re.compile(r"\.\.\.\(\d+ bytes\)\Z")
_REDACTED = "[REDACTED:"
_HOOK_STATE_RULES = (
    "adapter.",
    "tripwire.",
    "builtin.self",
    "builtin.guarded",
    "builtin.powershell",
    "error.tripwireState",
    "error.guardedPath",
    "error.deadline",
    "error.internal",
    "error.noPolicy",
    "error.policySignature",
    "error.policyExpired",
    "error.versionTooOld",
    "error.unsupportedPlatform",
)


class CannotReplay(Exception):
    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason  # a key of `REASONS`


class LoggedAction(NamedTuple):
    kind: ActionKind
    text: str
    shell: ShellName


class LoggedCall(NamedTuple):
    """All of an event that its decision depends on. It is quick to make, and equal for the repeats of a call."""

    actions: tuple[LoggedAction, ...]
    cwd: str
    workspace: str


def logged_call(event: Event) -> LoggedCall:
    """The event's call. Raises `CannotReplay` if the log lacks something that the decision needed."""
    rule = event.get("rule") or ""
    if not event.get("actions") or rule == "adapter.nothingToCheck":
        raise CannotReplay("no-actions")
    if event.get("actionsOmitted"):
        raise CannotReplay("actions-omitted")
    if rule.startswith("secrets."):
        raise CannotReplay("redacted")
    if rule.startswith(_HOOK_STATE_RULES):
        raise CannotReplay("hook-state")
    cwd = event.get("cwd") or ""
    return LoggedCall(tuple(map(_read_action, event["actions"])), cwd, event.get("project") or cwd)


def _read_action(logged: dict[str, Any]) -> LoggedAction:
    kind = _KINDS.get(logged["tool"])
    shell = _SHELLS.get(logged.get("shell") or "") if kind == "command" else "bash"
    if kind == "mcp":
        names = [logged.get("mcpServer"), logged.get("mcpTool")]
    else:
        names = [logged.get("command" if kind == "command" else "path")]
    if kind is None or shell is None or not all(names):
        raise CannotReplay("unknown-action")
    text = "/".join(map(str, names))
    _require_whole(text)
    return LoggedAction(kind, text, shell)


def _require_whole(text: str) -> None:
    if _REDACTED in text:
        raise CannotReplay("redacted")
    if text.endswith(" bytes)") and _CUT_ENDING.search(text):
        raise CannotReplay("cut")


def with_places(call: LoggedCall) -> Call:
    """The actions, ready to be decided. Raises `CannotReplay` if the logged places are of no use."""
    actions, cwd, workspace = call.actions, call.cwd, call.workspace
    if all(action.kind == "mcp" for action in actions):  # these are decided alike wherever they happen
        return tuple(usual_action("mcp", action.text) for action in actions)
    for place in (cwd, workspace):
        _require_whole(place)
    is_windows = has_drive(cwd) and has_drive(workspace)
    is_posix = cwd.startswith("/") and workspace.startswith("/") and "\\" not in cwd
    if not is_windows and not is_posix:
        raise CannotReplay("no-cwd")
    places = Places(cwd, guess_home(cwd, workspace, [action.text for action in actions]), workspace)
    return tuple(Action.at(places, action.kind, action.text, action.shell) for action in actions)
