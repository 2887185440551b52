"""The three wire formats: what is sent, what a reply gives, and how a stub's reply is dressed as one."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from kdeps_test.errors import CannotRun, ResourceError
from kdeps_test.golang import json
from kdeps_test.workflow.actions.chat.backends import Backend
from kdeps_test.workflow.actions.chat.messages import Message, fold_system_text, text_of
from kdeps_test.workflow.actions.chat.values import decode, dig
from kdeps_test.workflow.actions.fields import USE_BASE_URL, limit_from
from kdeps_test.workflow.model import Action

Json = dict[str, Any]
ToolCall = Mapping[str, Any] | None  # a stub's `call`

_DEFAULT_CONTEXT_LENGTH = 4096
_END_MARKERS = ("<|eot_id|>", "<|end_of_text|>", "<|im_end|>", "</s>")
_LONGEST_STREAM_LINE = 2**16 - 1  # of Go's line scanner
_SAMPLING = {"temperature": "temperature", "topP": "top_p", "maxTokens": "max_tokens"}
_OPENAI_SAMPLING = _SAMPLING | {
    "seed": "seed",
    "frequencyPenalty": "frequency_penalty",
    "presencePenalty": "presence_penalty",
    "stopWords": "stop",
    "n": "n",
}
_ANTHROPIC_SAMPLING = _SAMPLING | {"topK": "top_k", "stopWords": "stop_sequences"}


class Question(NamedTuple):
    action: Action
    backend: Backend
    model: str
    messages: list[Message]
    tools: list[Json]
    uniform: bool  # the later edition's way: no stream, sampling settings, one output for all backends
    environ: Mapping[str, str]

    @property
    def streams(self) -> bool:
        asked = self.action.fields.get("streaming") or self.environ.get("KDEPS_CHAT_STREAMING") == "true"
        return bool(asked) and not self.uniform

    @property
    def wants_json(self) -> bool:
        return bool(self.action.fields.get("jsonResponse"))

    @property
    def protocol(self) -> Protocol:
        return _PROTOCOLS["openai" if self.uniform and self.backend.protocol == "ollama" else self.backend.protocol]

    def url(self, base_url: str) -> str:
        prefix = self.backend.prefix if self.protocol.is_versioned else ""
        if self.uniform:
            base_url = base_url.rstrip("/").removesuffix(prefix)
        return base_url + prefix + self.protocol.path


class Protocol(NamedTuple):
    path: str
    is_versioned: bool  # the backend's prefix comes before the path
    headers: Callable[[str], dict[str, str]]  # given the key, which may be empty
    body: Callable[[Question], Json]
    output: Callable[[Any], Any]  # given the decoded reply
    dress: Callable[[str, str, ToolCall], Json]  # given the model's name, its text and a tool call


def _limits(question: Question, sampling: Mapping[str, str]) -> Json:
    fields = question.action.fields
    length = (
        fields.get("contextLength")
        or limit_from(question.environ, "KDEPS_CHAT_CONTEXT_LENGTH")
        or _DEFAULT_CONTEXT_LENGTH
    )
    settings = {sent: fields[key] for key, sent in sampling.items() if key in fields} if question.uniform else {}
    return ({"max_tokens": length} if length > 0 else {}) | settings


def _bearer(key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key else {}


def _openai_body(question: Question) -> Json:
    messages = fold_system_text(question.messages) if question.backend.folds_system else question.messages
    body = {"model": question.model, "messages": messages, "stream": question.streams}
    if question.wants_json:
        body["response_format"] = {"type": "json_object"}
    if question.tools:
        body["tools"] = question.tools
        if question.uniform and (choice := question.action.fields.get("toolChoice")):
            is_mode = choice in ("auto", "none", "required")
            body["tool_choice"] = choice if is_mode else {"type": "function", "function": {"name": choice}}
    return body | _limits(question, _OPENAI_SAMPLING)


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
    body = {"model": question.model, "messages": question.messages, "stream": question.streams}
    return (
        body
        | ({"format": "json"} if question.wants_json else {})
        | ({"tools": question.tools} if question.tools else {})
    )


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
    content = "".join(part for chunk in chunks if isinstance(part := dig(chunk, "message", "content"), str))
    return {**((chunks and chunks[-1]) or {}), "message": {"role": "assistant", "content": content}}


def _anthropic_headers(key: str) -> dict[str, str]:
    return {"Anthropic-Version": "2023-06-01"} | ({"X-Api-Key": key} if key else {})


def _anthropic_body(question: Question) -> Json:
    body = {"model": question.model, "messages": question.messages} | _limits(question, _ANTHROPIC_SAMPLING)
    if not question.uniform:
        return body | ({"response_format": {"type": "json_object"}} if question.wants_json else {})
    if question.tools or question.action.fields.get("files"):
        message = "kdeps-test sends neither tools nor files to the anthropic backend in this edition"
        raise CannotRun(message, question.action.location, USE_BASE_URL)
    system = text_of([message for message in question.messages if message["role"] == "system"])
    others = [
        {key: message[key] for key in ("role", "content")}
        for message in question.messages
        if message["role"] != "system"
    ]
    return body | {"messages": others} | ({"system": system} if system else {})


def _anthropic_output(reply: Any) -> Json:
    text = dig(reply, "content", 0, "text")
    return {"message": {"role": "assistant", "content": text}} if isinstance(text, str) else {}


def _anthropic_dress(model: str, text: str, call: ToolCall) -> Json:
    used = [{"type": "tool_use", "name": call["tool"], "input": call.get("arguments", {})}] if call else []
    return {"model": model, "role": "assistant", "content": [{"type": "text", "text": text}, *used]}


_PROTOCOLS = {
    "openai": Protocol("/chat/completions", True, _bearer, _openai_body, _openai_output, _openai_dress),
    "ollama": Protocol("/api/chat", False, _bearer, _ollama_body, lambda reply: reply, _ollama_dress),
    "anthropic": Protocol("/messages", True, _anthropic_headers, _anthropic_body, _anthropic_output, _anthropic_dress),
}
