"""What makes an action one that CyberBoar will not judge."""

from __future__ import annotations

from kdeps_test.policy.engine.mcp import is_call
from kdeps_test.policy.engine.paths import Resolver
from kdeps_test.policy.folding import fold
from kdeps_test.policy.model import Action


def invalidity(action: Action, resolver: Resolver) -> str | None:
    if any("\0" in field for field in action):
        return "it holds a NUL character"
    if action.kind == "mcp":
        return None if is_call(action.text) else f"`{action.text}` is not of the form server/tool"
    for name, path in (("cwd", action.cwd), ("home", action.home), ("workspace", action.workspace)):
        if not path.startswith("/"):
            return f"{name} is `{path}`, which is not an absolute path" if path else f"{name} is not set"
    home, workspace = resolver.forms(action.home), resolver.forms(action.workspace)
    for name, forms in (("home", home), ("workspace", workspace)):
        if forms.error:
            return f"{name} {forms.cleaned} cannot be resolved ({forms.error})"
    if "/" in workspace.all:
        return "the workspace is the root folder"
    if any(f"{fold(inner)}/".startswith(f"{fold(outer)}/") for inner in home.all for outer in workspace.all):
        return f"the workspace {workspace.cleaned} is, or holds, the home folder {home.cleaned}"
    if action.kind != "command" and action.text.startswith("~") and action.text[:2] not in ("~", "~/"):
        return f"`{action.text}` starts with `~`, but only `~` and `~/` name the home folder"
    return None
