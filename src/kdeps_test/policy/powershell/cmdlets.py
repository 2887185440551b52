"""The cmdlets and aliases of cmdlets.toml."""

import re
import tomllib
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import Any

from kdeps_test.frozen import frozen
from kdeps_test.policy.commands.analysis import Access

_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_VERBS = frozenset(verb.lower() for verb in _DATA["verbs"])
_STANDARD_VALUES = ("Filter", "Include", "Exclude", "Credential")

ALSO_PROGRAMS_ON_WINDOWS = frozenset(_DATA["also_programs_on_windows"])
ONLY_PROGRAMS_ON_POSIX = frozenset(_DATA["only_programs_on_posix"])


class Use(Enum):
    """What a command does with a path. A write differs from a read only on drives that hold no files."""

    PRINT = "print"
    LIST = "list"
    READ = "read"
    WRITE = "write"

    @property
    def access(self) -> Access:
        return {Use.PRINT: Access.MENTION, Use.LIST: Access.LIST}.get(self, Access.RECURSIVE)


@frozen
class CmdletParameter:
    """`use` is None for a parameter that is no path."""

    name: str
    aliases: tuple[str, ...]
    is_switch: bool = False
    use: Use | None = None
    takes_wildcards: bool = False


@frozen
class Cmdlet:
    """`parameters` is empty for a cmdlet whose calls are never bound."""

    name: str
    use: Use
    piped_paths: bool = False
    parameters: tuple[CmdletParameter, ...] = ()
    positions: tuple[str, ...] = ()


def find_cmdlet(name: str) -> Cmdlet | None:
    """The cmdlet that a name or an alias stands for. One that is not listed may read any of its words."""
    if listed := _CMDLETS.get(name.lower()):
        return listed
    match = re.fullmatch(r"([A-Za-z]+)-\w+", name)
    if match and match[1].lower() in _VERBS:
        return Cmdlet(name, Use.READ, piped_paths=True)
    return None


def find_parameter(parameters: tuple[CmdletParameter, ...], written: str) -> CmdletParameter | None:
    """The parameter with this name or alias, or else the only one that it abbreviates."""
    written = written.lower()
    abbreviated = []
    for parameter in parameters:
        names = [name.lower() for name in (parameter.name, *parameter.aliases)]
        if written in names:
            return parameter
        if any(name.startswith(written) for name in names):
            abbreviated.append(parameter)
    return abbreviated[0] if len(abbreviated) == 1 else None


def _parameter(entry: str, **traits: Any) -> CmdletParameter:
    name, *aliases = entry.split("|")
    return CmdletParameter(name, tuple(aliases), **traits)


def _parameters(row: dict[str, Any]) -> Iterator[CmdletParameter]:
    if pair := row.get("path_pair"):
        yield _parameter("Path", use=Use(row["use"]), takes_wildcards=pair != "literal")
        yield _parameter("LiteralPath|PSPath|LP", use=Use(row["use"]))
    if pair == "standard":
        yield from map(_parameter, _STANDARD_VALUES)
    for entry, use in row.get("paths", {}).items():
        yield _parameter(entry, use=Use(use))
    yield from map(_parameter, row.get("values", ()))
    for entry in row.get("switches", ()):
        yield _parameter(entry, is_switch=True)


def _cmdlets_by_name() -> dict[str, Cmdlet]:
    cmdlets = {}
    for name, aliases in _DATA["printing"].items():
        for key in (name, *aliases):
            cmdlets[key.lower()] = Cmdlet(name, Use.PRINT)
    for name, row in _DATA["bound"].items():
        cmdlet = Cmdlet(
            name=name,
            use=Use(row["use"]),
            piped_paths=row.get("piped_paths", False),
            parameters=(*_parameters(row), *COMMON_PARAMETERS),
            positions=tuple(row.get("positions", ["Path"])),
        )
        for key in (name, *row.get("aliases", ())):
            cmdlets[key.lower()] = cmdlet
    return cmdlets


COMMON_PARAMETERS = tuple(_parameters(_DATA["common"]))
_CMDLETS = _cmdlets_by_name()
