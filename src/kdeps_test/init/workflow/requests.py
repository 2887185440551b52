"""A request for each route and method of a workflow, made so that its validations accept it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import field
from typing import Any

from kdeps_test.frozen import frozen
from kdeps_test.init.workflow.fields import FILLER, Demands, Field, Place
from kdeps_test.workflow.engine.validations import route_matches
from kdeps_test.workflow.model import Resource, Validations, Workflow

_WITHOUT_BODY = ("GET", "DELETE")


@frozen
class Starter:
    """The request of a starter case."""

    method: str
    path: str
    headers: dict[str, str] = field(default_factory=dict)
    query: dict[str, str] = field(default_factory=dict)
    body: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"{self.method} {self.path}"

    def as_case(self, status: int) -> list[str]:
        """The lines of an item in the list of cases."""
        parts = {"path": self.path, "headers": self.headers, "query": self.query, "body": self.body}
        lines = [f"- name: {flow(self.name)}", "  request:", f"    method: {self.method}"]
        lines += [f"    {key}: {flow(value)}" for key, value in parts.items() if value]
        return [*lines, "  assert:", f"    status: {status}"]


def flow(value: Any) -> str:
    """The value as YAML on one line. JSON is YAML; its doubled braces are parted, since Jinja2 may read the file."""
    return re.sub(r"}(?=})", "} ", json.dumps(value, ensure_ascii=False, default=str))


def starters(workflow: Workflow) -> list[Starter]:
    validations = [resource.validations for resource in resources_that_run(workflow)]
    found = {}
    for route in workflow.routes:
        for path in _paths(route.path, validations):
            for method in map(str, route.methods):
                passed = [each for each in validations if _applies(each, method, path)]
                found[method, path] = _starter(method, path, Demands(passed, workflow.resources).fields)
    return list(found.values()) or [Starter("GET", "/health")]


def resources_that_run(workflow: Workflow) -> list[Resource]:
    """The target and all that it requires, in the order of the files."""
    needed, pending = set(), [workflow.target]
    while pending:
        name = pending.pop()
        if name in workflow.resources and name not in needed:
            needed.add(name)
            pending += workflow.resources[name].requires
    return [resource for name, resource in workflow.resources.items() if name in needed]


def _paths(route: str, validations: list[Validations]) -> Iterator[str]:
    """For a route with a wildcard, the paths below it that resources ask for; without any, a made-up one."""
    pattern = re.sub(r"(?<=/):[^/]*", "*", route)
    asked = [str(path) for each in validations for path in each.routes if route_matches(pattern, path)]
    for path in asked or [pattern]:
        yield re.sub(r"(?<=/)\*(?=/|$)", FILLER, path).replace(" ", "%20")


def _applies(validations: Validations, method: str, path: str) -> bool:
    takes_method = not validations.methods or method in validations.methods
    takes_path = not validations.routes or any(route_matches(route, path) for route in validations.routes)
    return takes_method and takes_path


def _starter(method: str, path: str, fields: dict[str, Field]) -> Starter:
    starter = Starter(method, path)
    for name, wanted in fields.items():
        value = wanted.sample()
        place = _place(name, wanted, value, method)
        text = value if isinstance(value, str) else flow(value)
        if place == "body":
            starter.body[name] = value
        elif place == "query":
            starter.query[name] = text
        elif place == "header" and name.lower() not in ("authorization", "x-api-key"):  # these carry the API's token
            starter.headers[name] = text
    return starter


def _place(name: str, wanted: Field, value: Any, method: str) -> Place | None:
    """Where the field goes, or None if it is better left out."""
    if wanted.place != "any":
        return wanted.place
    if re.fullmatch(r"(?i:x-[\w-]+|authorization)|[A-Z][a-z]+(-[A-Z][a-z]+)+", name):
        return "header"
    if wanted.type == "integer" and not wanted.is_needed:  # kdeps reads every number as a float, and refuses it
        return None
    if method not in _WITHOUT_BODY:
        return "body"
    if isinstance(value, str):
        return "query"
    return "body" if wanted.is_needed else None  # a query's values are all text
