"""Seeded properties of the parser, the evaluator and the printers."""

import json as python_json
import math
import random
import re
import struct
from contextlib import suppress

import pytest
from support.expressions import evaluate

from kdeps_test.errors import CannotRun
from kdeps_test.golang import json
from kdeps_test.golang.durations import Duration, parse_duration
from kdeps_test.golang.printing import plain_print, quote
from kdeps_test.golang.time_layouts import RFC3339
from kdeps_test.golang.time_parsing import parse_time
from kdeps_test.golang.times import Time, load_zone
from kdeps_test.workflow.expr.builtins import BUILTINS
from kdeps_test.workflow.expr.errors import ExpressionError
from kdeps_test.workflow.expr.methods import methods_of
from kdeps_test.workflow.expr.parser import parse
from kdeps_test.workflow.expr.predicates import PREDICATE_FUNCTIONS

LEVELS = {"||": 1, "&&": 2, "==": 3, "in": 3, "..": 4, "+": 5, "-": 5, "*": 6, "%": 6, "**": 7}
CHARACTERS = "ab \"'\\/<>&\n\t\x00\x7fé\u2028日🙂"
OPERANDS = [
    *("0", "-1", "9223372036854775807", "2.5", "1 / 0", "0 / 0", "''", "'a,é'", "'desc'", "true", "nil", "b'a'"),
    *("[]", "[1, 'a', nil]", "1..3", "{}", "request.query", "toPairs(input.m)", "groupBy([1], #)", "get", "$env"),
    *("date(get('at'))", "duration('-1.5s')", "timezone('Asia/Tokyo')", "now().Month()", "get('s')[0:2]", "input.rows"),
]


@pytest.fixture
def chance():
    return random.Random(2015)


def random_tree(chance, depth):
    if depth == 0 or chance.random() < 0.2:
        return chance.choice("abc")
    return chance.choice(list(LEVELS)), random_tree(chance, depth - 1), random_tree(chance, depth - 1)


def written(tree, level=0):
    """With no more brackets than precedence demands."""
    if isinstance(tree, str):
        return tree
    operator, left, right = tree
    own, to_the_right = LEVELS[operator], operator == "**"
    text = f"{written(left, own + to_the_right)} {operator} {written(right, own + (not to_the_right))}"
    return f"({text})" if own < level else text


def shape(node):
    return (node.value, *map(shape, node.children)) if node.children else node.value


def test_a_tree_is_read_back_from_its_text(chance):
    for _ in range(500):
        tree = random_tree(chance, 4)
        assert shape(parse(written(tree))) == tree


def random_text(chance):
    return "".join(chance.choices(CHARACTERS, k=chance.randrange(8)))


def test_quoted_text_is_read_back(chance):
    for _ in range(500):
        text = random_text(chance)
        assert evaluate(quote(text)) == text


def random_expression(chance):
    # Passing through a function of kdeps hides a value's type, so that it reaches the code behind the checker.
    first, *others = [f"default({chance.choice(OPERANDS)}, nil)" for _ in range(chance.randint(1, 4))]
    method = chance.choice([*methods_of("time.Time"), *methods_of("time.Duration")])
    return chance.choice(
        [
            f"::{chance.choice(list(BUILTINS))}({', '.join([first, *others])})",
            f"{chance.choice(list(PREDICATE_FUNCTIONS))}({', '.join([first, chance.choice(['#', *others])])})",
            f" {chance.choice([*LEVELS, '/', '<', '??', 'matches', 'contains'])} ".join([first, *others]),
            f"{first}[{':'.join(others)}]",
            f"{first}.{method}({', '.join(others)})",
        ]
    )


def test_any_source_gives_a_value_or_a_placed_fault(chance):
    faults = []
    for _ in range(4000):
        source = random_expression(chance)
        if chance.random() < 0.3:
            cut = chance.randrange(len(source))
            source = source[:cut] + chance.choice("([{'`\\#.?:|;e0 ") + source[cut + chance.randrange(3) :]
        try:
            with suppress(CannotRun):
                plain_print(evaluate(source))
        except ExpressionError as error:
            faults.append(error)
    assert 1000 < len(faults) < 3800
    assert [
        fault.source for fault in faults if not (0 <= fault.offset <= len(fault.source) and fault.explanation)
    ] == []


def random_float(chance):
    number = struct.unpack("d", chance.randbytes(8))[0]
    usual = round(chance.uniform(-10, 10), chance.randrange(6)) * 10.0 ** chance.randint(-9, 23)
    return number if math.isfinite(number) and chance.random() < 0.3 else usual


def significant(text):
    return re.sub(r"e.*|\D", "", text).strip("0")


def test_floats_have_the_shortest_digits_and_an_exponent_only_far_from_one(chance):
    for _ in range(3000):
        number = random_float(chance)
        for text, lowest, highest in ((plain_print(number), 1e-4, 1e6), (json.encode(number), 1e-6, 1e21)):
            assert float(text) == number
            assert significant(text) == significant(repr(number))
            assert ("e" not in text) == (number == 0 or lowest <= abs(number) < highest)
            assert not re.search(r"\.\d*0(e|$)|\.$", text)


def random_value(chance, depth):
    kind = chance.randrange(5 if depth else 3)
    if kind < 3:
        return [random_float(chance), random_text(chance), chance.choice([None, True, False])][kind]
    members = [random_value(chance, depth - 1) for _ in range(chance.randrange(4))]
    return members if kind == 3 else {random_text(chance): member for member in members}


def test_json_is_read_back_by_us_and_by_python(chance):
    for _ in range(700):
        value = random_value(chance, 3)
        text = json.encode(value, indent=chance.choice(["", "  "]))
        assert json.decode(text) == python_json.loads(text, parse_int=float) == value
        assert set(text).isdisjoint("<>&\u2028")


def test_broken_json_is_refused_in_the_words_of_go(chance):
    for _ in range(700):
        text = json.encode([random_value(chance, 3)])
        with pytest.raises(json.JsonError, match=r"^(unexpected end of JSON input|invalid character ' ' (in|after) )"):
            json.decode(text[: chance.randrange(len(text))])


def test_times_and_durations_are_read_back(chance):
    for _ in range(300):
        time = Time(chance.randrange(10**17, 10**20), load_zone(chance.choice(["UTC", "America/New_York"])))
        span = Duration(chance.randint(-(10**18), 10**18) // 10 ** chance.randrange(18))
        assert parse_time(RFC3339, time.format()) == time
        assert parse_duration(str(span)) == span
