"""From the engine's outcome to the answer: the two envelopes, and the bare bodies."""

from __future__ import annotations

import time
from functools import lru_cache
from typing import Any

from starlette.responses import Response

from kdeps_test.golang.json import JsonError, decode, encode
from kdeps_test.golang.values import StringMap, Struct
from kdeps_test.workflow.engine.outcome import Outcome
from kdeps_test.workflow.engine.request import Failure
from kdeps_test.workflow.engine.values import is_truthy
from kdeps_test.workflow.http.exchange import Exchange

SESSION_COOKIE = "kdeps_session_id"
_JSON = "application/json"
_CODES = {"preflight": "PREFLIGHT_FAILED", "validation": "VALIDATION_ERROR", "internal": "INTERNAL_ERROR"}
_ESCAPED_TYPES = ("", "text/html", "text/xml", "application/xml", "application/xhtml+xml", "image/svg+xml")
_ENTITIES = str.maketrans({"<": "&lt;", ">": "&gt;", "&": "&amp;", "'": "&#39;", '"': "&#34;"})
_NO_STACK = "(kdeps prints its Go stack here)"


def answer(exchange: Exchange, outcome: Outcome, *, debugging: bool) -> Response:
    if outcome.failure:
        return _failure(exchange, outcome.failure, debugging)
    output = outcome.output
    is_envelope = _is_ordinary_map(output) and "success" in output
    try:
        return _own_envelope(exchange, output) if is_envelope else _success(exchange, output, {})
    except JsonError as error:
        _blame_target(exchange, f"cannot be written as JSON: {error}")
        message = f"failed to marshal {'API response' if is_envelope else 'response'}: {error}"
        return refusal(exchange, 500, "INTERNAL_ERROR", message)


def refusal(exchange: Exchange, status: int, code: str, message: str, **more: object) -> Response:
    return _with_cookie(exchange, status, error_text(exchange, code, message, **more), _JSON)


def error_text(exchange: Exchange, code: str, message: str, **more: object) -> str:
    error = Struct(code=code, message=message, **{key: value for key, value in more.items() if value})
    meta = Struct(_meta(exchange), path=exchange.path, method=exchange.method)
    return encode(Struct(success=False, error=error, meta=meta)) + "\n"


def _failure(exchange: Exchange, failure: Failure, debugging: bool) -> Response:
    status, code = failure.status, _CODES[failure.kind]
    if failure.kind != "internal":
        details = {"errors": list(failure.errors)} if failure.errors else None
        return refusal(exchange, status, code, failure.message, resourceId=failure.resource_id, details=details)
    if not debugging:
        return refusal(exchange, status, code, "Internal server error")
    message = f"Internal server error: {failure.message}"
    return refusal(exchange, status, code, message, details={"error": failure.message}, stack=_NO_STACK)


def _own_envelope(exchange: Exchange, output: dict[str, Any]) -> Response:
    """Build the answer for an output that has a `success` key.

    kdeps takes such an output for an envelope, of which only `data` and `_meta` count.
    """
    details: Any = output.get("_meta")
    meta = dict(details) if _is_ordinary_map(details) else {}
    headers = details if isinstance(details, StringMap) else meta.pop("headers", None)
    if isinstance(headers, dict):
        exchange.response_headers |= {name.lower(): text for name, text in headers.items() if isinstance(text, str)}
    if not is_truthy(output["success"]):
        complaint = "has a `success` key that is not true, which kdeps takes for a failed response"
        _blame_target(exchange, complaint, "success")
        return refusal(exchange, 500, "RESOURCE_FAILED", "API response indicated failure")
    data, content_type = output.get("data"), exchange.response_headers.get("content-type") or _JSON
    if content_type.startswith(_JSON):
        return _success(exchange, data, meta)
    if not isinstance(data, str):
        return _with_cookie(exchange, 200, encode(data), f"{_JSON}; charset=utf-8")
    is_markup = content_type.partition(";")[0].strip().lower() in _ESCAPED_TYPES
    return _with_cookie(exchange, 200, data.translate(_ENTITIES) if is_markup else data, content_type)


def _success(exchange: Exchange, data: Any, meta: dict[str, Any]) -> Response:
    body = encode({"data": _decoded(data), "meta": meta | _meta(exchange), "success": True})
    return _with_cookie(exchange, 200, body, _JSON)


def _with_cookie(exchange: Exchange, status: int, body: str, content_type: str) -> Response:
    session_id = exchange.session_id
    value = f'"{session_id}"' if " " in session_id or "," in session_id else session_id
    secure = "Secure; " if exchange.is_secure else ""
    cookie = f"{SESSION_COOKIE}={value}; Path=/; Max-Age=3600; HttpOnly; {secure}SameSite=Lax"
    response = exchange.respond(status, body, content_type)
    response.headers.append("set-cookie", cookie)
    return response


def _decoded(data: Any) -> Any:
    try:
        return decode(data) if isinstance(data, str) else data
    except JsonError:
        return data


def _is_ordinary_map(value: object) -> bool:
    """Whether Go would see a `map[string]any`. To Go, a query or a set of headers is of another type."""
    return isinstance(value, dict) and not isinstance(value, StringMap | Struct)


def _blame_target(exchange: Exchange, what: str, key: str = "") -> None:
    """Record the target's output as the cause of the answer, at the line of this key.

    The key stands inside the `response`, or beside it where headers keep the wrapper on.
    """
    if target := exchange.trace.target:
        location = target.location
        if response := target.response:
            is_beside = response.node.get(key) and response.spec.headers
            location = response.locate(key) if is_beside else response.locate("response", key)
        exchange.blame(f'the output of "{target.id}" {what}', location)


def _meta(exchange: Exchange) -> dict[str, Any]:
    return {"requestID": exchange.request_id, "timestamp": _timestamp(exchange.now())}


def _timestamp(now: int) -> str:
    seconds, nanoseconds = divmod(now, 10**9)
    clock, zone = _clock_and_zone(seconds)
    fraction = f".{nanoseconds:09}".rstrip("0").rstrip(".")
    return clock + fraction + zone


@lru_cache(maxsize=1)  # many cases are answered in the same second
def _clock_and_zone(seconds: int) -> tuple[str, str]:
    clock, zone = time.strftime("%Y-%m-%dT%H:%M:%S %z", time.localtime(seconds)).split()
    return clock, "Z" if zone == "+0000" else f"{zone[:3]}:{zone[3:]}"
