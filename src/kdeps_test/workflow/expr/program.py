"""Compile an expression once, and evaluate it in any scope that has the same names."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, NamedTuple

from kdeps_test.workflow.expr.checker import check
from kdeps_test.workflow.expr.compiler import build
from kdeps_test.workflow.expr.errors import ExpressionError, Fault
from kdeps_test.workflow.expr.frame import Code, Frame
from kdeps_test.workflow.expr.optimizer import optimize
from kdeps_test.workflow.expr.parser import parse
from kdeps_test.workflow.expr.scope import Names, Scope
from kdeps_test.workflow.expr.syntax import Node
from kdeps_test.workflow.golang.printing import type_name


class Program(NamedTuple):
    source: str
    # As written, before any rewriting.
    tree: Node
    code: Code


@lru_cache(maxsize=4096)
def compile_expression(source: str, names: Names) -> Program:
    """Raises `ExpressionError` for all that is wrong before running: syntax, unknown names and known types."""
    try:
        tree = parse(source, names.types)
        types = check(tree, names)
        return Program(source, tree, build(optimize(tree, types), types))
    except Fault as fault:
        raise ExpressionError.from_fault("compilation", fault, source) from None


def evaluate(source: str, scope: Scope) -> Any:
    """The value of a bare expression; raises `ExpressionError`."""
    code = compile_expression(source, scope.names).code
    try:
        return code(Frame(scope))
    except Fault as fault:
        raise ExpressionError.from_fault("execution", fault, source) from None


def evaluate_condition(source: str, scope: Scope) -> bool:
    """Whether a bare expression holds. Only false, nil, "" and an `int` 0 do not; a map is an error."""
    value = evaluate(source, scope)
    kind = type_name(value)
    if value is None or kind in ("bool", "int", "string"):
        return bool(value)
    if kind in ("float64", "int64") or kind.startswith("[]"):
        return True
    explanation = "a condition cannot be a map or another such value; compare it, as in `!= nil` or `len(...) > 0`"
    raise ExpressionError(f"condition must evaluate to boolean, got {kind}", source, 0, explanation)
