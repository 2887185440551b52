"""The server, the session store and the environment of a workflow, and kdeps' config file."""

from __future__ import annotations

from typing import Any, NamedTuple

from kdeps_test.results import Location
from kdeps_test.workflow.model.text import Text

METHODS = ("GET", "POST", "PUT", "DELETE", "PATCH")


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
    routes_location: Location
    rate_limit_location: Location  # this and the next two are `location` if the limit is not written
    max_body_bytes_location: Location
    max_concurrent_location: Location


class Session(NamedTuple):
    type: Text
    path: Text
    ttl: Text


class AgentSettings(NamedTuple):
    """`settings.agentSettings`, which v3 calls `deploy.runtime`."""

    env: dict[str, Text]
    python_version: Text
    python_packages: tuple[Text, ...]
    requirements_file: Text
    offline: bool  # `offlineMode`: no model may be downloaded
    location: Location


class Config(NamedTuple):
    """kdeps' config file, with the workflow's profile and the connection variables laid over it.

    Its other values reach a run as environment variables, in `Workflow.environ`.
    """

    data: dict[str, Any]  # by the file's own keys
    sql_connections: dict[str, str]  # name -> connection string
    http_connections: dict[str, dict[str, Any]]  # name -> {proxy, auth: {type, token, username, password, key, value}}
    secrets: tuple[str, ...]
