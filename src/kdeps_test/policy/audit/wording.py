"""An impact as findings, and as JSON."""

from __future__ import annotations

from typing import Any

from kdeps_test.policy.audit.calls import REASONS
from kdeps_test.policy.audit.impact import Impact, LogImpact
from kdeps_test.results import Finding, Level, Location, RuleImpact

_OUTCOMES = {"deny": "denied", "ask": "asked", "allow": "allowed"}
_MOST_NAMES = 5


def rule_finding(rule: RuleImpact, is_logged: bool, also_in: str = "") -> Finding:
    """Blocked work never fails a run. A logged call that is let through does, as any other loosening."""
    outcome = _OUTCOMES[rule.decision]
    responsible = f"{rule.rule} `{rule.pattern}`" if rule.pattern else rule.rule
    why = f"by {responsible}" if rule.side == "new" else f"and no longer stopped by {responsible}"
    lines = [f"{_counted(rule.calls, _noun(is_logged))} newly {outcome} {why}{also_in}"]
    for example in rule.examples:
        action = " ".join(example.action.splitlines())
        lines.append(f"{example.calls:,} x {action}" if is_logged else action)
    level: Level = "error" if is_logged and rule.effect == "loosens" else "notice"
    cases = "".join(example.case for example in rule.examples)
    advice = "if this is meant, these cases expect the new decision; they go under `tests:`" if cases else ""
    return Finding(level, f"newly-{outcome}", "\n".join(lines), rule.location, advice, snippet=cases, impact=rule)


def totals(impact: Impact, is_logged: bool) -> str:
    """How many calls change, and then a line for each kind that is counted apart."""
    changes = [f"{_calls_now(impact, decision):,} newly {outcome}" for decision, outcome in _OUTCOMES.items()]
    lines = [f"of {_counted(impact.compared, _noun(is_logged))}: {', '.join(changes)}"]
    if not impact.compared:
        lines = ["the audit log has no call on which this policy can be compared"]
    if impact.not_replayable:
        reasons = ", ".join(f"{count:,} {REASONS[reason]}" for reason, count in impact.not_replayable.most_common())
        lines.append(f"{_counted(impact.not_replayable.total(), 'other event')} cannot be replayed: {reasons}")
    if impact.not_reproduced:
        line = f"{_counted(impact.not_reproduced, 'other event')} not reproduced: the old policy does not give the "
        line += "recorded decision"
        if impact.of_other_revisions:
            line += f"; {impact.of_other_revisions:,} of them came from another revision of it"
        if impact.changed_though_not_reproduced:
            line += f"; the two policies differ on {impact.changed_though_not_reproduced:,} of them"
        lines.append(line)
    if impact.locked_sessions:
        before, after = impact.locked_sessions
        lines.append(f"the tripwire would lock about {_counted(after, 'session')}; under the old policy, {before:,}")
    return "\n".join(lines)


def log_finding(file: str, log: LogImpact) -> Finding:
    """What the log held. It is a warning if that says nothing about any of the policies."""
    counts = log.counts
    facts = [_counted(counts.events, "event")]
    if counts.bad_lines:
        facts.append(f"{_counted(counts.bad_lines, 'bad line')}, the first on line {counts.first_bad_line}")
    if counts.repeats:
        facts.append(f"{_counted(counts.repeats, 'repeat')} of an event's id, dropped")
    if counts.lost:
        facts.append(f"{counts.lost:,} logs or lines that its batches report as lost")
    if counts.is_cut_short:
        facts.append("compressed data that ends early or is damaged")
    lines = [f"the audit log has {'; '.join(facts)}"]
    if log.other_policies:
        names = ", ".join(f'"{name[:80]}"' for name, _ in log.other_policies.most_common(_MOST_NAMES))
        lines.append(f"{_counted(log.other_policies.total(), 'event')} of other policies, left out: {names}")
    if counts.events > log.other_policies.total():
        return Finding("notice", "impact", "\n".join(lines), Location(file))
    advice = (
        "give the file that the hook's --audit flag wrote; an event's policyName must be the policy's metadata.name"
    )
    return Finding("warning", "unused-audit-log", "\n".join(lines), Location(file), advice)


def impact_entry(impact: Impact, log: LogImpact | None) -> dict[str, Any]:
    """The `impact` of `policy diff --json`, less its rules."""
    entry: dict[str, Any] = {
        "source": "audit-log" if log else "everyday",
        "compared": impact.compared,
        **{f"newly{outcome.title()}": _calls_now(impact, decision) for decision, outcome in _OUTCOMES.items()},
    }
    if log is None:
        return entry
    entry |= {
        "events": log.counts.events,
        "notReplayable": impact.not_replayable.total(),
        "notReplayableReasons": dict(impact.not_replayable.most_common()),
        "notReproduced": impact.not_reproduced,
        "otherPolicies": log.other_policies.total(),
        "badLines": log.counts.bad_lines,
        "repeats": log.counts.repeats,
        "lost": log.counts.lost,
        "cutShort": log.counts.is_cut_short,
    }
    if impact.locked_sessions:
        before, after = impact.locked_sessions
        entry["lockedSessions"] = {"old": before, "new": after}
    return entry


def _calls_now(impact: Impact, decision: str) -> int:
    return sum(rule.calls for rule in impact.rules if rule.decision == decision)


def _noun(is_logged: bool) -> str:
    return "logged call" if is_logged else "everyday action"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
