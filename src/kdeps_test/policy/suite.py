"""Run the cases of one policy."""

from __future__ import annotations

import time
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from kdeps_test.name_filter import is_selected
from kdeps_test.policy.cases.checking import Judgement, Trial, check, trials_of
from kdeps_test.policy.cases.near_misses import near_misses
from kdeps_test.policy.cases.outcomes import outcome
from kdeps_test.policy.discovery.policy_globs import is_shared
from kdeps_test.policy.engine.decisions import CASE_SECONDS, DEADLINE, INTERNAL, INVALID_ACTION, Engine
from kdeps_test.policy.loading.cases import CasesFile, PolicyCase, load_cases
from kdeps_test.policy.loading.lint import lint
from kdeps_test.policy.loading.policies import load_policy
from kdeps_test.policy.loading.settings import read_settings
from kdeps_test.policy.model import FOLLOWED_VERSION, Policy
from kdeps_test.results import Case, Finding, Suite, Target
from kdeps_test.suites import Emit, Finished, Job, Planned, Reached, Secret, Starting
from kdeps_test.system.deadline import Overdue, deadline
from kdeps_test.system.paths import relative_name

_EXPLAINING_SECONDS = 3
_LONGEST_CASE_SECONDS = 3 * CASE_SECONDS + _EXPLAINING_SECONDS  # `check` may decide two variants of the case too
_OVERDUE = f"the evaluation ran over the limit of {CASE_SECONDS} s ({DEADLINE})"


def preload() -> None:
    """Import what most suites would each load for themselves."""
    for name in ("bash.analyser", "engine.credentials"):
        import_module(f"kdeps_test.policy.{name}")


def run(job: Job, emit: Emit) -> None:
    policy = load_policy(job.policy or job.file)
    file = CasesFile([], None) if job.file == job.policy else load_cases(job.file)
    settings = read_settings(job.settings, {case.name for case in file.cases})
    cases = [case for case in file.cases if is_selected(case.name, job.name_filter)]
    emit(Planned(_plan(job, policy, cases), job.filtered_out(case.name for case in file.cases)))
    for finding in lint(policy):
        emit(finding)
    if file.ignored:
        message = "CyberBoar reads only the first YAML document, so the cases from here on never run"
        emit(Finding("error", "ignored-document", message, file.ignored, "move them up, or to a file of their own"))
    for case in cases:
        if settings.at_least and case.expect == "allow":
            message = "under at-least every decision passes for allow, so this case cannot fail"
            advice = "to keep the action allowed, move the case to a file that has no at-least"
            emit(Finding("warning", "case-always-passes", message, case.expect_location, advice))

    policy_name = _name_among_many(job)
    engine = Engine(policy, settings.inspector)
    reached = set()
    for position, trial in enumerate(trials_of(cases[job.first_case :], settings), job.first_case):
        emit(Starting(position, _LONGEST_CASE_SECONDS, _OVERDUE))
        started = time.perf_counter()
        judgement = check(engine, trial)
        if judgement.verdict.matched:
            reached.add(judgement.verdict.matched.id)
        result = _explain(engine, trial, judgement, emit)
        result.seconds = time.perf_counter() - started
        if policy_name and not judgement.passed:
            result.message = f"{policy_name}: {result.message}"
        emit(Finished(position, result))
        if job.fail_fast and not judgement.passed:
            break
    coverage = [Target("rule", f"{rule.id}: {rule.text}", rule.location, rule.id in reached) for rule in policy.rules()]
    emit(Reached(coverage, []))


def _name_among_many(job: Job) -> str:
    """The policy's path as the settings would write it, if the cases are shared. A failure must then name it."""
    if job.compat or not job.policy or not job.settings or not is_shared(job.settings):
        return ""
    return relative_name(job.policy, Path(job.settings.file).parent)


def _plan(job: Job, policy: Policy, cases: Iterable[PolicyCase]) -> Suite:
    planned = [Case(case.name, case.location, expected=case.expect) for case in cases]
    return Suite("policy", policy.name, str(job.file), policy.source.file, follows=FOLLOWED_VERSION, cases=planned)


def _explain(engine: Engine, trial: Trial, judgement: Judgement, emit: Emit) -> Case:
    """Build a case's result, and first emit the credentials that it could show.

    If those cannot be found in time, the result quotes nothing of the action.
    """
    verdict = judgement.verdict
    result = outcome(engine.policy, trial, judgement)
    if verdict.rule in (DEADLINE, INTERNAL) or (judgement.passed and verdict.origin != "secrets"):
        return result
    try:
        with deadline(_EXPLAINING_SECONDS):
            secrets = engine.inspector.texts_to_mask(trial.action, verdict.reason)
            if verdict.decision != trial.case.expect and verdict.rule != INVALID_ACTION:
                result.notes += tuple(near_misses(engine, trial.action, verdict, trial.case.expect))
    except Overdue:
        secrets, result.notes = [], ()
        if result.status == "error":
            result.message = f"the case cannot pass, and explaining why took over {_EXPLAINING_SECONDS} s"
    for secret in secrets:
        emit(Secret(secret))
    return result
