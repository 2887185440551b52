"""The routes that every kdeps server has: the health check and the management API."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from starlette.responses import Response

from kdeps_test.errors import NotBuilt
from kdeps_test.golang.json import encode
from kdeps_test.workflow.http.exchange import Exchange
from kdeps_test.workflow.http.guards import bearer_token, is_token
from kdeps_test.workflow.http.routing import MethodRoute
from kdeps_test.workflow.model import Workflow

MANAGEMENT_TOKEN = "KDEPS_MANAGEMENT_TOKEN"
_STATUS_PATH = "/_kdeps/status"
_MANAGEMENT_METHODS = {
    _STATUS_PATH: "GET",
    "/_kdeps/openapi": "GET",
    "/_kdeps/schema": "GET",
    "/_kdeps/workflow": "PUT",
    "/_kdeps/package": "PUT",
    "/_kdeps/reload": "POST",
}


def built_in_routes(workflow: Workflow, environ: Mapping[str, str]) -> list[MethodRoute]:
    manage = partial(_manage, workflow, environ)
    managing = [MethodRoute(method, path, manage) for path, method in _MANAGEMENT_METHODS.items()]
    return [MethodRoute("GET", "/health", partial(_status, workflow)), *managing]


async def _status(workflow: Workflow, exchange: Exchange, **details: object) -> Response:
    described = {"name": workflow.name, "version": workflow.version, **details}
    return exchange.respond(200, encode({"status": "ok", "workflow": described}) + "\n", "application/json")


async def _manage(workflow: Workflow, environ: Mapping[str, str], exchange: Exchange) -> Response:
    token = environ.get(MANAGEMENT_TOKEN, "").strip()
    if not token:
        return exchange.respond_plainly(503, f"management API disabled: set {MANAGEMENT_TOKEN} to enable")
    if not is_token(bearer_token(exchange) or "", token):
        exchange.blame(f"the management API takes {MANAGEMENT_TOKEN} as its bearer token, not the API's token")
        return exchange.respond_plainly(401, "unauthorized")
    if exchange.path != _STATUS_PATH:
        message = f"kdeps-test does not implement {exchange.method} {exchange.path} of the management API"
        raise NotBuilt(message)
    details = {"description": workflow.description, "targetActionId": workflow.target}
    return await _status(workflow, exchange, resources=len(workflow.resources), **details)
