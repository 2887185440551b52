"""Remove each rule and weaken each written switch in turn, and see whether any case notices.

Each action is analysed once, and a mutant is tried only on the cases whose verdict it could change.
"""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from kdeps_test.policy.checking import Trial, check
from kdeps_test.policy.compare.diff import Change, Comparison, inspector_with
from kdeps_test.policy.compare.edits import Witness
from kdeps_test.policy.compare.messages import case_text
from kdeps_test.policy.compare.switches import CONTAINING, SECRETS
from kdeps_test.policy.engine.decisions import Engine
from kdeps_test.policy.engine.inspector import Inspector
from kdeps_test.policy.engine.validity import InvalidAction, canonical_places, named_path
from kdeps_test.policy.filesystem import MemoryTree, host_disk
from kdeps_test.policy.model import CATEGORIES, Policy, Rule, Rules, Verdict
from kdeps_test.policy.platforms.interface import RefusedPath
from kdeps_test.results import Finding, Location

# Each switch, its field, and its values from the strictest to the loosest.
_SWITCHES: dict[tuple[str, str], tuple[str, Sequence[Any]]] = {
    ("defaults", "posture"): ("posture", ("allow-listed", "deny-listed")),
    ("files", "containing"): ("containing", CONTAINING),
    ("commands", "denyInterpreters"): ("deny_interpreters", (True, False)),
    ("secrets", "action"): ("secrets_action", SECRETS),
}


class Mutant(NamedTuple):
    name: str
    loss: str
    location: Location
    policy: Policy


class _Passed(NamedTuple):
    trial: Trial
    verdict: Verdict


def without(policy: Policy, removed: Collection[Rule[Any]]) -> Policy:
    """The policy less these rules. The others keep their ids."""
    ids = {rule.id for rule in removed}

    def kept(rules: tuple[Rule[Any], ...]) -> tuple[Rule[Any], ...]:
        return tuple(rule for rule in rules if rule.id not in ids)

    changed: dict[str, Any] = {}
    for category in {rule.category for rule in removed}:
        rules = policy.category(category)
        changed[category] = Rules(allow=kept(rules.allow), ask=kept(rules.ask), deny=kept(rules.deny))
    return policy._replace(**changed)


def mutant_count(policy: Policy) -> int:
    return len(policy.rules()) + len(list(_weakened(policy)))


def survivors(policy: Policy, trials: Sequence[Trial]) -> list[Finding]:
    """A finding for each mutant that no passing case notices. One that a case could notice has it as its snippet."""
    passed = _passing(policy, trials)
    findings = {rule: _removal(policy, rule, trials) for rule in _unguarded(policy, passed)}
    reduced, needed = _reduced(policy, [rule for rule in findings if findings[rule].code == "shadowed"], trials)
    unguarded = _unguarded(reduced, _passing(reduced, trials)) if needed else []
    for rule in needed:
        del findings[rule]
        if rule in unguarded:
            findings[rule] = _removal(reduced, rule, trials)
    of_rules = (findings[rule] for rule in policy.rules() if rule in findings)
    switches = (mutant for mutant in _weakened(policy) if not _notices(mutant.policy, passed))
    return [*of_rules, *(_explained(policy, mutant, trials) for mutant in switches)]


def _reduced(policy: Policy, shadowed: list[Rule[Any]], trials: Sequence[Trial]) -> tuple[Policy, list[Rule[Any]]]:
    """Rules can shadow each other. Dropping the later ones leaves those whose loss a case must still notice."""
    reduced, needed = policy, []
    for rule in reversed(shadowed):
        if reduced is policy or _removal(reduced, rule, trials).code == "shadowed":
            reduced = without(reduced, [rule])
        else:
            needed.append(rule)
    return reduced, needed


def _removal(policy: Policy, rule: Rule[Any], trials: Sequence[Trial]) -> Finding:
    mutant = Mutant(str(rule), "removing it", rule.location, without(policy, [rule]))
    return _repeated(rule, mutant) or _explained(policy, mutant, trials)


def _passing(policy: Policy, trials: Sequence[Trial]) -> list[_Passed]:
    engine = cache(lambda inspector: Engine(policy, inspector))
    judged = [(trial, check(engine(trial.inspector), trial)) for trial in trials]
    return [_Passed(trial, judgement.verdict) for trial, judgement in judged if judgement.passed]


def _unguarded(policy: Policy, passed: list[_Passed]) -> list[Rule[Any]]:
    by_rule = defaultdict(list)
    for case in passed:
        by_rule[case.verdict.rule].append(case)
    alone = {listed[0].id for name in CATEGORIES for listed in policy.category(name) if len(listed) == 1}
    unguarded = {
        rule.id: rule
        for rule in policy.rules()
        if not _notices(without(policy, [rule]), by_rule[rule.id] + (passed if rule.id in alone else []))
    }
    # A rule that covers an action can matter to a case that another rule decides.
    covering = [
        rule
        for rule in unguarded.values()
        if rule.id not in alone and policy.restricts(rule.category) and rule.decision != "deny"
    ]
    for rule in _needed(policy, covering, [case for case in passed if case.verdict.decision != "deny"]):
        del unguarded[rule.id]
    return list(unguarded.values())


