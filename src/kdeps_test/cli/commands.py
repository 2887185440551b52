"""Which command the words name. Its module is imported only when it is called."""

from __future__ import annotations

from importlib import import_module
from itertools import dropwhile

from kdeps_test import __version__
from kdeps_test.cli.flags import HelpWanted, UsageError
from kdeps_test.errors import crash
from kdeps_test.report.terminal import Console, standard_console
from kdeps_test.system.signals import Cancelled, cancel_on_signals

_ALIASES = {"kdeps": "workflow", "cyberboar": "policy"}
_COMMANDS = {
    "run": ("run:main", "Find every suite, run it and report: the main job"),
    "workflow test": ("workflow_test:main", "Run one workflow's cases, as `kdeps test` does"),
    "workflow validate": ("workflow:validate", "Check a workflow, and warn about known traps"),
    "workflow serve": ("workflow:serve", "Serve a workflow on loopback, for curl"),
    "policy test": ("policy_test:main", "Run one policy's cases, as `cyberboar test` does"),
    "policy check": ("policy_check:main", "Check and lint policies"),
    "policy explain": ("policy_explain:main", "Say how a policy decides one action"),
    "policy diff": ("policy_diff:main", "List the actions that two policies decide differently"),
    "policy mutate": ("policy_test:mutate", "List the rules whose loss no case notices"),
    "init": ("init:main", "Write starter cases and a GitHub workflow"),
    "schema": ("schema:main", "Print a JSON Schema, for an editor"),
    "merge": ("merge:main", "Join the JSON reports of shards"),
}
# These take signals from the moment that they know where their reports go.
_REPORTING = ("run", "workflow test", "policy test", "policy mutate", "merge")


def command_line(words: list[str]) -> int:
    console = standard_console()
    first = _ALIASES.get(words[0], words[0]) if words else ""
    group = first if first in _ALIASES.values() else ""
    words = words[bool(group) :]
    if group == "workflow":  # kdeps takes these before its command too
        words = list(dropwhile(lambda word: word in ("--debug", "--verbose"), words))
    word, *rest = words or [""]
    if (name := f"{group} {word}".strip()) in _COMMANDS and " " not in word:
        return _call(_COMMANDS[name][0], rest, console, reporting=name in _REPORTING)
    if word in ("help", "-h", "--help"):
        console.out.line(_usage(group))
        return 0
    if word in ("version", "--version"):
        console.out.line(_version(group))
        return 0
    console.err.line(f'unknown command "{name}"\n' if word else "", _usage(group))
    return 2


def action() -> int:
    return _call("action:main", [], standard_console(), reporting=True)


def _call(target: str, arguments: list[str], console: Console, reporting: bool) -> int:
    module_name, _, function = target.partition(":")
    try:
        if not reporting:
            cancel_on_signals()
        module = import_module(f"kdeps_test.cli.{module_name}")
        return int(getattr(module, function)(arguments, console))
    except HelpWanted as wanted:
        (console.err if wanted.command.cyberboar_style else console.out).line(wanted.command.help())
        return 0
    except UsageError as error:
        console.err.line(str(error))
        return 2
    except Cancelled:
        console.err.line("error: cancelled")
        return 1
    except Exception as error:
        fault = crash(error)
        console.err.line(f"error: {fault.message}\n  help: {fault.help}")
        return 1


def _usage(group: str) -> str:
    rows = [f"  {name:18} {summary}" for name, (_, summary) in _COMMANDS.items() if name.startswith(group)]
    ending = "`kdeps` and `cyberboar` stand for `workflow` and `policy`. Every command takes --help."
    return "\n".join(["usage: kdeps-test COMMAND [ARGUMENTS]", "", *rows, "", ending])


def _version(group: str) -> str:
    if group == "policy":
        from kdeps_test.policy.model import FOLLOWED_VERSION

        return f"cyberboar {FOLLOWED_VERSION} (policy cyberboar.dev/v1)"
    return f"kdeps-test {__version__}"
