"""Flags and action inputs in, exit code out."""

from __future__ import annotations

import gc
import sys

from kdeps_test.system.signals import hold_signals

# The parsers recurse, and hold their own limits on depth.
_RECURSION_LIMIT = 20_000
# With Python's default of 700, the collector walks the imported modules and the loaded files over and over.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def main(arguments: list[str] | None = None) -> int:
    """The command line."""
    return _process(sys.argv[1:] if arguments is None else arguments)


def action_main() -> int:
    """The action, whose inputs are in the environment."""
    return _process(None)


def _process(words: list[str] | None) -> int:
    hold_signals()  # before the imports, so that a job that is cancelled at once still gets its reports
    sys.setrecursionlimit(_RECURSION_LIMIT)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    from kdeps_test.cli import commands

    code = commands.action() if words is None else commands.command_line(words)
    gc.freeze()  # spares the interpreter's shutdown a walk through every object
    return code
