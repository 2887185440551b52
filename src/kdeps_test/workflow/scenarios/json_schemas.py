"""The JSON Schema of a `schema:` check. What would be passed over in silence is refused, as it could never fail."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from typing import Any

from jsonschema import Draft202012Validator, FormatChecker, SchemaError
from jsonschema.exceptions import best_match
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from kdeps_test.documents.nodes import Node, dotted
from kdeps_test.errors import CannotRun, InputError
from kdeps_test.typos import likely_meant

_CHECKING_WORDS = frozenset(Draft202012Validator.VALIDATORS)
_HELPING_WORDS = frozenset({"then", "else", "minContains", "maxContains", "$defs", "$anchor", "$id", "$schema"})
_DESCRIBING_WORDS = frozenset({"title", "description", "$comment", "default", "examples", "deprecated"})
_WORDS = _CHECKING_WORDS | _HELPING_WORDS | _DESCRIBING_WORDS
# Only formats that need no optional package, so that a verdict does not depend on what is installed.
_FORMATS = FormatChecker(("date", "email", "ipv4", "ipv6", "regex", "uuid"))


@_FORMATS.checks("date-time", raises=ValueError)
def _is_date_time(value: object) -> bool:
    if not isinstance(value, str):
        return True
    has_form = re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)", value.upper())
    return bool(has_form and datetime.fromisoformat(value.upper()))


class Schema:
    def __init__(self, node: Node) -> None:
        """Raises `InputError`."""
        self._location = node.entry_location
        schema = node.plain()
        if error := _schema_error(json.dumps(schema)):
            where = node.nearest(error.absolute_path).entry_location
            raise InputError(f"this is no JSON Schema: {error.message}", where, "`schema` takes JSON Schema 2020-12")
        if not isinstance(schema, dict) or _CHECKING_WORDS.isdisjoint(schema):
            self._refuse_unknown_words(schema)
            raise InputError("this schema demands nothing, so it cannot fail", self._location, "give it a `type`")
        for part in _parts(schema):
            self._refuse_unknown_words(part)
        # The empty registry keeps a `$ref` from being fetched.
        self._validator = Draft202012Validator(schema, registry=Registry(), format_checker=_FORMATS)

    def complaint(self, value: Any) -> str:
        """Why the value does not fit; empty if it does."""
        try:
            error = best_match(self._validator.iter_errors(value))
        except (Unresolvable, RecursionError):
            advice = "a `$ref` can only lead into the `$defs` of the same schema, and not to itself"
            raise CannotRun("a `$ref` of this schema cannot be followed", self._location, advice) from None
        if error is None:
            return ""
        place = f"at {dotted(error.absolute_path)}, " if error.absolute_path else ""
        return f"does not fit the schema: {place}{error.message}"

    def _refuse_unknown_words(self, part: Any) -> None:
        if not isinstance(part, dict):
            return
        for word in sorted(part.keys() - _WORDS):
            meant = likely_meant(word, _WORDS)
            advice = f"did you mean `{meant}`?" if meant else "the keys of a map go under `properties`"
            raise InputError(f"`{word}` is no keyword of JSON Schema, so it checks nothing", self._location, advice)
        if "format" in part and part["format"] not in _FORMATS.checkers:
            advice = f"use `pattern`, or one of: {', '.join(sorted(_FORMATS.checkers))}"
            raise InputError(f'the format "{part["format"]}" is not checked', self._location, advice)


@lru_cache(maxsize=1024)
def _schema_error(schema_json: str) -> SchemaError | None:
    """The check is slow, and each row and run of a scenario brings the same schema again."""
    try:
        Draft202012Validator.check_schema(json.loads(schema_json))
    except SchemaError as error:
        return error
    return None


def _parts(schema: Any) -> Iterator[Any]:
    yield schema
    for inner in DRAFT202012.subresources_of(schema):
        yield from _parts(inner)
