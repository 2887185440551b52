"""The shells whose command lines can be analysed."""

from __future__ import annotations

from functools import cache

from kdeps_test.policy.commands.shell import Shell
from kdeps_test.policy.platforms.interface import ShellName


@cache
def shell_named(name: ShellName) -> Shell:
    # A shell's parser and tables take long to import, and many runs need only one shell, or none.
    if name == "powershell":
        from kdeps_test.policy.powershell.analyser import PowerShell  # noqa: PLC0415 - as above

        return PowerShell()
    from kdeps_test.policy.bash.analyser import Bash  # noqa: PLC0415 - as above

    return Bash()
