"""The messages of a chat's first request."""

from __future__ import annotations

import base64
import errno
import os
import re
from collections.abc import Sequence
from typing import Any

from kdeps_test.errors import CannotRun, ResourceError
from kdeps_test.golang.printing import quote, type_name
from kdeps_test.workflow.actions.chat.spec import Chat, ScenarioEntry
from kdeps_test.workflow.actions.chat.values import decode, evaluate, text_at
from kdeps_test.workflow.actions.context import ActionContext
from kdeps_test.workflow.actions.fields import prefixed
from kdeps_test.workflow.editions import Edition
from kdeps_test.workflow.model import Action

Message = dict[str, Any]

MAX_IMAGE_BYTES = 32 * 2**20
_HISTORY_ROLES = ("system", "user", "assistant")
_TYPES_BY_EXTENSION = {"jpg": "jpeg", "jpeg": "jpeg", "png": "png", "gif": "gif", "webp": "webp"}
_TYPES_BY_START = {
    rb"\x89PNG\r\n\x1a\n": "png",
    rb"\xff\xd8\xff": "jpeg",
    rb"GIF8[79]a": "gif",
    rb"(?s)RIFF....WEBPVP": "webp",
    rb"BM": "bmp",
    rb"\0\0[\1\2]\0": "x-icon",
}


def compose(action: Action[Chat], context: ActionContext, role: str, prompt: str, guidance: str) -> list[Message]:
    chat = action.spec
    with prefixed("failed to build message content", action.locate("files")):
        content = _content(prompt, chat.files, context)
    history = _history(action, context)
    scenario = [_scenario_message(entry, context) for entry in chat.scenario]
    examples = chat.few_shot if context.workflow.edition.uniform_chat else ()
    return [
        *(message for message in scenario if message["role"] == "system"),
        *([{"role": "system", "content": guidance}] if guidance else []),
        *({"role": each.role or "user", "content": evaluate(context, each.prompt, "example")} for each in examples),
        *history,
        {"role": role or "user", "content": content},
        *(message for message in scenario if message["role"] != "system"),
    ]


def copied(messages: Sequence[Message]) -> list[Message]:
    """Messages for a conversation of its own, since `fold_system_text` changes them."""
    return [{**message, "content": _copied_content(message["content"])} for message in messages]


def _copied_content(content: Any) -> Any:
    return content if isinstance(content, str) else [dict(part) for part in content]


def fold_system_text(messages: Sequence[Message]) -> list[Message]:
    """The first other message is changed in place, so that each tool round adds the text again, as in kdeps."""
    system = [message["content"] for message in messages if message["role"] == "system"]
    others = [message for message in messages if message["role"] != "system"]
    if others and (text := "\n\n".join(part for part in system if part and isinstance(part, str))):
        first = others[0]
        if isinstance(first["content"], str):
            first["content"] = f"{text}\n\n{first['content']}"
        else:
            first["content"][0]["text"] = f"{text}\n\n{first['content'][0]['text']}"
    return others


def text_of(messages: Sequence[Message]) -> str:
    contents = (message["content"] for message in messages)
    return "\n\n".join(content if isinstance(content, str) else content[0]["text"] for content in contents)


def _scenario_message(entry: ScenarioEntry, context: ActionContext) -> Message:
    prompt = evaluate(context, entry.prompt, "scenario prompt")
    role = evaluate(context, entry.role, "scenario role")
    name = evaluate(context, entry.name, "scenario name")
    return {"role": role, "content": prompt} | ({"name": name} if name else {})


