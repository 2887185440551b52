"""Frozen dataclasses that are quick to define.

`dataclass(frozen=True)` compiles six methods for each class whenever its module is imported, which came to a seventh of
a short run. Here only `__init__` is compiled. It is mypy, and not the class itself, that refuses a change of a field.
"""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: type[T]) -> type[T]:
    """Make a frozen dataclass whose instances are equal when their fields are."""
    made: Any = frozen_unique(cls)
    compared = attrgetter("__class__", *(each.name for each in fields(made) if each.compare))

    def is_equal(self: T, other: object) -> Any:
        if other.__class__ is not self.__class__:
            return NotImplemented
        return compared(self) == compared(other)

    if "__eq__" not in vars(cls):
        made.__eq__ = is_equal
    if vars(cls).get("__hash__") is None:
        made.__hash__ = lambda self: hash(compared(self))
    return cls


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
def frozen_unique(cls: type[T]) -> type[T]:
    """Make a frozen dataclass whose instances are each equal only to themselves."""
    cls.__doc__ = cls.__doc__ or cls.__name__  # or `dataclass` works one out from the signature, which is slow too
    made: Any = dataclass(cls, eq=False, repr=False)
    if "__repr__" not in vars(cls):
        made.__repr__ = _describe
    return cls


def _describe(value: Any) -> str:
    shown = (f"{each.name}={getattr(value, each.name)!r}" for each in fields(value) if each.repr)
    return f"{type(value).__qualname__}({', '.join(shown)})"
