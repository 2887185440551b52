"""A workflow's cases as one suite, in a process of its own."""

from __future__ import annotations

import codecs
from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib import import_module
from typing import TYPE_CHECKING

from kdeps_test.codes import ABOUT_THE_EDITION
from kdeps_test.documents.scalars import kdeps_scalar
from kdeps_test.errors import InputError
from kdeps_test.name_filter import is_selected
from kdeps_test.results import Case, Finding, Suite
from kdeps_test.secrets.known import Secrets
from kdeps_test.suites import Emit, Finished, Job, Planned
from kdeps_test.workflow.actions import registry
from kdeps_test.workflow.cases.coverage import SuiteCoverage
from kdeps_test.workflow.cases.in_process import InProcess
from kdeps_test.workflow.cases.observation import Sender
from kdeps_test.workflow.cases.running import CaseRunner
from kdeps_test.workflow.cases.script import Script
from kdeps_test.workflow.cases.upstream_labels import upstream_labels
from kdeps_test.workflow.engine import stubbing
from kdeps_test.workflow.engine.core import Engine
from kdeps_test.workflow.expr.parser import parse
from kdeps_test.workflow.lint import filter_warning, find_traps
from kdeps_test.workflow.loading.loader import Purpose
from kdeps_test.workflow.model import Workflow
from kdeps_test.workflow.outbound.recording_file import RECORDINGS, RecordingFile
from kdeps_test.workflow.outbound.replay import Replay
from kdeps_test.workflow.outbound.varying import Varying
from kdeps_test.workflow.runtime.runtime import Runtime
from kdeps_test.workflow.scenarios.case_list import list_cases
from kdeps_test.workflow.settings import SuiteSettings
from kdeps_test.workflow.start_up import (
    TOKEN_VARIABLE,
    load_outline,
    load_workflow,
    open_runtime,
    require_token,
    supply_token,
)

if TYPE_CHECKING:
    from kdeps_test.workflow.user_kdeps.both_engines import Settle
    from kdeps_test.workflow.user_kdeps.sender import UserKdeps

_NO_TOKEN = f"set {TOKEN_VARIABLE} to any text (in the action, `api-auth-token`), or let `kdeps-test run` make one"
_NO_LIVE_TOKEN = f"set {TOKEN_VARIABLE} (in the action, `api-auth-token`) to the token of the server at `base-url`"
_COMMON_MODULES = (
    "engine.rules",
    "llm.local",
    "loading.jinja.rendering",
    "outbound.transport",
)


def preload() -> None:
    """Beyond this module's own imports, what many suites would each load or compile for themselves."""
    from kdeps_test.workflow.engine.formats import email_fault  # noqa: PLC0415 - a lone suite may not need it

    for name in _COMMON_MODULES:
        import_module(f"kdeps_test.workflow.{name}")
    for entry in registry.TYPES.values():
        entry.load()
    codecs.lookup("utf-8-sig")
    parse("get('text') + 1.5")
    email_fault("kim@example.com")
    kdeps_scalar("200")
    Secrets().learn_exchange("/path", {"Authorization": "Bearer " + "0a1b" * 8})  # as any case's token would


def run(job: Job, emit: Emit) -> None:
    """Run a workflow's cases on the engine that the job names."""
    if job.base_url or job.overlay or not job.effects:  # kdeps cannot be shown other texts, nor be held back
        job = job._replace(engine="builtin")
    if job.engine == "both":
        from kdeps_test.workflow.user_kdeps.both_engines import run_on_both  # noqa: PLC0415 - few runs need it

        run_on_both(job, emit, _run_on_one_engine)
    else:
        _run_on_one_engine(job, emit, lambda position, case_run: case_run.case)


def _run_on_one_engine(job: Job, emit: Emit, settle: Settle) -> None:
    """Run the cases live, from the workflow's recordings, or to record them."""
    mode = "off" if job.base_url else job.recordings
    if mode == "record":
        from kdeps_test.workflow.recording import record  # noqa: PLC0415 - few runs need it

        record(job, emit, partial(_run_cases, settle=settle))
        return
    path = job.file.with_name(RECORDINGS)
    replay = None
    if mode == "replay" or (mode == "auto" and path.exists()):
        replay = Replay(RecordingFile.read(path), Varying(SuiteSettings.read(job.settings).vary))
    with open_runtime(job, emit, replay=replay) as runtime:
        _run_cases(job, runtime, settle)


