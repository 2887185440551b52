"""The rounds of a chat: ask, run the tools that the reply calls, and ask again."""

from __future__ import annotations

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from typing import Any
from weakref import WeakSet

from kdeps_test.errors import ResourceError
from kdeps_test.golang import json
from kdeps_test.results import Finding
from kdeps_test.workflow.actions.chat import tools
from kdeps_test.workflow.actions.chat.asking import ask
from kdeps_test.workflow.actions.chat.question import Question
from kdeps_test.workflow.actions.chat.spec import Chat
from kdeps_test.workflow.actions.chat.values import dig, text_at
from kdeps_test.workflow.actions.context import ActionContext
from kdeps_test.workflow.actions.fields import not_built, prefixed
from kdeps_test.workflow.model import Action
from kdeps_test.workflow.runtime.runtime import Runtime

ToolCall = dict[str, Any]

MAX_REPEATS = 3  # of one call, before v3 ends the rounds
_CALL_MARKUP = r"<tool_call|<function[= _]|\[TOOL_CALLS\]|<\|python_tag\|>"
_WITH_TOOLS: WeakSet[Runtime] = WeakSet()


def converse(question: Question, action: Action[Chat], context: ActionContext) -> Any:
    """The model's last reply."""
    edition = question.workflow.edition
    rounds = max(question.chat.max_tool_rounds, 0) or edition.tool_rounds
    runs_tools = edition.later_tool_loop or _runs_tools(action, context)
    try:
        output = ask(question)
    except ResourceError as error:
        if edition.uniform_chat:
            raise ResourceError(f"LLM call failed: {error.message}", error.location, error.explanation) from error
        context.suspect(ResourceError(error.message, action.location, f"the chat gave an `error`: {error.message}"))
        return {"error": error.message}
    if not question.tools:
        return output
    if edition.later_tool_loop:
        return _later_rounds(question, output, rounds, action, context)
    if runs_tools:
        return _rounds(question, output, rounds, action, context)
    if _calls_in(output, question):
        message = (
            "the model asked for a tool, but in a step kdeps ignores tool calls until some resource's main chat has run"
        )
        advice = "make this chat the action of a resource"
        context.runtime.warn_once(Finding("warning", "tool-not-run", message, action.location, advice))
    return output


def _rounds(question: Question, output: Any, rounds: int, action: Action[Chat], context: ActionContext) -> Any:
    """Before v3, the last reply is the output even if it asks for more."""
    for _ in range(rounds):
        calls = _calls_in(output, question)
        if not calls:
            break
        question.messages.append({"role": "assistant", "content": "", "tool_calls": calls})
        for call in calls:
            name, arguments = dig(call, "function", "name"), dig(call, "function", "arguments")
            if isinstance(name, str) and isinstance(arguments, str):  # Ollama sends a map, which kdeps passes over
                _tell(question, call, tools.result_of(name, arguments, question.tools, action, context))
        output = _follow_up(question)
    return output


def _later_rounds(question: Question, output: Any, rounds: int, action: Action[Chat], context: ActionContext) -> Any:
    """v3 runs no call twice, and closes with a request without tools if the model does not stop by itself."""
    results: dict[tuple[str, str], str] = {}
    repeats: Counter[tuple[str, str]] = Counter()
    for number in range(rounds + 1):
        calls = _calls_in(output, question) or _calls_in_text(output, question, number)
        if not calls:
            break
        identities = [_identity(call) for call in calls]
        repeats.update(identities)
        if number == rounds or any(repeats[identity] > MAX_REPEATS for identity in identities):
            output = _follow_up(replace(question, tools=()))
            break
        question.messages.append({"role": "assistant", "content": "", "tool_calls": calls})
        for call, identity in zip(calls, identities, strict=True):
            if identity not in results:
                results[identity] = tools.result_of(*identity, question.tools, action, context)
            _tell(question, call, results[identity])
        output = _follow_up(question)
    if repeats and not text_at(output, "message", "content").strip():
        raise not_built(
            "a chat whose last reply after a tool call is empty, which kdeps may ask again", action.location
        )
    return output


def _tell(question: Question, call: ToolCall, result: str) -> None:
    question.messages.append({"role": "tool", "content": result, "tool_call_id": call.get("id")})


def _follow_up(question: Question) -> Any:
    with prefixed("follow-up LLM call failed"):
        return ask(question)


def _identity(call: ToolCall) -> tuple[str, str]:
    """The call's name and arguments, whatever their spacing and order."""
    arguments = text_at(call, "function", "arguments").strip() or "{}"
    with suppress(ValueError):
        arguments = json.encode(json.decode(arguments))
    return text_at(call, "function", "name"), arguments


def _calls_in(output: Any, question: Question) -> list[ToolCall]:
    asked = dig(output, "message", "tool_calls")
    calls = [call for call in asked if isinstance(call, dict)] if isinstance(asked, list) else []
    return calls if question.runtime.environ.get("KDEPS_ALLOW_MULTI_TOOL") else calls[:1]


def _calls_in_text(output: Any, question: Question, number: int) -> list[ToolCall]:
    """A reply that is nothing but `{"name": ..., "arguments": {...}}` calls that tool."""
    text, names = text_at(output, "message", "content"), [tool.name for tool in question.tools]
    written = None
    with suppress(ValueError):
        written = json.decode(text)
    if text_at(written, "name") in names and isinstance(dig(written, "arguments"), dict):
        function = {"name": text_at(written, "name"), "arguments": json.encode(dig(written, "arguments"))}
        return [{"id": f"call_{number + 1}", "type": "function", "function": function}]
    names_a_tool = any(name in names for name in re.findall(r'"name"\s*:\s*"([^"]*)"', text))
    if re.search(_CALL_MARKUP, text) or (names_a_tool and re.search('"(arguments|parameters)"', text)):
        raise not_built("a tool call that is written in a reply's text, other than as bare JSON", question.location)
    return []


def _runs_tools(action: Action[Chat], context: ActionContext) -> bool:
    """kdeps connects tools to its engine when a resource's own chat first runs, which a step's chat does not do."""
    workflow, runtime = context.workflow, context.runtime
    if runtime not in _WITH_TOOLS and any(resource.action is action for resource in workflow.all_resources()):
        _WITH_TOOLS.add(runtime)
    return runtime in _WITH_TOOLS
