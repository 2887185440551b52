"""What the name of a command stands for."""

import re

from kdeps_test.frozen import frozen
from kdeps_test.policy.powershell.cmdlets import ALSO_PROGRAMS_ON_WINDOWS, ONLY_PROGRAMS_ON_POSIX, Cmdlet, find_cmdlet
from kdeps_test.policy.powershell.syntax import tree

_MODULE_PREFIX = re.compile(r"\w[\w.-]*\\")


@frozen
class Callee:
    """A cmdlet, a program, or both. `name` is as it was written, without the module of a cmdlet."""

    name: str
    cmdlet: Cmdlet | None
    is_program: bool


def find_callee(call: tree.CommandCall, on_windows: bool) -> Callee | None:
    """What a call runs; None if that is a script block or has a computed name."""
    written = tree.literal_of(call.name)
    if written is None:
        return None
    module = _MODULE_PREFIX.match(written)
    name = written[module.end() :] if module else written
    cmdlet = find_cmdlet(name)
    if not cmdlet or call.operator == "." or (not on_windows and name.lower() in ONLY_PROGRAMS_ON_POSIX):
        return Callee(written, cmdlet=None, is_program=True)
    return Callee(name, cmdlet, is_program=name.lower() in ALSO_PROGRAMS_ON_WINDOWS)
