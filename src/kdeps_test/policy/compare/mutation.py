"""Remove each rule and weaken each written switch in turn, and see whether any case notices.

Each action is analysed once, and a mutant is tried only on the cases whose verdict it could change.
"""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from kdeps_test.frozen import frozen
from kdeps_test.policy.cases.case_lines import case_lines, case_name
from kdeps_test.policy.cases.checking import Trial, check
from kdeps_test.policy.compare.comparison import Comparison, Side, everyday_witnesses, judge_on
from kdeps_test.policy.compare.switches import CONTAINING, SECRETS
from kdeps_test.policy.compare.witnesses import Example, Witness
from kdeps_test.policy.engine.decisions import Engine
from kdeps_test.policy.engine.inspector import Inspector
from kdeps_test.policy.engine.validity import InvalidAction, canonical_places, named_path
from kdeps_test.policy.model import CATEGORIES, Policy, Rule, Rules, Verdict
from kdeps_test.policy.platforms.filesystem import MemoryTree, host_disk
from kdeps_test.policy.platforms.interface import RefusedPath
from kdeps_test.results import Finding, Location

# Each switch, its field, and its values from the strictest to the loosest.
_SWITCHES: dict[tuple[str, str], tuple[str, Sequence[Any]]] = {
    ("defaults", "posture"): ("posture", ("allow-listed", "deny-listed")),
    ("files", "containing"): ("containing", CONTAINING),
    ("commands", "denyInterpreters"): ("deny_interpreters", (True, False)),
    ("secrets", "action"): ("secrets_action", SECRETS),
}


@frozen
class Mutant:
    """A policy without one rule, or with one switch weakened."""

    name: str  # of the rule or switch
    loss: str  # what was done to it: "removing it"
    location: Location
    policy: Policy


@frozen
class _Passed:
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
    return len(policy.rules()) + len(list(_switch_mutants(policy)))


def survivors(policy: Policy, trials: Sequence[Trial]) -> list[Finding]:
    """A finding for each mutant that no passing case notices. If a case could notice it, that case is the snippet."""
    passed = _passing_cases(policy, trials)
    findings = {rule: _explain_removal(policy, rule, trials) for rule in _unguarded_rules(policy, passed)}
    shadowed = [rule for rule, finding in findings.items() if finding.code == "shadowed"]
    reduced, needed = _drop_shadowed_rules(policy, shadowed, trials)
    if needed:
        unguarded = _unguarded_rules(reduced, _passing_cases(reduced, trials))
        for rule in needed:
            del findings[rule]
            if rule in unguarded:
                findings[rule] = _explain_removal(reduced, rule, trials)
    of_rules = [findings[rule] for rule in policy.rules() if rule in findings]
    switches = [mutant for mutant in _switch_mutants(policy) if not _any_case_notices(mutant.policy, passed)]
    return of_rules + [_explain(policy, mutant, trials) for mutant in switches]


def _drop_shadowed_rules(
    policy: Policy, shadowed: list[Rule[Any]], trials: Sequence[Trial]
) -> tuple[Policy, list[Rule[Any]]]:
    """Drop shadowed rules from the last to the first. Return the smaller policy, and the rules that had to stay.

    Two rules can shadow each other. Once the later one is gone, a case must notice the loss of the earlier one.
    """
    reduced, needed = policy, []
    for rule in reversed(shadowed):
        if reduced is policy or _explain_removal(reduced, rule, trials).code == "shadowed":
            reduced = without(reduced, [rule])
        else:
            needed.append(rule)
    return reduced, needed


def _explain_removal(policy: Policy, rule: Rule[Any], trials: Sequence[Trial]) -> Finding:
    mutant = Mutant(str(rule), "removing it", rule.location, without(policy, [rule]))
    same_list = mutant.policy.category(rule.category).listed_under(rule.decision)
    twin = next((other for other in same_list if other.text == rule.text), None)
    return _shadowed_finding(mutant, [str(twin)]) if twin else _explain(policy, mutant, trials)


def _passing_cases(policy: Policy, trials: Sequence[Trial]) -> list[_Passed]:
    engine = cache(lambda inspector: Engine(policy, inspector))
    judged = [(trial, check(engine(trial.inspector), trial)) for trial in trials]
    return [_Passed(trial, judgement.verdict) for trial, judgement in judged if judgement.passed]


