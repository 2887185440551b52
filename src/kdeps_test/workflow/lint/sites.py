"""The strings of a resource that kdeps may evaluate, in the order in which it reaches them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from kdeps_test.workflow.engine.evaluation import ENGINE, ON_ERROR, Place, place_of
from kdeps_test.workflow.model import Action, Resource, Step, Text

# A template is evaluated only if it has a block, and a verbatim text never.
Reading = Literal["condition", "guessed", "template", "verbatim"]

_TEMPLATES = {
    "exec": ("command", "args", "env", "workingDir", "timeout"),
    "python": ("script", "scriptFile", "args"),
    "httpClient": ("url", "headers"),
    "chat": ("model", "prompt", "messages", "scenario", "files"),
    "sql": ("query",),
    "component": ("with",),
}
_NEVER_EVALUATED = ("file", "git", "searchLocal", "embedding", "scraper", "loader")
_EVALUATED_PARAMETER = re.compile(r"(?:get|set|file|info|len)\(")


class Site(NamedTuple):
    resource: Resource
    field: str  # the key that it stands under: check, after, response, prompt...
    text: Text
    reading: Reading
    place: Place


def texts_in(value: Any, enter_lists: bool = True) -> Iterator[Text]:
    if isinstance(value, Text):
        yield value
    elif isinstance(value, dict) or (enter_lists and isinstance(value, list | tuple)):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from texts_in(inner, enter_lists)


def sites_of(resource: Resource) -> Iterator[Site]:
    gates, on_error = resource.validations, resource.on_error
    yield from _sites(resource, "skip", gates.skip, "condition")
    yield from _sites(resource, "check", gates.check, "condition")
    yield from _sites(resource, "message", [gates.error.message] if gates.error else (), "template")
    yield from _sites(resource, "expr", gates.expr, "condition")
    yield from _sites(resource, "while", [resource.loop.condition] if resource.loop else (), "condition")
    yield from _sites(resource, "items", resource.items, "guessed")
    yield from _step_sites(resource, "before", resource.before)
    yield from _action_sites(resource, resource.action)
    yield from _step_sites(resource, "after", resource.after)
    yield from _action_sites(resource, resource.response)
    if on_error:
        yield from _sites(resource, "when", on_error.when, "condition", ON_ERROR)
        yield from _sites(resource, "onError", on_error.expr, "guessed", ON_ERROR)
        yield from _sites(resource, "fallback", texts_in(on_error.fallback), "guessed")


def _sites(
    resource: Resource, field: str, texts: Iterable[Text], reading: Reading, place: Place = ENGINE
) -> list[Site]:
    return [Site(resource, field, text, reading, place) for text in texts]


def _step_sites(resource: Resource, field: str, steps: Iterable[Step]) -> Iterator[Site]:
    for step in steps:
        if step.text:
            yield Site(resource, field, step.text, "guessed", ENGINE)
        yield from _action_sites(resource, step.action)


def _action_sites(resource: Resource, action: Action | None) -> Iterator[Site]:
    if action is None:
        return
    kind, fields = action.kind, action.fields
    place = ENGINE if kind in ("component", "apiResponse") else place_of(kind)
    for field in _TEMPLATES.get(kind, ()):
        yield from _sites(resource, field, texts_in(fields.get(field)), "template", place)
    if kind == "apiResponse":
        for field in ("response", "success", "headers"):
            yield from _sites(resource, field, texts_in(fields.get(field)), "guessed")
    elif kind == "httpClient":
        yield from _sites(resource, "data", texts_in(fields.get("data"), enter_lists=False), "guessed", place)
    elif kind == "sql":
        yield from _sql_sites(resource, fields, place)
    elif kind in _NEVER_EVALUATED:
        yield from _sites(resource, kind, texts_in(fields), "verbatim")


def _sql_sites(resource: Resource, fields: dict[str, Any], place: Place) -> Iterator[Site]:
    for statement in (fields, *fields.get("queries", ())):
        if statement is not fields:
            yield from _sites(resource, "query", texts_in(statement.get("query")), "template", place)
        yield from _sites(resource, "paramsBatch", texts_in(statement.get("paramsBatch")), "guessed", place)
        for value in statement.get("params", ()):
            if isinstance(value, Text):
                reading: Reading = "guessed" if _EVALUATED_PARAMETER.search(value) else "verbatim"
                yield Site(resource, "params", value, reading, place)
