"""`exec`: a shell command, or a program and its arguments."""

from __future__ import annotations

import re
from typing import Any

from kdeps_test.errors import ResourceError
from kdeps_test.golang.durations import SECOND
from kdeps_test.golang.printing import plain_print
from kdeps_test.workflow.actions.context import ActionContext
from kdeps_test.workflow.actions.fields import evaluate, evaluate_fields, explained, first_duration, limit_from
from kdeps_test.workflow.actions.processes import run_child
from kdeps_test.workflow.model import Action

DEFAULT_TIMEOUT = 30 * SECOND
_BLOCK = re.compile(r"\{\{.*?\}\}", re.DOTALL)


def run(action: Action, context: ActionContext) -> dict[str, Any]:
    if not action.fields.get("command", "").strip():
        raise ResourceError("command cannot be empty")
    fields = evaluate_fields(context, action.fields, timeout="timeout duration", workingDir="working directory")
    fields["env"] = {
        evaluate(context, name, f"env key {name}"): evaluate(context, value, f"env value for {name}")
        for name, value in fields.get("env", {}).items()
    }
    fields["command"] = evaluate(context, fields["command"], "command")
    written = fields.get("args", [])
    runs_script = fields["command"] == "sh" and written[:1] == ["-c"]
    fields["args"] = [
        _fill_script(argument, context) if runs_script and "\n" in argument else _fill(argument, context)
        for argument in written
    ]
    return perform(action._replace(fields=fields), context)


def perform(action: Action, context: ActionContext) -> dict[str, Any]:
    """Run an action whose fields are evaluated."""
    fields, location = action.fields, action.locate("command")
    words = [fields["command"], *fields.get("args", [])]
    timeout = first_duration(
        fields.get("timeout"), context.runtime.environ.get("KDEPS_EXEC_TIMEOUT"), default=DEFAULT_TIMEOUT
    )
    limit = limit_from(context.runtime.environ, "KDEPS_EXEC_MAX_OUTPUT_BYTES")
    ended = run_child(
        context.runtime,
        words if len(words) > 1 else ["sh", "-c", *words],
        location,
        timeout=timeout.seconds,
        folder=fields.get("workingDir", ""),
        env=fields.get("env"),
        stdout_limit=limit,
    )
    if ended.timed_out:
        raise explained(f"command timed out after {timeout}", ended.stderr, location)
    if ended.over_limit:
        raise ResourceError(f"exec stdout exceeds output limit of {limit} bytes", location)
    if ended.failure:
        raise explained(f"command failed: {ended.failure}", ended.stderr, location)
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
