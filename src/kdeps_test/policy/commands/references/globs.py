"""Expanding a glob against the file system."""

import re
from dataclasses import dataclass

from kdeps_test.policy.commands.budget import STEPS_PER_DISK_ACCESS, STEPS_PER_PARSED_CHARACTER, Budget
from kdeps_test.policy.commands.escapes import to_bytes
from kdeps_test.policy.filesystem import FileSystem, exists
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


@dataclass(frozen=True)
class GlobOptions:
    """The shell options that change what a glob matches."""

    dotglob: bool = False
    globstar: bool = False
    nocaseglob: bool = False


class _Undecidable(Exception):
    """What the shell would match cannot be told."""


def expand_glob(
    start: GlobStart, options: GlobOptions, namespace: Namespace, filesystem: FileSystem, budget: Budget
) -> list[str] | None:
    """The canonical paths that match, or None if they cannot be told."""
    segments = start.segments
    if options.globstar and any("**" in segment for segment in segments):
        return None
    paths = [start.folder]
    try:
        for segment in segments:
            budget.spend(STEPS_PER_DISK_ACCESS * len(paths), sum(map(len, paths)) + len(segment) * len(paths))
            if _is_pattern(segment):
                paths = _matches(paths, segment, options, namespace, filesystem, budget)
            else:
                paths = [f"{path}/{namespace.stored_name(segment)}" for path in paths]
    except (_Undecidable, OSError):
        return None
    return paths if _is_pattern(segments[-1]) else [path for path in paths if exists(filesystem, path)]


def _is_pattern(segment: str) -> bool:
    return any(character in segment for character in "*?[")


def _matches(
    folders: list[str], segment: str, options: GlobOptions, namespace: Namespace, filesystem: FileSystem, budget: Budget
) -> list[str]:
    matcher = _Matcher(segment, options.nocaseglob, budget)
    shows_hidden = options.dotglob or segment.startswith(".")
    found: list[str] = []
    for folder in folders:
        try:
            entries = filesystem.entries(folder or "/")
        except FileNotFoundError:
            continue
        budget.spend(STEPS_PER_DISK_ACCESS + 3 * len(entries))
        for stored, _ in entries:
            name = namespace.listed_name(stored)
            if (shows_hidden or name[0] != ".") and matcher.fits(name):
                found.append(f"{folder}/{stored}")
        if len(found) > MAX_PATHS:
            raise _Undecidable
    return found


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
            raise _Undecidable
        return self._fits(name, self._segment) or self._fits(_as_bytes(name), _as_bytes(self._segment))

    def _fits(self, name: str, segment: str) -> bool:
        if segment not in self._compiled:
            self._budget.spend(100 + 4 * STEPS_PER_PARSED_CHARACTER * len(segment), len(segment) * segment.count("["))
            self._compiled[segment] = re.compile(_translate(segment), self._flags)
        return self._compiled[segment].fullmatch(name) is not None


def _as_bytes(text: str) -> str:
    return to_bytes(text).decode("latin-1")


def _translate(segment: str) -> str:
    """Turn one segment of a glob into a regular expression.

    The text between two stars is taken at its first occurrence, so that matching never backtracks far.
    """
    runs = [""]
    for token in re.findall(_TOKEN, segment):
        if token[0] == "*":
            runs.append("")
        elif token[0] == "[" and len(token) > 1:
            runs[-1] += _bracket(token[1:-1])
        else:
            runs[-1] += "." if token == "?" else re.escape(token[-1])
    if len(runs) == 1:
        return runs[0]
    middle = "".join(f"(?>.*?{run})" for run in runs[1:-1])
    return f"{runs[0]}{middle}.*{runs[-1]}"


def _bracket(body: str) -> str:
    negated = body.startswith(("!", "^"))
    members = ""
    for member in re.finditer(_MEMBER, body[negated:]):
        class_name, collating, first, last = member.groups()
        if collating or not (first or class_name in _CLASSES):
            raise _Undecidable
        if not first:
            members += _CLASSES[class_name]
        elif first <= (last or first):
            members += f"{re.escape(first)}-{re.escape(last or first)}"
    return f"[{'^' * negated}\\0{members}]"  # no name holds a NUL, and it keeps the class from being empty
