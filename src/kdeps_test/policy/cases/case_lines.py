"""Writing a case in a line or two, as `cyberboar test` reads it."""

from __future__ import annotations

import json
import re

from kdeps_test.policy.loading.cases import MAX_NAME_BYTES
from kdeps_test.policy.model import Action, Decision

_WIDTH = 120
# Text that needs no quotes between YAML's braces, and that no reader takes for a number.
_PLAIN = r"(?:[A-Za-z/]|~/|\.[A-Za-z])(?:[\w/.~= -]*[\w/])?"
_KEYWORDS = ("true", "false", "null", "yes", "no", "on", "off", "y", "n", ".inf", ".nan")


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
    first = f"  - {{name: {_scalar(name or action.kind)}, expect: {expect},"
    second = "action: {" + ", ".join(f"{key}: {_scalar(text)}" for key, text in fields.items()) + "}}"
    fits_one_line = len(first) + 1 + len(second) <= _WIDTH
    return f"{first} {second}\n" if fits_one_line else f"{first}\n     {second}\n"


def _scalar(text: str) -> str:
    if re.fullmatch(_PLAIN, text) and text.lower() not in _KEYWORDS:
        return text
    if text.isprintable() and "'" not in text:
        return f"'{text}'"
    return '"' + "".join(map(_escaped, text)) + '"'


def _escaped(character: str) -> str:
    if character.isascii() and character != "\x7f":
        return json.dumps(character)[1:-1]
    return character if character.isprintable() else f"\\U{ord(character):08x}"
