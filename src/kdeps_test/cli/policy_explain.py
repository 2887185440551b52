"""`policy explain`: `cyberboar explain`, the decision on one action and the reason for it."""

from __future__ import annotations

import ntpath
import os
import posixpath
from pathlib import Path

from kdeps_test.cli.flags import Command, Flag, UsageError, parse
from kdeps_test.config.settings import Settings
from kdeps_test.discovery.policy_entries import entries_for
from kdeps_test.errors import InputError
from kdeps_test.policy.cases import explain
from kdeps_test.policy.cases.mixing import Mistake, mixed_places, stray_windows_path
from kdeps_test.policy.cases.outcomes import cause
from kdeps_test.policy.engine.decisions import EXPLAIN_SECONDS, UNJUDGED, Engine, invalid_action
from kdeps_test.policy.loading.policies import load_policy
from kdeps_test.policy.loading.settings import SuiteSettings, process_places, read_settings
from kdeps_test.policy.model import ACTION_KINDS, Action, Places, Verdict
from kdeps_test.policy.platforms import posix
from kdeps_test.policy.platforms.drives import has_drive
from kdeps_test.policy.platforms.interface import SHELLS, ShellName
from kdeps_test.report.terminal import Console, one_line
from kdeps_test.secrets.known import Secrets
from kdeps_test.system.git import find_root
from kdeps_test.system.paths import absolute, relative_name, within

_GIVE_DRIVES = "for Windows, give both --cwd and --home as drive paths, such as --home 'C:\\Users\\kim'"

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
        Flag("shell", "NAME", "the command's shell: bash (default) or powershell"),
        Flag("cwd", "DIR", "where the action happens (default: here)"),
        Flag("workspace", "DIR", "the folder that relative patterns start in (default: --cwd)"),
        Flag("home", "DIR", "the home folder (default: $HOME)"),
        Flag("platform", "NAME", "windows (default: windows if cwd, home and workspace start with a drive)"),
        Flag("settings", "FILE", "the settings, for their places, files and mounts (default: kdeps-test.yaml)"),
        Flag("cases", "FILE", "the cases file whose settings to use, if the policy has several"),
        Flag("json", "", "print one JSON object"),
        Flag("verbose", "", "also list the commands, inline code and paths that a command holds", "v"),
    ),
    cyberboar_style=True,
)


def main(arguments: list[str], console: Console) -> int:
    parsed = parse(COMMAND, arguments)
    flags = {"policy": os.environ.get("CYBERBOAR_POLICY", "")} | parsed.values
    if fault := _usage_fault(flags, parsed.words):
        raise UsageError(f"explain: {fault}")
    try:
        policy = load_policy(flags["policy"])
        settings = _suite_settings(flags, console)
    except InputError as error:
        console.err.line(one_line(f"explain: {error.message}"))
        console.err.line(one_line(f"  {error.location}: {error.help}" if error.location else f"  {error.help}"))
        return 1
    engine = Engine(policy, settings.inspector)
    action = _action(flags, settings.places)
    verdict = engine.decide(action, EXPLAIN_SECONDS)
    if flags.get("platform", "") not in ("", "windows"):
        verdict = invalid_action(f"there is no platform {flags['platform']}; give windows, or leave the flag out")
    elif mistake := mixed_places(action) or stray_windows_path(action, verdict, engine.inspector):
        raise _mixed_platforms(mistake, _secrets(engine, action, mistake.message))
    elif action.platform != action.places.platform() and action.kind != "mcp":
        console.err.line(f"explain: {_GIVE_DRIVES}")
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


def _suite_settings(flags: dict[str, str], console: Console) -> SuiteSettings:
    """What `run` gives the policy's cases. Standard error tells of it, since standard output is CyberBoar's."""
    root = find_root()
    policy = within(root, absolute(flags["policy"]))
    cases = within(root, absolute(flags["cases"])) if flags.get("cases") else None
    if cases and not cases.is_file():
        raise UsageError(one_line(f'explain: there is no cases file "{flags["cases"]}"'))
    if flags.get("settings"):
        settings = Settings(absolute(flags["settings"]))
    else:
        settings = Settings.find(Path.cwd(), root, [policy])
    entries = entries_for(policy, cases, settings, root)
    if not entries:
        return read_settings(None, ())
    entry, *others = entries
    source = f"{relative_name(entry.node.file)} for {relative_name(entry.cases)}"
    console.err.line(one_line(f"Using the settings in {source}: {', '.join(entry.keys)}"))
    for other in others:
        console.err.line(one_line(f"  --cases {relative_name(other.cases)} would use others"))
    pins = entry.node.get("rules")
    return read_settings(entry.node, case_names=pins.value if pins else ())  # no case is judged, so any pin will do


def _action(flags: dict[str, str], of_settings: Places) -> Action:
    """A flag beats the settings, which beat the process's own places."""
    kind = next(kind for kind in ACTION_KINDS if flags.get(kind))
    shell: ShellName = "powershell" if flags.get("shell") == "powershell" else "bash"
    cwd = _absolute(flags.get("cwd") or of_settings.cwd)
    workspace = _absolute(flags.get("workspace") or of_settings.workspace or cwd)
    home = flags.get("home", of_settings.home or process_places().home)
    action = Action.at(Places(cwd=cwd, home=home, workspace=workspace), kind, flags[kind], shell)
    return action._replace(platform="windows") if flags.get("platform") == "windows" else action


def _absolute(folder: str) -> str:
    """The folder of a flag, which may be relative to the process's."""
    here = process_places().cwd
    if has_drive(folder):
        return folder
    if has_drive(here) and not folder.startswith("/"):
        return ntpath.normpath(ntpath.join(here, folder))
    return posix.clean(posixpath.join(here, folder))


def _mixed_platforms(mistake: Mistake, secrets: Secrets) -> UsageError:
    return UsageError(one_line(f"explain: {secrets.remove(mistake.message)}; {_GIVE_DRIVES}"))


def _secrets(engine: Engine, action: Action, shown: str) -> Secrets:
    """What hides the credentials in an action, and in a text to be shown about it."""
    secrets = Secrets()
    for text in engine.inspector.texts_to_mask(action, shown):
        secrets.add(text)
    return secrets


def _show(engine: Engine, action: Action, verdict: Verdict, as_json: bool, verbose: bool, console: Console) -> None:
    platform = engine.inspector.machine(action).platform
    is_analysed = action.kind == "command" and verdict.rule not in UNJUDGED
    analysis = engine.inspector.analysis(action) if verbose and is_analysed else None
    unmasked = [verdict.reason]
    if analysis:
        unmasked += explain.details(analysis, platform, mask=str)
    secrets = _secrets(engine, action, "\n".join(unmasked))
    verdict = verdict._replace(reason=secrets.remove(verdict.reason))
    if as_json:
        console.out.command(explain.as_json(verdict))
    else:
        console.out.line("\n".join(map(one_line, explain.as_text(verdict))))
        origin = cause(engine.policy, verdict)
        if origin and origin.location:
            console.out.line(("dim", one_line(f"  {origin.location}: {origin.message}")))
    if analysis:
        lines = ["", *explain.details(analysis, platform, secrets.remove)]
        (console.err if as_json else console.out).line("\n".join(map(one_line, lines)))
