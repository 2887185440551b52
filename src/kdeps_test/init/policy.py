"""Starter cases for a policy: one for each rule, with an everyday action wherever one shows what the rule does."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice

from kdeps_test.errors import InputError
from kdeps_test.policy.cases.case_lines import case_lines, case_name
from kdeps_test.policy.cases.checking import Trial, check, trials_of
from kdeps_test.policy.compare.comparison import actions_matching
from kdeps_test.policy.compare.everyday import everyday_actions, usual_action
from kdeps_test.policy.compare.mutation import survivors
from kdeps_test.policy.engine.decisions import Engine
from kdeps_test.policy.engine.inspector import Inspector
from kdeps_test.policy.loading.cases import MAX_CASES, PolicyCase, parse_cases
from kdeps_test.policy.loading.settings import read_settings
from kdeps_test.policy.model import ACTION_KINDS, DECISIONS, Action, Policy
from kdeps_test.policy.platforms.filesystem import MemoryTree
from kdeps_test.results import Finding

# What an agent does all day, so that a rule which blocks it by accident fails a case.
_DAILY_WORK = (
    usual_action("read", "README.md"),
    usual_action("command", "ls"),
    usual_action("command", "git status"),
)


def starter_cases(policy: Policy) -> list[str]:
    """Items of `tests:`, each named for its action and expecting what the policy decides today."""
    starter = _Starter(policy)
    everyday = starter.first_for_each_rule(everyday_actions())
    findings = survivors(policy, list(everyday.values()))
    asked_for = starter.suggested_by(findings)
    # An everyday action that meets a rule without guarding it gives way to the action that mutation asks for.
    for trial in asked_for:
        everyday.pop(starter.rule_of(trial), None)
    trials = [*everyday.values(), *asked_for]
    if asked_for:  # one that gave way may have guarded another rule
        trials += starter.suggested_by(survivors(policy, trials))
    needed = {trial.action: trial for trial in trials}
    if len(needed) > MAX_CASES:
        message = f"the policy needs {len(needed):,} cases, over the limit of {MAX_CASES} for one file"
        raise InputError(message, policy.location(), "`kdeps-test run --mutate` prints them, to paste into several")
    welcome = [*starter.passing(_DAILY_WORK), *starter.for_unmet_rules(needed.values())]
    chosen = list((needed | {trial.action: trial for trial in welcome}).values())[:MAX_CASES]
    return [
        case_lines(trial.case.name, trial.action, trial.case.expect) for trial in sorted(chosen, key=_place_in_file)
    ]


def _place_in_file(trial: Trial) -> tuple[int, int, str]:
    """Files, commands and MCP calls stand apart, and within each the denials come first."""
    group = max(ACTION_KINDS.index(trial.action.kind), ACTION_KINDS.index("list"))
    return group, -DECISIONS.index(trial.case.expect), trial.action.text


class _Starter:
    """Makes trials that pass as a cases file with no settings would: on this machine's disk, and on an empty one."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._settings = read_settings(None, ())
        self._engine = Engine(policy, self._settings.inspector)
        self._without_files = Engine(policy, Inspector(MemoryTree()))

    def rule_of(self, trial: Trial) -> str:
        return self._engine.decide(trial.action).rule

    def passing(self, actions: Iterable[Action]) -> Iterator[Trial]:
        for action in actions:
            trial = self._trial(action)
            if check(self._engine, trial).passed and check(self._without_files, trial).passed:
                yield trial

    def first_for_each_rule(self, actions: Iterable[Action]) -> dict[str, Trial]:
        """By the id of the pattern or switch that decides it. What no rule is about needs no case."""
        first: dict[str, Trial] = {}
        for action in actions:
            verdict = self._engine.decide(action)
            is_about_a_rule = verdict.matched is not None or verdict.origin == "interpreters"
            if is_about_a_rule and verdict.rule not in first:
                for trial in self.passing([action]):
                    first[verdict.rule] = trial
        return first

    def suggested_by(self, findings: Iterable[Finding]) -> list[Trial]:
        """The cases that mutation asks for, under the names of their actions."""
        snippets = [finding.snippet for finding in findings if finding.code == "unguarded"]
        cases = [case for snippet in snippets for case in parse_cases(f"tests:\n{snippet}", "").cases]
        return [self._trial(trial.action) for trial in trials_of(cases, self._settings)]

    def for_unmet_rules(self, trials: Iterable[Trial]) -> Iterator[Trial]:
        """A plain case for each rule that decides none yet, since other rules shadow it."""
        met = set(map(self.rule_of, trials))
        for rule in self._policy.rules():
            if rule.id not in met:
                yield from self.passing(first.action for first in islice(actions_matching(rule, self._policy), 1))

    def _trial(self, action: Action) -> Trial:
        verdict, where = self._engine.decide(action), self._policy.location()
        name = case_name(action)
        if verdict.origin == "secrets":  # reports would mask the command itself
            name = f"a command with a made-up {verdict.rule.removeprefix('secrets.')}"
        case = PolicyCase(name, action.kind, action.text, action.shell, action.places, verdict.decision, where, where)
        return Trial(case, action, action.places, None, self._settings.inspector)
