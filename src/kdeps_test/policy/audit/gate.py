"""What the changed policies do to real work, as findings of the `base` gate."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from kdeps_test.plurals import first_few
from kdeps_test.policy.audit import wording
from kdeps_test.policy.audit.impact import Impact, PolicyPair, impact_on_everyday_work, impact_on_log
from kdeps_test.policy.model import Policy
from kdeps_test.results import Finding, Location, RuleImpact
from kdeps_test.suites import Revisions
from kdeps_test.system import git
from kdeps_test.system.paths import relative_name


def impact_findings(compared: Iterable[tuple[Policy, Policy]], revisions: Revisions) -> Iterator[Finding]:
    """Measure each edited policy on its events in the log. One that the log has no call for gets everyday actions."""
    edited: list[PolicyPair] = []
    others: list[PolicyPair] = []
    for old, new in compared:
        pair = PolicyPair(old, new)
        if pair.is_edited and revisions.is_in_shard(Path(new.source.file)):
            edited.append(pair)
        else:
            others.append(pair)
    root, audit_log = revisions.root, revisions.audit_log
    logged: list[Impact] = []
    if audit_log:
        log = impact_on_log(audit_log, edited, others)
        logged = log.impacts
        edited = [impact.pair for impact in logged if not impact.compared]
        yield wording.log_finding(audit_log, log)
    yield from _findings(logged, root, is_logged=True)
    tracked_files = git.tracked_files(Path(edited[0].new.source.file).parent) if edited else []
    everyday = [impact_on_everyday_work(pair, tracked_files) for pair in edited]
    yield from _findings(everyday, root, is_logged=False)


def _findings(impacts: Sequence[Impact], root: Path, is_logged: bool) -> Iterator[Finding]:
    """What the same edit does alike to many policies is told once."""
    by_totals: dict[str, list[str]] = {}
    by_effect: dict[object, list[RuleImpact]] = {}
    for impact in impacts:
        by_totals.setdefault(wording.totals(impact, is_logged), []).append(impact.pair.new.source.file)
        for rule in impact.rules:
            # The same pattern has another position in each policy. Logged calls are each policy's own.
            alike = replace(rule, rule=rule.rule.partition("[")[0], location=Location(""))
            by_effect.setdefault(rule if is_logged else alike, []).append(rule)
    for totals, files in by_totals.items():
        headline, newline, rest = totals.partition("\n")
        yield Finding("notice", "impact", headline + _also_in(files[1:], root) + newline + rest, Location(files[0]))
    for first, *others in by_effect.values():
        yield wording.rule_finding(first, is_logged, _also_in([rule.location.file for rule in others], root))


def _also_in(files: Sequence[str], root: Path) -> str:
    if not files:
        return ""
    names = [relative_name(file, root) for file in files]
    return f" (the same in {first_few(names)})"
