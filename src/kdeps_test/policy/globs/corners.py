"""The file patterns that CyberBoar's glob library may match otherwise than ours.

There are two kinds: a negated class after a star, which may or may not get to match a `/`, and a star that touches
braces, which may or may not join up with what is in them. Such a pattern has a second reading. A case that both
readings decide alike is safe.
"""

from __future__ import annotations

import re
from contextlib import suppress
from functools import cache

from kdeps_test.policy.globs.automaton import InvalidGlob
from kdeps_test.policy.globs.paths import PathPattern

_MOST_ALTERNATIVES = 256
_NEGATED_CLASS = re.compile(r"\[[!^](-?)")
_INNERMOST_BRACES = re.compile(r"\{([^{}]*)\}")
_STAR_TOUCHES_BRACES = re.compile(r"\*\{|\}\*")
_EMPTY_OR_ENDS_IN_STAR = re.compile(r"[{,*][,}]")


@cache
def second_reading(text: str) -> tuple[PathPattern, ...] | None:
    """The patterns that together match what this one may be taken to match. None if it has only one reading."""
    before, star, after = text.partition("*")
    within_names = before + star + _NEGATED_CLASS.sub(_without_slash, after)
    has_doubtful_braces = _STAR_TOUCHES_BRACES.search(text) and _EMPTY_OR_ENDS_IN_STAR.search(text)
    texts = _expand_braces(within_names) if has_doubtful_braces else [within_names]
    if texts == [text]:
        return None
    patterns = []
    for each in texts:
        with suppress(InvalidGlob):  # an empty alternative can leave an empty segment, which matches no path
            patterns.append(PathPattern(each))
    return tuple(patterns)


def _without_slash(opening: re.Match[str]) -> str:
    """The opening of a negated class, with `/` as its first member. A `-` after that must not make a range."""
    return "[!/\\-" if opening[1] else "[!/"


def _expand_braces(text: str) -> list[str]:
    """One text for each choice of alternatives. Past a limit, the remaining braces stay."""
    expanded: list[str] = []
    pending = [text]
    while pending:
        current = pending.pop()
        braces = _INNERMOST_BRACES.search(current)
        if braces is None or len(expanded) + len(pending) > _MOST_ALTERNATIVES:
            expanded.append(current)
            continue
        start, end = current[: braces.start()], current[braces.end() :]
        pending += [start + alternative + end for alternative in braces[1].split(",")[:_MOST_ALTERNATIVES]]
    return expanded
