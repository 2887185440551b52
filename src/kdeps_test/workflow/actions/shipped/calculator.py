"""`calculator`: arithmetic in Starlark, whose syntax for it is Python's without `**`."""

import ast
import math
import operator
from collections.abc import Callable
from typing import Any

from kdeps_test.errors import ResourceError
from kdeps_test.frozen import frozen
from kdeps_test.golang.printing import plain_print, quote
from kdeps_test.workflow.actions.context import ActionContext, ShippedComponent
from kdeps_test.workflow.actions.fields import not_built
from kdeps_test.workflow.actions.layouts import layout_of
from kdeps_test.workflow.model import Action

MAX_LENGTH = 10_000
_CONSTANTS = {"pi": math.pi, "e": math.e}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_MATH = (
    "ceil", "floor", "fabs", "copysign", "pow", "exp", "sqrt", "log", "hypot", "sin", "cos", "tan", "asin", "acos",
    "atan", "atan2", "sinh", "cosh", "tanh", "degrees", "radians",
)  # fmt: skip
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in _MATH},
    "abs": abs,
    "int": int,
    "float": float,
    "min": min,
    "max": max,
    "mod": math.fmod,
    "round": lambda number: math.copysign(math.floor(abs(number) + 0.5), number),
}


@frozen
class Calculation:
    expression: str = ""


def run(action: Action[Calculation], context: ActionContext) -> str:
    expression = action.spec.expression.strip()
    if not expression:
        raise ResourceError("calculator: expression is required")
    if len(expression) > MAX_LENGTH:
        raise not_built(f"a calculation of more than {MAX_LENGTH:,} characters", action.locate("expression"))
    try:
        result = _evaluate(ast.parse(expression, mode="eval").body)
        text = plain_print(result) if isinstance(result, float) else str(result)
    except (SyntaxError, ArithmeticError, ValueError, TypeError, RecursionError, MemoryError) as error:
        # For a calculation that fails, kdeps gives Starlark's complaint as the result, in words that we do not know.
        feature = f"the calculation {quote(expression)}, which fails or is not plain arithmetic"
        raise not_built(feature, action.locate("expression")) from error
    return f"{text}.0" if isinstance(result, float) and text.lstrip("-").isdigit() else text


def _evaluate(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value) if type(value) in (int, float):
            return value
        case ast.Name(name) if name in _CONSTANTS:
            return _CONSTANTS[name]
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_evaluate(operand))
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_evaluate(left), _evaluate(right))
        case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
            return _FUNCTIONS[name](*map(_evaluate, arguments))
    raise ValueError("not arithmetic")


COMPONENT = ShippedComponent("calculator", layout_of(Calculation), run)
