"""A sandboxed Jinja2 that treats values as gonja, kdeps' renderer, does.

What is undefined is `none`, which prints as nothing, and operators convert their operands as they need.
"""

from __future__ import annotations

import functools
import operator
import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence, Sized
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Decimal
from typing import Any, NamedTuple

from jinja2 import TemplateRuntimeError
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment

MAX_SIZE = 8 * 1024 * 1024
_PADDING = frozenset(("batch", "center", "indent", "ljust", "rjust", "slice", "zfill", "expandtabs", "lipsum"))
_TEXT_METHOD_ARGUMENTS = {"replace": 3, "split": 1, "lstrip": 1, "rstrip": 1}
_DIFFERENT_METHODS: dict[type, Container[str]] = {str: _TEXT_METHOD_ARGUMENTS, dict: ("items", "keys", "values")}
_ORDERINGS = {"lt": operator.lt, "lteq": operator.le, "gt": operator.gt, "gteq": operator.ge}


class LimitError(TemplateRuntimeError):
    pass


class FailedLookup(NamedTuple):
    """A field or call of `none`. It is an error, except right before `default` or `is defined`."""

    reason: str


def check_size(size: int) -> None:
    if size > MAX_SIZE:
        raise LimitError(f"a value or the output is over the limit of {MAX_SIZE:,} characters or items")


def printed(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{_joined(map(_printed_item, value))}]"
    if isinstance(value, dict):
        return f"{{{_joined(f'{_printed_item(key)}: {_printed_item(item)}' for key, item in value.items())}}}"
    return "" if value is None else str(value)


def _printed_item(value: Any) -> str:
    return f"'{value}'" if isinstance(value, str) else printed(value)


def _joined(parts: Iterable[str]) -> str:
    kept, size = [], 0
    for part in parts:
        kept.append(part)
        size += len(part) + 2
        check_size(size)
    return ", ".join(kept)


def compare(left: Any, comparison: str, right: Any) -> bool:
    if comparison in _ORDERINGS:
        return bool(_ORDERINGS[comparison](*_alike(left, right)))
    if comparison in ("eq", "ne"):
        equal = left == right and isinstance(left, bool) == isinstance(right, bool)
        return equal == (comparison == "eq")
    found = (printed(left) if isinstance(right, str) else left) in (right or ())
    return found == (comparison == "in")


def _number(value: Any) -> float:
    try:
        return float(printed(value))
    except ValueError:
        return 0.0


def _numbers(left: Any, right: Any) -> tuple[Any, Any]:
    if isinstance(left, float) or isinstance(right, float):
        return _number(left), _number(right)
    left, right = (value if type(value) is int else int(_number(value)) for value in (left, right))
    return left, right


def _alike(left: Any, right: Any) -> tuple[Any, Any]:
    kinds = {type(left), type(right)}
    as_text = float not in kinds and any(issubclass(kind, str) for kind in kinds)
    return (printed(left), printed(right)) if as_text else _numbers(left, right)


def _add(left: Any, right: Any) -> Any:
    return [*left, *right] if isinstance(left, list | tuple) else operator.add(*_alike(left, right))


def _multiply(left: Any, right: Any) -> Any:
    if isinstance(left, str) and not isinstance(right, float):
        times = int(_number(right))
        check_size(len(left) * times)
        return left * times
    return operator.mul(*_numbers(left, right))


def _remainder(left: Any, right: Any) -> int:
    dividend, divisor = (value if type(value) is int else int(_number(value)) for value in (left, right))
    return abs(dividend) % abs(divisor) * (-1 if dividend < 0 else 1)


_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": _add,
    "-": lambda left, right: operator.sub(*_numbers(left, right)),
    "*": _multiply,
    "/": lambda left, right: _number(left) / _number(right),
    "//": lambda left, right: int(_number(left) / _number(right)),
    "%": _remainder,
    "**": lambda left, right: _number(left) ** _number(right),
}


