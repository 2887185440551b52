"""PowerShell's wildcards: `*`, `?`, `[abc]` and `[a-c]`, with the backtick as the escape."""

import re
from collections.abc import Callable

from kdeps_test.frozen import frozen
from kdeps_test.policy.commands.budget import STEPS_PER_PARSED_CHARACTER, Budget
from kdeps_test.policy.commands.references.globs import UndecidableGlob, join_at_stars

_TOKEN = re.compile(r"(?s)\*+|\[(?:`.|[^`\]])*+\]|`.|.")
_MEMBER = re.compile(r"(?s)(`.|[^-])(?:-(`.|[^-]))?|-")


def has_wildcard(text: str) -> bool:
    return any(character in text for character in "*?[")


def is_wildcard_pattern(text: str) -> bool:
    """Whether a parameter that takes wildcards expands the text. A backtick alone makes it do so."""
    return has_wildcard(text) or "`" in text


@frozen
class Wildcards:
    """With `like_posix`, case matters and a leading dot must be written out, as for a program's words on Linux."""

    like_posix: bool = False

    def is_pattern(self, segment: str) -> bool:
        return is_wildcard_pattern(segment)

    def matcher(self, segment: str, budget: Budget) -> Callable[[str], bool]:
        budget.spend(100 + 4 * STEPS_PER_PARSED_CHARACTER * len(segment))
        pattern = re.compile(_translate(segment), re.DOTALL if self.like_posix else re.DOTALL | re.IGNORECASE)
        hides_dot_files = self.like_posix and not segment.startswith(".")
        return lambda name: not (hides_dot_files and name.startswith(".")) and pattern.fullmatch(name) is not None


def _translate(segment: str) -> str:
    runs = [""]
    for match in _TOKEN.finditer(segment):
        token = match[0]
        if token in ("[", "`", "[]"):
            raise UndecidableGlob
        if token[0] == "*":
            runs.append("")
        elif token[0] == "[":
            runs[-1] += _character_set(token[1:-1])
        else:
            runs[-1] += "." if token == "?" else re.escape(token[-1])
    return join_at_stars(runs)


def _character_set(members: str) -> str:
    """Translate what stands between brackets, where `!` and `^` are members like any other."""
    ranges = []
    for first, last in _MEMBER.findall(members):
        low, high = first[-1:], (last or first)[-1:]
        if not low or low > high:
            raise UndecidableGlob
        ranges.append(f"{re.escape(low)}-{re.escape(high)}")
    return f"[{''.join(ranges)}]"
