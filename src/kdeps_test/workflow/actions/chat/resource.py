"""The `chat` resource: ask a model, run the tools that it calls, and shape its answer."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from kdeps_test.errors import InputError, ResourceError
from kdeps_test.golang.printing import quote
from kdeps_test.workflow.actions.chat import backends, guardrails, messages, tools
from kdeps_test.workflow.actions.chat.conversation import converse
from kdeps_test.workflow.actions.chat.question import Question
from kdeps_test.workflow.actions.chat.spec import Chat
from kdeps_test.workflow.actions.chat.values import decode, dig, evaluate
from kdeps_test.workflow.actions.context import ActionContext
from kdeps_test.workflow.actions.fields import limit_from, not_built
from kdeps_test.workflow.actions.layouts import layout_of
from kdeps_test.workflow.actions.resource_type import ResourceType
from kdeps_test.workflow.model import Action, Workflow
from kdeps_test.workflow.runtime.runtime import Runtime

_SHOWN_CHARACTERS = 200  # of a reply that is not the JSON asked for
_PRESETS = ("design-review",)


def prepare(workflow: Workflow, runtime: Runtime) -> None:
    """Start the local backends. A model that cannot be had is an error only of the cases that ask it."""
    environ, edition = runtime.environ, workflow.edition
    if runtime.has_stand_ins or backends.override_url(environ, edition):
        return
    own = [resource.action for resource in workflow.resources.values()]
    for action in workflow.actions():
        if not isinstance(action.spec, Chat):
            continue
        backend = backends.BACKENDS.get(backends.backend_name(action.spec.backend, environ))
        if backend is None:
            continue
        if backend.name == "ollama" and action in own:
            try:
                runtime.models.start_ollama()
            except InputError as error:  # this alone makes kdeps give up
                raise InputError(f"LLM backend setup failed: {error.message}", action.location, error.help) from None
        model = action.spec.model or backends.default_model(backend.name, environ, edition)
        if model and "{{" not in model:
            runtime.models.prepare(workflow, backend.name, model, backends.server_url(backend, environ, edition))


def run(action: Action[Chat], context: ActionContext) -> Any:
    chat, workflow, runtime = action.spec, context.workflow, context.runtime
    if workflow.edition.uniform_chat:  # v2.15 ignores all these options
        _refuse_unknown_names(action, runtime)
        _refuse_what_is_not_built(action, workflow)
    role = evaluate(context, chat.role, "role")
    keys = [evaluate(context, key, f"JSON response key {index}") for index, key in enumerate(chat.json_response_keys)]
    backend_name = backends.backend_name(evaluate(context, chat.backend, "backend"), runtime.environ)
    named_model = evaluate(context, chat.model, "model")
    model = backends.choose_model(named_model, backend_name, action.locate("model"), runtime.environ, workflow.edition)
    prompt = evaluate(context, chat.prompt, "prompt")
    guidance = messages.guidance(chat, keys, workflow.edition)
    opening = messages.compose(action, context, role, prompt, guidance)
    question = Question(
        chat=chat,
        location=action.location,
        workflow=workflow,
        runtime=runtime,
        tools=tools.offered(action, context),
        backend=backends.find_backend(backend_name, action.location, runtime.environ, workflow.edition),
        model=model,
        messages=opening,
        guidance=guidance,
        deadline=context.deadline,
    )

    def answer(directives: Sequence[messages.Message]) -> Any:
        return converse(replace(question, messages=messages.copied([*opening, *directives])), action, context)

    output = guardrails.reviewed_answer(answer, question, prompt, action, context)
    _check_size(output, runtime)
    return _as_json(output, keys, action, context) if chat.json_response else output


def _refuse_unknown_names(action: Action[Chat], runtime: Runtime) -> None:
    chat = action.spec
    if chat.judge_preset and chat.judge_preset not in _PRESETS:
        raise ResourceError(f"unknown judge preset {quote(chat.judge_preset)}", action.locate("judgePreset"))
    for path in chat.skills:
        located = os.path.join(runtime.home, path[2:]) if path.startswith("~/") else runtime.path(path)
        if "{{" not in path and not os.path.exists(located):
            raise ResourceError(f"skills path {quote(path)} not found", action.locate("skills"))


def _refuse_what_is_not_built(action: Action[Chat], workflow: Workflow) -> None:
    """These options change the prompt or the answer in ways that are not known well enough to imitate."""
    chat, written_as_auto = action.spec, action.fields.get("auto", ())
    used = {
        "loop": chat.loop,
        "outputParser": chat.output_parser,
        "fewShotSelectK": chat.few_shot_select_k,
        "promptVars": chat.prompt_vars,
        "goTemplate": chat.go_template,
        "knowledge": chat.knowledge,
        "retrieverContext": chat.retriever_context,
        "chunkSize": chat.chunk_size,
        "thinking": chat.thinking and chat.thinking.mode != "none",
        "useCache": chat.use_cache,
        "sections": chat.sections,
        "refine": chat.refine,
        "skills": chat.skills,
        "judgePreset": chat.judge_preset,
    }
    for option, value in used.items():
        if value:
            raise not_built(f"`chat.{workflow.keys.in_chat(option)}`", action.locate(option))
    for option in ("model", "tools", "judges"):
        if option in written_as_auto or action.fields.get(option) == "auto":
            raise not_built(f"`chat.{workflow.keys.in_chat(option)}: auto`", action.locate(option))


def _check_size(output: Any, runtime: Runtime) -> None:
    limit, content = limit_from(runtime.environ, "KDEPS_CHAT_MAX_OUTPUT_BYTES"), dig(output, "message", "content")
    if limit and isinstance(content, str) and len(content.encode(errors="replace")) > limit:
        raise ResourceError(f"LLM response content exceeds output limit of {limit} bytes")


def _as_json(output: Any, keys: Sequence[str], action: Action[Chat], context: ActionContext) -> Any:
    content = dig(output, "message", "content")
    if not isinstance(content, str):
        missing = "content" if isinstance(dig(output, "message"), dict) else "message"
        message = (
            f"failed to parse JSON response and cannot extract raw content: invalid response format: missing {missing}"
        )
        raise ResourceError(message, explanation=str(dig(output, "error") or "the model's reply has no text"))
    try:
        data = decode(content, dict)
    except ResourceError as error:
        reason = f"Failed to parse JSON response: failed to parse JSON response: {error.message}"
        context.suspect(ResourceError(reason, action.locate("jsonResponse"), _why_not_json(content)))
        return {"content": content, "error": reason, "raw": output}
    return data and ({key: data[key] for key in keys if key in data} or data)


def _why_not_json(reply: str) -> str:
    fault = "is in a code fence, which kdeps does not strip" if "```" in reply else "is no JSON object"
    start = textwrap.shorten(reply, _SHOWN_CHARACTERS, placeholder=" ...")
    return f"the model's reply is not the JSON asked for: it {fault}, so the output is {{content, error, raw}}: {start}"


TYPE = ResourceType(layout_of(Chat), run, scope="chat", prepare=prepare)
