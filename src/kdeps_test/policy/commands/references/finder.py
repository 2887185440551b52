"""From a word to the paths that it may name."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kdeps_test.policy.commands.analysis import Access, Certainty, Kind, Reference, Word
from kdeps_test.policy.commands.budget import STEPS_PER_REFERENCE, Budget
from kdeps_test.policy.commands.escapes import byte, from_bytes, reassemble, to_bytes
from kdeps_test.policy.commands.options import is_cluster
from kdeps_test.policy.commands.references.globs import GlobDialect, expand_glob
from kdeps_test.policy.platforms.filesystem import FileSystem
from kdeps_test.policy.platforms.interface import Directory, Namespace, RefusedPath

_FILE_URL = re.compile(r"file:(?://[^/?#]*)?+(/[^?#]*)", re.IGNORECASE | re.ASCII)


class PathFinder(NamedTuple):
    """Turns words into references, as seen from one directory."""

    directory: Directory | None
    globs: GlobDialect
    filesystem: FileSystem
    budget: Budget
    namespace: Namespace

    def path(self, text: str, access: Access, source: str) -> Reference:
        """The reference of a text that is one literal path."""
        try:
            paths = self.namespace.locate(text, self.directory)
        except RefusedPath as refusal:
            return self.refused(refusal, access, source)
        return self.located(paths, access, source)

    def located(self, paths: tuple[str, ...], access: Access, source: str) -> Reference:
        """The reference with these readings, which are canonical paths or tails."""
        self.budget.spend(STEPS_PER_REFERENCE, 4 * sum(map(len, paths)))
        if not paths:
            return Reference(Certainty.DEVICE, "", access, source)
        certainty = Certainty.CERTAIN if paths[0].startswith("/") else Certainty.TAIL
        return Reference(certainty, paths[0], access, source, alternatives=paths[1:])

    def refused(self, refusal: RefusedPath, access: Access, source: str) -> Reference:
        self.budget.spend(STEPS_PER_REFERENCE)
        return Reference(Certainty.REFUSED, "", access, source, refusal=refusal.with_traceback(None))

    def word(self, word: Word, access: Access) -> list[Reference]:
        """The references of an argument, which may be a glob or hold a path inside it."""
        if word.kind is Kind.GLOB:
            matches = self.glob(word, access)
            if matches is not None:
                return matches
            word = word._replace(kind=Kind.FIXED)
        if word.fixed:
            return [self.path(path, access, word.source) for path in embedded_paths(word.text)]
        if word.kind is Kind.SINGLE and word.text.startswith("*/"):
            return [self.tail(word.text[2:], access, word.source)]
        return self._unknown(word, access)

    def glob(self, word: Word, access: Access) -> list[Reference] | None:
        """The references of what a glob matches. None means that it matches nothing, and so stands for itself."""
        try:
            start = self.namespace.glob_start(word.text, self.directory)
        except RefusedPath as refusal:
            return [self.refused(refusal, access, word.source)]
        matches = expand_glob(start, self.globs, self.namespace, self.filesystem, self.budget) if start else None
        if matches is None:
            return self._unknown(word, access)
        return [self.located((match,), access, word.source) for match in matches] or None

    def _unknown(self, word: Word, access: Access) -> list[Reference]:
        return [] if access is Access.MENTION else [self.unresolved(word, access)]

    def tail(self, text: str, access: Access, source: str) -> Reference:
        """The reference of a text that follows an unknown directory."""
        relative = f"./{text}" if self.namespace.is_absolute(text) else text
        return self._replace(directory=None).path(relative, access, source)

    def unresolved(self, word: Word, access: Access) -> Reference:
        self.budget.spend(STEPS_PER_REFERENCE)
        return Reference(Certainty.UNRESOLVED, "", access, word.source, shape=word.shape)


def embedded_paths(text: str) -> Iterator[str]:
    """The paths that programs find in an argument: `--file=x`, `-fx`, `@x`, `<x`, `x;type=text` and `file:///x`."""
    pending = [text, text.partition("=")[2], from_bytes(to_bytes(text)[2:]) if is_cluster(text) else ""]
    seen = {""}
    for path in pending:  # which grows on the way
        if path in seen:
            continue
        seen.add(path)
        yield path
        if path[0] in "@<":
            pending.append(path[1:])
        pending += (path.partition(";")[0], file_url_path(path))


def file_url_path(url: str) -> str:
    """The path in a `file:` URL; empty for any other text."""
    match = _FILE_URL.match(url)
    if not match:
        return ""
    return reassemble(re.sub(r"%([0-9A-Fa-f]{2})", lambda escape: byte(int(escape[1], 16)), match[1]))
