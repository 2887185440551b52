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
# JSON Schema lets a value of any other type pass each of these keywords.
_WORDS_BY_TYPE = {
    "string": "minLength maxLength pattern format",
    "number": "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf",
    "array": "minItems maxItems uniqueItems items prefixItems contains unevaluatedItems",
    "object": "required properties patternProperties additionalProperties unevaluatedProperties propertyNames "
    "minProperties maxProperties dependentRequired dependentSchemas",
}
_TYPE_OF_WORD = {word: kind for kind, words in _WORDS_BY_TYPE.items() for word in words.split()}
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
            raise InputError(f"this is not a JSON Schema: {error.message}", where, "`schema` takes JSON Schema 2020-12")
        if not isinstance(schema, dict) or _CHECKING_WORDS.isdisjoint(schema):
            self._refuse_unknown_words(schema)
            raise InputError("this schema demands nothing, so it cannot fail", self._location, "give it a `type`")
        for part in _parts(schema):
            self._refuse_unknown_words(part)
            self._refuse_words_of_other_types(part)
        self._implied_types = _implied_types(schema)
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
            return self._wrong_type(value)
        place = f"at {dotted(error.absolute_path)}, " if error.absolute_path else ""
        return f"does not fit the schema: {place}{error.message}"

    def _wrong_type(self, value: Any) -> str:
        """A value that no keyword looked at, such as null under `minLength`, has not passed anything."""
        if not self._implied_types or any(self._validator.is_type(value, kind) for kind in self._implied_types):
            return ""
        kinds = " or ".join(self._implied_types)
        return f"does not fit the schema: it checks only the type {kinds}, and the value is {json.dumps(value)}"

    def _refuse_words_of_other_types(self, part: Any) -> None:
        if not isinstance(part, dict) or "type" not in part:
            return
        written = part["type"] if isinstance(part["type"], list) else [part["type"]]
        allowed = {"number" if kind == "integer" else kind for kind in written}
        for word in part:
            if word in _TYPE_OF_WORD and _TYPE_OF_WORD[word] not in allowed:
                message = f"`{word}` is for the type {_TYPE_OF_WORD[word]}, so it checks nothing here"
                advice = "a text has `minLength`, a list `minItems`, a map `minProperties` and a number `minimum`"
                raise InputError(message, self._location, advice)

    def _refuse_unknown_words(self, part: Any) -> None:
        if not isinstance(part, dict):
            return
        for word in sorted(part.keys() - _WORDS):
            meant = likely_meant(word, _WORDS)
            advice = f"did you mean `{meant}`?" if meant else "the keys of a map go under `properties`"
            raise InputError(f"`{word}` is not a keyword of JSON Schema, so it checks nothing", self._location, advice)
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


def _implied_types(schema: dict[str, Any]) -> list[str]:
    """The types that a schema is about. Empty if it has a keyword that looks at any value, as `type` and `enum` do."""
    words = _CHECKING_WORDS.intersection(schema)
    return sorted({_TYPE_OF_WORD[word] for word in words}) if words <= _TYPE_OF_WORD.keys() else []


def _parts(schema: Any) -> Iterator[Any]:
    yield schema
    for inner in DRAFT202012.subresources_of(schema):
        yield from _parts(inner)
