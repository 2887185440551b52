"""What the engine asks of a shell."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from kdeps_test.policy.commands.analysis import Analysis
from kdeps_test.policy.platforms.filesystem import FileSystem
from kdeps_test.policy.platforms.interface import Platform


class Host(NamedTuple):
    """Where a command line runs. `cwd` and `home` are canonical paths."""

    platform: Platform
    filesystem: FileSystem
    cwd: str
    home: str


class Shell(Protocol):
    def analyse(self, command: str, host: Host) -> Analysis:
        """Find what a command line would run and touch in a fresh shell. Raises `Refusal`."""

    def secret_texts(self, command: str) -> Iterable[str]:
        """The texts that the shell puts together from the line, to search for credentials. Raises `Refusal`."""
