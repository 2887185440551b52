"""All that can be learnt about an action without a policy. Each answer is remembered."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING

from kdeps_test.policy.commands.analysis import Analysis, Refusal
from kdeps_test.policy.commands.shell import Host
from kdeps_test.policy.engine.machine import Machine
from kdeps_test.policy.engine.shells import shell_named
from kdeps_test.policy.model import Action
from kdeps_test.policy.platforms.filesystem import FileSystem
from kdeps_test.policy.platforms.interface import ShellName
from kdeps_test.policy.platforms.mounts import Mounts
from kdeps_test.policy.platforms.ntfs import DriveTree
from kdeps_test.policy.platforms.posix import Posix
from kdeps_test.policy.platforms.windows import Windows

if TYPE_CHECKING:
    from kdeps_test.policy.engine.credentials import CommandCredentials

_REMEMBERED_WORDS = 200_000  # in all analyses, since braces let each of a thousand short commands have 50,000


class Inspector:
    """POSIX actions see `disk`. Windows actions see `drives`, which are empty by default, and Git Bash's `mounts`."""

    def __init__(self, disk: FileSystem, drives: DriveTree | None = None, mounts: Mapping[str, str] | None = None):
        self.disk = disk
        self._machines = {
            "posix": Machine(Posix(), disk),
            "windows": Machine(Windows(Mounts(mounts or {})), drives or DriveTree()),
        }
        self._credentials = cache(_find_credentials)
        self._analyses: dict[Action, Analysis | Refusal] = {}
        self._remembered_words = 0

    def machine(self, action: Action) -> Machine:
        return self._machines[action.platform]

    def analysis(self, action: Action) -> Analysis | Refusal:
        """What a command would run and touch. Its places must be valid."""
        if action not in self._analyses:
            if self._remembered_words > _REMEMBERED_WORDS:
                self._analyses, self._remembered_words = {}, 0
            self._analyses[action] = self._analyse(action)
            self._remembered_words += _size(self._analyses[action])
        return self._analyses[action]

    def credentials(self, action: Action) -> CommandCredentials:
        return self._credentials(action.text, action.shell)

    def texts_to_mask(self, action: Action, shown: str) -> list[str]:
        """The credentials in the action and in a text to be shown about it, whether or not a policy looks for them."""
        return self.credentials(action).texts_to_mask(shown)

    def _analyse(self, action: Action) -> Analysis | Refusal:
        machine = self.machine(action)
        canonical = machine.platform.canonical
        host = Host(machine.platform, machine.filesystem, canonical(action.cwd), canonical(action.home))
        try:
            return shell_named(action.shell).analyse(action.text, host)
        except Refusal as refusal:
            return refusal.with_traceback(None)


def _size(analysis: Analysis | Refusal) -> int:
    """The number of its words and paths, of which a long one counts as several."""
    if isinstance(analysis, Refusal):
        return 0
    texts = [word.text for command in analysis.commands for layer in command.layers for word in layer]
    texts += [reference.path for reference in analysis.references]
    return len(texts) + sum(map(len, texts)) // 128


def _find_credentials(command: str, shell: ShellName) -> CommandCredentials:
    # The detection rules take long to import, and a run of file cases that all pass never needs them.
    from kdeps_test.policy.engine.credentials import find_in_command  # noqa: PLC0415

    return find_in_command(command, shell_named(shell))
