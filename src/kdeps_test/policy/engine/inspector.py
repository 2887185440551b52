"""All that can be learnt about an action without a policy. Each answer is remembered."""

from __future__ import annotations

import posixpath
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING

from kdeps_test.policy.commands.analysis import Analysis, Refusal
from kdeps_test.policy.engine.paths import Resolver
from kdeps_test.policy.engine.scans import scan
from kdeps_test.policy.filesystem import FileSystem, exists
from kdeps_test.policy.model import Action

if TYPE_CHECKING:
    from kdeps_test.policy.engine.credentials import Credentials

_REMEMBERED_SCANS = 32  # each may hold 50,000 entries
_REMEMBERED_WORDS = 200_000  # in all analyses, since braces let each of a thousand short commands have 50,000


class Inspector:
    def __init__(self, filesystem: FileSystem) -> None:
        self.filesystem = filesystem
        self.resolver = Resolver(filesystem)
        self.scan = lru_cache(_REMEMBERED_SCANS)(partial(scan, filesystem, self.resolver))
        self.credentials = cache(_credentials)
        self._analyses: dict[Action, Analysis | Refusal] = {}
        self._remembered_words = 0

    def analysis(self, action: Action) -> Analysis | Refusal:
        if action not in self._analyses:
            if self._remembered_words > _REMEMBERED_WORDS:
                self._analyses, self._remembered_words = {}, 0
            self._analyses[action] = self._analyse(action)
            self._remembered_words += _weight(self._analyses[action])
        return self._analyses[action]

    def texts_to_mask(self, action: Action, shown: str) -> list[str]:
        """The credentials in the action and in a text to be shown about it, whether or not a policy looks for them."""
        from kdeps_test.policy.engine.credentials import texts_to_mask

        return texts_to_mask(action.text, self.credentials(action.text), shown)

    def work_tree(self, path: str) -> str:
        """The nearest folder with a `.git` entry, at or above the path; else the path itself."""
        folder = self.resolver.forms(path).resolved
        while folder:
            if exists(self.filesystem, posixpath.join(folder, ".git")):
                return folder
            folder = "" if folder == "/" else posixpath.dirname(folder)
        return path

    def _analyse(self, action: Action) -> Analysis | Refusal:
        from kdeps_test.policy.bash.analyser import analyse

        try:
            return analyse(action.text, action.cwd, action.home, self.filesystem)
        except Refusal as refusal:
            return refusal.with_traceback(None)


def _weight(analysis: Analysis | Refusal) -> int:
    """Its words and paths, of which a long one counts as several."""
    if isinstance(analysis, Refusal):
        return 0
    texts = [word.text for command in analysis.commands for layer in command.layers for word in layer]
    texts += [reference.path for reference in analysis.references]
    return len(texts) + sum(map(len, texts)) // 128


def named_path(action: Action) -> str:
    """The absolute path of a read, write or list, not cleaned."""
    if action.text.startswith("~"):
        return action.home + action.text[1:]
    return posixpath.join(action.cwd, action.text)


def _credentials(command: str) -> Credentials:
    from kdeps_test.policy.engine.credentials import find_in_command

    return find_in_command(command)
