"""What is known of a value before the expression runs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from kdeps_test.golang.printing import type_name
from kdeps_test.workflow.expr import scope
from kdeps_test.workflow.expr.errors import Fault
from kdeps_test.workflow.expr.scope import Signature
from kdeps_test.workflow.expr.values import describe_type

_KINDS = {
    "<nil>": "invalid",
    "unknown": "invalid",
    "interface {}": "interface",
    "time.Duration": "int64",
    "time.Month": "int",
    "time.Weekday": "int",
}
_KINDS_BY_PREFIX = (("[]", "slice"), ("[", "array"), ("map[", "map"), ("func(", "func"), ("*", "ptr"))


class Type(NamedTuple):
    # Go's name for it.
    name: str
    # Of a list whose elements are known better than its name says.
    known_element: Type | None = None
    signature: Signature | None = None

    def __str__(self) -> str:
        return "unknown" if self.is_nil else self.name

    @property
    def kind(self) -> str:
        """The word that Go's reflection has for it."""
        by_prefix = next((kind for prefix, kind in _KINDS_BY_PREFIX if self.name.startswith(prefix)), None)
        return by_prefix or _KINDS.get(self.name) or ("struct" if "." in self.name else self.name)

    @property
    def is_nil(self) -> bool:
        return self.name == "<nil>"

    @property
    def is_unknown(self) -> bool:
        return self.name in ("unknown", scope.ANY)

    @property
    def is_integer(self) -> bool:
        return self.name in ("int", "int64", "uint8")

    @property
    def is_number(self) -> bool:
        return self.is_integer or self.name == "float64"

    @property
    def is_list(self) -> bool:
        return self.name.startswith("[")

    @property
    def key(self) -> Type:
        return Type(self.name.removeprefix("map[").partition("]")[0])

    @property
    def element(self) -> Type:
        """The type of the elements of a list or map."""
        return self.known_element or (UNKNOWN if self.is_unknown else Type(self.name.partition("]")[2]))

    @property
    def in_words(self) -> str:
        return describe_type(self.name)

    def fits(self, target: Type) -> bool:
        if self.is_nil:
            return target.kind in ("ptr", "interface", "func", "map", "slice")
        return self.name != UNKNOWN.name and target.name in (self.name, ANY.name)

    def can_equal(self, other: Type) -> bool:
        if self.is_unknown or other.is_unknown or self.is_nil or other.is_nil:
            return True
        return (self.is_number and other.is_number) or (self.is_list and other.is_list) or self.fits(other)


# Nothing is known of either, but every known type fits ANY, and so outranks it in `c ? 1 : get('x')`.
UNKNOWN = Type("unknown")
ANY = Type(scope.ANY)
NIL = Type("<nil>")
BOOL = Type("bool")
INT = Type("int")
FLOAT = Type("float64")
STRING = Type(scope.STRING)
LIST = Type("[]interface {}")
MAP = Type(scope.MAP)
TIME = Type("time.Time")
DURATION = Type("time.Duration")


def list_of(element: Type) -> Type:
    return Type(LIST.name, element)


def declared_type(declared: Signature | str) -> Type:
    return Type(declared) if isinstance(declared, str) else Type(str(declared), signature=declared)


def reflect_kind(value: Any) -> str:
    return Type(type_name(value)).kind


def check_call(name: str, signature: Signature, arguments: Sequence[Type], offsets: Sequence[int]) -> Type:
    """The type of the result; raises `Fault` if the arguments cannot fit."""
    parameters = signature.parameters
    if len(arguments) < len(parameters) or (len(arguments) > len(parameters) and not signature.variadic):
        fault = "not enough" if len(arguments) < len(parameters) else "too many"
        raise Fault(
            f"{fault} arguments to call {name}", f"{len(arguments)} is the wrong number of arguments for {name}"
        )
    for position, (argument, offset) in enumerate(zip(arguments, offsets, strict=True)):
        wanted = Type(parameters[position] if position < len(parameters) else signature.variadic or scope.ANY)
        if argument.is_nil:
            fits, message = (
                wanted.kind in ("ptr", "interface"),
                f"cannot use nil as argument (type {wanted}) to call {name}",
            )
        else:
            fits = argument.is_unknown or argument.fits(wanted) or (argument.is_integer and wanted.is_integer)
            message = f"cannot use {argument} as argument (type {wanted}) to call {name} "
        if not fits:
            explanation = f"argument {position + 1} of {name} must be {wanted.in_words}, but is {argument.in_words}"
            raise Fault(message, explanation, offset)
    return Type(signature.result)
