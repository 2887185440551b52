"""Which command the words name. A command's module is imported only when it is called, for a quick start."""

from __future__ import annotations

import os
from collections.abc import Callable

from kdeps_test import __version__
from kdeps_test.cli.flags import HelpWanted, UsageError
from kdeps_test.errors import crash
from kdeps_test.report.terminal import Console, standard_console
from kdeps_test.secrets.known import Secrets
from kdeps_test.system.debugging import tracebacks_shown
from kdeps_test.system.signals import Cancelled, cancel_on_signals
from kdeps_test.typos import likely_meant

Main = Callable[[list[str], Console], int]

_ALIASES = {"kdeps": "workflow", "cyberboar": "policy"}
_KDEPS_GLOBAL_FLAGS = ("--debug", "--verbose")
_SUMMARIES = {
    "run": "Find every suite, run it and report the results",
    "workflow test": "Run one workflow's cases, as `kdeps test` does",
    "workflow validate": "Check a workflow, and warn about known traps",
    "workflow serve": "Serve a workflow on loopback, for curl",
    "policy test": "Run one policy's cases, as `cyberboar test` does",
    "policy check": "Check and lint policies",
    "policy explain": "Say how a policy decides one action",
    "policy diff": "Say what each edit of a policy loosens or tightens",
    "policy mutate": "List the rules whose loss no case notices",
    "init": "Write starter cases and a GitHub workflow",
    "schema": "Print a JSON Schema, for an editor",
    "merge": "Join the JSON reports of shards",
}
# These take signals from the moment that they know where their reports go.
_REPORTING = ("run", "workflow test", "policy test", "policy mutate", "merge", "action")


def _load(name: str) -> Main:
    """Import one command."""
    match name:
        case "run":
            from kdeps_test.cli import run

            return run.main
        case "workflow test":
            from kdeps_test.cli import workflow_test

            return workflow_test.main
        case "workflow validate":
            from kdeps_test.cli import workflow

            return workflow.validate
        case "workflow serve":
            from kdeps_test.cli import workflow

            return workflow.serve
        case _ if name.startswith("policy "):
            return _load_policy_command(name)
        case "init":
            from kdeps_test.cli import init

            return init.main
        case "schema":
            from kdeps_test.cli import schema

            return schema.main
        case "merge":
            from kdeps_test.cli import merge

            return merge.main
        case _:
            from kdeps_test.cli import action as action_inputs

            return action_inputs.main


def _load_policy_command(name: str) -> Main:
    match name:
        case "policy test":
            from kdeps_test.cli import policy_test

            return policy_test.main
        case "policy check":
            from kdeps_test.cli import policy_check

            return policy_check.main
        case "policy explain":
            from kdeps_test.cli import policy_explain

            return policy_explain.main
        case "policy diff":
            from kdeps_test.cli import policy_diff

            return policy_diff.main
        case _:
            from kdeps_test.cli import policy_test

            return policy_test.mutate


def command_line(words: list[str]) -> int:
    console = standard_console()
    remaining, group, leading_flags = list(words), "", []
    if remaining and remaining[0] in (*_ALIASES, *_ALIASES.values()):
        first = remaining.pop(0)
        group = _ALIASES.get(first, first)
    while group == "workflow" and remaining and remaining[0] in _KDEPS_GLOBAL_FLAGS:
        leading_flags.append(remaining.pop(0))
    word = remaining.pop(0) if remaining else ""
    name = f"{group} {word}".strip()
    if name in _SUMMARIES and " " not in word:
        return _call(name, leading_flags + remaining, console)
    if word in ("help", "-h", "--help"):
        console.out.line(_usage(group))
        return 0
    if word in ("version", "--version"):
        console.out.line(_version(group))
        return 0
    console.err.line(_unknown(name) if word else "", _usage(group))
    return 2


def action() -> int:
    return _call("action", [], standard_console())


def _call(name: str, arguments: list[str], console: Console) -> int:
    """Commands that load a workflow tell of their own crashes, since only they know its secrets."""

    def complain(text: str) -> None:
        console.err.line(Secrets.of_environment(os.environ).remove(text))

    try:
        if name not in _REPORTING:
            cancel_on_signals()
        return _load(name)(arguments, console)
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
        with tracebacks_shown("--debug" in arguments or "-debug" in arguments, complain):
            fault = crash(error)
        complain(f"error: {fault.message}\n  help: {fault.help}")
        return 1


def _unknown(name: str) -> str:
    meant = [command for command in _SUMMARIES if command.endswith(f" {name}")]  # its first word was left out
    slip = likely_meant(name, [*_SUMMARIES, *_ALIASES.values()])
    if not meant and slip and slip != name:
        meant = [slip]
    choices = " or ".join(f"`{command}`" for command in meant)
    advice = f"; did you mean {choices}?" if choices else ""
    return f'unknown command "{name}"{advice}\n'


def _usage(group: str) -> str:
    rows = [f"  {name:18} {summary}" for name, summary in _SUMMARIES.items() if name.startswith(group)]
    ending = (
        "Every command takes --help and --debug. `kdeps-test --version` prints the version.\n"
        "You may write `kdeps` for `workflow`, and `cyberboar` for `policy`."
    )
    return "\n".join(["usage: kdeps-test COMMAND [ARGUMENTS]", "", *rows, "", ending])


def _version(group: str) -> str:
    if group == "policy":
        from kdeps_test.policy.model import FOLLOWED_VERSION  # no other command here needs the policy side

        return f"cyberboar {FOLLOWED_VERSION} (policy cyberboar.dev/v1)"
    return f"kdeps-test {__version__}"
