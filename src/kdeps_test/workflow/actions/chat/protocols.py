"""The three wire formats: what is sent, what a reply gives, and how a stub's reply is dressed as one."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from kdeps_test.errors import ResourceError
from kdeps_test.frozen import frozen
from kdeps_test.golang import json
from kdeps_test.workflow.actions.chat.messages import Message, fold_system_text, text_of
from kdeps_test.workflow.actions.chat.question import Question
from kdeps_test.workflow.actions.chat.spec import Parameter, Tool
from kdeps_test.workflow.actions.chat.values import decode, dig, text_at
from kdeps_test.workflow.actions.fields import limit_from

Json = dict[str, Any]
ToolCall = Mapping[str, Any] | None  # a stub's `call`

_DEFAULT_CONTEXT_LENGTH = 4096
_END_MARKERS = ("<|eot_id|>", "<|end_of_text|>", "<|im_end|>", "</s>")
_LONGEST_STREAM_LINE = 2**16 - 1  # of Go's line scanner
# OpenAI's reasoning models refuse `max_tokens`. A gateway may put its own prefix before the name.
_REASONING_MODEL = re.compile(r"(?:.*[/:])?(?:o[0-9]|gpt-(?:[5-9]|[1-2][0-9])).*", re.IGNORECASE)


@frozen
class Protocol:
    path: str
    is_versioned: bool  # the backend's prefix comes before the path
    headers: Callable[[str], dict[str, str]]  # given the key, which may be empty
    body: Callable[[Question], Json]
    output: Callable[[Any], Any]  # given the decoded reply
    dress: Callable[[str, str, ToolCall], Json]  # given the model's name, its text and a tool call


def _max_tokens(question: Question) -> int | None:
    chat = question.chat
    if question.uniform and chat.max_tokens is not None:
        return chat.max_tokens
    from_environment = limit_from(question.runtime.environ, "KDEPS_CHAT_CONTEXT_LENGTH")
    length = chat.context_length or from_environment or _DEFAULT_CONTEXT_LENGTH
    return length if length > 0 else None


def _those_set(**settings: Any) -> Json:
    return {name: value for name, value in settings.items() if value is not None}


def _declaration(tool: Tool) -> Json:
    function: Json = {"name": tool.name, "description": tool.description}
    if tool.parameters:
        function["parameters"] = _parameters_schema(tool)
    return {"type": "function", "function": function}


def _parameters_schema(tool: Tool) -> Json:
    return {
        "type": "object",
        "properties": {name: _property(parameter) for name, parameter in tool.parameters.items()},
        "required": [name for name, parameter in tool.parameters.items() if parameter.required],
    }


def _property(parameter: Parameter) -> Json:
    schema: Json = {"type": parameter.type, "description": parameter.description}
    if parameter.enum:
        schema["enum"] = parameter.enum
    if parameter.type == "array":
        schema["items"] = {"type": parameter.items_type or "string"}
    return schema


def _bearer(key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key else {}


def _openai_body(question: Question) -> Json:
    chat = question.chat
    messages = fold_system_text(question.messages) if question.backend.folds_system else question.messages
    body = {"model": question.model, "messages": messages, "stream": question.streams}
    if chat.json_response:
        body["response_format"] = {"type": "json_object"}
    if question.tools:
        body["tools"] = [_declaration(tool) for tool in question.tools]
    if not question.uniform:
        return body | _those_set(max_tokens=_max_tokens(question))

    if chat.json_schema:
        schema = {"name": chat.json_schema.get("title") or "response", "strict": True, "schema": chat.json_schema}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    if question.tools and chat.tool_choice in ("auto", "none", "required"):
        body["tool_choice"] = chat.tool_choice
    elif question.tools and chat.tool_choice:
        body["tool_choice"] = {"type": "function", "function": {"name": chat.tool_choice}}
    reasons = _REASONING_MODEL.fullmatch(question.model) and not chat.openai_legacy_max_tokens
    return body | _those_set(
        **{"max_completion_tokens" if reasons else "max_tokens": _max_tokens(question)},
        temperature=chat.temperature,
        top_p=chat.top_p,
        seed=chat.seed,
        frequency_penalty=chat.frequency_penalty,
        presence_penalty=chat.presence_penalty,
        stop=chat.stop_words or None,
        n=chat.n,
    )


def _openai_output(reply: Any) -> Json:
    message = dig(reply, "choices", 0, "message")
    if not isinstance(message, dict):
        return {}
    if isinstance(content := message.get("content"), str):
        # Matched backwards from the end, since a search for a suffix would start again at every character.
        endings = "|".join(re.escape(ending[::-1]) for ending in (*_END_MARKERS, " ", "\t", "\n"))
        message["content"] = re.sub(f"^(?:{endings})*+", "", content[::-1], count=1)[::-1]
    return {"message": message}


def _openai_dress(model: str, text: str, call: ToolCall) -> Json:
    message: Json = {"role": "assistant", "content": text}
    if call:
        function = {"name": call["tool"], "arguments": json.encode(call.get("arguments", {}))}
        message["tool_calls"] = [{"id": "call_1", "type": "function", "function": function}]
    return {"model": model, "choices": [{"message": message}]}


def _ollama_body(question: Question) -> Json:
    chat = question.chat
    body = {"model": question.model, "messages": question.messages, "stream": question.streams}
    if chat.json_response:
        body["format"] = "json"
    if question.tools:
        body["tools"] = [_declaration(tool) for tool in question.tools]
    if not question.uniform:
        return body

    options = _those_set(
        num_predict=chat.max_tokens,
        num_ctx=chat.ollama_num_ctx or None,
        temperature=chat.temperature,
        top_p=chat.top_p,
        top_k=chat.top_k,
        seed=chat.seed,
        frequency_penalty=chat.frequency_penalty,
        presence_penalty=chat.presence_penalty,
        repeat_penalty=chat.repetition_penalty,
        stop=chat.stop_words or None,
    )
    return body | _those_set(
        messages=[_ollama_message(message) for message in question.messages],
        format=chat.json_schema or None,
        think=chat.ollama_think or None,
        keep_alive=chat.ollama_keep_alive or None,
        options=options or None,
    )


def _ollama_message(message: Message) -> Message:
    """Ollama takes images beside the text, and a tool call's arguments as a map."""
    sent = {"role": message["role"], "content": text_of([message])}
    if images := _images(message):
        sent["images"] = [data for _, data in images]
    if "tool_calls" in message:
        calls = message["tool_calls"]
        sent["tool_calls"] = [{"function": {"name": _name(call), "arguments": _arguments(call)}} for call in calls]
    return sent


