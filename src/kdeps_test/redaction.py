"""Prepares a result for the reporters: secrets are masked, then long texts are cut, and paths are made relative.

It walks every field of every record, so a new field is masked without a word here. A field's type in `results.py`
can ask for something other than the treatment of ordinary text.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import is_dataclass, replace
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from kdeps_test.report.diffs import diff, is_large
from kdeps_test.results import Case, Location, Run, Status, Suite, TextKind
from kdeps_test.secrets.known import Secrets

Record = TypeVar("Record")

MAX_TEXT = 4000
_BLANK_CASES = {status: Case("", Location(""), status) for status in get_args(Status)}


class Presenter:
    def __init__(self, root: Path, secrets: Secrets | None = None) -> None:
        self.secrets = Secrets.of_environment(os.environ) if secrets is None else secrets
        self._paths: dict[str, str] = {}
        self._roots = [os.path.join(form, "") for form in (root, root.resolve())]
        self._remember_afresh()

    def _remember_afresh(self) -> None:
        """Most texts come up many times. What became of one holds only until another secret is known."""
        self._secrets_known = len(self.secrets)
        self._treatments: dict[TextKind, Callable[[str], str]] = {
            TextKind.TEXT: cache(self.text),
            TextKind.NAME: cache(self._name),
            TextKind.PATH: self.path,
            TextKind.KEYWORD: str,
            TextKind.WHOLE: self.secrets.remove,
        }

    def run(self, run: Run) -> Run:
        return self.record(run)

    def case(self, case: Case) -> Case:
        return self.record(case)

    def outline(self, suite: Suite) -> Suite:
        """The suite without its coverage, and with cases that can only be counted."""
        heading = self.record(replace(suite, cases=[], coverage=[], graph=[]))
        return replace(heading, cases=[_BLANK_CASES[case.status] for case in suite.cases])

    def record(self, record: Record) -> Record:
        """A copy of a dataclass or named tuple, in which every text at any depth is fit to be shown."""
        presented = self._record(record)
        if len(self.secrets) > self._secrets_known:  # a text that was already done may hold the new one
            self._remember_afresh()
            return self._record(record)
        return presented

    def _record(self, record: Record) -> Record:
        record_type: Any = type(record)
        read_fields, kinds = _layout(record_type)
        values = list(read_fields(record)[:-1])
        for position, kind in kinds:
            value = values[position]
            if value and type(value) is str:  # the commonest kind is spared a call
                values[position] = self._treatments[kind](value)
            elif value:
                values[position] = self._value(value, kind)
        presented: Record = record_type(*values)
        if isinstance(record, Case) and isinstance(presented, Case) and record.status == "failed":
            presented.diff = presented.diff or self._diff(record)
        return presented

    def _diff(self, case: Case) -> str:
        """Made here, since a diff would split a secret, and cutting the values may lose their difference."""
        expected, actual = case.expected, case.actual
        if expected is None or actual is None or case.expected_type != case.actual_type:
            return ""
        if not (is_large(expected) or is_large(actual)):
            return ""
        return self.text(diff(self.secrets.remove(str(expected)), self.secrets.remove(str(actual))))

    def _value(self, value: Any, kind: TextKind) -> Any:
        if isinstance(value, str):
            return self._treatments[kind](value)
        if value is None or isinstance(value, (int, float)):
            return value
        if type(value) in (list, tuple, set, frozenset):
            return type(value)([self._value(item, kind) for item in value])
        if isinstance(value, dict):
            return {self._value(key, kind): self._value(item, kind) for key, item in value.items()}
        return self._record(value)

    def text(self, text: str) -> str:
        text = text and self.secrets.remove(str(text))
        return text if len(text) <= MAX_TEXT else f"{text[:MAX_TEXT]}... ({len(text) - MAX_TEXT:,} more characters)"

    def _name(self, name: str) -> str:
        return self.secrets.remove_from_name(str(name))

    def path(self, file: str) -> str:
        if file not in self._paths:
            self._paths[file] = self._relative(file)
        return self._paths[file]

    def _relative(self, file: str) -> str:
        whole = os.path.join(os.path.abspath(file), "")
        for root in self._roots:
            if whole.startswith(root):
                return whole.removeprefix(root).removesuffix(os.sep).replace(os.sep, "/") or "."
        return file


@cache
def _layout(record_type: type) -> tuple[Callable[[Any], tuple[Any, ...]], list[tuple[int, TextKind]]]:
    """How to read a record's fields in order, and the position and kind of each that may hold a user's text."""
    if not (is_dataclass(record_type) or hasattr(record_type, "_fields")):
        raise TypeError(f"a result cannot hold a {record_type.__name__}, since it could not be masked")
    hints = get_type_hints(record_type, include_extras=True)
    kinds = [TextKind.KEYWORD if hint in (int, float, bool) else _kind_of(hint) for hint in hints.values()]
    # The extra name makes the getter give a tuple even for a record of one field.
    return attrgetter(*hints, "__class__"), [entry for entry in enumerate(kinds) if entry[1] is not TextKind.KEYWORD]


def _kind_of(hint: Any) -> TextKind:
    """The kind that all the texts in a type share. Where they differ, the strictest treatment holds."""
    if get_origin(hint) is Annotated:
        return TextKind(get_args(hint)[1])
    if get_origin(hint) is Literal:
        return TextKind.KEYWORD
    kinds = {_kind_of(part) for part in get_args(hint) if part not in (type(None), ..., int, float, bool)}
    return kinds.pop() if len(kinds) == 1 else TextKind.TEXT
