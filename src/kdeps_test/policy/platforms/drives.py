"""Windows paths as text: drive letters, the names that Windows refuses, and the canonical form."""

from __future__ import annotations

from kdeps_test.policy.platforms import posix
from kdeps_test.policy.platforms.interface import RefusedPath

FORBIDDEN_CHARACTERS = frozenset('"*:<>?|' + "".join(map(chr, range(0x20))))

_PORTS = {f"{port}{number}" for port in ("COM", "LPT") for number in "0123456789¹²³"}
_DEVICES = {"CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"} | _PORTS


def is_drive_letter(text: str) -> bool:
    return len(text) == 1 and text.isascii() and text.isalpha()


def starts_with_drive_letter(text: str) -> bool:
    """Whether the text starts like `C:`, whatever follows."""
    return text[1:2] == ":" and is_drive_letter(text[0])


def has_drive(text: str) -> bool:
    """Whether the text starts like `C:\\` or `C:/`."""
    return starts_with_drive_letter(text) and text[2:3] in ("/", "\\")


def with_slashes(text: str) -> str:
    return text.replace("\\", "/")


def drive_root(letter: str) -> str:
    return f"/{letter.lower()}"


def clean(path: str) -> str:
    """The canonical path without `.`, `..` and repeated slashes. `..` stops at the root of the drive."""
    return path[:2] + posix.clean(f"/{path[2:]}").rstrip("/")


def display(path: str) -> str:
    """A canonical path as `C:\\x`. A relative one only gets backslashes."""
    if path.startswith("/") and is_drive_letter(path.split("/")[1]):
        path = f"{path[1].upper()}:{path[2:] or '/'}"
    return path.replace("/", "\\")


def read_path(text: str) -> str:
    """The canonical form of a path that a program hands to Windows, not cleaned. A relative one stays relative.

    Raises `RefusedPath` for each kind of path that may reach a file without spelling its name.
    """
    slashed = with_slashes(text)
    shown = text.replace("/", "\\")
    if slashed.startswith("//"):
        raise RefusedPath(shown, "is a network or device path")
    if slashed.startswith("/"):
        raise RefusedPath(shown, "names no drive")
    if has_drive(text):
        return "/".join([drive_root(text[0]), *_names(slashed[3:], shown)])
    if starts_with_drive_letter(text):
        raise RefusedPath(shown, "has no separator after its drive letter")
    return "/".join(_names(slashed, shown))


def _names(path: str, shown: str) -> list[str]:
    return [_trimmed_name(name, shown) for name in path.split("/") if name]


def _trimmed_name(name: str, shown: str) -> str:
    """The name without the trailing dots and spaces that Windows drops."""
    if name in (".", ".."):
        return name
    if ":" in name:
        raise RefusedPath(shown, "has a colon, which names a stream of a file")
    trimmed = name.rstrip(". ")
    if not trimmed:
        raise RefusedPath(shown, "has a name of nothing but dots and spaces")
    if name.partition(".")[0].rstrip(" ").upper() in _DEVICES:
        raise RefusedPath(shown, "has the name of a device")
    return trimmed
