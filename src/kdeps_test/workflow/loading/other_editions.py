"""Advice for a key that belongs to another edition than the workflow's."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from kdeps_test.errors import InputError
from kdeps_test.results import Location
from kdeps_test.workflow.loading.files import ProjectFiles
from kdeps_test.workflow.loading.formats import Format
from kdeps_test.workflow.loading.v2 import V2_15
from kdeps_test.workflow.loading.v3 import V3
from kdeps_test.workflow.loading.validation import replacement_advice
from kdeps_test.workflow.model.shapes import Section

_V3_ONLY = "only v3 reads it, and a manifest with `settings:` is for v2"


def is_resource_type(key: str) -> bool:
    """Whether it is a type that v2.15 has and v3 has not."""
    return key in V2_15.resource.shape.keys and key not in (*V3.resource.shape.keys, *V3.resource.shape.moved)


def advice_for_ignored_key(path: Sequence[str | int], section: Section, written_in: Format) -> str:
    """What to write in place of an unknown key of this section, if the key is another edition's."""
    key = str(path[-1])
    holder = path[-2] if len(path) > 1 else None
    if "apiResponse" in section.keys and is_resource_type(key):
        return replacement_advice(key)
    if written_in is V3:
        return "move it under `meta:`" if holder == "apiResponse" and key in ("model", "backend") else ""
    if "actionId" in section.keys and key == "flow":
        return f"move its keys up beside `actionId`; {_V3_ONLY}"
    if holder == "chat" and key in ("context", "harness", "rag", "guardrails"):
        return f"write its fields directly under `chat:`; {_V3_ONLY}"
    if holder == "apiResponse" and key == "meta":
        return f"move its keys up beside `response`; {_V3_ONLY}"
    if "settings" in section.keys and key in V3.manifest.shape.keys:
        return f"move it under `settings:`; {_V3_ONLY}"
    return ""


@contextmanager
def explaining_v3_chats(files: ProjectFiles, written_in: Format) -> Iterator[None]:
    """Give better advice for an error at a chat that has v3's groups, in a workflow for v2."""
    try:
        yield
    except InputError as error:
        if written_in is V3 or error.location not in set(_places_of_v3_chats(files)):
            raise
        advice = (
            "this chat has v3's groups, but the workflow runs as a v2: "
            "write its fields directly under `chat:`, or move to v3"
        )
        raise InputError(error.message, error.location, advice, error.code) from None


def _places_of_v3_chats(files: ProjectFiles) -> Iterator[Location]:
    for root in files.parsed_roots():
        for path, node in root.walk():
            model = node.get("model")
            is_grouped = node.get("context") or (model and isinstance(model.value, dict))
            if path[-1:] == ("chat",) and is_grouped:
                yield node.entry_location
                yield from (child.entry_location for _, child in node.children())
