"""Follows PowerShell's location, which is its working directory."""

import posixpath

from kdeps_test.policy.platforms.interface import Directory
from kdeps_test.policy.powershell.binding import bind
from kdeps_test.policy.powershell.drives import Drive, find_drive
from kdeps_test.policy.powershell.names import find_callee
from kdeps_test.policy.powershell.scope import Scope
from kdeps_test.policy.powershell.syntax import tree
from kdeps_test.policy.powershell.wildcards import has_wildcard, is_wildcard_pattern
from kdeps_test.policy.powershell.words import has_entry_named_tilde

_SETTERS = ("set-location", "push-location")
_MOVERS = (*_SETTERS, "pop-location", "invoke-expression", "invoke-command", "import-module")
_EXECUTABLE_ENDINGS = (".exe", ".com", ".bat", ".cmd")


def moving_calls(statement: tree.Syntax, scope: Scope) -> list[tree.CommandCall]:
    """The commands anywhere in a statement that may change the location."""
    return [node for node in tree.walk(statement) if isinstance(node, tree.CommandCall) and _may_move(node, scope)]


def _may_move(call: tree.CommandCall, scope: Scope) -> bool:
    if call.operator == ".":
        return True
    callee = find_callee(call, scope.on_windows)
    if callee is None:
        return not isinstance(call.name, tree.ScriptBlock)
    if scope.definitions.may_redefine(callee.name):
        return True
    if callee.cmdlet:
        return callee.cmdlet.name.lower() in _MOVERS
    name = callee.name.lower()
    is_path = "/" in name or "\\" in name
    return name.endswith(".ps1") or (is_path and not name.endswith(_EXECUTABLE_ENDINGS))


def location_after(call: tree.CommandCall, scope: Scope) -> Directory | None:
    """Where one of the `moving_calls` leaves the shell, if it is a statement by itself."""
    callee = find_callee(call, scope.on_windows)
    if not (callee and callee.cmdlet and callee.cmdlet.name.lower() in _SETTERS):
        return None
    binding = bind(callee.cmdlet, call.arguments)
    if not binding or scope.definitions.may_redefine(callee.name):
        return None
    text = tree.sole_literal(binding.paths())
    if not text or text in ("-", "+"):
        return None
    is_pattern = is_wildcard_pattern(text) if binding.values("Path") else has_wildcard(text) and not scope.on_windows
    target = find_drive(text, scope)
    if is_pattern or target.drive is not Drive.FILES:
        return None
    at_home = scope.under_home(target.path)
    if at_home and has_entry_named_tilde(scope):
        return None
    return _cleaned(scope.namespace.enter(at_home or target.path, scope.directory), scope)


def _cleaned(directory: Directory | None, scope: Scope) -> Directory | None:
    """The directory with `..` collapsed as text; None if that climbs above the root."""
    if directory is None or posixpath.normpath(f".{directory.path}").partition("/")[0] == "..":
        return None
    return Directory(scope.host.platform.clean(directory.path))
