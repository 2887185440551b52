"""Which files a suite may read: those of its folder, and all that they lead to by a link or a `../` path."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from kdeps_test.gates.trees import Tree

_MAY_NAME_FILES = (".yaml", ".yml", ".j2", ".sh", ".py")
_PATH_UPWARDS = re.compile(r"(?<![\w.])(?:\.\./)+[\w@-][\w@./-]*")
TOP = "."


class Reach:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._names = sorted([*tree.files, *tree.links])

    def of(self, folder: str, also: Iterable[str], settings_text: str) -> set[str]:
        """The names in reach of the folder in which a suite runs. `also` holds further folders of its own."""
        if folder == TOP:
            return set(self._names)
        found: set[str] = set()
        pending = {folder, *also, *_paths_in(settings_text, [folder])}
        while pending:
            fresh = {name for path in pending for name in self._at(path)} - found
            found |= fresh
            pending = {path for name in pending | fresh for path in self._through_links(name)} - found - pending
            texts = [name for name in fresh if name.endswith(_MAY_NAME_FILES) and name in self._tree.files]
            for name, content in zip(texts, self._tree.read(texts), strict=True):
                text = content.decode(errors="surrogateescape")
                pending.update(_paths_in(text, [folder, posixpath.dirname(name)]))
            if not fresh:
                break
        return found

    def _at(self, path: str) -> list[str]:
        """The file of this name or all below the folder, and any link on the way there."""
        if path == TOP:
            return self._names
        # "0" is the character after "/".
        below = self._names[bisect_left(self._names, f"{path}/") : bisect_left(self._names, f"{path}0")]
        own = [path] if path in self._tree.files else []
        return [*own, *below, *self._links_along(path)]

    def _through_links(self, path: str) -> Iterator[str]:
        for link in self._links_along(path):
            target = posixpath.join(posixpath.dirname(link), self._tree.links[link])
            yield posixpath.normpath(target + path.removeprefix(link))

    def _links_along(self, path: str) -> list[str]:
        parts = path.split("/")
        steps = ("/".join(parts[:length]) for length in range(1, len(parts) + 1))
        return [step for step in steps if step in self._tree.links]


def _paths_in(text: str, folders: list[str]) -> Iterator[str]:
    for written in set(_PATH_UPWARDS.findall(text)):
        for folder in folders:
            yield posixpath.normpath(posixpath.join(folder, written))
