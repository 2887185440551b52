"""`policy explain`: `cyberboar explain`, the decision on one action and the reason for it."""

from __future__ import annotations

import os

from kdeps_test.cli.flags import Command, Flag, UsageError, parse
from kdeps_test.errors import InputError
from kdeps_test.policy import explain
from kdeps_test.policy.engine.decisions import DEADLINE, EXPLAIN_SECONDS, INTERNAL, INVALID_ACTION, Engine
from kdeps_test.policy.engine.inspector import Inspector
from kdeps_test.policy.engine.paths import clean
from kdeps_test.policy.filesystem import Disk
from kdeps_test.policy.loading.cases import SHELLS
from kdeps_test.policy.loading.policies import load_policy
from kdeps_test.policy.loading.settings import working_directory
from kdeps_test.policy.model import ACTION_KINDS, Action, Verdict
from kdeps_test.policy.outcomes import NO_POWERSHELL, NO_WINDOWS, USE_CYBERBOAR, cause
from kdeps_test.report.terminal import Console, one_line
from kdeps_test.secrets.masks import Masks

COMMAND = Command(
    "cyberboar explain --policy FILE (--command LINE | --read PATH | --write PATH | --list PATH | --mcp CALL)",
    "Show how a policy decides one action, and why.",
    (
        Flag("policy", "FILE", "the policy (default: $CYBERBOAR_POLICY)"),
        Flag("command", "LINE", "a shell command; it is analysed, never run"),
        Flag("read", "PATH", "a file or folder to read"),
        Flag("write", "PATH", "a file or folder to write"),
        Flag("list", "PATH", "a folder to list"),
        Flag("mcp", "CALL", "an MCP call, as server/tool"),
        Flag("shell", "NAME", "the command's shell: bash (powershell is not supported)"),
        Flag("cwd", "DIR", "where the action happens (default: here)"),
        Flag("workspace", "DIR", "what relative patterns hang from (default: --cwd)"),
        Flag("home", "DIR", "the home folder (default: $HOME)"),
        Flag("platform", "NAME", "empty for POSIX (windows is not supported)"),
        Flag("json", "", "print one JSON object"),
        Flag("verbose", "", "also list the commands, inline code and paths that a command holds", "v"),
    ),
    cyberboar_style=True,
)


def main(arguments: list[str], console: Console) -> int:
    parsed = parse(COMMAND, arguments)
    flags = {"policy": os.environ.get("CYBERBOAR_POLICY", ""), "home": os.environ.get("HOME", "")} | parsed.values
    if fault := _usage_fault(flags, parsed.words):
        raise UsageError(f"explain: {fault}")
    try:
        engine = Engine(load_policy(flags["policy"]), Inspector(Disk()))
        _refuse_unsupported(flags)
    except InputError as error:
        console.err.line(one_line(f"explain: {error.message}"))
        console.err.line(one_line(f"  {error.location}: {error.help}" if error.location else f"  {error.help}"))
        return 1
    action = _action(flags)
    verdict = engine.decide(action, EXPLAIN_SECONDS)
    if platform := flags.get("platform"):
        verdict = Verdict("deny", INVALID_ACTION, f"the action is {INVALID_ACTION}: there is no platform {platform}")
    _show(engine, action, verdict, parsed.switch("json"), parsed.switch("verbose"), console)
    return 0


def _usage_fault(flags: dict[str, str], words: list[str]) -> str | None:
    if words:
        return "a word stands outside the flags; put a command in quotes after --command"
    if not flags["policy"]:
        return "no policy; give --policy, or set CYBERBOAR_POLICY"
    if sum(bool(flags.get(kind)) for kind in ACTION_KINDS) != 1:
        return "give exactly one of --command, --read, --write, --list and --mcp"
    if flags.get("shell") and not flags.get("command"):
        return "--shell is only for --command"
    if flags.get("shell") and flags["shell"] not in SHELLS:
        return f'--shell is "{flags["shell"]}", which is neither bash nor powershell'
    return None


def _refuse_unsupported(flags: dict[str, str]) -> None:
    if flags.get("shell") == "powershell":
        raise InputError(NO_POWERSHELL, help=USE_CYBERBOAR)
    if flags.get("platform") == "windows":
        raise InputError(NO_WINDOWS, help=USE_CYBERBOAR)


def _action(flags: dict[str, str]) -> Action:
    def absolute(name: str) -> str:
        return clean(os.path.join(working_directory(), flags.get(name, "")))

    kind = next(kind for kind in ACTION_KINDS if flags.get(kind))
    workspace = absolute("workspace" if flags.get("workspace") else "cwd")
    return Action(kind, flags[kind], absolute("cwd"), flags["home"], workspace)


def _show(engine: Engine, action: Action, verdict: Verdict, as_json: bool, verbose: bool, console: Console) -> None:
    analysable = action.kind == "command" and verdict.rule not in (DEADLINE, INTERNAL)
    analysis = engine.inspector.analysis(action) if verbose and analysable else None
    unmasked = [verdict.reason, *(explain.details(analysis, str) if analysis else ())]
    masks = Masks({})
    for text in engine.inspector.texts_to_mask(action, "\n".join(unmasked)):
        masks.add(text)
    verdict = verdict._replace(reason=masks.mask(verdict.reason))
    if as_json:
        console.out.command(explain.as_json(verdict))
    else:
        console.out.line("\n".join(map(one_line, explain.as_text(verdict))))
        if (origin := cause(engine.policy, verdict)) and origin.location:
            console.out.line(("dim", one_line(f"  {origin.location}: {origin.message}")))
    if analysis:
        lines = ["", *explain.details(analysis, masks.mask)]
        (console.err if as_json else console.out).line("\n".join(map(one_line, lines)))
