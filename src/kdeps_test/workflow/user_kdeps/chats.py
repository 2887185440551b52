"""Tell kdeps' chats from its other calls, so that the stubs and recordings of a model answer them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from kdeps_test.results import Location
from kdeps_test.workflow.actions.chat import backends
from kdeps_test.workflow.actions.chat.asking import TRANSIENT_STATUSES
from kdeps_test.workflow.actions.chat.backends import BACKENDS, Backend
from kdeps_test.workflow.actions.chat.protocols import PROTOCOLS
from kdeps_test.workflow.actions.chat.values import dig
from kdeps_test.workflow.model import Resource, Workflow
from kdeps_test.workflow.outbound.calls import Call, ModelCall
from kdeps_test.workflow.outbound.sent import json_of
from kdeps_test.workflow.runtime.runtime import Runtime

# kdeps is told that its model is here. Go would send a call to localhost past the proxy, and with no address at all
# kdeps would download and start a model itself, even for a chat that a stub answers.
_MODEL_SERVER = "http://model.kdeps-test.invalid"
_BASE_URL = "KDEPS_LLM_BASE_URL"
_OVERRIDE_URL = "KDEPS_LLM_OVERRIDE_URL"
# How kdeps' own system message opens, for JSON or for tools. It ends with a line break; what follows it is
# the prompt, or in a later round of tools the same message again.
_GUIDANCE = re.compile(
    r"(?:You are a helpful assistant\. Respond in JSON|\n\nYou have access to the following tools)"
    r".*?\n(?=\n\n(?!\n)|\n\n\n\nYou have access|\Z)",
    re.DOTALL,
)
_ASKS_FOR_GUIDANCE = ("tools", "response_format", "format")


class Chats:
    def __init__(self, workflow: Workflow, runtime: Runtime) -> None:
        self._workflow = workflow
        self._runtime = runtime
        self._variable = _OVERRIDE_URL if backends.override_url(runtime.environ, workflow.edition) else _BASE_URL
        self._given_url = runtime.environ.get(self._variable, "").rstrip("/")

    def variables(self) -> dict[str, str]:
        """Those that lead kdeps' chats to the proxy. A backend whose address we do not know gets there by itself."""
        variables = {}
        if self._given_url or self._backend_of(None):
            variables[self._variable] = _MODEL_SERVER
        if self._runtime.has_stand_ins and self._workflow.edition.always_sends_key:
            used = filter(None, map(self._backend_of, self._workflow.resources.values()))
            for name in filter(None, (backend.key_variable for backend in used)):
                variables[name] = self._runtime.environ.get(name) or "no-key"  # or kdeps would not even ask
        return variables

    def describe(self, call: Call, resource: Resource | None, *, is_from_chat: bool, is_from_child: bool) -> Call:
        """The call with its real address, and marked if it is a chat of kdeps. `resource` is the running one."""
        backend = self._backend_of(resource)
        is_diverted = call.url.startswith(_MODEL_SERVER)
        path = call.url.removeprefix(_MODEL_SERVER)
        if is_diverted and (self._given_url or backend):
            call = call._replace(url=self._real_url(backend, path))
        else:
            backend = _backend_at(call.url) or backend
        body = json_of((call.body or b"").decode(errors="replace"))
        protocol = next((each for each in PROTOCOLS.values() if urlsplit(call.url).path.endswith(each.path)), None)
        model, messages = dig(body, "model"), dig(body, "messages")
        is_to_model = (is_diverted or is_from_chat) and not is_from_child
        if not (is_to_model and protocol and isinstance(model, str) and isinstance(messages, list)):
            return call
        key_variable = backend.key_variable if backend else ""
        self._runtime.secret(self._runtime.environ.get(key_variable, ""))
        name = backend.name if backend else self._backend_name(resource)
        connect = partial(self._connect, backend, model, path, call.location) if is_diverted and backend else None
        chat = ModelCall(
            name,
            model,
            "\n\n".join(_texts(body)),
            partial(protocol.dress, model),
            connect or partial(str, call.url),
            key_variable=key_variable,
            guidance=_guidance(body, resource),
            retried_statuses=TRANSIENT_STATUSES if self._workflow.edition.chat_retries else (),
        )
        return call._replace(chat=chat)

    def _backend_name(self, resource: Resource | None) -> str:
        named = resource.node.get("chat", "model", "backend") if resource else None  # only v3 reads one
        return backends.backend_name(named.text if named else "", self._runtime.environ)

    def _backend_of(self, resource: Resource | None) -> Backend | None:
        return BACKENDS.get(self._backend_name(resource))

    def _server_url(self, backend: Backend) -> str:
        return self._given_url or backends.server_url(backend, self._runtime.environ, self._workflow.edition)

    def _real_url(self, backend: Backend | None, path: str, server_url: str = "") -> str:
        """Later editions add no prefix to an address that they are given, though they do to their own."""
        if self._given_url or backend is None:
            return self._given_url + path
        needs_prefix = backend.protocol != "ollama" and not path.startswith(backend.prefix)
        return (server_url or self._server_url(backend)) + (backend.prefix if needs_prefix else "") + path

    def _connect(self, backend: Backend, model: str, path: str, location: Location | None) -> str:
        """For a chat that goes live, we start a local model as the built-in engine does."""
        server_url = self._server_url(backend)
        if self._variable != _OVERRIDE_URL:
            where = location or self._workflow.settings_location
            server_url = self._runtime.models.connect(self._workflow, backend.name, model, server_url, where)
        return self._real_url(backend, path, server_url)


def _backend_at(url: str) -> Backend | None:
    host = urlsplit(url).netloc
    return next((each for each in BACKENDS.values() if urlsplit(each.default_url).netloc == host), None)


def _texts(body: dict[str, Any]) -> Iterator[str]:
    """The text of each message. Anthropic's protocol keeps the system text apart."""
    for content in (body.get("system"), *(dig(message, "content") for message in body["messages"])):
        text = content if isinstance(content, str) else dig(content, 0, "text")
        if isinstance(text, str):
            yield text


def _guidance(body: dict[str, Any], resource: Resource | None) -> str:
    """The system message that kdeps added. Some backends join it to the prompt, where only its words give it away."""
    for text in _texts(body):
        if known := _GUIDANCE.search(text):
            return known[0]
    chat = resource.node.get("chat") if resource else None
    if chat is None or not any(body.get(key) for key in _ASKS_FOR_GUIDANCE):
        return ""
    # In other words, it still comes straight after the system messages that the resource writes.
    scenario = chat.get("scenario") or chat.get("context", "scenario")
    written = [entry for _, entry in scenario.children()] if scenario else []
    position = sum(dig(entry.plain(), "role") == "system" for entry in written)
    content = dig(body, "messages", position, "content")
    return content if dig(body, "messages", position, "role") == "system" and isinstance(content, str) else ""
