"""`python`: a script, in the environment that the workflow describes."""

import math
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import field, replace
from typing import Annotated, Any

from kdeps_test.errors import CannotRun, InputError, ResourceError
from kdeps_test.frozen import frozen
from kdeps_test.golang import json
from kdeps_test.golang.durations import SECOND
from kdeps_test.golang.values import NilMap
from kdeps_test.results import Location
from kdeps_test.workflow.actions import python_environments
from kdeps_test.workflow.actions.component import ComponentCall
from kdeps_test.workflow.actions.context import ActionContext, ShippedComponent
from kdeps_test.workflow.actions.fields import evaluate, evaluate_templates, first_duration, limit_from
from kdeps_test.workflow.actions.layouts import Evaluated, Scanned, Template, layout_of
from kdeps_test.workflow.actions.python_environments import Needs
from kdeps_test.workflow.actions.resource_type import ResourceType
from kdeps_test.workflow.model import Action, Workflow
from kdeps_test.workflow.runtime.runtime import Runtime

DEFAULT_TIMEOUT = 60 * SECOND
DEFAULT_VERSION = "3.12"


@frozen
class Python:
    venv_name: Annotated[str, Template("venv name")] = ""
    timeout: Annotated[str, Template("timeout duration")] = ""
    args: Annotated[Sequence[str], Template("argument {key}")] = ()
    script_file: Annotated[str, Template("script file path")] = ""
    script: Annotated[str, Evaluated(), Scanned(in_steps=True)] = ""


@frozen
class PythonInputs(Python):
    """The shipped component's, which takes its environment from the call."""

    env: Mapping[str, str] = field(default_factory=dict)
    python_version: str = ""
    packages: Sequence[str] = ()


def prepare(workflow: Workflow, runtime: Runtime) -> None:
    """Build every environment that can be foreseen.

    Only one that kdeps builds at start-up stops the suite; any other is an error of the cases that reach it.
    """
    settings = workflow.agent_settings
    if settings.python_version and (settings.python_packages or settings.requirements_file):
        python_environments.ensure(_workflow_needs(workflow, runtime), runtime, settings.location)
    for needs in dict.fromkeys(_foreseen_needs(workflow, runtime)):
        with suppress(InputError):
            python_environments.ensure(needs, runtime, settings.location)


def run(action: Action[Python], context: ActionContext) -> Any:
    spec = evaluate_templates(action.spec, context)
    if "}}" in spec.script and not spec.script_file:
        spec = replace(spec, script=evaluate(context, spec.script, "script: failed to evaluate interpolated string"))
    return _perform(replace(action, spec=spec), _workflow_needs(context.workflow, context.runtime), {}, context)


def run_component(action: Action[PythonInputs], context: ActionContext) -> Any:
    spec = action.spec
    return _perform(action, _call_needs(spec.python_version, spec.packages, context.runtime), spec.env, context)


def _perform(action: Action[Python], needs: Needs, env: Mapping[str, str], context: ActionContext) -> Any:
    spec = action.spec
    if spec.script_file:
        program, location = [os.path.normpath(spec.script_file)], action.locate("scriptFile")
    elif spec.script:
        program, location = ["-c", spec.script], action.locate("script")
    else:
        raise ResourceError("no script or scriptFile specified")
    try:
        folder = python_environments.ensure(needs, context.runtime, action.location)
    except InputError as error:
        raise CannotRun(error.message, error.location, error.help) from error

    timeout = first_duration(spec.timeout, context.runtime.environ.get("KDEPS_PYTHON_TIMEOUT"), default=DEFAULT_TIMEOUT)
    limit = limit_from(context.runtime.environ, "KDEPS_PYTHON_MAX_OUTPUT_BYTES")
    ended = context.runtime.run_resource(
        [str(folder / "bin" / "python"), *program, *spec.args],
        location=location,
        timeout=timeout.seconds,
        env={**env, "VIRTUAL_ENV": str(folder)},
        stdout_limit=limit or math.inf,
    )
    if ended.over_limit:
        raise ResourceError(f"python stdout exceeds output limit of {limit} bytes", location)
    if ended.failure:
        explanation = f"the script was stopped at its timeout of {timeout}" if ended.timed_out else ""
        message = f"python execution failed: {ended.failure}, stderr: {ended.stderr}"
        raise ResourceError(message, _failing_line(action, context.runtime, ended.stderr) or location, explanation)
    return _decoded(ended.stdout)


def _decoded(stdout: str) -> Any:
    """Only a JSON object is decoded. Anything else stays text, untrimmed."""
    with suppress(ValueError):
        decoded = json.decode(stdout)
        if decoded is None or isinstance(decoded, dict):
            return NilMap() if decoded is None else decoded
    return stdout


def _failing_line(action: Action[Python], runtime: Runtime, traceback: str) -> Location | None:
    """The script's innermost line in the traceback, in its own file or in the YAML block that holds it."""
    path = action.spec.script_file
    name = os.path.normpath(runtime.path(path)) if path else "<string>"
    lines = re.findall(rf'^  File "{re.escape(name)}", line (\d{{1,9}})', traceback, re.MULTILINE)
    if not lines:
        return None
    if path:
        return Location(name, int(lines[-1]))
    block = action.node.get("script")
    if block and block.style == "|" and block.text.count("\n") == action.spec.script.count("\n"):
        return Location(block.file, block.line + int(lines[-1]))
    return None


def _version(written: str, runtime: Runtime) -> str:
    return str(written or runtime.environ.get("KDEPS_PYTHON_VERSION") or DEFAULT_VERSION)


def _workflow_needs(workflow: Workflow, runtime: Runtime) -> Needs:
    settings = workflow.agent_settings
    packages = tuple(map(str, settings.python_packages))
    return Needs(_version(settings.python_version, runtime), packages, settings.requirements_file)


def _call_needs(version: str, packages: Sequence[str], runtime: Runtime) -> Needs:
    """The shipped component sees none of the workflow's packages."""
    return Needs(_version(version, runtime), tuple(map(str, packages)), "")


def _foreseen_needs(workflow: Workflow, runtime: Runtime) -> Iterator[Needs]:
    is_shipped = "python" in workflow.components and workflow.components["python"].shipped
    for action in workflow.actions():
        spec = action.spec
        if isinstance(spec, Python):
            yield _workflow_needs(workflow, runtime)
        elif is_shipped and isinstance(spec, ComponentCall) and spec.name == "python":
            version, packages = spec.inputs.get("pythonVersion", ""), spec.inputs.get("packages", [])
            if isinstance(packages, list) and "{{" not in repr([version, packages]):
                yield _call_needs(version, packages, runtime)


TYPE = ResourceType(
    layout_of(Python),
    run,
    prepare=prepare,
    component=ShippedComponent("python", layout_of(PythonInputs), run_component),
)
