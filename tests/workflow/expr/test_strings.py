"""The guess between text and expression, and `{{ }}` blocks."""

import pytest
from support.expressions import SCOPE

from kdeps_test.workflow.expr.errors import ExpressionError
from kdeps_test.workflow.expr.guess import expression_sign
from kdeps_test.workflow.expr.strings import evaluate_guessed

TEXTS = [
    *("", "Hello, World!", "1.0.0", "llama3.2:1b", "a@b.io", "pages 10-20", "a<b", "- first", "[\n]"),
    *("s3://bucket/a + b", "TEL:+1 - 5", "localhost:1/a/b", "text/html; a + b", "curl/8 (x + y)"),
    *("abc-def.ghi", "example.com", "a.b.org", "upper('x')", "loop.index()", "a" * 99 + ".b.c"),
]


@pytest.mark.parametrize("text", TEXTS)
def test_taken_for_text(text):
    assert expression_sign(text) is None


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("Update your profile(s)", "file("),
        ("aGVsbA==", "=="),
        ("/api/v1", "i/v"),
        ("done - thanks", " - "),
        ("see [1]", "[1]"),
        ("report.txt", "report.txt"),
        ("jo.doe@b.io", "jo.doe"),
        ("ab.com", "ab.com"),
        ("a_b.example.com", "a_b.example"),
        ("curl/8\nx + y", "l/8"),
    ],
)
def test_taken_for_an_expression(text, sign):
    assert expression_sign(text) == sign


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("24/8", 3.0),
        ("  {{ get('words') }}\n", ["b", "a", "C"]),
        ("{{ n }}", 3.0),
        ("{{ input.m.a }}", 1.0),
        ("{{ 42 }}", ""),
        ("{{}}", ""),
        ("{{ request.query.q }}", ""),
        ("{{ request.query['q'] }}", "hi"),
        ("<{{ get('nul') }}|{{ m }}|{{ (1e6) }}|{{ [1 / 0] }}|{{ duration('1h') }}>", '<|{"a":1}|1e+06|[+Inf]|1h0m0s>'),
        ("a {{ '{' + '{ n }' + '}' }}", "a {{ n }}"),
    ],
)
@pytest.mark.parametrize("several_blocks", [False, True])
def test_values(text, value, several_blocks):
    assert evaluate_guessed(text, SCOPE, several_blocks) == value


def test_the_edition_decides_whether_outer_braces_are_one_block():
    assert evaluate_guessed("{{ n }} {{ t }}", SCOPE, several_blocks=True) == "3 true"
    with pytest.raises(ExpressionError) as caught:
        evaluate_guessed("{{ n }} {{ t }}", SCOPE, several_blocks=False)
    assert "for one block" in caught.value.explanation


@pytest.mark.parametrize(
    ("text", "rest", "message"),
    [
        ('{"a":{"b":1}}', "}}", "unclosed interpolation: missing }}"),
        ("}} reversed {{", "{{", "unclosed interpolation: missing }}"),
        ("a {{ n }} b {{ 1 + x }}", "x }}", "interpolation failed for '{{ 1 + x }}': expression compilation failed"),
        ("{{ nul }}", "nul }}", "interpolation failed for '{{ nul }}': expression compilation failed: unknown name"),
    ],
)
def test_a_fault_is_placed_in_the_whole_string(text, rest, message):
    with pytest.raises(ExpressionError) as caught:
        evaluate_guessed(text, SCOPE, several_blocks=False)
    assert caught.value.source[caught.value.offset :] == rest
    assert caught.value.message.startswith(message)