def _needed(policy: Policy, rules: list[Rule[Any]], cases: list[_Passed]) -> Iterator[Rule[Any]]:
    """Those whose removal alone a case notices. A case that can do without a whole group needs none in it."""
    if not rules:
        return
    mutant = without(policy, rules)
    if any(policy.restricts(name) != mutant.restricts(name) for name in CATEGORIES):
        affected = cases
    else:
        affected = list(_noticing(mutant, cases))
    if affected and len(rules) == 1:
        yield from rules
    elif affected:
        yield from _needed(policy, rules[: len(rules) // 2], affected)
        yield from _needed(policy, rules[len(rules) // 2 :], affected)


def _notices(mutant: Policy, cases: Sequence[_Passed]) -> bool:
    return any(_noticing(mutant, cases))


def _noticing(mutant: Policy, cases: Sequence[_Passed]) -> Iterator[_Passed]:
    engine = cache(lambda inspector: Engine(mutant, inspector))
    for case in cases:
        if not check(engine(case.trial.inspector), case.trial).passed:
            yield case


def _weakened(policy: Policy) -> Iterator[Mutant]:
    for path, (field, values) in _SWITCHES.items():
        value = getattr(policy, field)
        if policy.source.get("spec", *path) and value != values[-1]:
            weaker = values[values.index(value) + 1]
            name, loss = f"{'.'.join(path)}: {str(value).lower()}", f"making it {str(weaker).lower()}"
            yield Mutant(name, loss, policy.location(*path), policy._replace(**{field: weaker}))


def _explained(policy: Policy, mutant: Mutant, trials: Sequence[Trial]) -> Finding:
    """Why no case notices. A suggested case is confirmed on the machine that the first suite sees."""
    inspector = trials[0].inspector if trials else Inspector(host_disk())

    def machine(file: str) -> Inspector:
        return inspector_with(file) if file else inspector

    loosening, tightening = Comparison(policy, mutant.policy, machine), Comparison(mutant.policy, policy, machine)
    if mutant.policy.containing != policy.containing and (change := loosening.confirm(_existing_folders(trials))):
        return _survivor(mutant, change, inspector)
    proofs = []
    for comparison in (loosening, tightening):
        for outcome in comparison.outcomes():
            if change := outcome.change:
                return _survivor(mutant, change if comparison is loosening else change.reversed(), inspector)
            proofs.append(outcome.closers)
    if None in proofs:
        message = f"no case notices the loss of {mutant.name}, and no action was found that it alone decides"
        advice = "add a case for it, or remove it"
        return Finding("warning", "unproven-rule", message, mutant.location, advice, "mutate")
    return _shadowed(mutant, next(filter(None, proofs), ["the rest of the policy"]))


def _repeated(rule: Rule[Any], mutant: Mutant) -> Finding | None:
    same_list = mutant.policy.category(rule.category).listed_under(rule.decision)
    twins = [str(twin) for twin in same_list if twin.text == rule.text]
    return _shadowed(mutant, twins[:1]) if twins else None


def _shadowed(mutant: Mutant, closers: list[str]) -> Finding:
    by = " and ".join(dict.fromkeys(closers))
    message = f"{mutant.name} is fully shadowed by {by}, so no case can notice {mutant.loss}"
    return Finding("notice", "shadowed", message, mutant.location, gate="mutate")


def _existing_folders(trials: Sequence[Trial]) -> Iterator[Witness]:
    """Reads of the folders that the cases already work in, which may hold what a rule objects to."""
    reads = []
    for trial in trials:
        action = trial.action
        if action.kind in ("command", "mcp") or trial.secrets():
            continue
        machine = trial.inspector.machine(action)
        with suppress(InvalidAction, RefusedPath):
            path = named_path(action, canonical_places(action, machine), machine)
            folders = [machine.platform.display(posixpath.dirname(path)), action.workspace]
            reads += [action._replace(kind="read", text=folder) for folder in folders]
    return map(Witness, dict.fromkeys(reads))


def _survivor(mutant: Mutant, change: Change, inspector: Inspector) -> Finding:
    action, file, decision = change.witness.action, change.witness.shown_file, change.before.decision
    message = f"no case notices the loss of {mutant.name}: all pass after {mutant.loss}"
    snippet = case_text(mutant.name.replace("`", ""), action, decision)
    if not file:
        return Finding("error", "unguarded", message, mutant.location, "add this case", "mutate", snippet)
    advice = f"add this case, and `{file}: file` under the suite's `files:` in kdeps-test.yaml"
    # Without a fixture no case can tell, and a fixture makes the cases decide differently under CyberBoar itself.
    if isinstance(inspector.disk, MemoryTree):
        return Finding("error", "unguarded", message, mutant.location, advice, "mutate", snippet)
    return Finding("notice", "needs-fixture", message, mutant.location, advice, "mutate", snippet)
