"""The `policy` of a suite's entry in the settings: one file, a glob, or a list of those."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from kdeps_test.documents.nodes import Node
from kdeps_test.errors import InputError
from kdeps_test.frozen import frozen
from kdeps_test.results import Location

_MOST_ALTERNATIVES = 1000
_GLOB_CHARACTER = r"[*?\[{]"
_INNERMOST_BRACES = r"\{([^{}]*)\}"
_WILDCARD = r"\*+|\?|\[!?\]?[^\]/]*\]"
# Characters that are in no file name. Each stands for all that a wildcard matches, when two globs are compared.
_ANY_FOLDERS, _ANY_TEXT, _ANY_CHARACTER = "\x01", "\x02", "\x03"


@frozen
class PolicyGlob:
    """One item of `policy`. The name of a single file is a glob that matches only that file."""

    text: str
    folder: Path  # that of the settings file
    location: Location

    @property
    def path(self) -> Path:
        return Path(os.path.abspath(self.folder / self.text))

    @property
    def is_one_file(self) -> bool:
        return not re.search(_GLOB_CHARACTER, self.text) or os.path.isfile(self.path)

    def files(self) -> list[Path]:
        """All the files that match, whatever they hold."""
        found: set[Path] = set()
        for alternative in self._alternatives():
            parts = Path(alternative).parts
            fixed = next((index for index, part in enumerate(parts) if re.search(_GLOB_CHARACTER, part)), len(parts))
            start = Path(os.path.abspath(self.folder.joinpath(*parts[:fixed])))
            found.update(start.glob("/".join(parts[fixed:])) if parts[fixed:] else filter(os.path.lexists, [start]))
        return sorted(path for path in found if not path.is_dir())

    def is_covered_by(self, others: Sequence[PolicyGlob]) -> bool:
        """Whether the others match all that this glob does, among the files of today and those yet to be written."""
        wider = [pattern for other in others for pattern in other._whole_patterns()]
        return all(any(_covers(other, pattern) for other in wider) for pattern in self._whole_patterns())

    def _whole_patterns(self) -> list[str]:
        return [Path(os.path.abspath(self.folder / alternative)).as_posix() for alternative in self._alternatives()]

    def _alternatives(self) -> Iterator[str]:
        """The glob without braces. In each alternative, `**` is a whole part of the path and never the last."""
        pending, count = [self.text], 0
        while pending:
            text = pending.pop()
            if braces := re.search(_INNERMOST_BRACES, text):
                pending += [text[: braces.start()] + choice + text[braces.end() :] for choice in braces[1].split(",")]
                continue
            count += 1
            if count > _MOST_ALTERNATIVES:
                message = f"the braces of this glob have over {_MOST_ALTERNATIVES} alternatives"
                raise InputError(message, self.location, "use `*`, or a list")
            parts = [part if part == "**" else re.sub(r"\*+", "*", part) for part in text.split("/")]
            yield "/".join([*parts, "*"] if parts[-1] == "**" else parts)


def policy_globs(entry: Node | None) -> list[PolicyGlob]:
    """The items of the entry's `policy`, if it has that key."""
    policy = entry.get("policy") if entry else None
    if policy is None:
        return []
    items: list[Node] = policy.value if isinstance(policy.value, list) else [policy]
    return [PolicyGlob(item.value, Path(item.file).parent, item.location) for item in items]


def is_shared(entry: Node | None) -> bool:
    """Whether the entry's cases are for many policies: its `policy` is a list or a glob."""
    policy = entry.get("policy") if entry else None
    if policy is None:
        return False
    return isinstance(policy.value, list) or not policy_globs(entry)[0].is_one_file


def _covers(wider: str, narrower: str) -> bool:
    """Whether one pattern matches the other, in which a wildcard can be matched only by one that is as wide."""
    if wider == narrower:
        return True
    stand_in = re.sub(_WILDCARD, lambda wildcard: _stand_in(wildcard[0]), narrower)
    expression = ""
    for piece in re.split(rf"(\*\*/|{_WILDCARD})", wider):
        expression += _expression(piece)
    try:
        return re.fullmatch(expression, stand_in) is not None
    except re.error:  # a class such as [z-a], which matches nothing
        return False


def _stand_in(wildcard: str) -> str:
    return {"**": _ANY_FOLDERS, "*": _ANY_TEXT}.get(wildcard, _ANY_CHARACTER)


def _expression(piece: str) -> str:
    """The regular expression for a wildcard, or for the plain text between two."""
    if piece == "**/":
        return "(?:[^/]+/)*"
    if piece == "*":
        return f"[^/{_ANY_FOLDERS}]*"
    if piece == "?":
        return f"[^/{_ANY_FOLDERS}{_ANY_TEXT}]"
    if re.fullmatch(_WILDCARD, piece):
        members = re.escape(piece[1:-1]).replace(r"\-", "-")
        negated = f"[^/{_ANY_FOLDERS}{_ANY_TEXT}{_ANY_CHARACTER}{members[1:]}]"
        return negated if members.startswith("!") else f"[{members}]"
    return re.escape(piece)
