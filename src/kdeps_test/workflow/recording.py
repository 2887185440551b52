"""Record a suite's outgoing calls."""

from __future__ import annotations

from collections.abc import Callable

from kdeps_test.errors import InputError
from kdeps_test.results import Case, Finding, Location
from kdeps_test.suites import Emit, Job
from kdeps_test.workflow.outbound.recorder import Recorder
from kdeps_test.workflow.outbound.replay import RECORDINGS
from kdeps_test.workflow.runtime.runtime import Runtime
from kdeps_test.workflow.start_up import open_runtime

RunCases = Callable[[Job, Runtime], list[Case]]


def record(job: Job, emit: Emit, run_cases: RunCases) -> None:
    """Run the cases live, and save their calls."""
    recorder = Recorder(job.file.with_name(RECORDINGS), partial=bool(job.name_filter))
    with open_runtime(job, emit, recorder=recorder) as runtime:
        cases = run_cases(job, runtime)
    if not (cases and recorder.has_work()):
        return
    if job.first_case or any(case.status != "passed" for case in cases):
        message = f"nothing was saved to {RECORDINGS}, because the suite did not pass"
        emit(Finding("warning", "not-recorded", message, Location(str(job.file)), "mend the cases and record again"))
        return
    try:
        recorder.save(runtime.outbound.credentials, emit)
    except InputError as error:
        emit(error.as_finding("not-recorded"))
