"""What the engine and the shells ask of a platform."""

from __future__ import annotations

from typing import Literal, NamedTuple, Protocol

PlatformName = Literal["posix", "windows"]
ShellName = Literal["bash", "powershell"]

SHELLS: tuple[ShellName, ...] = ("bash", "powershell")
WINDOWS_PATH = "builtin.windowsPath"


class InvalidPlace(ValueError):
    """A text cannot be a cwd, home or workspace. The message goes on from "which"."""


class RefusedPath(Exception):
    """A path that is denied under any policy, by the rule with this id. The message is the reason."""

    def __init__(self, path: str, fault: str, rule: str = WINDOWS_PATH) -> None:
        super().__init__(f"{path} {fault}; no policy can override {rule}")
        self.fault = fault
        self.rule = rule


class Directory(NamedTuple):
    """A shell's working directory.

    `physical` is a second reading, for when `..` has left a symlink and the kernel may disagree with the shell.
    `mounted` is Git Bash's own name for it, such as `/tmp`, if it was entered through a mount.
    """

    path: str
    physical: str = ""
    mounted: str = ""


class GlobStart(NamedTuple):
    """The folder in which a glob's expansion starts (empty for the root), and the segments to match from there."""

    folder: str
    segments: list[str]


class Namespace(Protocol):
    """How the words of one shell name files on one platform. A directory of None is an unknown one."""

    platform: PlatformName

    def with_slashes(self, text: str) -> str:
        """The text with `/` for each separator."""

    def is_absolute(self, text: str) -> bool:
        """Whether the text names the same file in every directory."""

    def locate(self, text: str, directory: Directory | None) -> tuple[str, ...]:
        """Each path that a literal word may name, not cleaned. Raises `RefusedPath`.

        They are relative if they depend on an unknown directory. There are none for a device that is no file.
        """

    def enter(self, text: str, directory: Directory | None) -> Directory | None:
        """The directory that a change to this one leads to."""

    def glob_start(self, pattern: str, directory: Directory | None) -> GlobStart | None:
        """Where to expand a glob, or None if its matches cannot be told. Raises `RefusedPath`."""

    def stored_name(self, name: str) -> str:
        """The name on disk of what a literal segment of a glob names."""

    def listed_name(self, stored: str) -> str:
        """The name by which a glob sees an entry of a folder."""

    def program_name(self, word: str) -> str:
        """The name under which rules and the tables of programs know the first word of a command."""


class Platform(Protocol):
    """How one kind of operating system spells paths."""

    name: PlatformName

    def canonical(self, place: str) -> str:
        """The canonical form of a cwd, home or workspace. Raises `InvalidPlace`."""

    def named_path(self, text: str, cwd: str, home: str) -> str:
        """The path of a read, write or list, not cleaned, given canonical places. Raises `RefusedPath`."""

    def clean(self, path: str) -> str:
        """The path without `.`, `..` and repeated slashes."""

    def parent(self, path: str) -> str:
        """The folder that holds a cleaned path. A root is its own parent."""

    def display(self, path: str) -> str:
        """A canonical path as the platform's users write it."""

    def namespace(self, shell: ShellName) -> Namespace:
        """How that shell's words name files here."""
