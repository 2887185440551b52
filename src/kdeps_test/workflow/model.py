"""A loaded workflow. Nothing here changes after loading, so requests may share it.

Every string that came from YAML is a `Text`, at any depth. A field that was absent or null has Go's zero value.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from kdeps_test.documents.nodes import Node
from kdeps_test.results import Finding, Location
from kdeps_test.workflow.editions import Edition

METHODS = ("GET", "POST", "PUT", "DELETE", "PATCH")


class Text(str):
    """A string that knows where it was written."""

    __slots__ = ("is_block", "location")
    location: Location
    is_block: bool  # written with `|`, so that its lines are the file's

    def __new__(cls, value: str, location: Location, is_block: bool = False) -> Text:
        text = super().__new__(cls, value)
        text.location = location
        text.is_block = is_block
        return text

    def __reduce__(self) -> tuple[Any, ...]:
        return Text, (str(self), self.location, self.is_block)

    def at(self, offset: int) -> Location:
        """The line that holds this character, as far as it can be known."""
        if not self.is_block:
            return self.location
        return Location(self.location.file, self.location.line + 1 + bisect_left(_line_ends(self), offset))


@lru_cache(maxsize=16)
def _line_ends(text: str) -> list[int]:
    return [match.start() for match in re.finditer("\n", text)]


class Action(NamedTuple):
    """An action or an `apiResponse`.

    `fields` holds the known keys that were written and not null, as their Go types: `Text`, int, float, bool, and
    lists and dicts of these. A nested section, such as `retry`, is a dict by the same rule. Free-form values
    (`response`, `data`, `with`, `params`) are plain data, in which an unquoted date is a Go time.
    """

    kind: str  # its YAML key: exec, httpClient, component, apiResponse...
    fields: dict[str, Any]
    location: Location
    node: Node

    def locate(self, *path: str | int) -> Location:
        """The line of a field, or of the nearest thing above it that was written."""
        return self.node.nearest(path).entry_location


class Step(NamedTuple):
    """An entry of `before` or `after`. With neither text nor an action, it fails when it is reached."""

    text: Text  # empty unless the step is a scalar
    action: Action | None
    location: Location


class Rule(NamedTuple):
    """From `properties`, `fields` or `rules`, whichever wins; `minimum` and `maximum` have replaced `min` and `max`."""

    field: Text
    type: Text
    min_length: int | None
    max_length: int | None
    pattern: Text | None
    minimum: float | None
    maximum: float | None
    min_items: int | None
    max_items: int | None
    enum: tuple[Any, ...]
    message: Text
    location: Location


class CheckError(NamedTuple):
    """`validations.error`: the answer to a false `check`."""

    code: int
    message: Text
    location: Location


class Validations(NamedTuple):
    methods: tuple[Text, ...] = ()
    routes: tuple[Text, ...] = ()
    headers: tuple[Text, ...] = ()
    params: tuple[Text, ...] = ()
    skip: tuple[Text, ...] = ()
    check: tuple[Text, ...] = ()
    error: CheckError | None = None
    required: tuple[Text, ...] = ()
    rules: tuple[Rule, ...] = ()
    expr: tuple[Text, ...] = ()


class Loop(NamedTuple):
    condition: Text  # `while`
    max_iterations: int  # 0 stands for the default
    every: Text
    at: tuple[Text, ...]
    location: Location


class OnError(NamedTuple):
    action: Text
    max_retries: int
    retry_delay: Text
    fallback: Any
    expr: tuple[Text, ...]
    when: tuple[Text, ...]
    location: Location


class Resource(NamedTuple):
    id: Text
    name: Text
    requires: tuple[Text, ...]
    validations: Validations  # empty if there is no such section
    items: tuple[Text, ...]
    loop: Loop | None
    on_error: OnError | None
    before: tuple[Step, ...]
    action: Action | None  # never an `apiResponse`
    after: tuple[Step, ...]
    response: Action | None  # fields: success, response, headers, statusCode, model, backend
    component: str | None  # the name of the component that it belongs to
    location: Location  # of its `actionId`
    node: Node

    def actions(self) -> list[Action]:
        """Its own action, its response and those of its steps, in the order of execution."""
        found = [*(step.action for step in self.before), self.action, *(step.action for step in self.after)]
        return [action for action in (*found, self.response) if action]


class ComponentInput(NamedTuple):
    name: Text
    type: Text  # string, integer, number or boolean; where calls are scoped, also array or object
    required: bool
    default: Any


class Component(NamedTuple):
    name: Text
    version: Text
    inputs: tuple[ComponentInput, ...]
    output: Any  # `interface.output`, or None
    resources: tuple[Resource, ...]  # those inside its manifest, which a call runs
    setup_commands: tuple[Text, ...]
    teardown_commands: tuple[Text, ...]
    python_packages: tuple[Text, ...]  # from both places where they can be written
    os_packages: tuple[Text, ...]
    folder: Path  # holds its `.env`
    shipped: bool  # it comes with kdeps: it has no files, and `shipped.run` does its work
    location: Location
    node: Node


class Route(NamedTuple):
    path: Text
    methods: tuple[Text, ...]
    public: bool
    location: Location


class Cors(NamedTuple):
    """As written: an empty list stands for the default."""

    allow_origins: tuple[Text, ...] = ()
    allow_methods: tuple[Text, ...] = ()
    allow_headers: tuple[Text, ...] = ()
    allow_credentials: bool = False


class ApiServer(NamedTuple):
    """A number that is 0 was not set."""

    port: int
    routes: tuple[Route, ...]
    trusted_proxies: tuple[Text, ...]
    cors: Cors
    requests_per_minute: int
    burst: int
    max_body_bytes: int
    max_concurrent: int
    location: Location


class Session(NamedTuple):
    type: Text
    path: Text
    ttl: Text


class AgentSettings(NamedTuple):
    env: dict[str, Text]
    python_version: Text
    python_packages: tuple[Text, ...]
    requirements_file: Text
    location: Location


class CaseRequest(NamedTuple):
    method: str  # upper case, and GET by default
    path: Text  # as written
    headers: dict[str, Text]
    query: dict[str, Text]
    body: Any  # None: no body
    location: Location


class PathCheck(NamedTuple):
    """A `jsonPath` entry. Exactly one of `equals` (not None), `contains` (not empty) and `exists` is set."""

    path: Text
    steps: tuple[str | int, ...]
    equals: Any
    contains: Text
    exists: bool | None
    location: Location  # of the check's own line


class Assertions(NamedTuple):
    """A status of 0 and an empty text are not checked. A text's location is that of its assertion."""

    status: int
    status_location: Location
    headers: dict[str, Text]
    body_contains: Text
    body_equals: Text
    json_paths: tuple[PathCheck, ...]


