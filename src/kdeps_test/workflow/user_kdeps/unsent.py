"""The calls that a resource should have made, and that the proxy never saw."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from kdeps_test.documents.nodes import Node
from kdeps_test.workflow.engine.components import dotenv_variables
from kdeps_test.workflow.engine.lookups import scoped_variable
from kdeps_test.workflow.model import Resource, Workflow
from kdeps_test.workflow.user_kdeps.events import Running

_ALWAYS_CALLING = ("http", "llm", "scraper", "searchWeb")  # in the events' words
_MAY_SPARE_THE_CALL = ("cache", "useCache", "items", "loop", "onError")
_LEADING_VARIABLE = re.compile(r"""\{\{\s*env\(["'](\w+)["']\)\s*\}\}""")


def silent_callers(completed: Sequence[Running], callers: set[int]) -> Iterator[Running]:
    """The resources that must have tried a call, and none of whose calls we saw."""
    for each in completed:
        if each.kind in _ALWAYS_CALLING and id(each.resource) not in callers:
            keys = {path[-1] for path, _ in each.resource.node.walk() if path}
            if keys.isdisjoint(_MAY_SPARE_THE_CALL):
                yield each


def without_address(resource: Resource, workflow: Workflow, environ: Mapping[str, str]) -> Iterator[Resource]:
    """The resource, or those of the component that it calls, if their URL is sure to have no scheme."""
    if _lacks_address(resource, environ):
        yield resource
    name = resource.node.get("component", "name")
    component = workflow.components.get(name.text) if name else None
    if component is None:
        return
    prefix = scoped_variable(component.name, "")
    scoped = {key.removeprefix(prefix): value for key, value in environ.items() if key.startswith(prefix)}
    seen_inside = {}
    for source in (dotenv_variables(component), environ, scoped):
        seen_inside.update({key: value for key, value in source.items() if value})
    for inner in component.resources:
        may_be_skipped = inner.node.get("validations") is not None  # no event would tell
        if not may_be_skipped and _lacks_address(inner, seen_inside):
            yield inner


def start_of_url(url: Node, environ: Mapping[str, str]) -> str:
    """The URL as it is written, but with the value of a variable that it starts with."""
    variable = _LEADING_VARIABLE.match(url.text)
    if variable is None:
        return url.text
    return environ.get(variable[1], "") + url.text[variable.end() :]


def _lacks_address(resource: Resource, environ: Mapping[str, str]) -> bool:
    url = resource.node.get("httpClient", "url")
    if url is None:
        return False
    start = start_of_url(url, environ).lower()
    may_still_get_one = start.startswith(("{", "http{"))
    return not (may_still_get_one or "://" in start)