def _images(message: Message) -> list[tuple[str, str]]:
    """The media type and the base64 data of each image in a message."""
    parts = [] if isinstance(message["content"], str) else message["content"][1:]
    urls = (part["image_url"]["url"].removeprefix("data:").partition(";base64,") for part in parts)
    return [(media_type, data) for media_type, _, data in urls]


def _name(call: Json) -> str:
    return text_at(call, "function", "name")


def _arguments(call: Json) -> Any:
    with suppress(ResourceError):
        return decode(text_at(call, "function", "arguments"), dict) or {}
    return {}


def _ollama_dress(model: str, text: str, call: ToolCall) -> Json:
    message: Json = {"role": "assistant", "content": text}
    if call:
        message["tool_calls"] = [{"function": {"name": call["tool"], "arguments": call.get("arguments", {})}}]
    return {"model": model, "message": message, "done": True, "done_reason": "stop"}


def join_stream(text: str) -> Json:
    """Ollama's chunks as one reply. A line that is no JSON object is passed over."""
    chunks = []
    for line in text.split("\n"):
        if len(line.encode(errors="replace")) > _LONGEST_STREAM_LINE:
            raise ResourceError("error reading streaming response: bufio.Scanner: token too long")
        with suppress(ResourceError):
            chunks.append(decode(line, dict))
    content = "".join(text_at(chunk, "message", "content") for chunk in chunks)
    last = chunks[-1] if chunks else None
    return {**(last or {}), "message": {"role": "assistant", "content": content}}


def _anthropic_headers(key: str) -> dict[str, str]:
    return {"Anthropic-Version": "2023-06-01"} | ({"X-Api-Key": key} if key else {})


def _anthropic_body(question: Question) -> Json:
    chat = question.chat
    body = {"model": question.model, "messages": question.messages} | _those_set(max_tokens=_max_tokens(question))
    if not question.uniform:
        return body | ({"response_format": {"type": "json_object"}} if chat.json_response else {})

    tools = [
        {"name": tool.name, "description": tool.description, "input_schema": _parameters_schema(tool)}
        for tool in question.tools
    ]
    return body | _those_set(
        system=text_of([message for message in question.messages if message["role"] == "system"]) or None,
        messages=[_anthropic_message(message) for message in question.messages if message["role"] != "system"],
        tools=tools or None,
        temperature=chat.temperature,
        top_p=chat.top_p,
        top_k=chat.top_k,
        stop_sequences=chat.stop_words or None,
    )


def _anthropic_message(message: Message) -> Message:
    role, content = message["role"], text_of([message])
    if role == "tool":
        result = {"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": content}
        return {"role": "user", "content": [result]}
    blocks: list[Json] = [{"type": "text", "text": content}] if content else []
    for media_type, data in _images(message):
        blocks.append({"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}})
    for call in message.get("tool_calls", ()):
        blocks.append({"type": "tool_use", "id": call.get("id"), "name": _name(call), "input": _arguments(call)})
    is_plain = all(block["type"] == "text" for block in blocks)
    return {"role": role, "content": content if is_plain else blocks}


def _anthropic_output(reply: Any) -> Json:
    text = dig(reply, "content", 0, "text")
    return {"message": {"role": "assistant", "content": text}} if isinstance(text, str) else {}


def _anthropic_output_with_tools(reply: Any) -> Json:
    blocks = dig(reply, "content")
    if not (blocks and isinstance(blocks, list)):
        return {}
    calls = [
        {"id": block.get("id"), "function": {"name": block.get("name"), "arguments": block.get("input")}}
        for block in blocks
        if dig(block, "type") == "tool_use"
    ]
    text = next(filter(None, (text_at(block, "text") for block in blocks)), "")
    return {"message": {"role": "assistant", "content": text, "tool_calls": calls}}


def _anthropic_dress(model: str, text: str, call: ToolCall) -> Json:
    blocks: list[Json] = [{"type": "text", "text": text}]
    if call:
        blocks.append({"type": "tool_use", "id": "call_1", "name": call["tool"], "input": call.get("arguments", {})})
    return {"model": model, "role": "assistant", "content": blocks}


PROTOCOLS = {
    "openai": Protocol("/chat/completions", True, _bearer, _openai_body, _openai_output, _openai_dress),
    "ollama": Protocol("/api/chat", False, _bearer, _ollama_body, lambda reply: reply, _ollama_dress),
    "anthropic": Protocol("/messages", True, _anthropic_headers, _anthropic_body, _anthropic_output, _anthropic_dress),
}


def protocol_of(question: Question) -> Protocol:
    protocol = PROTOCOLS[question.protocol]
    if question.protocol == "anthropic" and question.uniform:
        return replace(protocol, output=_anthropic_output_with_tools)
    return protocol
