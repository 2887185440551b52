"""Find an action whose verdict would say nothing: one that mixes Windows and POSIX, or whose backslashes YAML took."""

from __future__ import annotations

import re
from typing import NamedTuple

from kdeps_test.policy.commands.analysis import Analysis
from kdeps_test.policy.engine.inspector import Inspector
from kdeps_test.policy.model import Action, Verdict
from kdeps_test.policy.platforms.drives import has_drive, starts_with_drive_letter

# A word, or its part after `=` and the like, that starts with a drive. Of the small letters only the usual two count,
# because `h:/tmp` is more often a host, and `s:/a:/b:` a script of sed.
_DRIVE_IN_WORD = re.compile(r"""(?:^|[=@:]|[<>] ?)['"]?[A-Zcd]:[\\/]""")
_DRIVE_IN_LINE = re.compile(r"[A-Zcd]:[\\/]")
_YAML_ESCAPE = re.compile(r"[\x00-\x1f\x85\u2028\u2029]")  # what `\t`, `\n`, `\L` and the like stand for
_FILE_KINDS = ("read", "write", "list")
_GIVE_DRIVES = "to judge it as on Windows, give cwd, home and workspace as drive paths, such as C:\\Users\\kim"
_PIN = "if it is meant for another machine, pin the case to its rule"


class Mistake(NamedTuple):
    message: str
    help: str


def mixed_places(action: Action) -> Mistake | None:
    """The mistake in an action of which some places start with a drive, and some do not."""
    if action.kind == "mcp" or action.platform == "windows":
        return None
    places = action.places.by_name()
    on_drives = [name for name, path in places.items() if has_drive(path)]
    others = [name for name in places if name not in on_drives]
    if not on_drives or not others:
        return None
    message = (
        f"the case mixes Windows and POSIX paths: {on_drives[0]} is {places[on_drives[0]]}, "
        f"but {others[0]} is {places[others[0]] or 'not set'}"
    )
    return Mistake(message, "give all of cwd, home and workspace as drive paths for Windows, or none of them")


def stray_windows_path(action: Action, verdict: Verdict, inspector: Inspector) -> Mistake | None:
    """The mistake in a POSIX action that names a Windows path, which was then judged as an odd file name."""
    if action.kind == "mcp" or action.platform == "windows" or verdict.origin == "error":
        return None
    if action.kind != "command":
        is_stray = has_drive(action.text) or action.text.startswith("\\\\")
        return Mistake(_stray_message(action.text), _GIVE_DRIVES) if is_stray else None
    if _is_denied_whatever_its_paths(verdict) or not _DRIVE_IN_LINE.search(action.text):
        return None
    analysis = inspector.analysis(action)
    assert isinstance(analysis, Analysis)  # a refusal is a verdict whose origin is an error
    for reference in analysis.references:
        if _DRIVE_IN_WORD.search(reference.source):
            return Mistake(_stray_message(reference.source), f"{_GIVE_DRIVES}; {_PIN}")
    return None


def escaped_backslash(action: Action) -> Mistake | None:
    """The mistake in a Windows path that YAML has changed: in double quotes, `C:\\temp` holds a tab."""
    paths = list(action.places.by_name().values()) if action.platform == "windows" else []
    if action.kind in _FILE_KINDS and (action.platform == "windows" or starts_with_drive_letter(action.text)):
        paths.append(action.text)
    for path in paths:
        if escaped := _YAML_ESCAPE.search(path):
            message = f"a Windows path holds U+{ord(escaped[0]):04X}, because YAML took a backslash for an escape"
            return Mistake(message, "put the path in single quotes, or pin the case to its rule")
    return None


def _is_denied_whatever_its_paths(verdict: Verdict) -> bool:
    category = verdict.matched.category if verdict.matched else verdict.uncovered
    return verdict.decision == "deny" and (category == "commands" or verdict.origin in ("interpreters", "secrets"))


def _stray_message(path: str) -> str:
    return (
        f"{path} is a Windows path, but the case's cwd, "
        "home and workspace are POSIX paths, so it is read as a file name"
    )
