"""The reserved names of `get()` and `set()`: paths into the config file and into the workflow's own definition."""

from __future__ import annotations

import re
from collections.abc import MutableMapping
from functools import cached_property
from typing import Any

from kdeps_test.errors import NotBuilt
from kdeps_test.golang.printing import plain_print
from kdeps_test.golang.values import NilMap, NilStringMap, Record, StringMap
from kdeps_test.workflow.engine.values import as_scalar, map_texts
from kdeps_test.workflow.loading import shapes
from kdeps_test.workflow.loading.config_keys import VARIABLES
from kdeps_test.workflow.loading.namespaces import (
    NAMESPACES,
    UNSETTLED,
    ZEROS,
    bears_on_the_run,
    namespace,
    namespace_shape,
)
from kdeps_test.workflow.model import Workflow
from kdeps_test.workflow.model.shapes import ListOf, MapOf, Section, Shape

PREFIXES = ("config.", "workflow.", "resource.", "component.", "agency.")
# The structs that we know: the shape, Go's name for the type, and its names for the fields, in the shape's order.
_KNOWN_STRUCTS = (
    (shapes.METADATA, "domain.WorkflowMetadata", ("Name", "Description", "Version", "TargetActionID")),
    (shapes.API_ROUTE, "domain.Route", ("Path", "Methods", "Public")),
)


class _Untagged(Record):
    small_json_names = False


class _Structure(Record):
    """Any other of kdeps' own structs. It can be counted and compared with nil; we do not know what it holds."""

    def __init__(self) -> None:
        self.go_type = "struct"

    def __getattr__(self, name: str) -> Any:
        if name != "fields":
            raise AttributeError(name)
        raise NotBuilt(
            "an expression looks into one of kdeps' internal structures, which kdeps-test does not imitate",
            alternative="read a single field by its path, as in get('workflow.resources.0.name')",
        )


class Version:
    """The data of one reserved name. It never changes, so threads and a running expression can keep it."""

    def __init__(self, data: dict[str, Any], shape: Shape) -> None:
        self.data = data
        self.shape = shape

    @cached_property
    def in_scope(self) -> Any:
        if isinstance(self.shape, MapOf):
            return _as_map(self.data, Section(dict.fromkeys(self.data, self.shape.value)))
        return _as_map(self.data, self.shape)


