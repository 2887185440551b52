"""`exec`: a shell command, or a program and its arguments."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from typing import Annotated, Any

from kdeps_test.errors import ResourceError
from kdeps_test.frozen import frozen
from kdeps_test.golang.durations import SECOND
from kdeps_test.golang.printing import plain_print
from kdeps_test.results import Location
from kdeps_test.workflow.actions.context import ActionContext, ShippedComponent
from kdeps_test.workflow.actions.fields import (
    error_with_detail,
    evaluate,
    evaluate_templates,
    first_duration,
    limit_from,
)
from kdeps_test.workflow.actions.layouts import Evaluated, Scanned, Template, layout_of
from kdeps_test.workflow.actions.resource_type import ResourceType
from kdeps_test.workflow.model import Action
from kdeps_test.workflow.runtime.runtime import Runtime

DEFAULT_TIMEOUT = 30 * SECOND
_BLOCK = re.compile(r"\{\{.*?\}\}", re.DOTALL)


@frozen
class Exec:
    timeout: Annotated[str, Template("timeout duration")] = ""
    working_dir: Annotated[str, Template("working directory")] = ""
    env: Annotated[Mapping[str, str], Template("env value for {key}")] = field(default_factory=dict)
    command: Annotated[str, Template("command"), Scanned(in_steps=True)] = ""
    args: Annotated[Sequence[str], Evaluated()] = ()


def run(action: Action[Exec], context: ActionContext) -> dict[str, Any]:
    if not action.spec.command.strip():
        raise ResourceError("command cannot be empty")
    spec = evaluate_templates(action.spec, context)
    env = {evaluate(context, name, f"env key {name}"): value for name, value in spec.env.items()}
    runs_script = spec.command == "sh" and list(spec.args[:1]) == ["-c"]
    args = [
        _fill_script(argument, context) if runs_script and "\n" in argument else _fill(argument, context)
        for argument in spec.args
    ]
    return _perform(replace(spec, env=env, args=args), action.locate("command"), context.runtime)


def run_component(action: Action[Exec], context: ActionContext) -> dict[str, Any]:
    if not action.spec.command.strip():
        raise ResourceError("exec: command is required")
    return _perform(action.spec, action.locate("command"), context.runtime)


def _perform(spec: Exec, location: Location, runtime: Runtime) -> dict[str, Any]:
    words = [spec.command, *spec.args]
    timeout = first_duration(spec.timeout, runtime.environ.get("KDEPS_EXEC_TIMEOUT"), default=DEFAULT_TIMEOUT)
    limit = limit_from(runtime.environ, "KDEPS_EXEC_MAX_OUTPUT_BYTES")
    argv = words if spec.args else ["sh", "-c", spec.command]
    ended = runtime.run_resource(
        argv,
        location=location,
        timeout=timeout.seconds,
        cwd=spec.working_dir,
        env=spec.env,
        stdout_limit=limit or math.inf,
    )
    if ended.timed_out:
        raise error_with_detail(f"command timed out after {timeout}", ended.stderr, location)
    if ended.over_limit:
        raise ResourceError(f"exec stdout exceeds output limit of {limit} bytes", location)
    if ended.failure:
        raise error_with_detail(f"command failed: {ended.failure}", ended.stderr, location)
    return {
        "success": True,
        "exitCode": 0,
        "stdout": ended.stdout,
        "stderr": ended.stderr,
        "result": ended.stdout,
        "command": " ".join(words),
        "timedOut": False,
    }


def _argument_text(source: str, context: ActionContext) -> str | None:
    """None if it cannot be evaluated, which in an argument is no error."""
    try:
        value = context.interpolate(source)
    except ResourceError:
        return None
    return "" if value is None else plain_print(value)


def _fill(argument: str, context: ActionContext) -> str:
    text = _argument_text(argument, context)
    return argument if text is None else text


def _fill_script(script: str, context: ActionContext) -> str:
    """Each block alone, with what looks like JSON quoted for the shell."""

    def fill(block: re.Match[str]) -> str:
        text = _argument_text(block[0], context)
        if text is None:
            return block[0]
        looks_like_json = text.lstrip().startswith(("[", "{")) and '"' in text
        return "'" + text.replace("'", "'\\''") + "'" if looks_like_json else text

    return _BLOCK.sub(fill, script)


TYPE = ResourceType(
    layout_of(Exec),
    run,
    has_success_key=True,
    scope="command",
    component=ShippedComponent("exec", layout_of(Exec), run_component, required=("command",)),
)
