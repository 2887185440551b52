"""Home folders, which the log never records: guessing one from a path, and taking it out of a text."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from kdeps_test.policy.compare.everyday import HOME
from kdeps_test.policy.platforms.drives import has_drive

WINDOWS_HOME = "C:\\Users\\dev"

_POSIX_HOME = r"(?:/var|/usr|/export)?/home/{name}|/Users/(?!Shared(?![^/])){name}|/root(?![\w.-])"
_WINDOWS_HOME = r"[A-Za-z]:[\\/]+(?i:Users)[\\/]+(?!Public(?![^\\/])){name}"
_NOT_WITHIN_A_PATH = r"(?<![\w.~-])"
_NOT_WITHIN_A_NAME = r"(?![\w@+-]|\.\w)"
# A place is all path, so the name in it may hold a space. In a command, the name ends sooner.
_NAME_IN_PLACE = r"[^\\/]+"
_NAME_IN_TEXT = r"\w[\w.@+-]*"


def guess_home(cwd: str, workspace: str, texts: Iterable[str]) -> str:
    """The home folder that the places lie in, else the first that the actions name, else one that stands for any."""
    pattern = _WINDOWS_HOME if has_drive(cwd) else _POSIX_HOME
    for place in (cwd, workspace):
        if found := re.match(pattern.format(name=_NAME_IN_PLACE), place):
            return found[0]
    for text in texts:
        if found := re.search(f"{_NOT_WITHIN_A_PATH}(?:{pattern.format(name=_NAME_IN_TEXT)})", text):
            return found[0]
    return neutral_home(cwd)


def neutral_home(cwd: str) -> str:
    """A home folder that names nobody, on the platform of the cwd."""
    return WINDOWS_HOME if has_drive(cwd) else HOME


def replace_home(text: str, home: str, replacement: str) -> str:
    """The text with the replacement wherever it names the home folder."""
    return _mentions(home).sub(lambda _: replacement, text)


@lru_cache(4096)
def _mentions(home: str) -> re.Pattern[str]:
    if not has_drive(home):
        # The folder may follow an option's letter, as in `-I/home/kim/include`.
        return re.compile(rf"(?:{_NOT_WITHIN_A_PATH}|(?<=\s-[A-Za-z])){re.escape(home)}{_NOT_WITHIN_A_NAME}")
    # Windows takes either slash and any letter case, and Git Bash writes the drive as `/c`.
    folders = "".join(rf"[\\/]+{re.escape(name)}" for name in re.split(r"[\\/]+", home[3:]))
    return re.compile(rf"(?i){_NOT_WITHIN_A_PATH}(?:{home[0]}:|/{home[0]}){folders}{_NOT_WITHIN_A_NAME}")
