"""Keys that one edition reads and another passes over in silence."""

from __future__ import annotations

from collections.abc import Sequence

from kdeps_test.workflow.loading.formats import Format
from kdeps_test.workflow.loading.v2 import V2_15
from kdeps_test.workflow.loading.v3 import V3
from kdeps_test.workflow.loading.validation import replacement_advice
from kdeps_test.workflow.shapes import Section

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
