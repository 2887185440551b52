"""From a word to the paths that it may name."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kdeps_test.policy.commands.analysis import Access, Certainty, Kind, Reference, Word
from kdeps_test.policy.commands.budget import STEPS_PER_REFERENCE, Budget
from kdeps_test.policy.commands.directories import Directory
from kdeps_test.policy.commands.escapes import byte, from_bytes, reassemble, to_bytes
from kdeps_test.policy.commands.options import is_cluster
from kdeps_test.policy.commands.references.globs import GlobOptions, expand_glob
from kdeps_test.policy.filesystem import FileSystem


class PathFinder(NamedTuple):
    """Turns words into references, as seen from one directory."""

    directory: Directory | None
    glob_options: GlobOptions
    filesystem: FileSystem
    budget: Budget

    def path(self, text: str, access: Access, source: str) -> Reference:
        if text.startswith("/"):
            reference = Reference(Certainty.CERTAIN, text, access, source)
        elif self.directory:
            place = self.directory.child(text)
            alternatives = (place.physical,) if place.physical else ()
            reference = Reference(Certainty.CERTAIN, place.path, access, source, alternatives)
        else:
            reference = Reference(Certainty.TAIL, text, access, source)
        self.budget.spend(STEPS_PER_REFERENCE, 4 * len(reference.path))
        return reference

    def word(self, word: Word, access: Access) -> list[Reference]:
        if word.kind is Kind.GLOB:
            matches = expand_glob(word.text, self.directory, self.glob_options, self.filesystem, self.budget)
            if matches:
                return [self.path(match, access, word.source) for match in matches]
            if matches is not None:
                word = word._replace(kind=Kind.FIXED)
        if word.fixed:
            return [self.path(path, access, word.source) for path in embedded_paths(word.text)]
        if word.kind is Kind.SINGLE and word.text.startswith("*/"):
            return [Reference(Certainty.TAIL, word.text[2:], access, word.source)]
        return [] if access is Access.MENTION else [self.unresolved(word, access)]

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
    if url[:5].lower() != "file:" or not (match := re.match(r"(?://[^/?#]*)?+(/[^?#]*)", url[5:])):
        return ""
    return reassemble(re.sub(r"%([0-9A-Fa-f]{2})", lambda escape: byte(int(escape[1], 16)), match[1]))
