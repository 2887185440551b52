"""All known programs, by folded name."""

import re

from kdeps_test.policy.commands.programs import (
    containers,
    git,
    interpreters,
    packages,
    runners,
    shells,
    ssh,
    text_tools,
    tools,
    windows_shells,
    wrappers,
)
from kdeps_test.policy.commands.programs.invocation import Handler, Invocation

_DYNAMIC_LOADER = r"ld(?:-(?:linux|musl)[a-z0-9_-]*)?\.so(?:\.[0-9]+)*"


def _bun(call: Invocation) -> None:
    packages.BUN(call)
    interpreters.PROGRAMS["bun"](call)


_FAMILIES = (containers, git, interpreters, packages, runners, shells, ssh, text_tools, tools, windows_shells, wrappers)
_PROGRAMS: dict[str, Handler] = {name: handler for family in _FAMILIES for name, handler in family.PROGRAMS.items()}
_PROGRAMS["bun"] = _bun


def find_handler(name: str) -> Handler | None:
    if name in _PROGRAMS:
        return _PROGRAMS[name]
    unversioned = name.rstrip("0123456789.")
    if unversioned in interpreters.VERSIONED:
        return _PROGRAMS[unversioned]
    return runners.DYNAMIC_LOADER if name.startswith("ld") and re.fullmatch(_DYNAMIC_LOADER, name) else None