def _run_cases(job: Job, runtime: Runtime, settle: Settle) -> list[Case]:
    """Load the workflow and run the selected cases. Gives them with their verdicts."""
    workflow, refusal = _load(job, runtime)
    if not job.compat and workflow.manifest.parent != job.file.parent:
        runtime.folder = workflow.manifest.parent  # a package was unpacked
    scripts = list_cases(job, workflow, runtime)
    SuiteSettings.read(job.settings).check_case_names(script.name for script in scripts)
    if not refusal:
        stubbing.check_names(runtime.outbound.upstreams.stubs, workflow)
    selected = [script for script in scripts if is_selected(script.name, job.name_filter)]
    traps = cache(partial(_find_traps, job, workflow, refusal))
    if job.first_case == 0:
        for warning in _warnings(job, workflow, selected, traps):
            runtime.emit(warning)
    suite = _plan(job, workflow, selected, runtime)
    planned = Planned(suite, job.filtered_out(script.name for script in scripts))
    if not selected:
        runtime.emit(planned)
        return []
    kdeps = _start_kdeps(job, workflow, refusal, runtime) if job.engine == "kdeps" else None
    sender, token = (kdeps, kdeps.token) if kdeps else _connect(job, workflow, runtime)
    suite.kdeps_version = (kdeps.version or None) if kdeps else None
    runtime.emit(planned)
    runner = CaseRunner(workflow, runtime, sender, token, traps, job.verbose)
    coverage = SuiteCoverage(workflow._replace(components={}, agents=None) if kdeps else workflow)
    for position in range(job.first_case, len(selected)):
        case_run = runner.run(position, selected[position])
        case = suite.cases[position] = settle(position, case_run)
        runtime.emit(Finished(position, case))
        coverage.add(case_run)
        if job.fail_fast and case.status != "passed":
            break
    _report_unused(job, suite.cases, runtime)
    if kdeps and kdeps.shows_resources:
        runtime.emit(coverage.reached_in_events())
    elif not (kdeps or job.base_url):  # what a live server ran cannot be seen
        runtime.emit(coverage.reached())
    return suite.cases


def _load(job: Job, runtime: Runtime) -> tuple[Workflow, InputError | None]:
    """The workflow. For the user's kdeps, an outline will do; then the second value is why our loader refused."""
    try:
        return load_workflow(job.file, _purpose(job), job.edition, runtime), None
    except InputError as refusal:
        if job.engine != "kdeps":
            raise
        return load_outline(job.file, _purpose(job), job.edition, runtime), refusal


def _find_traps(job: Job, workflow: Workflow, refusal: InputError | None) -> Sequence[Finding]:
    if refusal:
        message = f"kdeps alone checked this workflow, because the built-in engine cannot load it: {refusal.message}"
        return [Finding("notice", "outline-only", message, refusal.location)]
    irrelevant = ABOUT_THE_EDITION if job.engine == "kdeps" else ()
    return [trap for trap in find_traps(workflow) if trap.code not in irrelevant]


def _start_kdeps(job: Job, workflow: Workflow, refusal: InputError | None, runtime: Runtime) -> UserKdeps:
    from kdeps_test.workflow.user_kdeps.starting import start_kdeps  # noqa: PLC0415 - its HTTP client is slow to import

    return start_kdeps(job, workflow, refusal, runtime)


def _purpose(job: Job) -> Purpose:
    if not job.effects:
        return "validate"  # which keeps the outputs of templates in memory
    return "test" if job.compat else "run"


def _report_unused(job: Job, cases: Sequence[Case], runtime: Runtime) -> None:
    """After a whole run, report the recordings and the suite's stubs that no call needed."""
    if job.name_filter or any(case.status == "skipped" for case in cases):
        return
    upstreams = runtime.outbound.upstreams
    findings = list(upstreams.replay.unused(cases)) if upstreams.replay else []
    if all(case.status == "passed" for case in cases):
        findings += upstreams.stubs.unused()
    for finding in findings:
        runtime.emit(finding)


def _warnings(
    job: Job, workflow: Workflow, selected: Sequence[Script], traps: Callable[[], Sequence[Finding]]
) -> list[Finding]:
    only_scenarios = selected and all(script.is_scenario for script in selected)  # each of which starts afresh
    about_filter = filter_warning(workflow) if job.name_filter and not only_scenarios else None
    return [*(() if job.compat else traps()), *filter(None, [about_filter])]


def _plan(job: Job, workflow: Workflow, selected: Sequence[Script], runtime: Runtime) -> Suite:
    return Suite(
        "workflow",
        str(workflow.name),
        str(job.file),
        edition=workflow.edition.name,
        engine=None if job.base_url else job.engine,
        upstreams=upstream_labels(job, workflow, runtime.outbound.upstreams),
        cases=[Case(script.name, script.location) for script in selected],
    )


def _connect(job: Job, workflow: Workflow, runtime: Runtime) -> tuple[Sender, str]:
    """The way to send the cases, with all slow set-up done, and the token that they carry."""
    if job.base_url:
        from kdeps_test.workflow.cases.live import Live  # noqa: PLC0415 - few runs need it

        return Live(job.base_url, runtime), require_token(workflow, runtime, _NO_LIVE_TOKEN)
    if not job.compat:
        supply_token(workflow, runtime)
    runtime.watches_children = job.is_compared
    engine = Engine(workflow, runtime, None if job.compat else job.scratch / "kdeps-home")
    if job.effects:
        engine.prepare()
    token = require_token(workflow, runtime, _NO_TOKEN)
    return InProcess(workflow, token, engine, runtime, as_if_on_loopback=job.is_compared), token
