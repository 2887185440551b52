"""One trial, in a worker: the cases of one revision are run on a copy of one revision."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

from kdeps_test.errors import InputError
from kdeps_test.frozen import frozen
from kdeps_test.results import Case, Suite
from kdeps_test.suites import Emit, Finished, Job, Observed, Planned, RevisionRun, Snapshot
from kdeps_test.workflow.cases.in_process import InProcess
from kdeps_test.workflow.cases.script import Script
from kdeps_test.workflow.compare.containment import RecordedOnly, move_paths, why_uncontained
from kdeps_test.workflow.compare.observing import CaseObserver
from kdeps_test.workflow.compare.outline import outline_of
from kdeps_test.workflow.compare.records import Outline, Outlines
from kdeps_test.workflow.engine.core import Engine
from kdeps_test.workflow.host.effects import NOT_TRIED
from kdeps_test.workflow.loading.config import api_token
from kdeps_test.workflow.model import Workflow
from kdeps_test.workflow.outbound.recording_file import RECORDINGS, RecordingFile
from kdeps_test.workflow.outbound.stubs import Stubs
from kdeps_test.workflow.outbound.varying import Varying
from kdeps_test.workflow.runtime import fixtures
from kdeps_test.workflow.runtime.runtime import Runtime
from kdeps_test.workflow.scenarios.case_list import list_cases
from kdeps_test.workflow.settings import SuiteSettings
from kdeps_test.workflow.start_up import TOKEN_VARIABLE, load_outline, load_workflow, open_runtime


@frozen
class _Revision:
    """A snapshot that has been read, and is never run in place."""

    snapshot: Snapshot
    workflow: Workflow
    scripts: Sequence[Script]
    settings: SuiteSettings
    recordings: RecordingFile
    outline: Outline
    fault: InputError | None  # why it does not load, if only its outline could be read


def four_trials(then: Snapshot, now: Snapshot, token: str) -> list[RevisionRun]:
    """In the order in which `findings` takes what they observed."""
    return [
        RevisionRun(then, now, takes_new_cases, runs_new_subject, token)
        for takes_new_cases in (False, True)
        for runs_new_subject in (False, True)
    ]


def run(job: Job, trial: RevisionRun, emit: Emit) -> None:
    """Send the outlines of both revisions, and then the outcome of each case."""
    with ExitStack() as stack:
        then = _read(job, trial.then, "then", emit, stack)
        now = _read(job, trial.now, "now", emit, stack)
        emit(Observed(Outlines(then.outline, now.outline, only_one_loads=bool(then.fault) != bool(now.fault))))
        owner = now if trial.takes_new_cases else then
        subject, other = (now, then) if trial.runs_new_subject else (then, now)
        known = {case.requests for case in then.outline.cases} if trial.takes_new_cases else set()
        if all(case.requests in known for case in owner.outline.cases):
            return
        if subject.fault:
            raise subject.fault
        runtime = _open_copy(job, subject, other, owner, emit, stack)
        reason = _set_up(runtime, subject, other)
        if subject is then and _python_packages(then) != _python_packages(now):
            runtime.environ["UV_OFFLINE"] = "1"  # the run itself needs the checkout's packages, but not the base's
        _run_cases(job, trial, runtime, subject, owner, reason)


def _job_for(job: Job, snapshot: Snapshot) -> Job:
    """Without effects, so that opening its runtime neither runs a command nor allows a live call."""
    file, settings, excluded = snapshot.file, snapshot.settings, snapshot.excluded
    return job._replace(file=file, settings=settings, excluded=excluded, effects=False, base_url=None, is_named=False)


def _read(job: Job, snapshot: Snapshot, name: str, emit: Emit, stack: ExitStack) -> _Revision:
    job = _job_for(job, snapshot)._replace(scratch=job.scratch / name)
    job.scratch.mkdir(exist_ok=True)
    settings, recordings = SuiteSettings.read(job.settings), RecordingFile.read(job.file.with_name(RECORDINGS))
    replay = RecordedOnly(recordings, recordings, Varying(settings.vary))
    runtime = stack.enter_context(open_runtime(job, emit, replay=replay))
    move_paths(runtime.environ, snapshot.checkout, snapshot.top)
    fault = None
    try:
        workflow = load_workflow(job.file, "validate", snapshot.edition, runtime)
    except InputError as error:
        fault = error
        # It cannot be run, but its routes can be compared, and its cases can be run on the other revision.
        workflow = load_outline(job.file, "validate", snapshot.edition, runtime)
    scripts = list_cases(job, workflow, runtime)
    outline = outline_of(workflow, scripts, settings, recordings)
    return _Revision(snapshot, workflow, scripts, settings, recordings, outline, fault)


def _open_copy(
    job: Job, subject: _Revision, other: _Revision, owner: _Revision, emit: Emit, stack: ExitStack
) -> Runtime:
    """A runtime in a copy of the subject. `owner` is the revision that the cases come from."""
    snapshot, copy = subject.snapshot, job.scratch / "copy"
    if not copy.exists():  # a worker that replaces a killed one goes on with it
        shutil.copytree(snapshot.top, copy, symlinks=True)
    job = _job_for(job, snapshot)._replace(file=copy / snapshot.file.relative_to(snapshot.top))
    replay = RecordedOnly(subject.recordings, other.recordings, Varying((*subject.settings.vary, *other.settings.vary)))
    runtime = stack.enter_context(open_runtime(job, emit, replay=replay))
    move_paths(runtime.environ, snapshot.checkout, copy)
    # The other revision's stubs answer the calls that only its cases lead to.
    # Its stubs for resources are left out: they would hide what this revision's resources do.
    for_calls = [stub for stub in other.settings.stubs if not stub.get("resource")]
    stubs = Stubs([*subject.settings.stubs, *for_calls], owner.settings.stubs_by_case)
    runtime.outbound.upstreams = replace(runtime.outbound.upstreams, stubs=stubs)
    return runtime


def _set_up(runtime: Runtime, subject: _Revision, other: _Revision) -> str:
    """Let the runtime run commands and touch files, if they stay in its copy. Gives the reason if it may not."""
    for revision in (subject, other):
        if reason := why_uncontained(revision.workflow, revision.settings, revision.snapshot, runtime.scratch):
            return reason
    runtime.effects = True
    if subject.settings.setup:
        environ = dict(runtime.environ)
        runtime.environ.update(runtime.proxy.variables())
        try:
            fixtures.set_up(subject.settings, runtime)
        except InputError as error:
            runtime.effects = False
            return f"in a copy, {error.message}"
        finally:
            runtime.environ.clear()
            runtime.environ.update(environ)
    return ""


def _python_packages(revision: _Revision) -> list[str]:
    workflow = revision.workflow
    settings = workflow.agent_settings
    file = workflow.manifest.parent / settings.requirements_file
    listed = file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""
    of_components = [name for component in workflow.components.values() for name in component.python_packages]
    return [settings.python_version, listed, *settings.python_packages, *of_components]


def _run_cases(
    job: Job, trial: RevisionRun, runtime: Runtime, subject: _Revision, owner: _Revision, reason: str
) -> None:
    file = runtime.folder / subject.snapshot.file.name
    workflow = load_workflow(file, "run" if runtime.effects else "validate", subject.snapshot.edition, runtime)
    runtime.folder = workflow.manifest.parent
    token = api_token(runtime.environ) or trial.token
    runtime.environ[TOKEN_VARIABLE] = token
    runtime.secret(token)
    engine = Engine(workflow, runtime, job.scratch / "kdeps-home")
    if runtime.effects:
        engine.prepare()
    cases = [Case(script.name, script.location) for script in owner.scripts]
    runtime.emit(Planned(Suite("workflow", str(workflow.name), str(file), cases=cases)))
    observer = CaseObserver(workflow, runtime, InProcess(workflow, token, engine, runtime), token, tuple)
    for position in range(job.first_case, len(cases)):
        outcome = observer.observe(position, owner.scripts[position], owner.outline.cases[position], owner.settings)
        if reason and NOT_TRIED in outcome.stopped:
            outcome = replace(outcome, stopped=f"no command is run for a comparison, since {reason}")
        runtime.emit(Observed(outcome))
        runtime.emit(Finished(position, cases[position]))
