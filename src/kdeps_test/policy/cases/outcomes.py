"""A judgement as the result of a case, with the line of the policy that decided it."""

from kdeps_test.policy.cases.checking import Judgement, Trial
from kdeps_test.policy.model import Policy, Verdict
from kdeps_test.results import Case, Note

_STANDING_RULE = "built into CyberBoar, whatever the policy says"


def outcome(policy: Policy, trial: Trial, judgement: Judgement) -> Case:
    case, action, verdict = trial.case, trial.action, judgement.verdict
    location = case.expect_location if judgement.status == "failed" else case.location
    result = Case(case.name, location, judgement.status, expected=case.expect, actual=verdict.decision)
    result.rule = verdict.rule
    if judgement.passed:
        return result
    notes = [Note(verdict.reason)]
    if judgement.note:
        notes.append(Note(judgement.note))
    if trial.pin and trial.pin.text != verdict.rule:
        notes.append(Note(f"the case is pinned to {trial.pin.text}", trial.pin.entry_location))
    notes.append(Note(f"cwd {action.cwd}, home {action.home or '(not set)'}, workspace {action.workspace}"))
    result.message = judgement.message
    result.cause = cause(policy, verdict)
    result.notes = tuple(notes)
    result.help = judgement.help
    return result


def cause(policy: Policy, verdict: Verdict) -> Note | None:
    """The line of the policy that decided. A failure to judge has none."""
    if rule := verdict.reported:
        return Note(f"{rule.id}: {rule.text}", rule.location)
    if verdict.uncovered and policy.category(verdict.uncovered).allow:
        message = f"{verdict.rule}: no rule covers the action, so the default decided"
        return Note(message, policy.location(verdict.uncovered, "allow"))
    match verdict.origin:
        case "posture":
            message = f"{verdict.rule}: no rule matches, so the default decided"
            return Note(message, policy.location("defaults", "posture"))
        case "secrets":
            return _setting(policy, policy.secrets_action, "secrets", "action")
        case "interpreters":
            return _setting(policy, "true", "commands", "denyInterpreters")
        case "built-in":
            return Note(f"{verdict.rule}: {_STANDING_RULE}")
    return None


def _setting(policy: Policy, value: str, *path: str) -> Note:
    remark = "" if policy.source.get("spec", *path) else ", by default"
    return Note(f"{'.'.join(path)}: {value}{remark}", policy.location(*path))
