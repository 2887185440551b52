import json
import random

import pytest
from jsonschema import Draft202012Validator

from kdeps_test.documents.quick_check import is_surely_valid
from kdeps_test.documents.schema import schema_text

SCALARS = [None, True, False, -1, 0, 1, 1.0, 1.5, 2, 200, 10**6, float("nan"), "", "a", "a\n", "A b", "/a", "x" * 200]
SCALARS += ["1/2", "1.2.0", "${name}", "5s"]


def parts(schema):
    """The schema, and every schema inside it."""
    if isinstance(schema, dict):
        yield schema
        for keyword in ("properties", "$defs"):
            for inner in schema.get(keyword, {}).values():
                yield from parts(inner)
        for keyword in ("items", "additionalProperties", "propertyNames", "if", "then", "else"):
            yield from parts(schema.get(keyword))


def near_fit(schema, definitions, chance, depth=0):
    """A value that follows the schema's outline, so that it is often valid and otherwise has few faults."""
    if not isinstance(schema, dict) or depth > 4 or chance.random() < 0.1:
        return chance.choice([*SCALARS, [], {}])

    def inner(part):
        return near_fit(part, definitions, chance, depth + 1)

    if "$ref" in schema:
        return inner(definitions[schema["$ref"].rpartition("/")[2]])
    if "if" in schema:
        return inner(schema.get(chance.choice(["if", "then", "else"])))
    if "enum" in schema or "const" in schema:
        return chance.choice(schema.get("enum") or [schema["const"]])
    if "items" in schema:
        return [inner(schema["items"]) for _ in range(chance.randrange(2))] * chance.randrange(3)
    if schema.get("type") != "object":
        return chance.choice(SCALARS)
    known, required = schema.get("properties", {}), schema.get("required", [])
    data = {key: inner(part) for key, part in known.items() if chance.random() < (0.9 if key in required else 0.2)}
    if chance.random() < 0.3:
        data[chance.choice(["a", "/a", "1 b"])] = inner(schema.get("additionalProperties"))
    return data


@pytest.mark.parametrize("name", ["policy", "settings", "recordings", "scenarios"])
def test_it_agrees_with_jsonschema_on_every_part_of_a_schema(name):
    whole = json.loads(schema_text(name))
    definitions, chance, answers = whole.get("$defs", {}), random.Random(1), []
    for part in parts(whole):
        reference = Draft202012Validator(whole).evolve(schema=part)
        for data in [*SCALARS, *(near_fit(part, definitions, chance) for _ in range(30))]:
            answers.append(reference.is_valid(data))
            assert is_surely_valid(data, part, definitions) == answers[-1], (data, part)
    assert 0.1 < sum(answers) / len(answers) < 0.9


def test_a_keyword_that_it_does_not_know_is_left_to_jsonschema_even_in_a_condition():
    assert not is_surely_valid(4, {"multipleOf": 2}, {})
    assert not is_surely_valid(4, {"if": {"multipleOf": 2}, "then": False}, {})
