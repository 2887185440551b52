"""A small scope for the tests of expressions, and the outcome of one as text."""

import re
import time

from kdeps_test.golang import json
from kdeps_test.golang.printing import plain_print
from kdeps_test.golang.values import StringMap
from kdeps_test.workflow.expr import program, stateless
from kdeps_test.workflow.expr.errors import ExpressionError
from kdeps_test.workflow.expr.scope import MAP, STRING, Function, Names, Signature

BODY = json.decode(
    """{"n": 3, "s": "héllo wörld", "t": true, "nul": null, "nums": [3, 1, 2.5, 1], "words": ["b", "a", "C"],
    "empty": [], "m": {"a": 1}, "at": "2023-11-05T23:30:00-05:00",
    "rows": [{"k": "x", "v": 2, "b": true}, {"k": "y", "v": 1, "b": false}, {"k": "x", "v": 2, "b": true}]}"""
)
_LOCALS = {
    "input": BODY,
    "request": {"query": StringMap(q="hi"), "header": Function(Signature((STRING,)), lambda name: name)},
}
_FUNCTIONS = {
    "get": Function(Signature((STRING,), STRING), lambda name, *_: BODY.get(name)),
    **stateless.FUNCTIONS,
    **stateless.LATER_FUNCTIONS,
}


class _Scope:
    names = Names(dict.fromkeys(_LOCALS, MAP) | {name: function.signature for name, function in _FUNCTIONS.items()})

    def value(self, name):
        return (_LOCALS | _FUNCTIONS)[name]

    def local(self, name):
        return _LOCALS.get(name)

    def now(self):
        return time.time_ns()

    def lookup(self, name):
        return BODY.get(name, "")


SCOPE = _Scope()


def evaluate(source):
    return program.evaluate(source, SCOPE)


def outcome(source):
    """The value as JSON, or printed if JSON cannot hold it; or the stage that failed, and expr-lang's words."""
    try:
        value = evaluate(source)
    except ExpressionError as error:
        stage, message = re.match(r"expression (\w+) failed: (.*?)(?: \(\d+:\d+\)\n|\Z)", error.message, re.S).groups()
        return f"{stage}: {message}".strip()
    try:
        return json.encode(value)
    except json.JsonError:
        return plain_print(value)
