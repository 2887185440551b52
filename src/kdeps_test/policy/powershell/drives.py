"""Paths as cmdlets, redirections and variables read them: on one of PowerShell's drives, which may hold no files."""

import re
from enum import Enum, auto

from kdeps_test.frozen import frozen
from kdeps_test.policy.commands.analysis import ANY_WORD, Kind, Reference, Word
from kdeps_test.policy.platforms.drives import starts_with_drive_letter
from kdeps_test.policy.platforms.interface import RefusedPath
from kdeps_test.policy.powershell.cmdlets import Use
from kdeps_test.policy.powershell.scope import Scope
from kdeps_test.policy.powershell.wildcards import is_wildcard_pattern

_FILE_SYSTEM = re.compile(r"(?:Microsoft\.PowerShell\.Core\\)?FileSystem::", re.IGNORECASE)
_NAMED_DRIVE = re.compile(r"([^/\\:]{2,}):[/\\]*")
_SCOPES = ("global", "local", "private", "script", "workflow")


class Drive(Enum):
    FILES = auto()
    ENVIRONMENT = auto()
    VARIABLES = auto()
    COMMANDS = auto()  # functions and aliases
    TEMPORARY = auto()
    MAPPED = auto()  # a letter that the line may have given another root
    UNKNOWN = auto()


_NAMED_DRIVES = {
    "env": Drive.ENVIRONMENT,
    "variable": Drive.VARIABLES,
    "function": Drive.COMMANDS,
    "alias": Drive.COMMANDS,
    "temp": Drive.TEMPORARY,
}


@frozen
class DrivePath:
    """`path` is all of a path on `Drive.FILES`, and on any other drive what follows the drive's name."""

    drive: Drive
    path: str


def find_drive(text: str, scope: Scope) -> DrivePath:
    provider = _FILE_SYSTEM.match(text)
    path = text[provider.end() :] if provider else text
    if "::" in path:
        return DrivePath(Drive.UNKNOWN, path)
    if named := _NAMED_DRIVE.match(path):
        drive = Drive.UNKNOWN if provider else _NAMED_DRIVES.get(named[1].lower(), Drive.UNKNOWN)
        return DrivePath(drive, path[named.end() :])
    if scope.definitions.has_new_drive and starts_with_drive_letter(path):
        return DrivePath(Drive.MAPPED, path[2:].lstrip("/\\"))
    return DrivePath(Drive.FILES, path)


def use_path(word: Word, use: Use, scope: Scope, takes_wildcards: bool = False) -> None:
    """Record what follows from using a word as a path."""
    finder, access, source = scope.finder(), use.access, word.source
    if word.kind not in (Kind.FIXED, Kind.GLOB):
        scope.add_references(finder.word(word, access))
        return
    found = find_drive(word.text, scope)
    if found.drive is Drive.FILES:
        expands = word.kind is Kind.GLOB or (takes_wildcards and is_wildcard_pattern(found.path))
        for path in filter(None, (scope.under_home(found.path), found.path)):
            scope.add_references(_file_references(path, use, source, scope, expands))
    elif found.drive is Drive.UNKNOWN:
        refusal = RefusedPath(word.text, "names a provider, a drive or a stream that cannot be followed")
        scope.add_references([finder.refused(refusal, access, source)])
    elif found.drive is Drive.MAPPED:
        scope.add_references([finder.tail(found.path, access, source)])
    elif found.drive is Drive.TEMPORARY:
        use_unknown_path(use, source, scope)
    elif use is Use.WRITE:
        _write_item(found, ANY_WORD, source, scope)


def use_unknown_path(use: Use, source: str, scope: Scope) -> None:
    scope.add_references([scope.finder().unresolved(ANY_WORD._replace(source=source), use.access)])


def _file_references(path: str, use: Use, source: str, scope: Scope, expands: bool) -> list[Reference]:
    finder = scope.finder()
    matches = finder.glob(Word(Kind.GLOB, path, source), use.access) if expands else None
    return [finder.path(path, use.access, source)] if matches is None else matches


def _write_item(item: DrivePath, value: Word, source: str, scope: Scope) -> None:
    """Record a write to a drive that holds no files."""
    if item.drive is Drive.ENVIRONMENT:
        scope.set_environment(item.path, value, source)
    elif item.drive is Drive.COMMANDS:
        scope.definitions.may_alias_any_name = True
        scope.add_hidden_code("a write to a function or an alias", source)


def use_variable(name: str, source: str, scope: Scope, assigned: Word | None = None) -> None:
    """Record the reading or assigning of a variable, whose qualifier may name a drive, as in `${C:\\x}`."""
    qualifier, colon, rest = name.partition(":")
    if not (qualifier and colon) or qualifier.lower() in _SCOPES:
        return
    use = Use.WRITE if assigned else Use.READ
    drive = _NAMED_DRIVES.get(qualifier.lower(), Drive.UNKNOWN)
    if len(qualifier) == 1:
        use_path(Word(Kind.FIXED, name, source), use, scope)
    elif drive in (Drive.UNKNOWN, Drive.TEMPORARY):
        use_unknown_path(use, source, scope)
    elif assigned:
        _write_item(DrivePath(drive, rest.lstrip("/\\")), assigned, source, scope)
