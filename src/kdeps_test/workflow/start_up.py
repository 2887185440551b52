"""What happens before the first request, in kdeps' order, whether cases or a listener follow."""

from __future__ import annotations

import os

from kdeps_test.errors import InputError
from kdeps_test.results import Finding
from kdeps_test.suites import Job
from kdeps_test.workflow.loading.config import api_token, export_agent_environment
from kdeps_test.workflow.loading.loader import Purpose, load
from kdeps_test.workflow.model import Workflow
from kdeps_test.workflow.runtime.runtime import Runtime

TOKEN_VARIABLE = "KDEPS_API_AUTH_TOKEN"


def load_workflow(job: Job, purpose: Purpose, runtime: Runtime) -> Workflow:
    """Render, parse and validate, and then set the environment that the workflow asks for."""
    workflow = load(job.file, runtime.environ, purpose, job.scratch, job.edition, runtime.emit, runtime.folder)
    environ = dict(workflow.environ)
    export_agent_environment(workflow, environ)
    runtime.environ.clear()
    runtime.environ.update(environ)
    for secret in (api_token(runtime.environ), runtime.environ.get("KDEPS_MANAGEMENT_TOKEN", "").strip()):
        runtime.secret(secret)
    return workflow


def supply_token(workflow: Workflow, runtime: Runtime) -> None:
    """Make up a token if one is needed and none is set."""
    if workflow.api_server and not api_token(runtime.environ):
        token = runtime.environ[TOKEN_VARIABLE] = os.urandom(16).hex()
        runtime.secret(token)
        message = f"{TOKEN_VARIABLE} is not set, so the cases use a throwaway token"
        runtime.emit(Finding("notice", "throwaway-token", message))


def require_token(workflow: Workflow, runtime: Runtime, advice: str) -> str:
    """kdeps has no `apiServer` without a token, even if all its routes are public."""
    token = api_token(runtime.environ)
    if workflow.api_server and not token:
        message = f"apiServer requires {TOKEN_VARIABLE} or api_auth_token in ~/.kdeps/config.yaml"
        raise InputError(message, workflow.api_server.location, advice)
    return token
