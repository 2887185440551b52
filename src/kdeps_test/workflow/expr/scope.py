"""What the caller gives an expression: names with their types, the values behind them, and functions."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol

ANY = "interface {}"
STRING = "string"
MAP = "map[string]interface {}"


class Signature(NamedTuple):
    """Go's names for the types of a function's parameters, for any number of further ones, and for its result."""

    parameters: tuple[str, ...] = ()
    variadic: str | None = None
    result: str = ANY
    # Whether Go's function also returns an error, which shows only in the name of its type.
    can_fail: bool = False

    def __str__(self) -> str:
        parameters = [*self.parameters, f"...{self.variadic}"] if self.variadic else self.parameters
        return f"func({', '.join(parameters)}) " + (f"({self.result}, error)" if self.can_fail else self.result)


class Function:
    """A value that expressions can call, in scope or inside a map. Nothing else is callable.

    `call` gets arguments that fit the signature, and fails the expression by raising `Fault`.
    """

    __slots__ = ("call", "signature")

    def __init__(self, signature: Signature, call: Callable[..., Any]) -> None:
        self.signature = signature
        self.call = call

    @property
    def go_type(self) -> str:
        return str(self.signature)

    def __str__(self) -> str:
        return hex(id(self))


class Names:
    """The names in scope in one kind of place, each with a signature or Go's name for its type.

    Make one for each kind of place and keep it: compiled expressions are cached under it.
    """

    def __init__(self, types: Mapping[str, Signature | str], nil_equals_empty: bool = False) -> None:
        self.types = dict(types)
        self.nil_equals_empty = nil_equals_empty  # in a comparison with the literal `''`


class Scope(Protocol):
    """The values behind the names. Each is asked for only when an expression reaches it."""

    @property
    def names(self) -> Names: ...

    def value(self, name: str) -> Any:
        """The value of one of `names`: a `Function` where that has a signature."""

    def local(self, name: str) -> Any:
        """Where the path in a `{{ a.b }}` block starts: what this kind of place adds under the name, or None."""

    def now(self) -> int:
        """The time that `now()` gives, in nanoseconds since the epoch."""

    def lookup(self, name: str) -> Any:
        """What `get()` finds for a `{{ name }}` block that is no such path; "" if it finds nothing."""
