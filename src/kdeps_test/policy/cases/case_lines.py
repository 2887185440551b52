"""Writing a case in a line or two, as `cyberboar test` reads it."""

from __future__ import annotations

import re
import sys

import yaml

from kdeps_test.policy.loading.cases import MAX_NAME_BYTES
from kdeps_test.policy.model import Action, Decision

_WIDTH = 120
_MAY_BE_NO_TEXT = re.compile(r"[-+.]?\d|[yYnN]$")


def case_name(action: Action) -> str:
    """A name that stays true for as long as the action is the same: `git push`, `read .env`."""
    return action.text if action.kind == "command" else f"{action.kind} {action.text}"


def case_lines(name: str, action: Action, expect: Decision) -> str:
    """One item of `tests:`. It has no anchors, so it can be pasted into any cases file."""
    name = " ".join(name.split()).encode(errors="replace")[:MAX_NAME_BYTES].decode(errors="ignore")
    fields: dict[str, str] = {action.kind: action.text}
    if action.shell != "bash":
        fields["shell"] = action.shell
    if action.kind != "mcp":
        fields |= action.places.by_name()
    heading = _flow_map({"name": name or action.kind, "expect": expect})
    first = f"  - {heading.removesuffix('}')},"
    second = f"action: {_flow_map(fields)}}}"
    fits_one_line = len(first) + 1 + len(second) <= _WIDTH
    return f"{first} {second}\n" if fits_one_line else f"{first}\n     {second}\n"


def _flow_map(fields: dict[str, str]) -> str:
    """The fields between braces, on one line."""
    entries = [(_scalar(key), _scalar(text)) for key, text in fields.items()]
    node = yaml.MappingNode(yaml.SafeDumper.DEFAULT_MAPPING_TAG, entries, flow_style=True)
    written: str = yaml.serialize(node, Dumper=yaml.SafeDumper, allow_unicode=True, width=sys.maxsize)
    return written.rstrip("\n")


def _scalar(text: str) -> yaml.ScalarNode:
    """PyYAML quotes what it must. We also quote what would break the line, or be a number to another reader."""
    style = None
    if not text.isprintable() or "'" in text:
        style = '"'
    elif _MAY_BE_NO_TEXT.match(text):
        style = "'"
    return yaml.ScalarNode(yaml.SafeDumper.DEFAULT_SCALAR_TAG, text, style=style)
