"""Compile an expression once, and evaluate it in any scope that has the same names."""

from __future__ import annotations

from functools import cache
from typing import Any, NamedTuple

from kdeps_test.errors import CannotRun
from kdeps_test.golang.printing import type_name
from kdeps_test.workflow.expr.checker import check
from kdeps_test.workflow.expr.compiler import build
from kdeps_test.workflow.expr.empty_comparisons import with_nil_as_empty
from kdeps_test.workflow.expr.errors import ExpressionError, Fault
from kdeps_test.workflow.expr.frame import Code, Frame
from kdeps_test.workflow.expr.limits import MAX_NESTING, past_limit
from kdeps_test.workflow.expr.optimizer import optimize
from kdeps_test.workflow.expr.parser import parse
from kdeps_test.workflow.expr.scope import Names, Scope
from kdeps_test.workflow.expr.syntax import Node


class Program(NamedTuple):
    source: str
    # As written, before any rewriting.
    tree: Node
    code: Code


@cache
def compile_expression(source: str, names: Names) -> Program:
    """Compile an expression for the names in scope.

    Raises `ExpressionError` for all that is wrong before running: syntax, unknown names and known types.
    """
    try:
        tree = parse(source, names.types)
        if tree.depth > MAX_NESTING:
            raise _too_deep("an expression")
        meant = with_nil_as_empty(tree) if names.nil_equals_empty else tree
        types = check(meant, names)
        return Program(source, tree, build(optimize(meant, types), types))
    except Fault as fault:
        raise ExpressionError.from_fault("compilation", fault, source) from None
    except RecursionError:
        raise _too_deep("an expression") from None


def evaluate(source: str, scope: Scope) -> Any:
    """The value of a bare expression; raises `ExpressionError`."""
    code = compile_expression(source, scope.names).code
    try:
        return code(Frame(scope))
    except Fault as fault:
        raise ExpressionError.from_fault("execution", fault, source) from None
    except RecursionError:
        raise _too_deep("a value") from None


def _too_deep(what: str) -> CannotRun:
    return past_limit(f"the nesting of {what}", MAX_NESTING, "levels")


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
