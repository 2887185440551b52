"""Run the cases of one policy."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from importlib import import_module

from kdeps_test.policy.engine.deadline import Overdue, deadline
from kdeps_test.policy.engine.decisions import CASE_SECONDS, DEADLINE, INTERNAL, INVALID_ACTION, Engine
from kdeps_test.policy.engine.inspector import Inspector
from kdeps_test.policy.loading.cases import CasesFile, PolicyCase, load_cases
from kdeps_test.policy.loading.lint import lint
from kdeps_test.policy.loading.policies import load_policy
from kdeps_test.policy.loading.settings import SuiteSettings, read_settings
from kdeps_test.policy.model import FOLLOWED_VERSION, Policy, Verdict
from kdeps_test.policy.near_misses import near_misses
from kdeps_test.policy.outcomes import Trial, outcome, unsupported
from kdeps_test.results import Case, Finding, Suite, Target
from kdeps_test.suites import Emit, Finished, Job, Planned, Reached, Secret, Starting

_EXPLAINING_SECONDS = 3
_OVERDUE = f"the evaluation ran over the limit of {CASE_SECONDS} s ({DEADLINE})"


def preload() -> None:
    import_module("kdeps_test.policy.bash.analyser")


def run(job: Job, emit: Emit) -> None:
    policy = load_policy(job.policy or job.file)
    file = CasesFile([], None) if job.file == job.policy else load_cases(job.file)
    settings = read_settings(job.settings, {case.name for case in file.cases})
    cases = [case for case in file.cases if job.name_filter in case.name]
    emit(Planned(_plan(job, policy, cases), job.filtered_out(case.name for case in file.cases)))
    for finding in (*lint(policy), *_warnings(file, cases, settings, job)):
        emit(finding)

    engine = Engine(policy, Inspector(settings.filesystem))
    defaults = settings.defaults()
    reached = set()
    for position, case in list(enumerate(cases))[job.first_case :]:
        emit(Starting(position, CASE_SECONDS + _EXPLAINING_SECONDS, _OVERDUE))
        started = time.perf_counter()
        if not (result := unsupported(case)):
            trial = Trial(case, case.action(defaults), settings.pins.get(case.name))
            verdict = engine.decide(trial.action)
            reached.add(verdict.matched and verdict.matched.id)
            result = _explained(engine, trial, verdict, emit)
        result.seconds = time.perf_counter() - started
        emit(Finished(position, result))
        if job.fail_fast and result.status != "passed":
            break
    emit(Reached([Target("rule", f"{r.id}: {r.text}", r.location, r.id in reached) for r in policy.rules()], []))


def _plan(job: Job, policy: Policy, cases: Iterable[PolicyCase]) -> Suite:
    planned = [Case(case.name, case.location, expected=case.expect) for case in cases]
    return Suite("policy", policy.name, str(job.file), policy.source.file, follows=FOLLOWED_VERSION, cases=planned)


def _explained(engine: Engine, trial: Trial, verdict: Verdict, emit: Emit) -> Case:
    """The result, after the credentials that it could show. If those cannot be found in time, it shows nothing."""
    result = outcome(engine.policy, trial, verdict)
    if verdict.rule in (DEADLINE, INTERNAL) or not (result.notes or verdict.rule.startswith("secrets.")):
        return result
    try:
        with deadline(_EXPLAINING_SECONDS):
            secrets = engine.inspector.texts_to_mask(trial.action, verdict.reason)
            if result.actual != result.expected and verdict.rule != INVALID_ACTION:
                result.notes += tuple(near_misses(engine, trial.action, verdict, trial.case.expect))
    except Overdue:
        secrets, result.notes = [], ()
    for secret in secrets:
        emit(Secret(secret))
    return result


def _warnings(file: CasesFile, cases: Iterable[PolicyCase], settings: SuiteSettings, job: Job) -> Iterator[Finding]:
    if file.ignored:
        message = "CyberBoar reads only the first YAML document, so nothing from here on is run"
        yield Finding("warning", "ignored-document", message, file.ignored, "move these cases up, or to their own file")
    if settings.places.workspace:
        return
    lacking = [case for case in cases if case.kind != "mcp" and not case.places.workspace]
    places = [case.cwd_location for case in lacking if case.places.cwd]
    if len(places) < len(lacking) and job.settings and (default := job.settings.get("cwd")):
        places.append(default.entry_location)
    for location in dict.fromkeys(places):
        message = "cwd is set but workspace is not, so relative patterns hang from wherever the tests are started"
        yield Finding("warning", "cwd-without-workspace", message, location, "add `workspace:` beside it")
