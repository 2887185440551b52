"""`python`: a script, in the environment that the workflow describes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from kdeps_test.errors import CannotRun, InputError, ResourceError
from kdeps_test.golang import json
from kdeps_test.golang.durations import SECOND
from kdeps_test.golang.values import NilMap
from kdeps_test.results import Location
from kdeps_test.workflow.actions import python_environments
from kdeps_test.workflow.actions.context import ActionContext
from kdeps_test.workflow.actions.fields import evaluate, evaluate_fields, first_duration, limit_from
from kdeps_test.workflow.actions.processes import run_child
from kdeps_test.workflow.actions.python_environments import Needs
from kdeps_test.workflow.model import Action, Workflow
from kdeps_test.workflow.runtime.runtime import Runtime

DEFAULT_TIMEOUT = 60 * SECOND
DEFAULT_VERSION = "3.12"


def prepare(workflow: Workflow, runtime: Runtime) -> None:
    """Build every environment that can be foreseen.

    Only one that kdeps builds at start-up stops the suite; any other is an error of the cases that reach it.
    """
    settings = workflow.agent_settings
    if settings.python_version and (settings.python_packages or settings.requirements_file):
        python_environments.ensure(_needs(workflow, runtime, {}), runtime, settings.location)
    for needs in dict.fromkeys(_foreseen_needs(workflow, runtime)):
        with suppress(InputError):
            python_environments.ensure(needs, runtime, settings.location)


def run(action: Action, context: ActionContext) -> Any:
    fields = evaluate_fields(context, action.fields, venvName="venv name", timeout="timeout duration")
    fields["args"] = [
        evaluate(context, argument, f"argument {index}") for index, argument in enumerate(fields.get("args", []))
    ]
    if fields.get("scriptFile"):
        fields["scriptFile"] = evaluate(context, fields["scriptFile"], "script file path")
    elif "}}" in fields.get("script", ""):
        fields["script"] = evaluate(context, fields["script"], "script: failed to evaluate interpolated string")
    stdout = perform(action._replace(fields=fields), context)
    with suppress(ValueError):
        decoded = json.decode(stdout)
        if decoded is None or isinstance(decoded, dict):
            return NilMap() if decoded is None else decoded
    return stdout


def perform(action: Action, context: ActionContext) -> str:
    """Run an action whose fields are evaluated, and give what it printed.

    Only the shipped component has the fields `env`, `pythonVersion` and `packages`.
    """
    fields, workflow = action.fields, context.workflow
    if fields.get("scriptFile"):
        program, location = [os.path.normpath(fields["scriptFile"])], action.locate("scriptFile")
    elif fields.get("script"):
        program, location = ["-c", fields["script"]], action.locate("script")
    else:
        raise ResourceError("no script or scriptFile specified")
    try:
        folder = python_environments.ensure(_needs(workflow, context.runtime, fields), context.runtime, action.location)
    except InputError as error:
        raise CannotRun(error.message, error.location, error.help) from error

    timeout = first_duration(
        fields.get("timeout"), context.runtime.environ.get("KDEPS_PYTHON_TIMEOUT"), default=DEFAULT_TIMEOUT
    )
    limit = limit_from(context.runtime.environ, "KDEPS_PYTHON_MAX_OUTPUT_BYTES")
    ended = run_child(
        context.runtime,
        [str(folder / "bin" / "python"), *program, *fields.get("args", [])],
        location,
        timeout=timeout.seconds,
        env={**fields.get("env", {}), "VIRTUAL_ENV": str(folder)},
        stdout_limit=limit,
    )
    if ended.over_limit:
        raise ResourceError(f"python stdout exceeds output limit of {limit} bytes", location)
    if ended.failure:
        explanation = f"the script was stopped at its timeout of {timeout}" if ended.timed_out else ""
        message = f"python execution failed: {ended.failure}, stderr: {ended.stderr}"
        raise ResourceError(message, _failing_line(action, context.runtime, ended.stderr) or location, explanation)
    return ended.stdout


def _failing_line(action: Action, runtime: Runtime, traceback: str) -> Location | None:
    """The script's innermost line in the traceback, in its own file or in the YAML block that holds it."""
    path = action.fields.get("scriptFile")
    name = os.path.normpath(runtime.path(path)) if path else "<string>"
    lines = re.findall(rf'^  File "{re.escape(name)}", line (\d{{1,9}})', traceback, re.MULTILINE)
    if not lines:
        return None
    if path:
        return Location(name, int(lines[-1]))
    block = action.node.get("script")
    if block and block.style == "|" and block.text.count("\n") == action.fields["script"].count("\n"):
        return Location(block.file, block.line + int(lines[-1]))
    return None


def _needs(workflow: Workflow, runtime: Runtime, fields: Mapping[str, Any]) -> Needs:
    settings = workflow.agent_settings
    version = fields.get("pythonVersion") or settings.python_version or runtime.environ.get("KDEPS_PYTHON_VERSION")
    packages = (*settings.python_packages, *fields.get("packages", ()))
    return Needs(str(version or DEFAULT_VERSION), tuple(map(str, packages)), settings.requirements_file)


def _foreseen_needs(workflow: Workflow, runtime: Runtime) -> Iterator[Needs]:
    is_shipped = "python" in workflow.components and workflow.components["python"].shipped
    for action in workflow.actions():
        if action.kind == "python":
            yield _needs(workflow, runtime, {})
        elif is_shipped and action.kind == "component" and action.fields.get("name") == "python":
            inputs = {name: value for name, value in action.fields.get("with", {}).items() if value is not None}
            if isinstance(inputs.get("packages", []), list) and "{{" not in repr(
                needs := _needs(workflow, runtime, inputs)
            ):
                yield needs
