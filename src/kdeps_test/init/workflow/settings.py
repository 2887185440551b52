"""What `init` adds to `kdeps-test.yaml` for a workflow: a pinned edition, and a stub for its model."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kdeps_test.config.settings import FILE_NAME, Settings
from kdeps_test.documents import reader
from kdeps_test.frozen import frozen
from kdeps_test.init.workflow import editing
from kdeps_test.init.workflow.fields import Field
from kdeps_test.init.workflow.requests import flow, resources_that_run
from kdeps_test.system import files
from kdeps_test.workflow.kind import WORKFLOW
from kdeps_test.workflow.model import Workflow

_REPLY = "An example reply."
_DEEPEST_SCHEMA = 10


@frozen
class SettingsEdit:
    path: Path
    as_read: bytes | None
    text: str


def pin(workflow: Workflow) -> list[str]:
    return [f"edition: {workflow.edition.name}  # guessed by `kdeps-test init`: change it if you deploy another"]


def reaches_a_chat(workflow: Workflow) -> bool:
    """Whether a request can come to a chat. A stub that nothing calls would fail the run."""
    pending = [action for resource in resources_that_run(workflow) for action in resource.actions()]
    uncalled = dict(workflow.components)
    while pending:
        action = pending.pop()
        if action.kind == "chat":
            return True
        if action.kind == "component" and (component := uncalled.pop(action.fields.get("name", ""), None)):
            pending += [inner for resource in component.resources for inner in resource.actions()]
    return False


def model_stub(workflow: Workflow) -> list[str]:
    """A stub whose one reply suits all the workflow's chats, also those that ask for JSON."""
    answer: dict[str, Any] = {}
    for chat in (action.fields for action in workflow.actions() if action.kind == "chat"):
        if chat.get("jsonResponse"):
            answer |= dict.fromkeys(map(str, chat.get("jsonResponseKeys") or ["answer"]), _REPLY)
        if isinstance(sample := _sample(chat.get("jsonSchema")), dict):
            answer |= sample
    reply = flow(json.dumps(answer)) if answer else _REPLY
    return ["stubs:  # written by `kdeps-test init`, so that the cases run without a model", f"  - reply: {reply}"]


def _sample(schema: Any, depth: int = 0) -> Any:
    """A value that a plain JSON Schema accepts."""
    if not isinstance(schema, dict) or depth > _DEEPEST_SCHEMA:
        return None
    if isinstance(properties := schema.get("properties"), dict):
        return {str(name): _sample(part, depth + 1) for name, part in properties.items()}
    if "items" in schema:
        return [_sample(schema["items"], depth + 1)]
    choices = schema.get("enum")
    return Field(type=str(schema.get("type")), choices=choices if isinstance(choices, list) else []).sample()


def edit_for(manifest: Path, settings: Settings, keys: Sequence[str]) -> SettingsEdit | None:
    """The edit that adds the keys to the workflow's entry, or to a new one beside the manifest.

    None if the file is written in a style that lines cannot be added to.
    """
    entry = settings.entry(WORKFLOW, manifest)
    path = Path(entry.file) if entry else manifest.with_name(FILE_NAME)
    as_read = files.read_if_present(path)
    text = "version: 1\n" if as_read is None else as_read.decode()
    root = reader.parse(text.removeprefix("\ufeff"), str(path), reader.OUR_FILES).root
    section = root.get("workflows")
    is_usual = manifest.name.startswith("workflow.") and not os.path.islink(manifest)
    new_entry = [f"{'.' if is_usual else flow(manifest.name)}:", *_indented(keys)]
    edited: str | None = None
    if entry and entry.key and section:
        current = section.get(entry.key.text)  # an earlier workflow's edit may have moved it
        edited = editing.with_keys(text, current, keys) if current else None
    elif section:
        edited = editing.with_keys(text, section, new_entry)
    elif root.style != "flow" and root.column == 1:
        edited = editing.appended(text, root, ["workflows:", *_indented(new_entry)])
    return SettingsEdit(path, as_read, edited) if edited else None


def _indented(lines: Sequence[str]) -> list[str]:
    return [f"  {line}" for line in lines]