def guidance(chat: Chat, keys: Sequence[str], edition: Edition) -> str:
    """Our words for the system message that kdeps adds by itself. Empty if it adds none."""
    lines = []
    if chat.chain_of_thought and edition.uniform_chat:
        lines.append("Think step by step.")
    if chat.json_response:
        wanted = f" that has the keys {', '.join(f'`{key}`' for key in keys)}" if keys else ""
        lines.append(f"Answer with one JSON object{wanted}.")
    if not chat.tools:
        return " ".join([*lines, "There are no tools to call."]) if lines else ""
    lines.append("Call a tool only if you cannot answer without it. Once you have its result, give a plain answer.")
    lines.append("The tools are:")
    for tool in chat.tools:
        lines.append(f"* {tool.name}: {tool.description}")
        for name, parameter in tool.parameters.items():
            lines.append(f"  * {name} ({parameter.type}): {parameter.description}")
    return "\n".join(lines)


def _history(action: Action[Chat], context: ActionContext) -> list[Message]:
    location = action.locate("messages")
    with prefixed("failed to evaluate chat messages", location):
        entries = context.interpolate(action.spec.messages)
    with prefixed("invalid chat messages", location):
        if isinstance(entries, str):
            with prefixed("expected a JSON array of {role, content} items"):
                entries = decode(entries.strip() or "null", list)
        if entries is not None and not isinstance(entries, list):
            raise ResourceError(f"expected an array of {{role, content}} items, got {type_name(entries)}")
    history = []
    for index, entry in enumerate(entries or ()):
        with prefixed(f"invalid chat messages[{index}]", location):
            history.append(_history_message(entry))
    return history


def _history_message(entry: Any) -> Message:
    if not isinstance(entry, dict):
        raise ResourceError(f"expected a {{role, content}} item, got {type_name(entry)}")
    role, content, prompt = (text_at(entry, key) for key in ("role", "content", "prompt"))
    if not role:
        raise ResourceError('missing or empty "role"')
    if role not in _HISTORY_ROLES:
        raise ResourceError(f"unsupported role {quote(role)} (expected system, user, or assistant)")
    if not (content or prompt):
        raise ResourceError('missing or empty "prompt"')
    return {"role": role, "content": content or prompt}


def _content(prompt: str, files: Sequence[str], context: ActionContext) -> str | list[dict[str, Any]]:
    parts: list[dict[str, Any]] = [{"type": "text", "text": prompt}]
    for source in files:
        name = evaluate(context, source, f"file path {source}")
        with prefixed(f"failed to load image {name}"):
            media_type, data = _image(name, context)
        url = f"data:{media_type};base64,{base64.b64encode(data).decode()}"
        parts.append({"type": "image_url", "image_url": {"url": url}})
    return parts if files else prompt


def _image(name: str, context: ActionContext) -> tuple[str, bytes]:
    """An upload of the request, whatever its type, or else an image on disk."""
    uploads = [upload for upload in context.uploads if name in (upload.name, upload.path)]
    if name in ("file", "file[]"):
        uploads += context.uploads
    if uploads:
        upload = uploads[0]
        return upload.content_type or "image/jpeg", _read(context, upload.path, upload.path)
    path = name if name.startswith("/") or not name else f"./{name}"
    if kind := _TYPES_BY_EXTENSION.get(path.rpartition(".")[2].lower()):
        return f"image/{kind}", _read(context, path, path)
    data = _read(context, path, "for MIME detection")
    for start, kind in _TYPES_BY_START.items():
        if re.match(start, data):
            return f"image/{kind}", data
    raise ResourceError("unsupported image type" if data else "file is empty")


def _read(context: ActionContext, path: str, purpose: str) -> bytes:
    try:
        with open(context.runtime.path(path), "rb") as file:
            data = file.read(MAX_IMAGE_BYTES + 1)
    except (OSError, ValueError) as error:
        step = "read" if isinstance(error, IsADirectoryError) else "open"
        reason = os.strerror(getattr(error, "errno", errno.EINVAL)).lower()
        raise ResourceError(f"failed to read file {purpose}: {step} {path}: {reason}") from None
    if len(data) > MAX_IMAGE_BYTES:
        raise CannotRun(
            f"{path} is over the limit of {MAX_IMAGE_BYTES >> 20} MiB for an image", help="use a smaller one"
        )
    return data
