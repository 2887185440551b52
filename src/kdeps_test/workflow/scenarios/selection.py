"""Selects values in an answer's body by an RFC 9535 JSONPath."""

from __future__ import annotations

import json
import re
from functools import lru_cache
from typing import Any, NoReturn

import jsonpath_rfc9535 as jsonpath

from kdeps_test.errors import CannotRun, InputError
from kdeps_test.frozen import frozen
from kdeps_test.workflow.cases import values
from kdeps_test.workflow.cases.messages import Answer
from kdeps_test.workflow.cases.values import Steps
from kdeps_test.workflow.model import Text

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_PLAIN_STEP = re.compile(rf"\s*+(?:\.(?P<word>[^\s.\[*]++)|\[\s*+(?:(?P<index>-?\d++)|(?P<quoted>{_QUOTED}))\s*+\])")
_PATH_ADVICE = "write it like `$.data.items[0].name`; a key that is not one word goes in brackets, as in `$['a-b']`"


class NotJson(Exception):
    """The body of the answer is no JSON. The text says so."""


@frozen
class Selected:
    steps: Steps
    value: Any


class JsonPath:
    def __init__(self, text: Text) -> None:
        """Raises `InputError`."""
        self.text = text
        try:
            self._query = _compiled(str(text))
        except (jsonpath.JSONPathError, RecursionError) as error:
            raise InputError(f'invalid jsonPath "{text}": {error}', text.location, _PATH_ADVICE) from None
        self._steps = _plain_steps(text)
        self.selects_several = self._steps is None  # it has a wildcard, a slice, a filter or a descent

    def select(self, answer: Answer) -> list[Selected]:
        """Raises `NotJson`."""
        try:
            return [Selected(node.location, node.value) for node in self._query.finditer(document_of(answer))]
        except jsonpath.JSONPathError as error:
            raise CannotRun(f'cannot follow jsonPath "{self.text}": {error}', self.text.location) from None

    def dead_end(self, answer: Answer) -> tuple[Steps, str]:
        """For a path that selects nothing: its steps, and where they leave the body. Empty unless it is a plain one."""
        if self._steps is None:
            return (), ""
        depth, value = values.follow(document_of(answer), self._steps)
        return self._steps, values.dead_end(self._steps, depth, value)


def _plain_steps(path: str) -> Steps | None:
    """The keys and indexes of a valid path that has nothing else. The library's syntax tree is not public."""
    steps: list[str | int] = []
    position = len("$")
    while step := _PLAIN_STEP.match(path, position):
        if step["index"]:
            steps.append(int(step["index"]))
        else:
            steps.append(step["word"] or step["quoted"][1:-1])
        position = step.end()
    return tuple(steps) if position == len(path) else None


@lru_cache(maxsize=256)
def _compiled(text: str) -> jsonpath.JSONPathQuery:
    return jsonpath.compile(text)


def document_of(answer: Answer) -> Any:
    """The body as JSON data. Raises `NotJson`."""
    return parse_json(answer.text)


@lru_cache(maxsize=2)
def parse_json(text: str) -> Any:
    """A whole number becomes an `int` however it is written, and keeps all its digits. Raises `NotJson`."""
    try:
        return json.loads(text, parse_float=_number, parse_constant=_refuse)
    except (ValueError, RecursionError) as error:
        raise NotJson(f"response body is not JSON: {error}") from None


def _number(digits: str) -> float | int:
    number = float(digits)
    if number in (float("inf"), float("-inf")):
        _refuse(digits)
    return int(number) if number.is_integer() else number


def _refuse(word: str) -> NoReturn:
    raise ValueError(f"{word} is not a number that JSON can hold")
