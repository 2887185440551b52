"""v3 sorts the fields of a chat into groups. One table gives their shape, their old names and the flat fields."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from dataclasses import replace

from kdeps_test.workflow.actions.chat.spec import Chat
from kdeps_test.workflow.actions.layouts import layout_of
from kdeps_test.workflow.loading import schema_step
from kdeps_test.workflow.loading.demands import typed
from kdeps_test.workflow.model import Fields
from kdeps_test.workflow.model.judges import GRADER_KINDS
from kdeps_test.workflow.model.shapes import AUTO, Moved, Section, Shape


def _under(group: str, *names: str) -> dict[str, str]:
    return {name: f"{group}.{name}" for name in names}


# Where each flat field is written under `chat:`. The first key of a group is the one that a bare value was meant for.
PATHS = {
    "model": "model.name",
    **_under(
        "model", "backend", "timeout", "streaming", "retries", "thinking", "contextSize", "promptCaching", "useCache"
    ),
    **_under(
        "model",
        "temperature",
        "maxTokens",
        "topP",
        "topK",
        "seed",
        "stopWords",
        "candidateCount",
        "n",
        "minLength",
        "maxLength",
    ),
    **_under("model", "frequencyPenalty", "presencePenalty", "repetitionPenalty"),
    **_under("model", "googleCachedContent", "googleHarmThreshold", "googleCloudProject", "googleCloudLocation"),
    **_under(
        "model", "googleCredentialsJSON", "googleCredentialsFile", "anthropicExtendedOutput", "anthropicBetaHeaders"
    ),
    **_under("model", "openAILegacyMaxTokens", "openAIWebSearch"),
    **_under("model", "ollamaThink", "ollamaKeepAlive", "ollamaPullModel", "ollamaPullTimeout", "ollamaNumCtx"),
    **_under("context", "prompt", "role", "messages", "scenario", "promptVars", "goTemplate", "files", "contextLength"),
    "fewShot": "context.fewShot.examples",
    "fewShotSelectK": "context.fewShot.selectK",
    "fewShotMaxTokens": "context.fewShot.maxTokens",
    "fewShotEmbeddingModel": "context.fewShot.embeddingModel",
    "fewShotEmbeddingBackend": "context.fewShot.embeddingBackend",
    **_under("harness", "sections", "chainOfThought", "promptMode", "refine"),
    "jsonResponse": "harness.output.json",
    "jsonResponseKeys": "harness.output.keys",
    "jsonSchema": "harness.output.schema",
    "outputParser": "harness.output.parser",
    "tools": "tools.list",
    "componentTools": "tools.components",
    "toolChoice": "tools.choice",
    "maxToolRounds": "tools.maxRounds",
    "skills": "tools.skills",
    "knowledge": "rag.knowledge",
    "retrieverContext": "rag.retriever.passages",
    "retrieverContextTopK": "rag.retriever.topK",
    "retrieverContextMaxTokens": "rag.retriever.maxTokens",
    "chunkSize": "rag.chunk.size",
    "chunkOverlap": "rag.chunk.overlap",
    "chunkSplitter": "rag.chunk.splitter",
    **_under("guardrails", "judges", "judgePreset"),
    "loop": "loop",
}
_MAY_BE_AUTO = ("retries", "contextLength", "tools", "maxToolRounds", "judges")


def _group(name: str, paths: Mapping[str, str], flat_shapes: Mapping[str, Shape]) -> Section:
    """The section that holds these flat fields, each at its path from there."""
    keys: dict[str, Shape] = {}
    inner_groups: dict[str, dict[str, str]] = {}
    for field, path in paths.items():
        key, _, rest = path.partition(".")
        keys[key] = flat_shapes[field]
        if rest:
            inner_groups.setdefault(key, {})[field] = rest
    for key, inner_paths in inner_groups.items():
        keys[key] = _group(f"{name}.{key}", inner_paths, flat_shapes)
    auto_keys = frozenset(path for field, path in paths.items() if field in _MAY_BE_AUTO and path in keys)
    return Section(keys, group=name, auto_keys=auto_keys)


def _chat_shape() -> Section:
    flat = dict(layout_of(Chat).shape.keys)
    closed: dict[str, Shape] = {}
    for field in ("loop", "thinking"):  # each is one field, and a group as well
        inner = flat[field]
        assert isinstance(inner, Section)
        closed[field] = inner._replace(group=f"chat.{PATHS[field]}")
    groups = _group("chat", PATHS, flat | closed).keys
    moved = {
        field: Moved(f"chat.{field} moved to chat.{path}", f"write it as `{path}` under `chat:`")
        for field, path in PATHS.items()
        if field not in groups
    }
    return Section(groups, moved=moved)


def _grouped_path(flat_path: str) -> str:
    field, dot, rest = flat_path.partition(".")
    return PATHS[field] + dot + rest


SHAPE = _chat_shape()
SCHEMA_IN_FILE = replace(typed(SHAPE), closed=True).where(
    {
        **{_grouped_path(path): demand for path, demand in schema_step.CHAT_FIELDS.items()},
        "model.retries": schema_step.COUNT,
        "harness.promptMode": schema_step.one_of("full", "summary", "auto"),
        "guardrails.judges.graders.kind": schema_step.one_of(*GRADER_KINDS),
        "loop.maxRounds": schema_step.COUNT,
    }
)
_STEPS = {field: path.split(".") for field, path in PATHS.items()}


def flatten(chat: Fields) -> Fields:
    """The chat's fields by their flat names. `auto` lists those that were written as that word, which are left out."""
    flat = Fields(copy(chat.node))
    flat.node.value = {}
    for field, (*groups, key) in _STEPS.items():
        written = chat.node.get(*groups, key)
        if written is None:
            continue
        flat.node.value[field] = written
        holder = chat
        for group in groups:
            holder = holder[group]
        if key in holder:
            flat[field] = holder[key]
        elif written.value == AUTO:
            flat.setdefault(AUTO, []).append(field)
    return flat
