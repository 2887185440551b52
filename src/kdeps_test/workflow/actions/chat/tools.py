"""The tools that a chat offers, and running those that the model calls."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from kdeps_test.errors import ResourceError
from kdeps_test.golang import json
from kdeps_test.golang.printing import plain_print
from kdeps_test.workflow.actions.chat.values import decode, dig
from kdeps_test.workflow.actions.fields import not_built, prefixed

if TYPE_CHECKING:
    from kdeps_test.workflow.actions.chat.messages import Message
    from kdeps_test.workflow.actions.context import ActionContext
    from kdeps_test.workflow.model import Action, Component, Workflow

Tool = Mapping[str, Any]


def offered(action: Action, workflow: Workflow) -> list[Tool]:
    """Those written out, then the components in `componentTools` whose names are still free."""
    tools: list[Tool] = list(action.fields.get("tools", []))
    taken = {tool.get("name") for tool in tools}
    names = dict.fromkeys(action.fields.get("componentTools", []))
    return tools + [_as_tool(workflow.components[name]) for name in names if name in workflow.components.keys() - taken]


def _as_tool(component: Component) -> Tool:
    written = component.node.plain()
    parameters = {
        given.name: {"type": given.type, "required": given.required, "description": entry.get("description") or ""}
        for given, entry in zip(component.inputs, dig(written, "interface", "inputs") or (), strict=True)
    }
    return {
        "name": component.name,
        "description": dig(written, "metadata", "description") or "",
        "script": dig(written, "metadata", "targetActionId") or "",
        "parameters": parameters,
    }


def declaration(tool: Tool) -> dict[str, Any]:
    function = {"name": tool.get("name", ""), "description": tool.get("description", "")}
    if parameters := tool.get("parameters"):
        function["parameters"] = {
            "type": "object",
            "properties": {name: _property(parameter) for name, parameter in parameters.items()},
            "required": [name for name, parameter in parameters.items() if parameter.get("required")],
        }
    return {"type": "function", "function": function}


def _property(parameter: Mapping[str, Any]) -> dict[str, Any]:
    schema = {"type": parameter.get("type", ""), "description": parameter.get("description", "")}
    if parameter.get("enum"):
        schema["enum"] = parameter["enum"]
    if schema["type"] == "array":
        schema["items"] = {"type": parameter.get("itemsType") or "string"}
    return schema


def calls_in(output: Any, context: ActionContext) -> list[dict[str, Any]]:
    asked = dig(output, "message", "tool_calls")
    calls = [call for call in asked if isinstance(call, dict)] if isinstance(asked, list) else []
    return calls if context.runtime.environ.get("KDEPS_ALLOW_MULTI_TOOL") else calls[:1]


def answers(
    calls: list[dict[str, Any]], tools: Sequence[Tool], action: Action, context: ActionContext
) -> Iterator[Message]:
    """Run the calls, and give the messages that the next request adds. A failure is told to the model."""
    yield {"role": "assistant", "content": "", "tool_calls": calls}
    by_name = {tool.get("name", ""): tool for tool in tools}
    for call in calls:
        name, arguments = dig(call, "function", "name"), dig(call, "function", "arguments")
        if not (isinstance(name, str) and isinstance(arguments, str)):  # Ollama sends a map, which kdeps passes over
            continue
        if "mcp" in by_name.get(name, ()):
            raise not_built(f'MCP tools, such as "{name}"', action.locate("tools"))
        try:
            content = _as_text(_run(name, by_name.get(name), arguments, context))
        except ResourceError as error:
            content = f"Error: {error.message}"
        yield {"role": "tool", "content": content, "tool_call_id": call.get("id")}


def _run(name: str, tool: Tool | None, arguments: str, context: ActionContext) -> Any:
    if tool is None:
        raise ResourceError(f"tool '{name}' not found")
    with prefixed("failed to parse tool arguments"):
        values = decode(arguments, dict) or {}
    if not (script := tool.get("script")):
        raise ResourceError(f"tool '{name}' has no script/resource ID defined")
    if not context.has_resource(script):
        raise ResourceError(f"resource '{script}' not found for tool '{name}' (make sure resource is loaded)")
    for key, value in values.items():
        context.remember(f"tool_{name}_{key}", value)
        context.remember(key, value)
    with prefixed("tool resource execution failed"):
        return context.run_tool(script)


def _as_text(output: Any) -> str:
    if isinstance(output, str) and output.strip().startswith(("{", "[")):
        with suppress(ValueError):
            output = json.decode(output.strip())
    if isinstance(output, str):
        return output
    try:
        return json.encode(output)
    except ValueError:
        return plain_print(output)
