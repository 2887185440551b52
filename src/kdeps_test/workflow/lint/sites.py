"""The strings of a resource that kdeps may evaluate, in the order in which it reaches them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from kdeps_test.workflow.actions.layouts import EVALUATED_PARAMETER, values_at
from kdeps_test.workflow.actions.registry import TYPES
from kdeps_test.workflow.engine.evaluation import ENGINE, ON_ERROR, PLACES, Place
from kdeps_test.workflow.model import Action, Resource, Step, Text

# A template is evaluated only if it has a block, and a verbatim text never.
Reading = Literal["condition", "guessed", "template", "verbatim"]


class Site(NamedTuple):
    resource: Resource
    field: str  # the key that it stands under: check, after, response, prompt...
    text: Text
    reading: Reading
    place: Place


def texts_in(value: Any, enter_lists: bool = True) -> Iterator[Text]:
    if isinstance(value, Text):
        yield value
    elif isinstance(value, dict):
        for inner in value.values():
            yield from texts_in(inner, enter_lists)
    elif enter_lists and isinstance(value, list | tuple):
        for inner in value:
            yield from texts_in(inner, enter_lists)


def sites_of(resource: Resource) -> Iterator[Site]:
    validations, on_error = resource.validations, resource.on_error
    yield from _sites(resource, "skip", validations.skip, "condition")
    yield from _sites(resource, "check", validations.check, "condition")
    yield from _sites(resource, "message", [validations.error.message] if validations.error else (), "template")
    yield from _sites(resource, "expr", validations.expr, "condition")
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


def _action_sites(resource: Resource, action: Action[Any] | None) -> Iterator[Site]:
    if action is None:
        return
    resource_type = TYPES[action.kind].load()
    readings, place = resource_type.layout.readings, PLACES[resource_type.scope]
    if resource_type.run and not readings:
        yield from _sites(resource, action.kind, texts_in(action.fields), "verbatim")
    for path, reading in readings.items():
        for value in values_at(action.fields, path):
            if reading == "parameter":
                yield from (_parameter_site(resource, entry, place) for entry in value if isinstance(entry, Text))
            elif reading == "body":
                yield from _sites(resource, path[-1], texts_in(value, enter_lists=False), "guessed", place)
            else:
                yield from _sites(resource, path[-1], texts_in(value), reading, place)


def _parameter_site(resource: Resource, text: Text, place: Place) -> Site:
    return Site(resource, "params", text, "guessed" if EVALUATED_PARAMETER.search(text) else "verbatim", place)
