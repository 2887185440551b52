"""A witness is an action that shows the effect of an edit, since two policies decide it differently."""

from __future__ import annotations

import posixpath

from kdeps_test.frozen import frozen
from kdeps_test.policy.compare.everyday import HOME, WORKSPACE, usual_action
from kdeps_test.policy.model import Action, ActionKind, Verdict
from kdeps_test.policy.platforms import drives


@frozen
class Witness:
    """An action that two policies may decide differently. Only the engine can say that they do."""

    action: Action
    file: str = ""  # a canonical path that must exist, for an action on the folder that holds it

    @property
    def shown_file(self) -> str:
        return drives.display(self.file) if self.action.platform == "windows" else self.file


@frozen
class Example:
    """A witness that the engine has confirmed, with the verdicts of both policies."""

    witness: Witness
    before: Verdict
    after: Verdict

    def reversed(self) -> Example:
        return Example(self.witness, before=self.after, after=self.before)


def witness(kind: ActionKind, text: str, cwd: str = WORKSPACE) -> Witness:
    return Witness(usual_action(kind, text)._replace(cwd=cwd))


def as_written(path: str) -> str:
    """An absolute path as a person would write it: from the workspace or from `~`, where it can be."""
    if path.startswith(f"{WORKSPACE}/") and not path.startswith(f"{WORKSPACE}/~"):
        return posixpath.relpath(path, WORKSPACE)
    if f"{path}/".startswith(f"{HOME}/"):
        return "~" + path.removeprefix(HOME)
    return path


def as_absolute(path: str) -> str:
    """The reverse of `as_written`."""
    if path.startswith("~/"):
        return HOME + path.removeprefix("~")
    return posixpath.normpath(posixpath.join(WORKSPACE, path))
