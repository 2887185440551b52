"""What makes an action one that CyberBoar will not judge."""

from __future__ import annotations

from kdeps_test.policy.engine.machine import Machine
from kdeps_test.policy.engine.mcp import is_call
from kdeps_test.policy.model import Action, Places
from kdeps_test.policy.platforms.folding import fold
from kdeps_test.policy.platforms.interface import InvalidPlace
from kdeps_test.policy.platforms.special_files import is_within


class InvalidAction(Exception):
    """The message says what is wrong with the action."""


def check_text(action: Action) -> None:
    """Refuse an action that is malformed wherever it happens."""
    if "\0" in action.text + action.cwd + action.home + action.workspace:
        raise InvalidAction("it holds a NUL character")
    if action.kind == "mcp" and not is_call(action.text):
        raise InvalidAction(f"`{action.text}` is not of the form server/tool")


def canonical_places(action: Action, machine: Machine) -> Places:
    """The action's places in canonical form."""
    places = {}
    for name, written in action.places.by_name().items():
        if not written:
            raise InvalidAction(f"{name} is not set")
        try:
            places[name] = machine.platform.canonical(written)
        except InvalidPlace as fault:
            raise InvalidAction(f"{name} is `{written}`, which {fault}") from None
    return Places(**places)


def named_path(action: Action, places: Places, machine: Machine) -> str:
    """The canonical path of a read, write or list, not cleaned. Raises `RefusedPath` too."""
    start = machine.platform.namespace(action.shell).with_slashes(action.text[:2])
    if start.startswith("~") and start not in ("~", "~/"):
        raise InvalidAction(f"`{action.text}` starts with `~`, but only `~` and `~/` name the home folder")
    return machine.platform.named_path(action.text, places.cwd, places.home)


def check_workspace(places: Places, machine: Machine) -> None:
    """Refuse a workspace so wide that its patterns would cover the home folder."""
    display = machine.platform.display
    home = machine.resolver.forms(places.home)
    workspace = machine.resolver.forms(places.workspace)
    for name, forms in (("home", home), ("workspace", workspace)):
        if forms.error:
            raise InvalidAction(f"{name} {display(forms.cleaned)} cannot be resolved ({forms.error})")
    if any(machine.platform.parent(form) == form for form in workspace.all):
        raise InvalidAction("the workspace is the root folder")
    if any(is_within(fold(inner), fold(outer)) for inner in home.all for outer in workspace.all):
        raise InvalidAction(
            f"the workspace {display(workspace.cleaned)} is, or holds, the home folder {display(home.cleaned)}"
        )
