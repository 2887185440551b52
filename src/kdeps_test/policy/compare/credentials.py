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
    """Each is an assignment, which runs no command. Its value is in pieces, so that no scanner trips on a report."""
    for detector in (detector for detector in DETECTORS if detector.id == rule):
        tree = import_module("re._parser").parse(spelt_out(detector.expression).replace("((?i)", "((?i:)"))
        draws = random.Random(rule)
        for _ in range(_TRIES):
            text, keyword = "".join(_draw(tree, draws)), detector.keywords.split()[0]
            text = text if keyword in text.lower() else f"{keyword} {text}"
            pieces = (text[start : start + _PIECE_LENGTH] for start in range(0, len(text), _PIECE_LENGTH))
            yield "MADE_UP=" + "".join("'" + piece.replace("'", "'\\''") + "'" for piece in pieces)


def _draw(tree: Any, draws: random.Random) -> Iterator[str]:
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
        return (
            ord(character) == value if kind == "LITERAL" else kind == "RANGE" and value[0] <= ord(character) <= value[1]
        )

    return any(holds(str(kind), value) for kind, value in members) != (str(members[0][0]) == "NEGATE")
