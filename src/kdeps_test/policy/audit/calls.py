"""From a logged event to the actions that can be decided again."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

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


def call_of(event: Event) -> Call:
    """The event's actions. Raises `CannotReplay` if the log lacks something that the decision needed."""
    rule = event.get("rule") or ""
    if not event.get("actions") or rule == "adapter.nothingToCheck":
        raise CannotReplay("no-actions")
    if event.get("actionsOmitted"):
        raise CannotReplay("actions-omitted")
    if rule.startswith("secrets."):
        raise CannotReplay("redacted")
    if rule.startswith(_HOOK_STATE_RULES):
        raise CannotReplay("hook-state")
    logged = tuple(map(_read_action, event["actions"]))
    cwd = event.get("cwd") or ""
    return _placed(logged, cwd, event.get("project") or cwd)


def _read_action(logged: dict[str, Any]) -> tuple[ActionKind, str, ShellName]:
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
    return kind, text, shell


def _require_whole(text: str) -> None:
    if _REDACTED in text:
        raise CannotReplay("redacted")
    if text.endswith(" bytes)") and _CUT_ENDING.search(text):
        raise CannotReplay("cut")


@lru_cache(256)
def _placed(logged: tuple[tuple[ActionKind, str, ShellName], ...], cwd: str, workspace: str) -> Call:
    if all(kind == "mcp" for kind, _, _ in logged):  # these are decided alike wherever they happen
        return tuple(usual_action(kind, text) for kind, text, _ in logged)
    for place in (cwd, workspace):
        _require_whole(place)
    is_windows = has_drive(cwd) and has_drive(workspace)
    is_posix = cwd.startswith("/") and workspace.startswith("/") and "\\" not in cwd
    if not is_windows and not is_posix:
        raise CannotReplay("no-cwd")
    home = guess_home(cwd, workspace, [text for _, text, _ in logged])
    return tuple(Action.at(Places(cwd, home, workspace), kind, text, shell) for kind, text, shell in logged)
