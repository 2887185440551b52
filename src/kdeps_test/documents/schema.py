"""Check a document against one of our JSON Schemas, and say each fault in plain words at its line.

jsonschema is slow to import, so it is imported only when a document has failed the quick check.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any

from kdeps_test.documents.faults import WHOLE_FILE, missing_key, unknown_key, wrong_value
from kdeps_test.documents.faults import Fault as Fault
from kdeps_test.documents.nodes import Node
from kdeps_test.documents.quick_check import Schema, has_repeats, is_surely_valid

if TYPE_CHECKING:
    from jsonschema import Draft202012Validator, ValidationError

MAX_FAULTS = 20  # in one list or map


def schema_text(name: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), "..", "schemas", f"{name}.json"), encoding="utf-8") as file:
        return file.read()


@cache
def _schema(name: str) -> Schema:
    schema: Schema = json.loads(schema_text(name))
    return schema


@cache
def validator(name: str) -> Draft202012Validator:
    bounded: Draft202012Validator = _bounded_validator()(_schema(name))
    return bounded


@cache
def _bounded_validator() -> Any:
    """A validator class that stays quick on a file with very many faults.

    Each list or map gives its first faults only, which still holds the first by place and the first by path.
    """
    from jsonschema.validators import Draft202012Validator, extend  # noqa: PLC0415 - slow to import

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
    """Check `uniqueItems`. jsonschema's own compares each item with every other when they cannot be sorted."""
    from jsonschema import ValidationError  # noqa: PLC0415 - slow to import

    if wanted and isinstance(instance, list) and has_repeats(instance):
        yield ValidationError("an item is repeated")


def faults(name: str, root: Node, data: Any = ..., definition: str = "") -> list[Fault]:
    """The faults in file order. `data` stands in for the node's own value when the caller has normalised it.

    With a `definition`, the node is only a part of a document, and is held to that entry of the schema's `$defs`.
    """
    value = root.plain() if data is ... else data
    schema = {"$ref": f"#/$defs/{definition}"} if definition else _schema(name)
    if is_surely_valid(value, schema, _schema(name).get("$defs", {})):
        return []
    checker = validator(name).evolve(schema=schema) if definition else validator(name)
    errors = checker.iter_errors(value)
    whole = _name_of_part(root) if definition else WHOLE_FILE
    found = {fault: None for error in errors for fault in _explain(error, root, whole)}
    return sorted(found, key=lambda fault: fault.location)


def _name_of_part(part: Node) -> str:
    return part.key.text if part.key else "this entry"


def _explain(error: ValidationError, root: Node, whole: str) -> Iterator[Fault]:
    path = tuple(error.absolute_path)
    schema = error.schema if isinstance(error.schema, dict) else {}
    known = schema.get("properties", {})
    instance: Any = error.instance
    wanted: Any = error.validator_value
    node = root.nearest(path)
    if error.validator == "additionalProperties":
        unknown = [key for key in instance if key not in known]
        for key in (*unknown[:MAX_FAULTS], min(unknown)):
            yield unknown_key(node, path, key, known)
    elif error.validator == "required":
        for key in wanted:
            if key not in instance:
                yield missing_key(node, path, key, known, whole)
    else:
        yield wrong_value(node, path, instance, str(error.validator), wanted, schema.get("description", ""), whole)
