"""Asking a model for a review: one literal prompt, to be answered in JSON."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from kdeps_test.results import Location
from kdeps_test.workflow.actions.chat import backends, messages
from kdeps_test.workflow.actions.chat.asking import ask
from kdeps_test.workflow.actions.chat.question import Question
from kdeps_test.workflow.actions.chat.spec import Chat
from kdeps_test.workflow.actions.chat.values import text_at
from kdeps_test.workflow.actions.fields import prefixed
from kdeps_test.workflow.model import Workflow
from kdeps_test.workflow.runtime.runtime import Runtime


def ask_for_json(
    workflow: Workflow,
    runtime: Runtime,
    *,
    model: str,
    backend: str,
    prompt: str,
    keys: Sequence[str],
    location: Location,
) -> str:
    """The text of a judge model's reply. Raises `ResourceError` if the call fails, after a chat's retries."""
    environ, edition = runtime.environ, workflow.edition
    name = backends.backend_name(backend, environ)
    question = Question(
        chat=Chat(),
        location=location,
        workflow=workflow,
        runtime=runtime,
        backend=backends.find_backend(name, location, environ, edition),
        model=backends.choose_model(model, name, location, environ, edition),
        messages=[],
        guidance="",
        purpose="judge",
    )
    with prefixed("LLM call failed"):
        return text_at(ask(for_json(question, prompt, keys)), "message", "content")


def for_json(question: Question, prompt: str, keys: Sequence[str]) -> Question:
    """Another question to the same model, with the same tools, timeout and retries."""
    asked = question.chat
    chat = Chat(json_response=True, timeout=asked.timeout, retries=asked.retries, tools=question.tools)
    guidance = messages.guidance(chat, keys, question.workflow.edition)
    opening = [{"role": "system", "content": guidance}, {"role": "user", "content": prompt}]
    return replace(question, chat=chat, messages=opening, guidance=guidance)
