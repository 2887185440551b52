"""The environment and working directory of one workflow, which are not those of our process."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from kdeps_test.frozen import frozen


@frozen
class Surroundings:
    """What a kdeps process would have been started with."""

    environ: dict[str, str]
    folder: Path

    def path(self, written: str | Path) -> Path:
        """Resolve a path that may be relative to the working directory."""
        return self.folder / written

    def kdeps_path(self, variable: str, default_name: str) -> Path:
        """The path that a variable gives, or else the one of that name in `~/.kdeps`."""
        return self.path(self.environ.get(variable) or kdeps_home(self.environ) / default_name)


def home_folder(environ: Mapping[str, str]) -> Path:
    """The home of the user whose environment this is. One with no account, as in a container, has the root."""
    home = environ.get("HOME") or os.path.expanduser("~")
    return Path("/" if home == "~" else home)


def kdeps_home(environ: Mapping[str, str]) -> Path:
    return home_folder(environ) / ".kdeps"


def is_valid_variable(name: str, value: str) -> bool:
    """Whether a process could have this in its environment."""
    return bool(name) and "=" not in name and "\0" not in name + value
