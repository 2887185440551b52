"""The language, against what expr-lang itself gave."""

from pathlib import Path

import pytest
from support.expressions import SCOPE, evaluate, outcome

from kdeps_test.errors import CannotRun
from kdeps_test.workflow.expr.errors import ExpressionError
from kdeps_test.workflow.expr.program import compile_expression, evaluate_condition

TEXT = Path(__file__).with_name("language.txt").read_text(encoding="utf-8")
LINES = [line.strip() for line in TEXT.splitlines() if line and not line.startswith("##")]


@pytest.mark.parametrize(("source", "expected"), list(zip(LINES[::2], LINES[1::2], strict=True)), ids=LINES[::2])
def test_agrees_with_expr_lang(source, expected):
    assert outcome(source) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("json({f: get, a: '<', b: concat([])})", r'"{\"a\":\"\\u003c\",\"b\":[]}"'),
        ("json([1 / 0])", '"[+Inf]"'),
        ("[fromJSON('{'), fromJSON(5), fromJSON('\"\\\\ud83d\"')]", '[null,5,"\ufffd"]'),
        ("debug({a: [1]})", r'"{\n  \"a\": [\n    1\n  ]\n}"'),
        ("debug(1 / 0)", '"(error marshaling: json: unsupported value: +Inf)"'),
        ("[urlencode('a b/é~'), urlencode(nil)]", '["a+b%2F%C3%A9~","%3Cnil%3E"]'),
        (
            "[safe(input, 'm.a'), safe(input, 'rows.0'), safe(request, 'query.q'), safe(input, '')]",
            "[1,null,null,null]",
        ),
        ("map(where(get('rows'), 'v', '2'), .k)", '["x","x"]'),
        ("[where([1], 'v', 'many'), where('a', 'v', 1), where([{v: '5'}], 'v', 1)]", '[[1],"a",[]]'),
        ("[ternary(true, 1, 2), ternary(1, 1, 2)]", "[1,2]"),
        ("[default(nil, 1), default('', 1), default(0, 1), default(false, 1)]", "[1,1,0,false]"),
        ("default(1)", "compilation: not enough arguments to call default"),
    ],
)
def test_the_functions_of_kdeps(source, expected):
    assert outcome(source) == expected


@pytest.mark.parametrize(
    ("source", "holds"),
    [("nil", False), ("''", False), ("0", False), ("0.0", True), ("[]", True), ("'false'", True), ("1 > 0", True)],
)
def test_conditions(source, holds):
    assert evaluate_condition(source, SCOPE) is holds


def test_a_map_is_no_condition():
    with pytest.raises(ExpressionError, match=r"condition must evaluate to boolean, got map\[string\]interface {}"):
        evaluate_condition("input", SCOPE)


@pytest.mark.parametrize(
    ("source", "rest", "explanation"),
    [
        ("get('q') == null", "null", "`null` is not a name; write nil"),
        ("1 + uper('a')", "uper('a')", "`uper` is not a name here; did you mean upper?"),
        ("price * 2", "price * 2", "is read with get('price')"),
        ("get('n') % 2", "% 2", "numbers from JSON are floats, so convert with int()"),
        ("get('nul').city", "city", "cannot read `city` of nil (a missing value); write `?.` if it may be missing"),
        ("'total: ' + 5", "+ 5", "convert one side with string(), int() or float()"),
        ("map([1], {a: #})", ": #})", "to give a map, write ({key: value})"),
        ("contains('a', 'b')", "contains('a', 'b')", "`contains` is an operator, as in `a contains b`"),
        ("map(input.rows, .v + .k)", "+ .k)", "`+` does not work on a float and text"),
    ],
)
def test_a_fault_has_a_place_and_plain_words(source, rest, explanation):
    with pytest.raises(ExpressionError) as caught:
        evaluate(source)
    assert source[caught.value.offset :] == rest
    assert explanation in caught.value.explanation


def test_the_message_is_laid_out_as_in_kdeps():
    with pytest.raises(ExpressionError) as caught:
        evaluate("1 +\n\tnull")
    assert caught.value.message == "expression compilation failed: unknown name null (2:2)\n |  null\n | .^"


def test_the_tree_is_kept_as_written():
    tree = compile_expression("get('q') != '' && true", SCOPE.names).tree
    assert [node.value for node in tree.walk()] == ["&&", "!=", None, "get", "q", "", True]


def test_a_constant_list_is_not_shared_between_evaluations():
    evaluate("[1, 2]").append(3)
    assert evaluate("[1, 2]") == [1, 2]


@pytest.mark.parametrize(
    "source",
    [
        "now().ZoneBounds()",
        "string(timezone('UTC'))",
        r"'a' matches `\p{ASCII}`",
    ],
)
def test_what_is_not_built_gives_no_verdict(source):
    with pytest.raises(CannotRun, match="not supported"):
        evaluate(source)
