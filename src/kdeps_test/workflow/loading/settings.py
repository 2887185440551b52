"""A manifest's settings: checked, and turned into the model's types."""

from __future__ import annotations

from collections.abc import Iterable

from kdeps_test.errors import InputError
from kdeps_test.workflow.loading.formats import SettingsSections
from kdeps_test.workflow.model import AgentSettings, ApiServer, Component, Cors, Fields, Route, Session


def build_api_server(fields: Fields) -> ApiServer:
    cors, rate_limit = fields.section("cors"), fields.section("rateLimit")
    return ApiServer(
        port=fields.get("portNum", 0),
        routes=tuple(
            Route(route.text("path"), route.entries("methods"), route.get("public", False), route.text("path").location)
            for route in fields.entries("routes")
        ),
        trusted_proxies=fields.entries("trustedProxies"),
        cors=Cors(
            allow_origins=cors.entries("allowOrigins"),
            allow_methods=cors.entries("allowMethods"),
            allow_headers=cors.entries("allowHeaders"),
            allow_credentials=cors.get("allowCredentials", False),
        ),
        requests_per_minute=rate_limit.get("requestsPerMinute", 0),
        burst=rate_limit.get("burst", 0),
        max_body_bytes=fields.get("maxBodyBytes", 0),
        max_concurrent=fields.get("maxConcurrent", 0),
        location=fields.locate(),
        routes_location=fields.locate("routes"),
        rate_limit_location=fields.locate("rateLimit"),
        max_body_bytes_location=fields.locate("maxBodyBytes"),
        max_concurrent_location=fields.locate("maxConcurrent"),
    )


def build_session(fields: Fields) -> Session:
    return Session(fields.text("type"), fields.text("path"), fields.text("ttl"))


def build_agent_settings(fields: Fields, components: Iterable[Component]) -> AgentSettings:
    """The components' Python packages join the workflow's own."""
    offline = fields.node.get("offlineMode")
    inherited = [package for component in components for package in component.python_packages]
    return AgentSettings(
        env=fields.get("env", {}),
        python_version=fields.text("pythonVersion"),
        python_packages=tuple(dict.fromkeys([*fields.entries("pythonPackages"), *inherited])),
        requirements_file=fields.text("requirementsFile"),
        offline=offline is not None and offline.value is True,
        location=fields.node.entry_location,
    )


def check_servers(settings: SettingsSections) -> None:
    """What the schema leaves open."""
    api_server, web_server = settings.api_server, settings.web_server
    if api_server is not None and not api_server.get("routes"):
        advice = "add `routes:` with a `path` and `methods`"
        raise InputError("apiServer must have at least one route", api_server.locate(), advice)
    if web_server is not None and not 0 <= web_server.get("portNum", 0) <= 65535:
        raise InputError("server port must be between 1 and 65535", web_server.locate("portNum"), "choose another port")