class WorkflowCase(NamedTuple):
    name: Text
    request: CaseRequest
    assertions: Assertions
    timeout: int  # nanoseconds, as Go's durations; 30 seconds by default
    location: Location


class Config(NamedTuple):
    """kdeps' config file, with the workflow's profile and the connection variables laid over it.

    Its other values reach a run as environment variables, in `Workflow.environ`.
    """

    data: dict[str, Any]  # by the file's own keys
    sql_connections: dict[str, str]  # name -> connection string
    http_connections: dict[str, dict[str, Any]]  # name -> {proxy, auth: {type, token, username, password, key, value}}
    secrets: tuple[str, ...]


class Workflow(NamedTuple):
    name: Text
    version: Text
    description: Text
    target: Text
    resources: dict[str, Resource]  # by id: inline ones, then `resources/`, then those of components
    components: dict[str, Component]  # by name: local and installed ones, and the shipped ones that are called
    api_server: ApiServer | None
    web_server_port: int | None  # None without a `webServer`; 0 if it names no port
    session: Session | None
    agent_settings: AgentSettings
    cases: tuple[WorkflowCase, ...]
    config: Config
    environ: Mapping[str, str]  # the one given to `load`, with the config applied
    edition: Edition
    edition_guessed: bool
    findings: tuple[Finding, ...]  # what only loading can see; `traps.find_traps` includes them
    manifest: Path  # inside the scratch folder, for a package
    node: Node

    @property
    def routes(self) -> tuple[Route, ...]:
        return self.api_server.routes if self.api_server else ()

    def actions(self) -> list[Action]:
        """Every action that a request could reach, those inside components too."""
        inside = [resource for component in self.components.values() for resource in component.resources]
        distinct = {id(resource): resource for resource in (*self.resources.values(), *inside)}
        return [action for resource in distinct.values() for action in resource.actions()]
