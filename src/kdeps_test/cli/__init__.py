"""Flags and action inputs in, exit code out."""

from __future__ import annotations

import gc
import sys

from kdeps_test.system.signals import handlers_restored, hold_signals, ignore_signals

# The parsers recurse, and hold their own limits on depth.
_RECURSION_LIMIT = 20_000
# With Python's default of 700, the collector walks the imported modules and the loaded files over and over.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def main(arguments: list[str] | None = None) -> int:
    """The command line. Given the arguments, it leaves the process as it found it, so it can be called again."""
    if arguments is None:
        return _as_whole_process(sys.argv[1:])
    recursion_limit = sys.getrecursionlimit()
    try:
        with handlers_restored():
            return _run(arguments)
    finally:
        sys.setrecursionlimit(recursion_limit)


def action_main() -> int:
    """The action, whose inputs are in the environment."""
    return _as_whole_process(None)


def _as_whole_process(words: list[str] | None) -> int:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    code = _run(words)
    ignore_signals()
    gc.freeze()  # spares the interpreter's shutdown a walk through every object
    return code


def _run(words: list[str] | None) -> int:
    hold_signals()
    sys.setrecursionlimit(_RECURSION_LIMIT)
    # Only now, so that a job that is cancelled at once still gets its reports.
    from kdeps_test.cli import commands  # noqa: PLC0415

    return commands.action() if words is None else commands.command_line(words)
