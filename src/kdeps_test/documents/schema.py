"""Check a document against one of our JSON Schemas, and say each fault in plain words at its line."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from jsonschema import Draft202012Validator, ValidationError
from jsonschema.validators import extend

from kdeps_test.documents.nodes import Node, dotted
from kdeps_test.errors import InputError
from kdeps_test.results import Location
from kdeps_test.typos import likely_meant
from kdeps_test.typos import suggest as suggest

MAX_FAULTS = 20  # in one list or map
_TYPE_NAMES = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "null": "empty",
    "number": "a number",
    "object": "a map",
    "string": "text",
}
_BOUNDS = {
    "minimum": "be at least {}",
    "maximum": "be at most {}",
    "exclusiveMinimum": "be more than {}",
    "minLength": "have at least {} character(s)",
    "maxLength": "have at most {} characters",
    "minItems": "have at least {} item(s)",
    "maxItems": "have at most {} items",
    "minProperties": "have at least {} key(s)",
    "maxProperties": "have at most {} key(s)",
}


class Fault(NamedTuple):
    path: tuple[str | int, ...]  # for an unknown or missing key, the key's own path
    location: Location
    message: str
    help: str

    def error(self, prefix: str = "") -> InputError:
        return InputError(prefix + self.message, self.location, self.help, "schema")


def schema_text(name: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), "..", "schemas", f"{name}.json"), encoding="utf-8") as file:
        return file.read()


@cache
def validator(name: str) -> Draft202012Validator:
    bounded: Draft202012Validator = _bounded_validator()(json.loads(schema_text(name)))
    return bounded


@cache
def _bounded_validator() -> Any:
    """Each list or map gives its first faults only, which still holds the first by place and the first by path."""
    standard: Any = Draft202012Validator.VALIDATORS

    def first_faults(keyword: str) -> Any:
        return lambda *arguments: islice(standard[keyword](*arguments), MAX_FAULTS)

    keywords = {keyword: first_faults(keyword) for keyword in ("additionalProperties", "propertyNames")}
    return extend(Draft202012Validator, keywords | {"items": _items, "uniqueItems": _unique_items})  # type: ignore[no-untyped-call]


def _items(validator: Any, schema: Any, instance: Any, _parent: Any) -> Iterator[ValidationError]:
    if isinstance(instance, list):
        item_validator = validator.evolve(schema=schema)  # once, where jsonschema makes one for each item
        faulty = (index for index, item in enumerate(instance) if not item_validator.is_valid(item))
        for index in islice(faulty, MAX_FAULTS):
            yield from validator.descend(instance[index], schema, path=index)


def _unique_items(_validator: Any, wanted: bool, instance: Any, _parent: Any) -> Iterator[ValidationError]:
    """jsonschema's own compares each item with every other when they cannot be sorted."""
    if wanted and isinstance(instance, list):
        distinct = {json.dumps(item, sort_keys=True) for item in instance}
        if len(distinct) < len(instance):
            yield ValidationError("an item is repeated")


def faults(name: str, root: Node, data: Any = ...) -> list[Fault]:
    """The faults in file order. `data` stands in for the node's own value when the caller has normalised it."""
    errors = validator(name).iter_errors(root.plain() if data is ... else data)
    found = {fault: None for error in errors for fault in _explain(error, root)}
    return sorted(found, key=lambda fault: fault.location)


def nearest(word: str, known: Iterable[str]) -> str | None:
    return likely_meant(word, known)


def _explain(error: ValidationError, root: Node) -> Iterator[Fault]:
    path = tuple(error.absolute_path)
    node, schema = root.nearest(path), error.schema if isinstance(error.schema, dict) else {}
    subject, known = dotted(path) or "the file", schema.get("properties", {})
    instance: Any = error.instance
    wanted: Any = error.validator_value
    if error.validator == "additionalProperties":
        unknown = [key for key in instance if key not in known]
        for key in (*unknown[:MAX_FAULTS], min(unknown)):
            where = root.nearest((*path, key)).entry_location
            yield Fault((*path, key), where, f"unknown key `{dotted((*path, key))}`", suggest(key, known))
    elif error.validator == "required":
        for key in wanted:
            if key not in instance:
                slip = likely_meant(key, instance.keys() - known.keys())
                where = root.nearest((*path, slip) if slip else path).entry_location
                advice = f"is `{slip}` meant to be `{key}`?" if slip else f"add `{key}:` to {subject}"
                yield Fault((*path, key), where, f"`{dotted((*path, key))}` is missing", advice)
    else:
        demand, advice = _demand(str(error.validator), wanted, instance)
        message = f"{subject} is {_shown(instance)}, but must {demand}"
        yield Fault(path, node.entry_location, message, advice or schema.get("description", "correct or remove it"))


def _demand(keyword: str, wanted: Any, instance: Any) -> tuple[str, str]:
    if keyword == "type":
        types = [wanted] if isinstance(wanted, str) else wanted
        advice = "put it in quotes" if "string" in types and isinstance(instance, int | float) else ""
        advice = "give it a value, or remove the key" if instance is None else advice
        return "be " + " or ".join(_TYPE_NAMES[name] for name in types), advice
    if keyword in ("enum", "const"):
        choices = [str(choice) for choice in (wanted if keyword == "enum" else [wanted])]
        match = likely_meant(str(instance), choices)
        advice = "write it without quotes" if match == instance else f"did you mean `{match}`?"
        return "be " + " or ".join(choices), advice if match else ""
    if keyword == "uniqueItems":
        return "hold no item twice", "remove the repeat"
    return (_BOUNDS[keyword].format(wanted) if keyword in _BOUNDS else "have another form"), ""


def _shown(value: Any) -> str:
    """Long text is described and not cut, since a cut secret would slip past its mask."""
    if isinstance(value, str) and len(value) > 80:
        return f"text of {len(value):,} characters"
    if value is None or isinstance(value, dict | list):
        return _TYPE_NAMES["null" if value is None else "object" if isinstance(value, dict) else "array"]
    return json.dumps(value, ensure_ascii=False)
