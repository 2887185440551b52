"""Linux and macOS, where a path is its own canonical form."""

from __future__ import annotations

import posixpath

from kdeps_test.policy.platforms.interface import Directory, GlobStart, InvalidPlace, Namespace, PlatformName, ShellName


def clean(path: str) -> str:
    """The path without `.`, `..` and repeated slashes. POSIX lets two leading slashes stand, and Go does not."""
    cleaned = posixpath.normpath(path)
    return cleaned[1:] if cleaned.startswith("//") else cleaned


def base_name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2] or path[:1]


class Posix:
    name: PlatformName = "posix"

    def canonical(self, place: str) -> str:
        if not place.startswith("/"):
            raise InvalidPlace("is not an absolute POSIX path")
        return place

    def named_path(self, text: str, cwd: str, home: str) -> str:
        return home + text[1:] if text.startswith("~") else posixpath.join(cwd, text)

    def clean(self, path: str) -> str:
        return clean(path)

    def parent(self, path: str) -> str:
        return path.rpartition("/")[0] or "/"

    def display(self, path: str) -> str:
        return path

    def namespace(self, shell: ShellName) -> Namespace:
        return _NAMESPACE


class PosixNamespace:
    """Every shell names files as the kernel does."""

    platform: PlatformName = "posix"

    def with_slashes(self, text: str) -> str:
        return text

    def is_absolute(self, text: str) -> bool:
        return text.startswith("/")

    def locate(self, text: str, directory: Directory | None) -> tuple[str, ...]:
        if text.startswith("/") or directory is None:
            return (text,)
        if directory.physical:
            return (f"{directory.path}/{text}", f"{directory.physical}/{text}")
        return (f"{directory.path}/{text}",)

    def enter(self, text: str, directory: Directory | None) -> Directory | None:
        if text.startswith("/"):
            return Directory(text)
        if directory is None:
            return None
        return Directory(f"{directory.path}/{text}", directory.physical and f"{directory.physical}/{text}")

    def glob_start(self, pattern: str, directory: Directory | None) -> GlobStart | None:
        segments = [segment for segment in pattern.split("/") if segment]
        if pattern.startswith("/"):
            return GlobStart("", segments)
        if directory is None or directory.physical:
            return None
        return GlobStart(directory.path, segments)

    def stored_name(self, name: str) -> str:
        return name

    def listed_name(self, stored: str) -> str:
        return stored

    def program_name(self, word: str) -> str:
        return base_name(word) if "/" in word else word


_NAMESPACE = PosixNamespace()
