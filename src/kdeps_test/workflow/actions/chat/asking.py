"""One request to the model, and its output."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

from kdeps_test.errors import CannotRun, ResourceError
from kdeps_test.golang import json
from kdeps_test.golang.durations import parse_duration
from kdeps_test.golang.printing import plain_print
from kdeps_test.results import Finding
from kdeps_test.workflow.actions.chat.messages import text_of
from kdeps_test.workflow.actions.chat.protocols import Question, join_stream
from kdeps_test.workflow.actions.chat.values import decode, dig
from kdeps_test.workflow.actions.fields import prefixed
from kdeps_test.workflow.outbound import calls
from kdeps_test.workflow.outbound.calls import Call, Chat, Reply, TooSlow, TransportError

if TYPE_CHECKING:
    from kdeps_test.workflow.actions.context import ActionContext

LONGEST_TIMEOUT = 60.0  # the default; kdeps' HTTP client gives up then, whatever the resource asks for
_REDIRECTS = (301, 302, 303, 307, 308)


def ask(question: Question, context: ActionContext) -> Any:
    """Raises `ResourceError` for any failure; the caller decides whether that is an output."""
    reply = _send(question, context)
    text, backend = reply.body.decode(errors="surrogateescape"), question.backend
    if reply.status != HTTPStatus.OK:
        details = None
        with suppress(ResourceError):
            details = decode(text, dict, first_only=True)
        raise ResourceError(f"{backend.speaker} error (status {reply.status}): {plain_print(details or {})}")
    if question.streams and backend.protocol == "ollama":
        return join_stream(text)
    with prefixed(
        f"failed to decode {backend.speaker} response" if backend.folds_system else "failed to decode response"
    ):
        output = question.protocol.output(decode(text, dict, first_only=True))
    return _uniform(output, question.model) if question.uniform else output


def _send(question: Question, context: ActionContext) -> Reply:
    runtime, backend, protocol, location = (
        context.runtime,
        question.backend,
        question.protocol,
        question.action.location,
    )
    key = context.runtime.environ.get(backend.key_variable, "")
    runtime.secret(key)
    is_live = False

    def connect() -> str:
        nonlocal is_live
        is_live = True
        return question.url(
            runtime.models.connect(
                context.workflow, backend.name, question.model, backend.base_url(runtime.environ), location
            )
        )

    prompt = text_of(question.messages)
    call = Call(
        "POST",
        question.url(backend.base_url(runtime.environ)),
        {"Content-Type": "application/json", "User-Agent": calls.USER_AGENT, **protocol.headers(key)},
        json.encode(protocol.body(question)).encode(),
        _timeout(question),
        location,
        chat=Chat(backend.name, question.model, prompt, partial(protocol.dress, question.model), connect),
    )
    try:
        if call.timeout <= 0:
            raise calls.timed_out(call)
        reply = runtime.send(call)
    except TransportError as error:
        if is_live and isinstance(error, TooSlow):
            _warn(question, context, f"gave no answer within {call.timeout:g} s", "to test this path, stub a `delay`")
        raise ResourceError(f"request failed: {error}") from None
    if reply.status in _REDIRECTS and "Location" in reply.headers:
        message = "kdeps-test does not follow a model server's redirect"
        raise CannotRun(message, location, "set KDEPS_LLM_BASE_URL to the address that it leads to")
    if is_live and reply.status != HTTPStatus.OK:
        _report_refusal(question, reply, context)
    return reply


def _timeout(question: Question) -> float:
    for text in (question.action.fields.get("timeout", ""), question.environ.get("KDEPS_CHAT_TIMEOUT", "")):
        with suppress(ValueError):
            return min(parse_duration(text) / 1e9, LONGEST_TIMEOUT)
    return LONGEST_TIMEOUT


def _report_refusal(question: Question, reply: Reply, context: ActionContext) -> None:
    backend, model, location = question.backend, question.model, question.action.location
    if (
        backend.name == "ollama"
        and reply.status == HTTPStatus.NOT_FOUND
        and re.search(rb"model .* not found", reply.body)
    ):
        advice = f"run `ollama pull {model}`, turn on `download-models`, or use recordings or a stub"
        context.runtime.unreachable(f'the model "{model}"', "Ollama does not have it", location, help=advice)
    lacks_key = backend.key_variable and not context.runtime.environ.get(backend.key_variable)
    advice = f"set {backend.key_variable}, or use recordings" if lacks_key else "to test this path, stub the status"
    _warn(question, context, f"answered {reply.status}", advice)


def _warn(question: Question, context: ActionContext, failure: str, advice: str) -> None:
    """kdeps makes an ordinary output of the failure, so a case can pass without any model."""
    message = f'the server of the model "{question.model}" {failure}, and kdeps goes on with an `error` output'
    context.runtime.warn_once(Finding("warning", "model-refused", message, question.action.location, advice))


def _uniform(output: Any, model: str) -> dict[str, Any]:
    if "message" not in output:
        raise ResourceError("the model gave an empty response")
    message = {"role": "assistant", "content": dig(output, "message", "content") or ""}
    if tool_calls := dig(output, "message", "tool_calls"):
        message["tool_calls"] = tool_calls
    return {"done": True, "message": message, "model": model}
