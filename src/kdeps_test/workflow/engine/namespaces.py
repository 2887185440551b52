"""The reserved names of `get()` and `set()`: paths into the config file and into the workflow's own definition."""

from __future__ import annotations

import os
import re
from typing import Any

from kdeps_test.workflow.engine.values import as_scalar, map_texts
from kdeps_test.workflow.errors import CannotRun
from kdeps_test.workflow.golang.printing import plain_print
from kdeps_test.workflow.golang.values import Record
from kdeps_test.workflow.loading import shapes
from kdeps_test.workflow.loading.config_keys import CONFIG, VARIABLES
from kdeps_test.workflow.loading.shapes import ListOf, MapOf, Section, Shape
from kdeps_test.workflow.model import Workflow

PREFIXES = ("config.", "workflow.", "resource.", "component.", "agency.")
_SHAPES: dict[str, Shape] = {
    "config": CONFIG,
    "workflow": shapes.WORKFLOW,
    "resource": MapOf(shapes.RESOURCE),
    "component": MapOf(shapes.COMPONENT),
}
# The fields whose change only shows when they are read again. Any other would alter how the workflow runs.
_WRITABLE = (
    r"config\.(?!\w+_connections\.).*|(workflow|component\.[^.]+)\.metadata\.(name|version|description)"
    r"|workflow\.settings\.agentSettings\.(?!python|requirements|pyproject|lock).*"
    r"|resource\.[^.]+\.(name|description|category)"
)
_METADATA_FIELDS = {
    "name": "Name",
    "description": "Description",
    "version": "Version",
    "targetActionId": "TargetActionID",
}
_ZEROS = {"text": "", "integer": 0, "number": 0.0, "boolean": False}


class _Untagged(Record):
    small_json_names = False


class Namespaces:
    """One request's view. A change to `config.` ends with the request, and any other lasts for the process.

    Maps are replaced and never changed, so that threads and a running expression keep the one that they have.
    """

    __slots__ = ("_before", "_own", "_shared", "_workflow")

    def __init__(self, workflow: Workflow, shared: dict[str, dict[str, Any]]) -> None:
        self._workflow = workflow
        self._shared = shared
        self._own: dict[str, dict[str, Any]] = {}
        self._before: dict[str, dict[str, Any]] = {}

    def start_expression(self) -> None:
        self._before.clear()

    def in_scope(self, name: str) -> dict[str, Any]:
        """The map as it was when the expression started."""
        return self._before.get(name) or self._whole(name)

    def _whole(self, name: str) -> dict[str, Any]:
        if name not in self._shared:
            from kdeps_test.workflow.loading.namespaces import namespace

            self._shared.setdefault(name, map_texts(namespace(self._workflow, name), str))
        return self._own.get(name) or self._shared[name]

    def metadata(self, key: str) -> str:
        if "workflow" in self._shared:
            return str(self._shared["workflow"]["metadata"][key])
        return str(getattr(self._workflow, key))

    def read(self, path: str) -> Any:
        """Raises `LookupError`."""
        value, shape = self._follow(path)[-1]
        if value and _holds_section(shape):
            if path.removesuffix(".") != "workflow.metadata":
                raise CannotRun(
                    f"get('{path}') is one of kdeps' internal structures, which kdeps-test does not imitate",
                    help="read a single field below it",
                )
            return _Untagged(
                "domain.WorkflowMetadata", **{field: value[key] for key, field in _METADATA_FIELDS.items()}
            )
        return value

    def write(self, path: str, value: Any) -> bool:
        """False if there is no such field, or the value does not fit it."""
        name, *steps = path.split(".")
        try:
            trail = self._follow(path, to_write=True)
        except LookupError:
            return False
        shape = trail[-1][1]
        if name in ("resource", "component") and len(steps) == 1:
            return False
        if not isinstance(shape, str) or not re.fullmatch(_WRITABLE, path):
            raise CannotRun(
                f"set('{path}') changes the running workflow, which kdeps-test does not imitate",
                help="keep the value under a name of your own, and read it with get() where it is needed",
            )
        try:
            changed = value = _fitted(value, shape)
        except ValueError:
            return False
        for (holder, _), step in zip(trail[-2::-1], steps[::-1], strict=True):
            changed = _replaced(holder, step, changed)
        self._before.setdefault(name, trail[0][0])
        (self._own if name == "config" else self._shared)[name] = changed
        if name == "config" and (variable := VARIABLES.get(".".join(steps))) and "\0" not in plain_print(value):
            os.environ[variable] = plain_print(value)
        return True

    def _follow(self, path: str, to_write: bool = False) -> list[tuple[Any, Shape]]:
        """Each value on the way, with its shape. A write may add a key to a map."""
        name, _, rest = path.partition(".")
        if not rest or name not in _SHAPES:
            raise LookupError(path)
        trail: list[tuple[Any, Shape]] = [(self._whole(name), _SHAPES[name])]
        steps = (rest if to_write else rest.removesuffix(".")).split(".")
        for step in steps:
            holder, shape = trail[-1]
            inner = _inner_shape(shape, step)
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


def _holds_section(shape: Shape) -> bool:
    return isinstance(shape, Section) or (not isinstance(shape, str) and _holds_section(_inner_shape(shape, "")))


def _replaced(holder: Any, step: str, value: Any) -> Any:
    changed = holder.copy()
    changed[int(step) if isinstance(holder, list) else step] = value
    return changed


def _fitted(value: Any, shape: str) -> Any:
    """As Go converts it, for which an integer in a text field is the character of that number."""
    if value is None or shape == "any":
        return _ZEROS.get(shape) if value is None else value
    shape = shape.removeprefix("optional ")
    if shape == "text":
        return chr(value) if type(value) is int else plain_print(value)
    return as_scalar(plain_print(int(value) if shape == "integer" and isinstance(value, float) else value), shape)
