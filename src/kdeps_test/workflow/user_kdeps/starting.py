"""From a loaded workflow to a kdeps that serves it."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from kdeps_test.errors import InputError
from kdeps_test.results import Location
from kdeps_test.suites import Job, Temporary
from kdeps_test.system.environment import own_environment
from kdeps_test.workflow.loading.config import api_token
from kdeps_test.workflow.loading.templates import templates_in
from kdeps_test.workflow.model import Workflow
from kdeps_test.workflow.runtime.runtime import Runtime
from kdeps_test.workflow.start_up import supply_token
from kdeps_test.workflow.user_kdeps.agency import file_to_run, needed_agency, with_outlines_of_agents
from kdeps_test.workflow.user_kdeps.sender import UserKdeps


def start_kdeps(job: Job, workflow: Workflow, refusal: InputError | None, runtime: Runtime) -> UserKdeps:
    """Raises `InputError`. `refusal` is our loader's, if the workflow is only an outline."""
    program = _find_program(job.kdeps_path, Location(str(job.file)))
    if not (refusal or workflow.api_server or workflow.web_server_port is not None):
        advice = "add an `apiServer`; without one, kdeps would run the workflow once and end"
        raise InputError("the workflow has no server to send the cases to", workflow.settings_location, advice)
    file, agency = workflow.manifest, None
    if not job.compat:  # `workflow test` adds nothing to what `kdeps test` does
        supply_token(workflow, runtime, is_outline=refusal is not None)
        agency = needed_agency(workflow, job.file, runtime)
        _announce_outputs(agency.folder if agency else file.parent, runtime)
        _announce_scaffolding(workflow, runtime)
    if agency:
        file = file_to_run(workflow, agency, runtime)
        if refusal:
            workflow = with_outlines_of_agents(workflow, agency, runtime)
    kdeps = UserKdeps(program, file, workflow, api_token(runtime.environ), runtime)
    kdeps.start(refusal.location if refusal else None)
    return kdeps


def _find_program(given: str | None, location: Location) -> str:
    """On our own PATH and never the workflow's, which the settings can change. Raises `InputError`."""
    found = shutil.which(given or "kdeps", path=own_environment().get("PATH"))
    if found is None:
        message = f"kdeps-path is {given}, which is not an executable file" if given else "there is no kdeps on PATH"
        advice = "install kdeps in an earlier step, name it with `kdeps-path`, or use `engine: builtin`"
        raise InputError(message, location, advice)
    return str(Path(found).absolute())


def _announce_outputs(folder: Path, runtime: Runtime) -> None:
    """kdeps renders each template that we have not, and would leave the output in the checkout."""
    for template in templates_in(folder):
        if not os.path.lexists(template.with_suffix("")):
            runtime.emit(Temporary(template.with_suffix("")))


def _announce_scaffolding(workflow: Workflow, runtime: Runtime) -> None:
    """kdeps writes these files into the folder of a component that lacks them, and would leave them there."""
    for component in workflow.components.values():
        for name in (".env", "README.md"):
            if not (component.shipped or os.path.lexists(component.folder / name)):
                runtime.emit(Temporary(component.folder / name))
