"""All the cases of a workflow: those of its manifest, and then its scenarios."""

from __future__ import annotations

from kdeps_test.errors import InputError
from kdeps_test.results import Finding, Location
from kdeps_test.suites import Job
from kdeps_test.workflow.cases.script import Script, script_of
from kdeps_test.workflow.model import Workflow
from kdeps_test.workflow.runtime.runtime import Runtime
from kdeps_test.workflow.scenarios.files import scenario_files


def list_cases(job: Job, workflow: Workflow, runtime: Runtime) -> list[Script]:
    """Raises `InputError`. `workflow test` does only what kdeps does, and so has no scenarios."""
    scripts = list(map(script_of, workflow.cases))
    if not job.compat:
        scripts += _scenarios(job, workflow, runtime)
    if job.is_named and not scripts and workflow.keys.cases == "evals":
        message = f"no evals defined: add an evals: list to {job.file.name}"
        raise InputError(message, Location(str(job.file)), "`kdeps-test init` writes starter cases")
    return scripts


def _scenarios(job: Job, workflow: Workflow, runtime: Runtime) -> list[Script]:
    files = [file for file in scenario_files(workflow.manifest) if file not in job.excluded]
    if not files:
        return []
    from kdeps_test.workflow.scenarios.loading import load_scenarios  # noqa: PLC0415 - its libraries are slow to import

    scenarios = load_scenarios(files, runtime.secrets)
    first_stub = next(filter(None, (scenario.first_stub for scenario in scenarios)), None)
    if first_stub and job.base_url:
        message = "a scenario's stubs cannot reach into the server at `base-url`, which calls its real upstreams"
        runtime.emit(Finding("warning", "stubs-ignored", message, first_stub, "leave such cases out with `filter`"))
    elif first_stub:
        runtime.outbound.upstreams.stubs.has_any = True  # so that no model is started before one is asked
    return scenarios
