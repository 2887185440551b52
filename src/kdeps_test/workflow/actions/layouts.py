"""A resource type's fields, declared once as a frozen dataclass.

The annotations say what the loader accepts: `working_dir: str` is the text key `workingDir`. The marks of this module
go inside `Annotated`, and say what else kdeps does with a field. A module that declares fields must not postpone its
annotations, since they are read when it is imported.
"""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Generic, Literal, TypeVar, Union, cast, get_args, get_origin

from kdeps_test.frozen import frozen_unique
from kdeps_test.workflow.model import Fields
from kdeps_test.workflow.model.shapes import ListOf, MapOf, Scalar, Section, Shape

Spec = TypeVar("Spec")
KeyPath = tuple[str, ...]  # the keys on the way to a field; it passes through lists
# A template is evaluated only if it has `{{`. A guessed text is literal, an expression or a template, as it looks.
# A body is guessed at outside its lists, and a parameter only if it calls `get()` or one of its kin.
Reading = Literal["template", "guessed", "body", "parameter"]
EVALUATED_PARAMETER = re.compile(r"(get|set|file|info|len)\(")

_SCALARS: dict[Any, Scalar] = {str: "text", int: "integer", float: "number", bool: "boolean", Any: "any"}


@frozen_unique
class Key:
    """The field's YAML key, where that is not its name in camel case."""

    name: str


@frozen_unique
class Template:
    """`fields.evaluate_templates` evaluates this field. `what` is kdeps' name for it, and may hold `{key}`."""

    what: str


@frozen_unique
class Evaluated:
    """The type's own `run` evaluates this field, when and as kdeps does."""

    reading: Reading = "template"


@frozen_unique
class Scanned:
    """kdeps searches this field for references to unknown resources when it loads the workflow."""

    in_steps: bool = False


@frozen_unique
class NewInV3:
    """Earlier editions do not know this key, and ignore it."""


@frozen_unique
class Decoded:
    """The field's entries are sections of a shape that is declared elsewhere."""

    shape: Section
    build: Callable[[Fields], Any]


@frozen_unique
class Member:
    """One field of a dataclass, as its annotation declares it."""

    name: str
    key: str
    shape: Shape
    inner: Layout[Any] | None  # of the dataclass that it holds: alone, in a list or in a map
    marks: tuple[Any, ...]

    def mark(self, kind: type[Spec]) -> Spec | None:
        return next((mark for mark in self.marks if isinstance(mark, kind)), None)


@frozen_unique
class Layout(Generic[Spec]):
    """What the loader, the warnings and the editor schemas need to know of a type's fields."""

    shape: Section
    build: Callable[[Mapping[str, Any]], Spec]  # from the fields that were decoded by the shape
    members: tuple[Member, ...] = ()
    readings: Mapping[KeyPath, Reading] = dataclasses.field(default_factory=dict)
    scanned: Mapping[KeyPath, Scanned] = dataclasses.field(default_factory=dict)

    @property
    def shape_before_v3(self) -> Section:
        new_keys = {member.key for member in self.members if member.mark(NewInV3)}
        return self.shape._replace(keys={key: shape for key, shape in self.shape.keys.items() if key not in new_keys})


def layout_of(spec: type[Spec]) -> Layout[Spec]:
    return _layout_of(cast(Any, spec))


def values_at(fields: Mapping[str, Any], path: KeyPath) -> list[Any]:
    """What was written at a path: one value for each entry of the lists on the way."""
    values: list[Any] = [fields]
    for key in path:
        holders: list[Any] = []
        for value in values:
            holders += value if isinstance(value, list) else [value]
        values = [holder[key] for holder in holders if key in holder]
    return values


@cache
def _layout_of(spec: Any) -> Layout[Any]:
    members = tuple(_member(field.name, field.type) for field in dataclasses.fields(spec))

    def build(fields: Mapping[str, Any]) -> Any:
        written = [member for member in members if member.key in fields]
        return spec(**{member.name: _built(fields[member.key], member.shape, member.inner) for member in written})

    readings: dict[KeyPath, Reading] = {}
    scanned: dict[KeyPath, Scanned] = {}
    for path, mark in _marks(members):
        if isinstance(mark, Template):
            readings[path] = "template"
        elif isinstance(mark, Evaluated):
            readings[path] = mark.reading
        elif isinstance(mark, Scanned):
            scanned[path] = mark
    return Layout(Section({member.key: member.shape for member in members}), build, members, readings, scanned)


def _marks(members: Sequence[Member]) -> Iterator[tuple[KeyPath, Any]]:
    for member in members:
        yield from (((member.key,), mark) for mark in member.marks)
        if member.inner:
            yield from (((member.key, *path), mark) for path, mark in _marks(member.inner.members))


def _member(name: str, annotation: Any) -> Member:
    marks: list[Any] = []
    if get_origin(annotation) is Annotated:
        annotation, *marks = get_args(annotation)
    first, *others = name.split("_")
    key = first + "".join(word.capitalize() for word in others)
    shape: Shape | None = None
    inner: Layout[Any] | None = None
    for mark in marks:
        if isinstance(mark, Key):
            key = mark.name
        elif isinstance(mark, Decoded):
            shape, inner = ListOf(mark.shape), Layout(mark.shape, cast(Any, mark.build))
    if shape is None:
        shape, inner = _shape(annotation)
    return Member(name, key, shape, inner, tuple(marks))


def _shape(annotation: Any) -> tuple[Shape, Layout[Any] | None]:
    """The shape of a type, and the layout of the dataclass in it, if there is one."""
    if annotation in _SCALARS:
        return _SCALARS[annotation], None
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is None:
        layout = _layout_of(annotation)
        return layout.shape, layout
    if origin in (Union, UnionType):
        shape, inner = _shape(next(argument for argument in arguments if argument is not NoneType))
        return cast(Shape, f"optional {shape}" if isinstance(shape, str) else shape), inner
    shape, inner = _shape(arguments[-1])
    return (MapOf(shape) if origin is Mapping else ListOf(shape)), inner


def _built(value: Any, shape: Shape, inner: Layout[Any] | None) -> Any:
    if inner is None:
        return value
    if isinstance(shape, ListOf):
        return [inner.build(entry) for entry in value]
    if isinstance(shape, MapOf):
        return {key: inner.build(entry) for key, entry in value.items()}
    return inner.build(value)
