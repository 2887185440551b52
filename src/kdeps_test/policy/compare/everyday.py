"""Actions that people really take: a shipped list, and a read of each file that the repository tracks."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import yaml

from kdeps_test.policy.model import Action, ActionKind, Places

HOME = "/home/dev"
WORKSPACE = "/work/repo"
USUAL_PLACES = Places(cwd=WORKSPACE, home=HOME, workspace=WORKSPACE)


def usual_action(kind: ActionKind, text: str) -> Action:
    """The action, taken at the top of the usual workspace."""
    return Action.at(USUAL_PLACES, kind, text)


def everyday_actions(tracked_files: Iterable[str] = ()) -> list[Action]:
    """The shipped actions, and then a read of each tracked file. The files are named from the repository's top."""
    # Without `./`, a name that starts with `~` would be read as a home folder.
    paths = [f"./{file}" if file.startswith("~") else file for file in tracked_files]
    reads = [usual_action("read", path) for path in paths]
    return list(dict.fromkeys([*_shipped_actions(), *reads]))


@cache
def _shipped_actions() -> tuple[Action, ...]:
    texts_by_kind = yaml.load(Path(__file__).with_suffix(".yaml").read_bytes(), yaml.CSafeLoader)
    return tuple(usual_action(kind, text) for kind, texts in texts_by_kind.items() for text in texts)
