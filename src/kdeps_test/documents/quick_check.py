"""Whether data is valid under one of our own JSON Schemas, told without jsonschema.

Importing jsonschema takes as long as the rest of a small run, and most files have no fault. This check gives only
a yes or a no. After a no, jsonschema decides, and finds the faults.
"""

from __future__ import annotations

import json
import re
from typing import Any

Schema = dict[str, Any]

# These ask nothing of the data by themselves.
_PASSIVE_KEYWORDS = frozenset(("$defs", "$schema", "default", "description", "else", "then", "title"))
_PYTHON_TYPES = {"array": list, "boolean": bool, "null": type(None), "object": dict, "string": str}


class _UnknownKeyword(Exception):
    pass


def is_surely_valid(data: Any, schema: Schema, definitions: dict[str, Schema]) -> bool:
    """Whether the data is known to meet the schema, without the cost of jsonschema.

    It is false too if the answer depends on a keyword that is not known here. `definitions` is the root's `$defs`.
    """
    try:
        return _Check(definitions).is_valid(data, schema)
    except _UnknownKeyword:
        return False


class _Check:
    def __init__(self, definitions: dict[str, Schema]) -> None:
        self._definitions = definitions

    def is_valid(self, data: Any, schema: Schema | bool) -> bool:
        if isinstance(schema, bool):
            return schema
        return all(keyword in _PASSIVE_KEYWORDS or self._meets(data, keyword, schema) for keyword in schema)

    def _meets(self, data: Any, keyword: str, schema: Schema) -> bool:
        """Whether the data meets one keyword of the schema.

        A keyword that is about one type holds for a value of any other type.
        """
        wanted = schema[keyword]
        match keyword:
            case "type":
                names = [wanted] if isinstance(wanted, str) else wanted
                return any(_has_type(data, name) for name in names)
            case "$ref":
                return self.is_valid(data, self._definitions[wanted.removeprefix("#/$defs/")])
            case "if":
                branch = "then" if self.is_valid(data, wanted) else "else"
                return self.is_valid(data, schema.get(branch, True))
            case "const":
                return _is_same(data, wanted)
            case "enum":
                return any(_is_same(data, choice) for choice in wanted)
            case "properties" | "additionalProperties" | "propertyNames" | "required" | "minProperties":
                return not isinstance(data, dict) or self._map_meets(data, keyword, schema)
        return self._meets_limit(data, keyword, wanted)

    def _meets_limit(self, data: Any, keyword: str, wanted: Any) -> bool:
        """Whether the data meets a keyword about lists, texts or numbers."""
        match keyword:
            case "items":
                return not isinstance(data, list) or all(self.is_valid(item, wanted) for item in data)
            case "uniqueItems":
                return not (wanted and isinstance(data, list) and has_repeats(data))
            case "minItems":
                return not (isinstance(data, list) and len(data) < wanted)
            case "pattern":
                return not isinstance(data, str) or bool(re.search(wanted, data))
            case "minLength":
                return not (isinstance(data, str) and len(data) < wanted)
            case "maxLength":
                return not (isinstance(data, str) and len(data) > wanted)
            case "minimum":
                return not (_has_type(data, "number") and data < wanted)
            case "maximum":
                return not (_has_type(data, "number") and data > wanted)
        raise _UnknownKeyword

    def _map_meets(self, data: dict[str, Any], keyword: str, schema: Schema) -> bool:
        wanted = schema[keyword]
        match keyword:
            case "properties":
                return all(self.is_valid(value, wanted.get(key, True)) for key, value in data.items())
            case "additionalProperties":
                known = schema.get("properties", {})
                return all(key in known or self.is_valid(value, wanted) for key, value in data.items())
            case "propertyNames":
                return all(self.is_valid(key, wanted) for key in data)
            case "required":
                return all(key in data for key in wanted)
            case _:
                return bool(len(data) >= wanted)


def has_repeats(items: list[Any]) -> bool:
    return len({json.dumps(item, sort_keys=True) for item in items}) < len(items)


def _has_type(data: Any, name: str) -> bool:
    if name in _PYTHON_TYPES:
        return isinstance(data, _PYTHON_TYPES[name])
    if isinstance(data, float):
        return name == "number" or data.is_integer()
    return isinstance(data, int) and not isinstance(data, bool)


def _is_same(data: Any, wanted: Any) -> bool:
    """Whether two values are equal. To Python, true equals 1. To a schema it does not."""
    return data == wanted and isinstance(data, bool) == isinstance(wanted, bool)
