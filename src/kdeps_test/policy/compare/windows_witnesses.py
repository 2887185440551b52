"""Witnesses for the patterns that name a drive.

The search works on canonical paths, and finds `/c/keys/a` for `C:\\keys\\**`. That is a true witness on POSIX, but the
pattern's author cares about Windows, so the same action there is tried first.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from kdeps_test.policy.compare.witnesses import Witness
from kdeps_test.policy.model import Action, Places, Policy
from kdeps_test.policy.platforms import drives
from kdeps_test.policy.platforms.special_files import is_within

_USUAL_PLACES = Places(cwd="C:\\work\\repo", home="C:\\Users\\dev", workspace="C:\\work\\repo")
# These show up a rule that covers another only where home and the workspace are the usual ones.
_OTHER_PLACES = Places(cwd="Z:\\elsewhere\\w0rk", home="Z:\\elsewhere\\h0me", workspace="Z:\\elsewhere\\w0rk")


def named_drives(policies: Iterable[Policy]) -> set[str]:
    """The canonical roots of the drives that the policies' file patterns start with."""
    rules = [rule for policy in policies for rule in policy.files.all()]
    return {drives.drive_root(rule.text[0]) for rule in rules if drives.has_drive(rule.text)}


def windows_first(witnesses: Iterable[Witness], roots: set[str]) -> Iterator[Witness]:
    """The witnesses, with their Windows forms ahead of each that is on one of these drives."""
    for witness in witnesses:
        action = witness.action
        paths = [action.cwd, *_paths_in(action)]
        if action.platform == "posix" and any(is_within(path, root) for path in paths for root in roots):
            yield _on_windows(witness, _USUAL_PLACES, roots)
            yield _on_windows(witness, _OTHER_PLACES, roots)
        yield witness


def _paths_in(action: Action) -> list[str]:
    if action.kind == "command":
        return [word.strip("'") for word in action.text.split()]
    return [action.text]


def _on_windows(witness: Witness, places: Places, roots: set[str]) -> Witness:
    """A command stays as it is, since Git Bash reads `/c/keys` as a path on that drive."""
    action = witness.action
    if action.cwd[:2] in roots:
        places = places._replace(cwd=drives.display(action.cwd))
    text = action.text if action.kind == "command" else drives.display(action.text)
    return Witness(Action.at(places, action.kind, text), witness.file if witness.file[:2] in roots else "")
