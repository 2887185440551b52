"""A verdict as the result of a case: whether it passed, and if not, why."""

from typing import NamedTuple

from kdeps_test.documents.nodes import Node
from kdeps_test.policy.engine.decisions import DEADLINE, INTERNAL, INVALID_ACTION, UNJUDGED
from kdeps_test.policy.globs.paths import has_drive
from kdeps_test.policy.loading.cases import PolicyCase
from kdeps_test.policy.model import Action, Policy, Verdict
from kdeps_test.results import Case, Note

NO_POWERSHELL = "PowerShell commands are not supported"
NO_WINDOWS = "Windows paths are not supported"
USE_CYBERBOAR = "test this with CyberBoar itself"

_UNJUDGED_HELP = {
    INVALID_ACTION: "give the case a cwd, home and workspace that CyberBoar accepts, such as /work/repo and /home/dev",
    DEADLINE: "simplify the command, name a smaller folder, or give the suite a fixture in kdeps-test.yaml",
    INTERNAL: "this is a bug in kdeps-test; please report it with the case",
}
_STANDING_RULE = "built into CyberBoar, whatever the policy says"


class Trial(NamedTuple):
    case: PolicyCase
    action: Action
    pin: Node | None  # the rule that must decide, in the settings


def unsupported(case: PolicyCase) -> Case | None:
    if case.shell != "powershell":
        return None
    return Case(case.name, case.location, "error", message=NO_POWERSHELL, expected=case.expect, help=USE_CYBERBOAR)


def outcome(policy: Policy, trial: Trial, verdict: Verdict) -> Case:
    case, action, pin = trial
    result = Case(case.name, case.location, "passed", expected=case.expect, actual=verdict.decision, rule=verdict.rule)
    notes = [Note(verdict.reason)]
    windows = _is_for_windows(action)
    if verdict.decision != case.expect:
        result.status, result.location = "failed", case.expect_location
        result.message = f"expected {case.expect}, got {verdict.decision}"
        if windows:
            notes.append(Note(NO_WINDOWS))
    elif windows:
        result.status, result.message = "error", NO_WINDOWS
    elif verdict.rule in UNJUDGED:
        result.status, result.message = "error", f"denied as {verdict.rule}, so the policy was not put to the test"
    elif pin and pin.text != verdict.rule:
        result.status, result.location = "failed", case.expect_location
        result.message = f"expected {case.expect} by {pin.text}, got {verdict.decision} by another rule"
        notes.append(Note(f"the case is pinned to {pin.text}", pin.entry_location))
    else:
        return result
    notes.append(Note(f"cwd {action.cwd}, home {action.home or '(not set)'}, workspace {action.workspace}"))
    result.cause, result.notes = cause(policy, verdict), tuple(notes)
    result.help = USE_CYBERBOAR if windows else _UNJUDGED_HELP.get(verdict.rule, "")
    return result


def cause(policy: Policy, verdict: Verdict) -> Note | None:
    """The line of the policy that decided. A failure to judge has none."""
    name = verdict.rule
    if rule := verdict.matched or next((rule for rule in policy.rules() if rule.id == name), None):
        return Note(f"{rule.id}: {rule.text}", rule.location)
    if verdict.uncovered and policy.category(verdict.uncovered).allow:
        message = f"{name}: no rule covers the action, so the default decided"
        return Note(message, policy.location(verdict.uncovered, "allow"))
    if name.startswith("posture."):
        return Note(f"{name}: no rule matches, so the default decided", policy.location("defaults", "posture"))
    if name.startswith("secrets."):
        return _setting(policy, policy.secrets_action, "secrets", "action")
    if name == "commands.denyInterpreters":
        return _setting(policy, "true", "commands", "denyInterpreters")
    return None if name.startswith("error.") else Note(f"{name}: {_STANDING_RULE}")


def _setting(policy: Policy, value: str, *path: str) -> Note:
    written = policy.source.get("spec", *path)
    return Note(f"{'.'.join(path)}: {value}{'' if written else ', by default'}", policy.location(*path))


def _is_for_windows(action: Action) -> bool:
    if action.kind == "mcp":
        return False
    named = () if action.kind == "command" else (action.text,)
    return any(map(has_drive, (action.cwd, action.home, action.workspace, *named)))
