"""Expanding a glob against the file system."""

import re
from collections.abc import Callable
from typing import Protocol

from kdeps_test.frozen import frozen
from kdeps_test.policy.commands.budget import STEPS_PER_DISK_ACCESS, STEPS_PER_PARSED_CHARACTER, Budget
from kdeps_test.policy.commands.escapes import to_bytes
from kdeps_test.policy.platforms.filesystem import FileSystem, exists
from kdeps_test.policy.platforms.interface import GlobStart, Namespace

MAX_PATHS = 10_000

_TOKEN = r"(?s)\*+|\[[!^]?+\]?+(?:\[:[a-z]*+:\]|\\.|[^\]])*+\]|\\.|."
_MEMBER = r"(?s)\[:([a-z]*):\]|(\[[.=:])|\\?(.)(?:-\\?(.))?"
_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "ascii": r"\x00-\x7f",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r"\t-\r ",
    "upper": "A-Z",
    "word": "0-9A-Za-z_",
    "xdigit": "0-9A-Fa-f",
}


class UndecidableGlob(Exception):
    """What the shell would match cannot be told."""


class GlobDialect(Protocol):
    """How one shell reads the segments of a glob."""

    def is_pattern(self, segment: str) -> bool: ...

    def matcher(self, segment: str, budget: Budget) -> Callable[[str], bool]:
        """A test of a name against a segment. Both this and the test may raise `UndecidableGlob`."""


def expand_glob(
    start: GlobStart, dialect: GlobDialect, namespace: Namespace, filesystem: FileSystem, budget: Budget
) -> list[str] | None:
    """The canonical paths that match, or None if they cannot be told."""
    paths = [start.folder]
    try:
        for segment in start.segments:
            budget.spend(STEPS_PER_DISK_ACCESS * len(paths), sum(map(len, paths)) + len(segment) * len(paths))
            if dialect.is_pattern(segment):
                paths = _matches(paths, dialect.matcher(segment, budget), namespace, filesystem, budget)
            else:
                paths = [f"{path}/{namespace.stored_name(segment)}" for path in paths]
    except (UndecidableGlob, OSError):
        return None
    if start.segments and dialect.is_pattern(start.segments[-1]):
        return paths
    return [path for path in paths if exists(filesystem, path)]


def _matches(
    folders: list[str], fits: Callable[[str], bool], namespace: Namespace, filesystem: FileSystem, budget: Budget
) -> list[str]:
    found: list[str] = []
    for folder in folders:
        try:
            entries = filesystem.entries(folder or "/")
        except FileNotFoundError:
            continue
        budget.spend(STEPS_PER_DISK_ACCESS + 3 * len(entries))
        found += [f"{folder}/{stored}" for stored, _ in entries if fits(namespace.listed_name(stored))]
        if len(found) > MAX_PATHS:
            raise UndecidableGlob
    return found


def join_at_stars(runs: list[str]) -> str:
    """Make one regular expression of those for the runs of text between the stars of a glob.

    A run in the middle is taken at its first occurrence, so that matching never backtracks far.
    """
    if len(runs) == 1:
        return runs[0]
    middle = "".join(f"(?>.*?{run})" for run in runs[1:-1])
    return f"{runs[0]}{middle}.*{runs[-1]}"


@frozen
class BashGlobs:
    """Bash's globs, under the shell options that change what they match."""

    dotglob: bool = False
    globstar: bool = False
    nocaseglob: bool = False

    def is_pattern(self, segment: str) -> bool:
        return any(character in segment for character in "*?[")

    def matcher(self, segment: str, budget: Budget) -> Callable[[str], bool]:
        if self.globstar and "**" in segment:
            raise UndecidableGlob
        matcher = _Matcher(segment, self.nocaseglob, budget)
        shows_hidden = self.dotglob or segment.startswith(".")
        return lambda name: (shows_hidden or name[0] != ".") and matcher.fits(name)


class _Matcher:
    def __init__(self, segment: str, ignore_case: bool, budget: Budget) -> None:
        self._segment = segment
        self._flags = re.DOTALL | (re.IGNORECASE if ignore_case else 0)
        self._budget = budget
        self._compiled: dict[str, re.Pattern[str]] = {}

    def fits(self, name: str) -> bool:
        """Whether the name matches. One that is not ASCII may do so by characters or by bytes, as locales differ."""
        if name.isascii():
            return self._fits(name, self._segment)
        if "[" in self._segment:
            raise UndecidableGlob
        return self._fits(name, self._segment) or self._fits(_as_bytes(name), _as_bytes(self._segment))

    def _fits(self, name: str, segment: str) -> bool:
        if segment not in self._compiled:
            self._budget.spend(100 + 4 * STEPS_PER_PARSED_CHARACTER * len(segment), len(segment) * segment.count("["))
            self._compiled[segment] = re.compile(_translate(segment), self._flags)
        return self._compiled[segment].fullmatch(name) is not None


def _as_bytes(text: str) -> str:
    return to_bytes(text).decode("latin-1")


def _translate(segment: str) -> str:
    """Turn one segment of a glob into a regular expression."""
    runs = [""]
    for token in re.findall(_TOKEN, segment):
        if token[0] == "*":
            runs.append("")
        elif token[0] == "[" and len(token) > 1:
            runs[-1] += _bracket(token[1:-1])
        else:
            runs[-1] += "." if token == "?" else re.escape(token[-1])
    return join_at_stars(runs)


def _bracket(body: str) -> str:
    negated = body.startswith(("!", "^"))
    members = ""
    for member in re.finditer(_MEMBER, body[1:] if negated else body):
        class_name, collating, first, last = member.groups()
        if collating or not (first or class_name in _CLASSES):
            raise UndecidableGlob
        if not first:
            members += _CLASSES[class_name]
        elif first <= (last or first):
            members += f"{re.escape(first)}-{re.escape(last or first)}"
    opener = "[^" if negated else "["
    return f"{opener}\\0{members}]"  # no name holds a NUL, and it keeps the class from being empty
