"""The `chat` resource: ask a model, run the tools that it calls, and shape its answer."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from kdeps_test.errors import InputError, ResourceError
from kdeps_test.results import Finding
from kdeps_test.workflow.actions.chat import backends, messages, tools
from kdeps_test.workflow.actions.chat.asking import ask
from kdeps_test.workflow.actions.chat.protocols import Question
from kdeps_test.workflow.actions.chat.values import decode, dig, evaluate
from kdeps_test.workflow.actions.fields import limit_from, not_built, prefixed

if TYPE_CHECKING:
    from kdeps_test.workflow.actions.context import ActionContext
    from kdeps_test.workflow.model import Action, Workflow
    from kdeps_test.workflow.runtime.runtime import Runtime

_DEFAULT_TOOL_ROUNDS = 5
# These change the prompt or the answer in the later edition. The earlier one ignores them.
_NOT_BUILT = (
    "jsonSchema",
    "outputParser",
    "fewShot",
    "promptVars",
    "goTemplate",
    "retrieverContext",
    "chainOfThought",
    "thinking",
    "chunkSize",
    "useCache",
    "ollamaThink",
)
_WITH_TOOLS: WeakSet[Runtime] = WeakSet()


def prepare(workflow: Workflow, runtime: Runtime) -> None:
    """Start the local backend. A model that cannot be had is an error only of the cases that ask it."""
    backend = backends.BACKENDS.get(backends.backend_name(runtime.environ))
    if not backend or runtime.has_stand_ins:
        return
    own = [resource.action for resource in workflow.resources.values() if resource.action]
    if backend.name == "ollama" and (first := next((action for action in own if action.kind == "chat"), None)):
        try:
            runtime.models.start_ollama()
        except InputError as error:  # this alone makes kdeps give up
            raise InputError(f"LLM backend setup failed: {error.message}", first.location, error.help) from None
    for action in workflow.actions():
        model = action.fields.get("model") or backends.default_model(runtime.environ)
        if action.kind == "chat" and model and "{{" not in model:
            runtime.models.prepare(workflow, backend.name, model, backend.base_url(runtime.environ))


def run(action: Action, context: ActionContext) -> Any:
    fields, uniform = action.fields, context.workflow.edition.uniform_chat
    environ = context.runtime.environ
    for option in _NOT_BUILT if uniform else ():
        if fields.get(option):
            raise not_built(f"`chat.{option}`", action.locate(option))
    role = evaluate(context, fields.get("role", ""), "role")
    keys = [
        evaluate(context, key, f"JSON response key {n}") for n, key in enumerate(fields.get("jsonResponseKeys", []))
    ]
    model = backends.choose_model(evaluate(context, fields.get("model", ""), "model"), action.locate("model"), environ)
    prompt = evaluate(context, fields.get("prompt", ""), "prompt")
    opening = messages.compose(action, context, role, prompt, keys)
    offered = tools.offered(action, context.workflow)
    backend = backends.current_backend(action.location, environ)
    question = Question(
        action, backend, model, opening, [tools.declaration(tool) for tool in offered], uniform, environ
    )
    output = _converse(question, offered, context)
    _check_size(output, context)
    return _as_json(output, keys) if question.wants_json else output


def _converse(question: Question, offered: Sequence[tools.Tool], context: ActionContext) -> Any:
    runs_tools = _runs_tools(question.action, context)
    try:
        output = ask(question, context)
    except ResourceError as error:
        return {"error": error.message}
    rounds = max(question.action.fields.get("maxToolRounds", 0), 0) or _DEFAULT_TOOL_ROUNDS
    for _ in range(rounds if offered else 0):
        if not (calls := tools.calls_in(output, context)):
            break
        if not runs_tools:
            message = "the model asked for a tool, which kdeps runs for a step only once a chat resource has run"
            where, advice = question.action.location, "make this chat the action of a resource"
            context.runtime.warn_once(Finding("warning", "tool-not-run", message, where, advice))
            break
        question.messages.extend(tools.answers(calls, offered, question.action, context))
        with prefixed("follow-up LLM call failed"):
            output = ask(question, context)
    return output


def _runs_tools(action: Action, context: ActionContext) -> bool:
    """kdeps connects tools to its engine when a resource's own chat first runs, which a step's chat does not do."""
    workflow, runtime = context.workflow, context.runtime
    if runtime not in _WITH_TOOLS:
        owners = chain(workflow.resources.values(), *(each.resources for each in workflow.components.values()))
        if any(resource.action is action for resource in owners):
            _WITH_TOOLS.add(runtime)
    return runtime in _WITH_TOOLS


def _check_size(output: Any, context: ActionContext) -> None:
    limit, content = (
        limit_from(context.runtime.environ, "KDEPS_CHAT_MAX_OUTPUT_BYTES"),
        dig(output, "message", "content"),
    )
    if limit and isinstance(content, str) and len(content.encode(errors="replace")) > limit:
        raise ResourceError(f"LLM response content exceeds output limit of {limit} bytes")


def _as_json(output: Any, keys: Sequence[str]) -> Any:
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
        return {"content": content, "error": reason, "raw": output}
    return data and ({key: data[key] for key in keys if key in data} or data)