def _unguarded_rules(policy: Policy, passed: list[_Passed]) -> list[Rule[Any]]:
    """The rules whose removal no case notices."""
    decided_by = defaultdict(list)
    for case in passed:
        decided_by[case.verdict.rule].append(case)
    unguarded = []
    covering = []  # a rule that covers an action can matter to a case that another rule decides
    for rule in policy.rules():
        # Emptying a list has effects of its own, which any case may notice.
        is_alone = len(policy.category(rule.category).listed_under(rule.decision)) == 1
        if _any_case_notices(without(policy, [rule]), passed if is_alone else decided_by[rule.id]):
            continue
        unguarded.append(rule)
        if not is_alone and policy.restricts(rule.category) and rule.decision != "deny":
            covering.append(rule)
    not_denied = [case for case in passed if case.verdict.decision != "deny"]
    guarded = {rule.id for rule in _guarded_among(policy, covering, not_denied)}
    return [rule for rule in unguarded if rule.id not in guarded]


def _guarded_among(policy: Policy, rules: list[Rule[Any]], cases: list[_Passed]) -> Iterator[Rule[Any]]:
    """Find the rules whose removal alone a case notices, by halving the group.

    A case that passes without the whole group needs no rule in it, so it is not tried on the halves.
    """
    if not rules:
        return
    mutant = without(policy, rules)
    if any(policy.restricts(name) != mutant.restricts(name) for name in CATEGORIES):
        affected = cases
    else:
        affected = list(_noticing_cases(mutant, cases))
    if affected and len(rules) == 1:
        yield from rules
    elif affected:
        yield from _guarded_among(policy, rules[: len(rules) // 2], affected)
        yield from _guarded_among(policy, rules[len(rules) // 2 :], affected)


def _any_case_notices(mutant: Policy, cases: Sequence[_Passed]) -> bool:
    return any(_noticing_cases(mutant, cases))


def _noticing_cases(mutant: Policy, cases: Sequence[_Passed]) -> Iterator[_Passed]:
    engine = cache(lambda inspector: Engine(mutant, inspector))
    for case in cases:
        if not check(engine(case.trial.inspector), case.trial).passed:
            yield case


def _switch_mutants(policy: Policy) -> Iterator[Mutant]:
    for path, (field, values) in _SWITCHES.items():
        value = getattr(policy, field)
        if policy.source.get("spec", *path) and value != values[-1]:
            weaker = values[values.index(value) + 1]
            name, loss = f"{'.'.join(path)}: {str(value).lower()}", f"making it {str(weaker).lower()}"
            yield Mutant(name, loss, policy.location(*path), policy._replace(**{field: weaker}))


def _explain(policy: Policy, mutant: Mutant, trials: Sequence[Trial]) -> Finding:
    """Say why no case notices a mutant. A suggested case is confirmed on the machine that the first suite sees."""
    inspector = trials[0].inspector if trials else Inspector(host_disk())
    original = Side(policy, judge_on(inspector, policy))
    mutated = Side(mutant.policy, judge_on(inspector, mutant.policy))
    loosening = Comparison(original, mutated, everyday_witnesses())
    if mutant.policy.containing != policy.containing:
        example = loosening.confirm(_existing_folders(trials))
        if example:
            return _unguarded_finding(mutant, example, inspector)
    proofs = []
    for outcome in loosening.outcomes():
        if outcome.example:
            return _unguarded_finding(mutant, outcome.example, inspector)
        proofs.append(outcome.covering_rules)
    for outcome in Comparison(mutated, original, everyday_witnesses()).outcomes():
        if outcome.example:
            return _unguarded_finding(mutant, outcome.example.reversed(), inspector)
        proofs.append(outcome.covering_rules)
    if None in proofs:
        # Neither a case nor a removal can be advised: there is no known action, and `base` could not clear it.
        message = f"no case notices the loss of {mutant.name}, and no action was found that it alone decides"
        advice = "keep it, since no other rule is known to cover all that it matches"
        return Finding("notice", "unproven-rule", message, mutant.location, advice, "mutate")
    return _shadowed_finding(mutant, next(filter(None, proofs), ["the rest of the policy"]))


def _shadowed_finding(mutant: Mutant, covering_rules: list[str]) -> Finding:
    by = " and ".join(dict.fromkeys(covering_rules))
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


def _unguarded_finding(mutant: Mutant, example: Example, inspector: Inspector) -> Finding:
    action, file, decision = example.witness.action, example.witness.shown_file, example.before.decision
    message = f"no case notices the loss of {mutant.name}: all pass after {mutant.loss}"
    snippet = case_lines(case_name(action), action, decision)
    if not file:
        return Finding("error", "unguarded", message, mutant.location, "add this case", "mutate", snippet)
    advice = f"add this case, and `{file}: file` under the suite's `files:` in kdeps-test.yaml"
    # Without a fixture no case can tell, and a fixture makes the cases decide differently under CyberBoar itself.
    if isinstance(inspector.disk, MemoryTree):
        return Finding("error", "unguarded", message, mutant.location, advice, "mutate", snippet)
    return Finding("notice", "needs-fixture", message, mutant.location, advice, "mutate", snippet)
