"""The two files that one word of a command may name on Windows.

A Windows program drops a name's trailing dots and its stream. A program of Git Bash keeps them, and stores each
character that Windows would drop or refuse as a private-use character, 0xF000 higher.
"""

from __future__ import annotations

from collections.abc import Callable

from kdeps_test.policy.platforms.drives import FORBIDDEN_CHARACTERS

_SHIFT = 0xF000
_SHIFT_FORBIDDEN = {ord(character): ord(character) + _SHIFT for character in FORBIDDEN_CHARACTERS}
_SHIFT_TRAILING = {ord(character): ord(character) + _SHIFT for character in ". "}
_UNSHIFT = {shifted: plain for plain, shifted in (_SHIFT_FORBIDDEN | _SHIFT_TRAILING).items()}

NameSpelling = Callable[[str], str]


def win32_name(name: str) -> str:
    """The name that a Windows program opens. `.` stands for the enclosing folder."""
    if name.startswith(":"):
        return "." if _names_a_folder_stream(name) else name.rstrip(". ")
    name = name.partition(":")[0]
    if name == "..":
        return name
    return name.rstrip(". ") or "."


def _names_a_folder_stream(name: str) -> bool:
    """Whether the name is `:stream:$TYPE`, with a type other than a file's data."""
    stream_type = name[1:].partition(":")[2]
    return stream_type.startswith("$") and stream_type.rstrip(". ").upper() != "$DATA"


def git_bash_name(name: str) -> str:
    """The name that a program of Git Bash opens."""
    if name in (".", ".."):
        return name
    stem = name.rstrip(". ")
    return stem.translate(_SHIFT_FORBIDDEN) + name[len(stem) :].translate(_SHIFT_TRAILING)


def unshifted_name(stored: str) -> str:
    """The name that Git Bash shows for one on disk."""
    return stored.translate(_UNSHIFT)


def spell(path: str, spelling: NameSpelling) -> str:
    """The names of a path, each in that spelling, with no slash in front."""
    return "/".join([spelling(name) for name in path.split("/") if name])
