"""The tools that a chat offers, and running one that the model calls."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from kdeps_test.errors import ResourceError
from kdeps_test.golang import json
from kdeps_test.golang.printing import plain_print, quote
from kdeps_test.golang.values import to_bytes
from kdeps_test.workflow.actions.chat.spec import Chat, Parameter, Tool
from kdeps_test.workflow.actions.chat.values import decode, dig
from kdeps_test.workflow.actions.context import ActionContext, ShippedComponent
from kdeps_test.workflow.actions.fields import not_built, prefixed
from kdeps_test.workflow.actions.shipped import calling
from kdeps_test.workflow.model import Action, Component

# v3 cuts what it tells the model.
MAX_RESULT_BYTES = 8 * 2**10
MAX_ERROR_CHARACTERS = 500


class ComponentTool(Tool):
    """A local or global component. v3 calls it with the arguments as inputs; before that only its `script` runs."""


def offered(action: Action[Chat], context: ActionContext) -> list[Tool]:
    """Those written out, then the components in `componentTools` whose names are still free."""
    chat, components = action.spec, context.workflow.components
    tools = [_completed(tool, action, context) for tool in chat.tools]
    taken = {tool.name for tool in tools}
    for name in dict.fromkeys(chat.component_tools):
        if name in taken:
            continue
        if name in components and not components[name].shipped:
            tools.append(_as_tool(components[name]))
        elif shipped := _built_in(Tool(name), context):
            tools.append(Tool(name, parameters=_parameters(shipped)))
    return tools


def _completed(tool: Tool, action: Action[Chat], context: ActionContext) -> Tool:
    """In v3, a tool without a script names one of kdeps' own."""
    if tool.script or tool.mcp or not context.workflow.edition.later_tool_loop:
        return tool
    shipped = _built_in(tool, context)
    if shipped is None:
        explanation = f"the tool {quote(tool.name)} has no `script`, and kdeps has no built-in tool of that name"
        raise ResourceError(f"unknown built-in tool {quote(tool.name)}", action.locate("tools"), explanation)
    return replace(tool, parameters=tool.parameters or _parameters(shipped))


def _built_in(tool: Tool, context: ActionContext) -> ShippedComponent[Any] | None:
    if tool.script or not context.workflow.edition.later_tool_loop:
        return None
    return context.shipped_component(tool.name)


def _parameters(shipped: ShippedComponent[Any]) -> dict[str, Parameter]:
    types = calling.input_types(shipped)
    return {name: Parameter(type=kind, required=name in shipped.required) for name, kind in types.items()}


def _as_tool(component: Component) -> Tool:
    written = component.node.plain()
    parameters: dict[str, Parameter] = {
        given.name: Parameter(type=given.type, required=given.required, description=entry.get("description") or "")
        for given, entry in zip(component.inputs, dig(written, "interface", "inputs") or (), strict=True)
    }
    return ComponentTool(
        name=component.name,
        description=dig(written, "metadata", "description") or "",
        script=dig(written, "metadata", "targetActionId") or "",
        parameters=parameters,
    )


def result_of(name: str, arguments: str, tools: Sequence[Tool], action: Action[Chat], context: ActionContext) -> str:
    """Run a call, and give what the model is told of it. A failure is told too."""
    tool = next((tool for tool in reversed(tools) if tool.name == name), None)
    cuts = context.workflow.edition.later_tool_loop
    try:
        if tool is None:
            raise ResourceError(f"tool '{name}' not found")
        text = _as_text(_run(tool, arguments, action, context))
    except ResourceError as error:
        return f"Error: {error.message[:MAX_ERROR_CHARACTERS] if cuts else error.message}"
    if cuts and len(to_bytes(text)) > MAX_RESULT_BYTES:
        return to_bytes(text)[:MAX_RESULT_BYTES].decode(errors="ignore") + "\n[truncated]"
    return text


def _run(tool: Tool, arguments: str, action: Action[Chat], context: ActionContext) -> Any:
    if tool.mcp:
        raise not_built(f'MCP tools, such as "{tool.name}"', action.locate("tools"))
    with prefixed("failed to parse tool arguments"):
        values = decode(arguments, dict) or {}
    if isinstance(tool, ComponentTool) and context.workflow.edition.later_tool_loop:
        _remember_arguments(tool, values, context)
        with prefixed("tool resource execution failed"):
            return context.call_component(tool.name, values)
    if shipped := _built_in(tool, context):
        return calling.call_tool(shipped, values, action.node, action.locate("tools"), context)
    if not tool.script:
        raise ResourceError(f"tool '{tool.name}' has no script/resource ID defined")
    if not context.has_resource(tool.script):
        raise ResourceError(f"resource '{tool.script}' not found for tool '{tool.name}' (make sure resource is loaded)")
    _remember_arguments(tool, values, context)
    with prefixed("tool resource execution failed"):
        return context.run_tool(tool.script)


def _remember_arguments(tool: Tool, values: dict[str, Any], context: ActionContext) -> None:
    for key, value in values.items():
        context.remember(f"tool_{tool.name}_{key}", value)
        context.remember(key, value)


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