def _check_growth(name: str, arguments: Sequence[Any]) -> None:
    """Refuse beforehand the few calls whose result can dwarf their arguments."""
    sizes = sorted(len(argument) for argument in arguments if isinstance(argument, str | list | range))
    if name in _PADDING:
        check_size(max((argument for argument in arguments if isinstance(argument, int)), default=0))
    elif name == "format":
        check_size(sum(map(int, re.findall(r"[%:][-+ #<>^.]*([0-9]{1,18})", printed(arguments[0])))))
    elif name == "join" and len(sizes) > 1:
        check_size(sizes[-1] * sizes[-2])
    elif name == "replace" and len(arguments) > 2:
        text, old, new = map(printed, arguments[:3])
        check_size(text.count(old) * len(new))


def _taking_none_as_text(name: str, original: Callable[..., Any]) -> Callable[..., Any]:
    position = int(hasattr(original, "jinja_pass_arg"))

    @functools.wraps(original)
    def apply(*arguments: Any, **options: Any) -> Any:
        context, (value, *rest) = arguments[:position], arguments[position:]
        _check_growth(name, [value, *rest, *options.values()])
        result = original(*context, "" if value is None else value, *rest, **options)
        return list(result) if isinstance(result, Iterator) else result

    return apply


def _is_defined(value: Any) -> bool:
    return value is not None and not isinstance(value, FailedLookup)


def _default(value: Any, default: Any, boolean: bool = False) -> Any:
    return value if _is_defined(value) and (value or not boolean) else default


def _trim(value: Any, chars: str | None = None) -> str:
    if not isinstance(value, str):
        raise TemplateRuntimeError("`trim` takes only text, and an unset variable is not text")
    return value.strip(chars)


def _round(value: Any, precision: int = 0, method: str = "common") -> float:
    rounding = {"common": ROUND_HALF_UP, "ceil": ROUND_CEILING, "floor": ROUND_FLOOR}[method]
    scale = 10.0**precision
    return float(Decimal(_number(value) * scale).to_integral_value(rounding)) / scale


_FILTERS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("default", "d"), _default),
    **dict.fromkeys(("length", "count"), lambda value: len(value) if isinstance(value, Sized) else 0),
    "round": _round,
    "string": printed,
    "trim": _trim,
}


def _call_method(owner: Any, name: str, arguments: Sequence[Any]) -> Any:
    """The methods that differ from Python's."""
    if isinstance(owner, dict):
        return list(getattr(dict(sorted(owner.items())), name)(*arguments))
    if len(arguments) < _TEXT_METHOD_ARGUMENTS[name]:
        raise TemplateRuntimeError(f"in kdeps' Jinja2, `{name}` needs {_TEXT_METHOD_ARGUMENTS[name]} argument(s)")
    if name == "split" and len(arguments) > 1:
        return owner.split(arguments[0], arguments[1] - 1)
    return getattr(owner, name)(*arguments)


class Gonja(SandboxedEnvironment):
    intercepted_binops = frozenset(_OPERATORS)

    def __init__(self) -> None:
        super().__init__(finalize=printed, optimized=False, extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
        self.policies["json.dumps_kwargs"] = {"sort_keys": True, "separators": (",", ":"), "ensure_ascii": False}
        lenient = {name: _taking_none_as_text(name, each) for name, each in self.filters.items() if name != "tojson"}
        self.filters.update(lenient | _FILTERS)
        self.tests.update(defined=_is_defined, undefined=lambda value: not _is_defined(value))

    def getattr(self, obj: Any, attribute: str) -> Any:
        return super().getattr(obj, attribute) if _is_defined(obj) else _field_of_none(attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        return super().getitem(obj, argument) if _is_defined(obj) else _field_of_none(argument)

    def call(self, context: Context, callee: Any, /, *arguments: Any, **options: Any) -> Any:
        if not callable(callee):
            return (
                callee
                if isinstance(callee, FailedLookup)
                else FailedLookup("this calls something that is no Jinja2 function")
            )
        owner, name = getattr(callee, "__self__", None), getattr(callee, "__name__", "")
        _check_growth(name, [owner, *arguments])
        if name in _DIFFERENT_METHODS.get(type(owner), ()):
            return _call_method(owner, name, [*arguments, *(options[key] for key in options if key[0] != "_")])
        return super().call(context, callee, *arguments, **options)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        result = _OPERATORS[operator](left, right)
        return (result + 2**63) % 2**64 - 2**63 if isinstance(result, int) else result


def _field_of_none(name: object) -> FailedLookup:
    return FailedLookup(f"this reads `{name}` of something that Jinja2 does not know")
