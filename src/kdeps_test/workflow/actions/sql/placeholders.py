"""Finding the placeholders in a statement, outside its strings and comments."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from kdeps_test.errors import ResourceError

_COMMENTS = r"--[^\n]*|/\*.*?(?:\*/|\Z)"
# What to pass over in each dialect. A word is passed over whole, since it may hold a `$`.
INERT = {
    "sqlite": rf"""'[^']*'?|"[^"]*"?|`[^`]*`?|\[[^\]]*\]?|{_COMMENTS}|\w[\w$]*""",
    "postgres": (
        rf"""[Ee]'(?:[^'\\]|\\.)*+'?|'[^']*'?|"[^"]*"?|{_COMMENTS}|::|\w[\w$]*(?::\d+)?"""
        r"|(?P<tag>\$(?:[A-Za-z_]\w*)?\$).*?(?:(?P=tag)|\Z)"
    ),
    "mysql": rf"""'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|`[^`]*`?|--(?=\S)|#[^\n]*|{_COMMENTS}|\w[\w$]*""",
}


def find(text: str, dialect: str, wanted: str) -> list[re.Match[str]]:
    return [token for token in _tokens(dialect, wanted).finditer(text) if token["wanted"]]


def replace(text: str, dialect: str, wanted: str, replacement: Callable[[re.Match[str]], str]) -> str:
    return _tokens(dialect, wanted).sub(lambda token: replacement(token) if token["wanted"] else token[0], text)


def translate(text: str, parameters: list[Any], dialect: str) -> tuple[str, list[Any]]:
    """Turn `$1`, `@p1`, `:1` and `?` into the dialect's own, with a value for each."""
    numbered = r"(?:\$|@p|:|\?)\d{1,9}\b"
    values: list[Any] = []

    def bind(placeholder: re.Match[str]) -> str:
        number = int(placeholder[0].lstrip("$@p:?") or len(values) + 1)
        if not 1 <= number <= len(parameters):
            raise ResourceError(f"no value in params for placeholder {number}")
        values.append(parameters[number - 1])
        return f"${len(values)}" if dialect == "postgres" else "?"

    # Beside numbered ones, a lone `?` is PostgreSQL's JSON operator.
    return replace(text, dialect, numbered if find(text, dialect, numbered) else r"\?", bind), values


def _tokens(dialect: str, wanted: str) -> re.Pattern[str]:
    return re.compile(f"{INERT[dialect]}|(?P<wanted>{wanted})", re.DOTALL)
