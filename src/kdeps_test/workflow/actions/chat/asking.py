"""One request to the model, with its retries, and its output."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from typing import Any

from kdeps_test.errors import CannotRun, ResourceError
from kdeps_test.golang import json
from kdeps_test.golang.durations import SECOND
from kdeps_test.golang.printing import plain_print
from kdeps_test.workflow.actions.chat import backends
from kdeps_test.workflow.actions.chat.messages import text_of
from kdeps_test.workflow.actions.chat.protocols import join_stream, protocol_of
from kdeps_test.workflow.actions.chat.question import Question
from kdeps_test.workflow.actions.chat.values import decode, dig, text_at
from kdeps_test.workflow.actions.fields import first_duration, prefixed
from kdeps_test.workflow.outbound import calls
from kdeps_test.workflow.outbound.calls import Call, ModelCall, Reply, TransportError

DEFAULT_TIMEOUT = 60 * SECOND  # in v2.15 the longest too, since its HTTP client gives up then
FIRST_WAIT_SECONDS = 2  # before a retry; each further wait is twice the last
_REDIRECTS = (301, 302, 303, 307, 308)
TRANSIENT_STATUSES = (429, 500, 502, 503, 504)
# kdeps decides by the text of an error whether to try again.
_TRANSIENT_WORDS = (
    rf"\b(?:{'|'.join(map(str, TRANSIENT_STATUSES))})\b|overload|rate.?limit|too many requests|service.?unavailable"
    r"|(?:server|internal|network|connection).?error|connection.?(?:refused|lost|reset)|broken pipe|\bEOF\b"
    r"|unexpected end|terminated|timed?.?out|deadline exceeded"
)


class _CallFailed(ResourceError):
    """A request went out, and no usable reply came back."""

    def __init__(self, message: str, cause: str) -> None:
        super().__init__(message)
        self.is_transient = re.search(_TRANSIENT_WORDS, cause, re.IGNORECASE) is not None


def ask(question: Question) -> Any:
    """Raises `ResourceError` for any failure; the caller decides whether that is an output."""
    retries = question.chat.retries
    if retries is None:
        retries = question.workflow.edition.chat_retries
    for number in range(retries):
        try:
            return _ask_once(question, may_retry=True)
        except _CallFailed as failure:
            pause = FIRST_WAIT_SECONDS * 2 ** min(number, 30)
            if not failure.is_transient or question.seconds_left <= pause:  # there will be no further try
                _refuse_unless_stubbed(question, failure.message)
            if not failure.is_transient or question.seconds_left <= 0:
                raise
        question.runtime.wait(min(pause, question.seconds_left))
    return _ask_once(question, may_retry=False)


def _ask_once(question: Question, *, may_retry: bool) -> Any:
    reply = _send(question, may_retry)
    text = reply.body.decode(errors="surrogateescape")
    if reply.status != HTTPStatus.OK:
        raise _refusal(question, reply.status, text)
    try:
        output = _output(question, text)
    except ResourceError as error:
        _refuse_unless_stubbed(question, error.message)
        raise _CallFailed(error.message, error.message) from None
    if dig(output, "message") is None:  # as when a gateway reports an error with the status 200
        _refuse_unless_stubbed(question, "its reply holds no message")
    return output


def _refuse_unless_stubbed(question: Question, cause: str) -> None:
    """Make a failure an error of the case, unless a stub or the settings ask for it."""
    if question.runtime.outbound.last_source != "stub":
        question.runtime.unreachable(f'the model "{question.model}"', cause, question.location)


def _send(question: Question, may_retry: bool) -> Reply:
    runtime, backend, protocol = question.runtime, question.backend, protocol_of(question)
    key = runtime.environ.get(backend.key_variable, "")
    runtime.secret(key)
    chat = ModelCall(
        backend.name,
        question.model,
        text_of(question.messages),
        partial(protocol.dress, question.model),
        partial(_connect, question),
        key_variable="" if backend.is_override else backend.key_variable,
        guidance=question.guidance,
        retried_statuses=TRANSIENT_STATUSES if may_retry else (),
    )
    call = Call(
        "POST",
        _url(question, _server_url(question)),
        {
            "Content-Type": "application/json",
            "User-Agent": calls.USER_AGENT,
            **protocol.headers(key or _stock_key(question)),
        },
        json.encode(protocol.body(question)).encode(),
        min(_timeout(question), question.seconds_left),
        question.location,
        chat=chat,
        purpose=question.purpose,
    )
    try:
        if call.timeout <= 0:
            raise calls.timed_out(call)
        reply = runtime.send(call)
    except TransportError as error:
        raise _CallFailed(f"request failed: {error}", error.cause) from None
    if reply.status in _REDIRECTS and "Location" in reply.headers:
        message = "kdeps-test does not follow a model server's redirect"
        raise CannotRun(message, question.location, "set KDEPS_LLM_BASE_URL to the address that it leads to")
    return reply


def _stock_key(question: Question) -> str:
    """What kdeps sends where no key is needed."""
    if question.backend.is_override:
        return "override"
    return "ollama" if question.workflow.edition.always_sends_key and not question.backend.key_variable else ""


def _server_url(question: Question) -> str:
    if question.backend.is_override:
        return question.backend.default_url
    return backends.server_url(question.backend, question.runtime.environ, question.workflow.edition)


def _url(question: Question, server_url: str) -> str:
    backend, protocol = question.backend, protocol_of(question)
    if not protocol.is_versioned:
        return server_url + protocol.path
    given = backends.given_url(backend, question.runtime.environ, question.workflow.edition)
    if given and question.uniform and not backend.is_override:  # kdeps no longer adds a prefix to it
        return given.rstrip("/") + protocol.path
    return server_url + backend.prefix + protocol.path


def _connect(question: Question) -> str:
    """Make the model ready for a call that goes live, and give its URL. A stub or a recording needs no key."""
    runtime, backend, workflow = question.runtime, question.backend, question.workflow
    server_url = _server_url(question)
    if backend.is_override:
        return _url(question, server_url)
    if server_url == backends.RETIRED_HUGGINGFACE_URL:
        cause = f"kdeps' huggingface backend calls {server_url}, which Hugging Face has retired"
        advice = "use the openai backend, with KDEPS_LLM_BASE_URL at Hugging Face's router, or recordings or a stub"
        runtime.unreachable(f'the model "{question.model}"', cause, question.location, help=advice)
    if workflow.edition.always_sends_key and backend.key_variable and not runtime.environ.get(backend.key_variable):
        cause = f"{backend.key_variable} is not set"
        advice = f"set {backend.key_variable}, or use recordings or a stub"
        runtime.unreachable(f'the model "{question.model}"', cause, question.location, help=advice)
        raise ResourceError(f"missing the API key of {backend.name}: {cause}")
    return _url(question, runtime.models.connect(workflow, backend.name, question.model, server_url, question.location))


def _timeout(question: Question) -> float:
    written = (question.chat.timeout, question.runtime.environ.get("KDEPS_CHAT_TIMEOUT"))
    timeout = first_duration(*written, default=DEFAULT_TIMEOUT)
    return (timeout if question.uniform else min(timeout, DEFAULT_TIMEOUT)) / SECOND


def _refusal(question: Question, status: int, text: str) -> _CallFailed:
    details = None
    with suppress(ResourceError):
        details = decode(text, dict, first_only=True)
    if question.uniform:
        said = text_at(details, "error", "message") or text_at(details, "error")
        message = f"API returned unexpected status code: {status}" + (f": {said}" if said else "")
    else:
        message = f"{question.backend.speaker} error (status {status}): {plain_print(details or {})}"
    return _CallFailed(message, message)


def _output(question: Question, text: str) -> Any:
    backend = question.backend
    if question.streams and backend.protocol == "ollama":
        return join_stream(text)
    speaker = f" {backend.speaker}" if backend.folds_system else ""
    with prefixed(f"failed to decode{speaker} response"):
        output = protocol_of(question).output(decode(text, dict, first_only=True))
    return _uniform(output, question.model) if question.uniform else output


def _uniform(output: Any, model: str) -> dict[str, Any]:
    if dig(output, "message") is None:
        raise ResourceError("the model gave an empty response")
    message: dict[str, Any] = {"role": "assistant", "content": text_at(output, "message", "content")}
    calls_asked = dig(output, "message", "tool_calls")
    if calls_asked and isinstance(calls_asked, list):
        message["tool_calls"] = [_uniform_call(call) for call in calls_asked if isinstance(call, dict)]
    return {"done": True, "message": message, "model": model}


def _uniform_call(call: dict[str, Any]) -> dict[str, Any]:
    """Only OpenAI's protocol gives the arguments as text."""
    arguments = dig(call, "function", "arguments")
    if not isinstance(arguments, dict):
        return call
    return call | {"type": "function", "function": call["function"] | {"arguments": json.encode(arguments)}}
