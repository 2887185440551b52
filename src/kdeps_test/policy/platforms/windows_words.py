"""How the words of Git Bash and of PowerShell name files on Windows."""

from __future__ import annotations

import re
from contextlib import suppress

from kdeps_test.policy.platforms import drives, posix
from kdeps_test.policy.platforms.folding import fold
from kdeps_test.policy.platforms.interface import Directory, GlobStart, PlatformName, RefusedPath
from kdeps_test.policy.platforms.mounts import Mounts, Placed, on_a_drive
from kdeps_test.policy.platforms.special_files import EXPOSED, protecting_rule
from kdeps_test.policy.platforms.spelling import NameSpelling, git_bash_name, spell, unshifted_name, win32_name

_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty")
_WITH_DRIVE = re.compile(r"/?([A-Za-z]):(?=/|\Z)")  # `C:`, `C:/x`, and the `/C:/x` of a file URL
_WILDCARD = re.compile(r"[*?\[]")
_EXECUTABLE_ENDINGS = (".exe", ".com")


class GitBashNamespace:
    """A word that starts with one slash is in Git Bash's own tree, where drives and mounts lie side by side."""

    platform: PlatformName = "windows"

    def __init__(self, mounts: Mounts) -> None:
        self._mounts = mounts

    def with_slashes(self, text: str) -> str:
        return drives.with_slashes(text)

    def is_absolute(self, text: str) -> bool:
        return text.startswith(("/", "\\")) or drives.starts_with_drive_letter(text)

    def locate(self, text: str, directory: Directory | None) -> tuple[str, ...]:
        word = _with_one_meaning(text)
        if directory is None and not self.is_absolute(word):
            return _distinct([spell(word, win32_name), spell(word, git_bash_name)])
        paths = []
        for placed in self._readings(word, directory):
            paths += [_spelt(placed, win32_name), _spelt(placed, git_bash_name)]
        return _distinct(paths)

    def enter(self, text: str, directory: Directory | None) -> Directory | None:
        with suppress(RefusedPath):  # the word is a path of the command too, and is denied as that
            word = _with_one_meaning(text)
            if placed := _with_drive(word):
                return Directory(drives.clean(_spelt(placed, git_bash_name)))
            if own_path := _in_own_tree(word, directory):
                return self._enter_own(own_path)
        return None

    def glob_start(self, pattern: str, directory: Directory | None) -> GlobStart | None:
        word = _with_one_meaning(pattern)
        if placed := _with_drive(word) or on_a_drive(word):
            return _glob_below(placed)
        if word.startswith("/"):
            return self._glob_under_mount(word)
        if directory is None:
            return None
        if directory.mounted:
            return self._glob_under_mount(f"{directory.mounted}/{word}")
        return _glob_below(Placed(directory.path, word))

    def stored_name(self, name: str) -> str:
        return git_bash_name(name)

    def listed_name(self, stored: str) -> str:
        return unshifted_name(stored)

    def program_name(self, word: str) -> str:
        name = posix.base_name(drives.with_slashes(word))
        stem, ending = name[:-4], name[-4:]
        return stem if stem and ending.lower() in _EXECUTABLE_ENDINGS else name

    def _readings(self, word: str, directory: Directory | None) -> list[Placed]:
        """Where a Windows program finds the word, and where Git Bash does if that may be another place."""
        if placed := _with_drive(word):
            return [placed]
        direct = Placed(directory.path, word) if directory and not word.startswith("/") else on_a_drive(word)
        if direct and ".." not in word.split("/"):
            return [direct]
        readings = [direct] if direct else []
        own_path = _in_own_tree(word, directory)
        if own_path not in _DEVICES:
            readings.append(self._place(own_path))
        return readings

    def _place(self, own_path: str) -> Placed:
        if rule := protecting_rule(fold(own_path)):
            raise RefusedPath(own_path, f"exposes {EXPOSED[rule]}", rule)
        return self._mounts.place(own_path)

    def _enter_own(self, own_path: str) -> Directory:
        path = drives.clean(_spelt(self._place(own_path), git_bash_name))
        return Directory(path) if on_a_drive(own_path) else Directory(path, mounted=own_path)

    def _glob_under_mount(self, own_pattern: str) -> GlobStart | None:
        segments = _segments(own_pattern)
        literals = 0
        while literals < len(segments) and not _WILDCARD.search(segments[literals]):
            literals += 1
        folder = posix.clean("/" + "/".join(segments[:literals]))
        self._place(posix.clean(own_pattern))  # refuses a glob in `/proc`, or with no mount
        if ".." in segments or self._mounts.may_have_one_below(folder):
            return None
        placed = self._mounts.place(folder)
        return GlobStart(placed.folder, _segments(placed.rest) + segments[literals:])


class PowerShellNamespace(GitBashNamespace):
    """As in Git Bash, but a word that starts with one slash is on the current drive: `/c/x` is `C:\\c\\x`."""

    def is_absolute(self, text: str) -> bool:
        word = drives.with_slashes(text)
        return word.startswith("//") or drives.starts_with_drive_letter(word.removeprefix("/"))

    def locate(self, text: str, directory: Directory | None) -> tuple[str, ...]:
        return super().locate(_on_current_drive(text, directory), directory)

    def enter(self, text: str, directory: Directory | None) -> Directory | None:
        with suppress(RefusedPath):
            word = _with_one_meaning(_on_current_drive(text, directory))
            placed = _with_drive(word)
            if directory and not placed:
                placed = Placed(directory.path, word)
            path = _spelt(placed, win32_name) if placed else ""
            if path and not _climbs_above_drive(path):
                return Directory(drives.clean(path))
        return None

    def glob_start(self, pattern: str, directory: Directory | None) -> GlobStart | None:
        return super().glob_start(_on_current_drive(pattern, directory), directory)


def _with_one_meaning(text: str) -> str:
    """The word with slashes. Raises `RefusedPath` if the file that it names depends on more than a directory."""
    word = drives.with_slashes(text)
    if word.startswith("//"):
        raise RefusedPath(text, "is a network or device path")
    if drives.starts_with_drive_letter(word) and not _WITH_DRIVE.match(word):
        raise RefusedPath(text, "has no separator after its drive letter")
    return word


def _with_drive(word: str) -> Placed | None:
    match = _WITH_DRIVE.match(word)
    return Placed(drives.drive_root(match[1]), word[match.end() :]) if match else None


def _in_own_tree(word: str, directory: Directory | None) -> str:
    """The word's cleaned path in Git Bash's tree, where `/c/..` is `/`. It is empty in an unknown directory."""
    if word.startswith("/"):
        return posix.clean(word)
    return posix.clean(f"{directory.mounted or directory.path}/{word}") if directory else ""


def _on_current_drive(text: str, directory: Directory | None) -> str:
    """A word with one leading separator, on the drive of the directory. In an unknown one it becomes relative."""
    word = drives.with_slashes(text)
    if not word.startswith("/") or word.startswith("//") or _WITH_DRIVE.match(word):
        return text
    return f"{directory.path[1]}:{word}" if directory else f".{word}"


def _climbs_above_drive(path: str) -> bool:
    return posix.clean(f".{path[2:]}").partition("/")[0] == ".."


def _glob_below(placed: Placed) -> GlobStart | None:
    segments = _segments(placed.rest)
    return None if ".." in segments else GlobStart(placed.folder, segments)


def _segments(path: str) -> list[str]:
    return [segment for segment in path.split("/") if segment]


def _spelt(placed: Placed, spelling: NameSpelling) -> str:
    return f"{placed.folder}/{spell(placed.rest, spelling)}".rstrip("/")


def _distinct(paths: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(paths))
