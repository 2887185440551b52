import math
import random
import re

import pytest
import yaml

from kdeps_test.documents.reader import KDEPS, POLICY, POLICY_CASES, parse
from kdeps_test.errors import InputError

TEXTS = [
    "",
    " ",
    "a",
    "no",
    "010",
    "1e3",
    "~",
    "<<",
    "a: b",
    "- a",
    "# a",
    "two\nlines\n",
    "é😀",
    "'\"",
    "{{ a }}",
    "\t",
]
PIECES = [
    *("a", "b", ": ", ":", "- ", "? ", "\n", "\n  ", " ", "\t", ",", "[", "]", "{", "}", "'", '"', "\\", "#", "|", ">"),
    *("&a ", "*a", "<<", "!!int ", "!!float ", "!!binary ", "!!map ", "!x ", "! ", "!%ff ", "%YAML 1.1", "%TAG ! x"),
    *("---", "...", "\r", "\x85", "\u2028", "\ufeff", "\0", "\\ud800", "0x", "1", "_", "1e999", "0000-01-01", "~"),
]


def random_value(generator, depth=0):
    kind = generator.randrange(6 if depth < 4 else 4)
    if kind < 4:
        return generator.choice([TEXTS, TEXTS, [None, True, False], [0, -7, 2**62, 0.5, 1.5e300]][kind])
    items = [random_value(generator, depth + 1) for _ in range(generator.randrange(4))]
    return items if kind == 4 else {f"key {generator.choice(TEXTS)}{index}": item for index, item in enumerate(items)}


def test_what_is_written_is_read_back_at_its_line():
    generator = random.Random(1)
    for _ in range(300):
        value = {"root": random_value(generator)}
        text = yaml.safe_dump(
            value,
            default_style=generator.choice("\"'|"),
            default_flow_style=generator.random() < 0.3,
            allow_unicode=generator.random() < 0.5,
        )
        root = parse(text, "f", KDEPS).root
        assert repr(root.plain()) == repr(yaml.safe_load(text)), text
        for _, node in root.walk():
            if node.style in ("'", '"', "|"):
                assert text.split("\n")[node.line - 1][node.column - 1] in (node.style, "!"), text


@pytest.mark.parametrize("dialect", [KDEPS, POLICY, POLICY_CASES], ids=["kdeps", "policy", "cases"])
def test_any_text_is_read_or_refused_at_a_line_that_exists(dialect):
    generator = random.Random(2)
    outcomes = []
    for _ in range(3000):
        text = "".join(generator.choices(PIECES, k=generator.randrange(1, 12)))
        try:
            outcomes.append((True, parse(text, "f", dialect).root.line, text))
        except InputError as error:
            outcomes.append((False, error.location.line, text))
    assert {read for read, _, _ in outcomes} == {True, False}
    assert [text for _, line, text in outcomes if not 1 <= line <= len(re.split("[\n\r\x85\u2028]", text)) + 1] == []


@pytest.mark.parametrize(
    ("written", "value"),
    [
        *(
            (word, word)
            for word in ("yes", "off", "1:30", "=", "1e999", "2024-13-45", "tRue", "1,000", "0x", "_1", "._5")
        ),
        *(("010", 8), ("0o17", 15), ("0x1F", 31), ("0b101", 5), ("1_000", 1000), ("089", 89.0), ("1e3", 1000.0)),
        *(("18446744073709551616", 2.0**64), ("+.inf", math.inf), ("!!str 12", "12"), ("!!float 1", 1.0)),
        *(
            (r'"it\'s"', "it's"),
            (r'"\\/ \\\'"', r"\/ \'"),
            (r"'a\'", "a\\"),
            (r"\/a?", r"\/a?"),
            ("!!binary aGk=", "hi"),
        ),
        *(("2024-3-9", "2024-03-09T00:00:00Z"), ("2024-03-09T10:20:30.50+02:00", "2024-03-09T10:20:30.5+02:00")),
    ],
)
def test_scalars_mean_what_they_mean_to_kdeps(written, value):
    assert repr(parse(f"a: {written}", "f", KDEPS).root.plain()) == repr({"a": value})


@pytest.mark.parametrize("text", ["a: {path: /t?q=1}", "a: [b ?? c]", r'a: "\/"', "%YAML 1.2\n---\na: 1"])
def test_what_only_kdeps_refuses(text):
    assert parse(text, "f", POLICY_CASES).root.get("a")
    with pytest.raises(InputError, match="kdeps' YAML reader"):
        parse(text, "f", KDEPS)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("[" * 300 + "]" * 300, "tooDeep"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "tooLarge"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(300)), "tooDeep"),
        ("a: &a [*a]", "syntax"),
        ("[" + "a," * 500_000 + "]", "tooLarge"),
    ],
    ids=["nesting", "aliases", "nested aliases", "own anchor", "values"],
)
def test_limits(text, code):
    with pytest.raises(InputError) as caught:
        parse(text, "f", KDEPS)
    assert caught.value.code == code