class Namespaces:
    """One request's view. A change to `config.` ends with the request, and any other lasts for the process."""

    __slots__ = ("_before", "_environ", "_own", "_shared", "_workflow")

    def __init__(self, workflow: Workflow, environ: MutableMapping[str, str], shared: dict[str, Version]) -> None:
        self._workflow = workflow
        self._environ = environ
        self._shared = shared
        self._own: dict[str, Version] = {}
        self._before: dict[str, Version] = {}

    def start_expression(self) -> None:
        self._before.clear()

    def in_scope(self, name: str) -> Any:
        """The map as it was when the expression started."""
        return (self._before.get(name) or self._version(name)).in_scope

    def _version(self, name: str) -> Version:
        if name not in self._shared:
            data = map_texts(namespace(self._workflow, name), str)
            self._shared.setdefault(name, Version(data, namespace_shape(self._workflow, name)))
        return self._own.get(name) or self._shared[name]

    def metadata(self, key: str) -> str:
        if "workflow" in self._shared:
            return str(self._shared["workflow"].data["metadata"][key])
        return str(getattr(self._workflow, key))

    def read(self, path: str) -> Any:
        """The value at a path. Raises `LookupError`."""
        return _as_go_value(*self._follow(path)[-1])

    def write(self, path: str, value: Any) -> bool:
        """Set the value at a path. False if there is no such field, or the value does not fit it."""
        name, *steps = path.split(".")
        try:
            trail = self._follow(path, to_write=True)
        except LookupError:
            return False
        shape = trail[-1][1]
        if not isinstance(shape, str) and isinstance(value, str | int | float):
            return False
        if not isinstance(shape, str) or bears_on_the_run(self._workflow, path):
            raise NotBuilt(
                f"set('{path}') changes the running workflow, which kdeps-test does not imitate",
                alternative="keep the value under a name of your own, and read it with get() where it is needed",
            )
        try:
            changed = value = _fitted(value, shape)
        except ValueError:
            return False
        for (holder, _), step in zip(trail[-2::-1], steps[::-1], strict=True):
            changed = _replaced(holder, step, changed)
        self._before.setdefault(name, self._version(name))
        (self._own if name == "config" else self._shared)[name] = Version(changed, self._version(name).shape)
        if name == "config" and (variable := VARIABLES.get(".".join(steps))) and "\0" not in plain_print(value):
            self._environ[variable] = plain_print(value)
        return True

    def _follow(self, path: str, to_write: bool = False) -> list[tuple[Any, Shape]]:
        """Each value on the way, with its shape. A write may add a key to a map."""
        name, _, rest = path.partition(".")
        if not rest or name not in NAMESPACES:
            raise LookupError(path)
        trail: list[tuple[Any, Shape]] = [(self._version(name).data, self._version(name).shape)]
        steps = (rest if to_write else rest.removesuffix(".")).split(".")
        for step in steps:
            holder, shape = trail[-1]
            inner = _inner_shape(shape, step)
            if inner is UNSETTLED:
                raise NotBuilt(
                    f"kdeps v3 has regrouped `{step}`, and kdeps-test does not know what '{path}' names there",
                    alternative="write the value out, or keep it in an environment variable",
                )
            if isinstance(holder, list) and re.fullmatch(r"\+?[0-9]{1,9}", step):
                trail.append((holder[int(step)], inner))
            elif isinstance(holder, dict) and (step in holder or (to_write and holder and isinstance(inner, str))):
                trail.append((holder.get(step), inner))
            else:
                raise LookupError(path)
        return trail


def _inner_shape(shape: Shape, step: str) -> Shape:
    if isinstance(shape, Section):
        return shape.keys[step]
    if isinstance(shape, ListOf):
        return shape.item
    return shape.value if isinstance(shape, MapOf) else "any"


def _as_map(value: Any, shape: Shape) -> Any:
    """In scope, a section is a map without its absent sections, unless it stands in a list or under a free key."""
    if not isinstance(shape, Section):
        return _as_go_value(value, shape)
    if shape is UNSETTLED:
        return _Structure()
    keys = [key for key, inner in shape.keys.items() if value.get(key) is not None or inner is UNSETTLED]
    return {key: _as_map(value.get(key), shape.keys[key]) for key in keys}


def _as_go_value(value: Any, shape: Shape) -> Any:
    if isinstance(shape, MapOf) and shape.value == "text":
        return NilStringMap() if isinstance(value, NilMap) else StringMap(value)
    if not value or isinstance(shape, str):
        return value
    if isinstance(shape, ListOf):
        return [_as_go_value(entry, shape.item) for entry in value]
    if isinstance(shape, MapOf):
        return {key: _as_go_value(entry, shape.value) for key, entry in value.items()}
    for known, go_type, names in _KNOWN_STRUCTS:
        if shape is known:
            return _Untagged(go_type, **{name: value[key] for name, key in zip(names, known.keys, strict=True)})
    return _Structure()


def _replaced(holder: Any, step: str, value: Any) -> Any:
    changed = holder.copy()
    changed[int(step) if isinstance(holder, list) else step] = value
    return changed


def _fitted(value: Any, shape: str) -> Any:
    """As Go converts it, for which an integer in a text field is the character of that number."""
    if value is None or shape == "any":
        return ZEROS.get(shape) if value is None else value
    shape = shape.removeprefix("optional ")
    if shape == "text":
        if type(value) is int:
            return chr(value) if 0 <= value < 0xD800 or 0xDFFF < value <= 0x10FFFF else "\ufffd"
        return plain_print(value)
    return as_scalar(plain_print(int(value) if shape == "integer" and isinstance(value, float) else value), shape)
