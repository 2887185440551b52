"""Commands that hold a made-up credential, drawn from a detection rule's own expression."""

from __future__ import annotations

import random
import re
import string
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from kdeps_test.secrets.detectors import DETECTORS
from kdeps_test.secrets.shapes import spelt_out

_TRIES = 30
_PIECE_LENGTH = 6
_CHARACTERS = string.ascii_letters + string.digits + " =-_:;/.+%"
_CATEGORIES = {"CATEGORY_DIGIT": r"\d", "CATEGORY_SPACE": r"\s", "CATEGORY_WORD": r"\w"}


def commands_with(rule: str) -> Iterator[str]:
    """Command lines that hold a credential of this detection rule. Each is an assignment, which runs no command."""
    for detector in DETECTORS:
        if detector.id != rule:
            continue
        tree = import_module("re._parser").parse(spelt_out(detector.expression).replace("((?i)", "((?i:)"))
        keyword = detector.keywords.split()[0]
        draws = random.Random(rule)
        for _ in range(_TRIES):
            text = "".join(_draw(tree, draws))
            if keyword not in text.lower():
                text = f"{keyword} {text}"
            yield f"MADE_UP={_quoted_in_pieces(text)}"


def _quoted_in_pieces(text: str) -> str:
    """One shell word for the text. It is written in short pieces, so that no secret scanner trips on a report."""
    pieces = (text[start : start + _PIECE_LENGTH] for start in range(0, len(text), _PIECE_LENGTH))
    return "".join("'" + piece.replace("'", "'\\''") + "'" for piece in pieces)


def _draw(tree: Any, draws: random.Random) -> Iterator[str]:
    """The characters of a random text that a parsed regular expression matches."""
    for operation, value in tree:
        match str(operation):
            case "LITERAL":
                yield chr(value)
            case "ANY":
                yield draws.choice(string.ascii_letters)
            case "IN" | "NOT_LITERAL":
                members = value if isinstance(value, list) else [("NEGATE", None), ("LITERAL", value)]
                yield draws.choice([c for c in _CHARACTERS if _is_member(c, members)] or "\n")
            case "BRANCH":
                yield from _draw(draws.choice(value[1]), draws)
            case "SUBPATTERN":
                yield from _draw(value[-1], draws)
            case "MAX_REPEAT" | "MIN_REPEAT":
                least, most, repeated = value
                for _ in range(min(most, least + 16) if least else 0):
                    yield from _draw(repeated, draws)


def _is_member(character: str, members: list[tuple[Any, Any]]) -> bool:
    def holds(kind: str, value: Any) -> bool:
        if kind == "CATEGORY":
            return bool(re.match(_CATEGORIES[str(value)], character))
        if kind == "LITERAL":
            return bool(ord(character) == value)
        return kind == "RANGE" and value[0] <= ord(character) <= value[1]

    is_negated = any(str(kind) == "NEGATE" for kind, _ in members)
    return any(holds(str(kind), value) for kind, value in members) != is_negated
