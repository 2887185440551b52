"""Adding lines to a user's YAML file, and touching none of those that it has."""

from __future__ import annotations

import re
from collections.abc import Sequence

from kdeps_test.documents.nodes import Node
from kdeps_test.errors import InputError
from kdeps_test.results import Location

_KEEPS_BLANK_LINES = r"[|>]\d?\+"  # a block text that would take in a blank line after it


def with_cases(text: str, root: Node, key: str, block: Sequence[str]) -> str:
    """The manifest with the block at the end of its first document, or in place of an empty list under `key`."""
    if root.style == "flow" or root.column != 1:
        message = "cases can be added only to a manifest whose top-level keys are not indented"
        raise InputError(message, Location(root.file), f"add `{key}:` by hand")
    empty = root.get(key)
    if empty is None:
        return appended(text, root, block)
    lines, index = _lines(text), empty.entry_location.line - 1
    if index >= len(lines) or not re.fullmatch(
        rf"""["']?{key}["']?\s*:\s*(\[\s*\]|null|~)?\s*(#.*\s*)?""", lines[index]
    ):
        raise InputError(
            f"cases cannot be added to this `{key}:`", empty.entry_location, "remove it, and run init again"
        )
    comment = lines[index].partition("#")[2].rstrip()
    kept = [f"#{comment}"] if comment else []
    return "".join([*lines[:index], _joined([*kept, *block], text), *lines[index + 1 :]])


def appended(text: str, root: Node, block: Sequence[str]) -> str:
    """The text with the block at the end of its first document."""
    lines = _lines(text)
    markers = [index for index, line in enumerate(lines) if re.match(r"(---|\.\.\.)(\s|$)", line)]
    end = next((index for index in markers if index >= root.line), len(lines))
    before = "".join(lines[:end])
    lead = []
    if before and not before.endswith("\n"):
        lead.append("")
    if before and not re.search(_KEEPS_BLANK_LINES, before):
        lead.append("")
    return "".join([before, _joined([*lead, *block], text), *lines[end:]])


def with_keys(text: str, mapping: Node, block: Sequence[str]) -> str | None:
    """The text with the block as the first keys of a nested map. None unless the map has its keys on own lines."""
    if mapping.style == "flow" or mapping.is_alias or not isinstance(mapping.value, dict):
        return None
    first = min(child.entry_location for child in mapping.value.values())
    if first.line <= mapping.entry_location.line:  # it merges keys from an anchor
        return None
    lines, index = _lines(text), first.line - 1
    indented = [" " * (first.column - 1) + line for line in block]
    return "".join([*lines[:index], _joined(indented, text), *lines[index:]])


def _lines(text: str) -> list[str]:
    """With their endings. `splitlines` would also split at characters that end no line of YAML."""
    return re.findall(r".*\n|.+", text)


def _joined(lines: Sequence[str], like: str) -> str:
    newline = "\r\n" if "\r\n" in like else "\n"
    return "".join(line + newline for line in lines)
