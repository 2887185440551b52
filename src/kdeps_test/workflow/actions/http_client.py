"""`httpClient`: one request with its credentials, retries and cache. Any status is an ordinary output."""

from __future__ import annotations

import base64
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from kdeps_test.errors import ResourceError
from kdeps_test.golang import json
from kdeps_test.golang.durations import SECOND
from kdeps_test.golang.printing import plain_print
from kdeps_test.golang.values import StringMap, to_bytes, to_text
from kdeps_test.workflow.actions import redirects, urls
from kdeps_test.workflow.actions.context import ActionContext
from kdeps_test.workflow.actions.fields import evaluate, evaluate_fields, first_duration, limit_from, prefixed
from kdeps_test.workflow.actions.filesystem import Disk
from kdeps_test.workflow.model import Action
from kdeps_test.workflow.outbound.calls import USER_AGENT, Call, Reply, Tls, TransportError, canonical_name

Fields = dict[str, Any]
DEFAULT_TIMEOUT = 30 * SECOND
_FORM = "application/x-www-form-urlencoded"
_SECTION_TEXTS = {
    "tls": {"certFile": "TLS cert file path", "keyFile": "TLS key file path", "caFile": "TLS CA file path"},
    "retry": {"backoff": "retry backoff", "maxBackoff": "retry max backoff"},
    "cache": {"ttl": "cache TTL", "key": "cache key"},
}


def run(action: Action, context: ActionContext) -> Any:
    fields = evaluate_fields(context, action.fields, timeout="timeout duration", url="URL")
    for section, texts in _SECTION_TEXTS.items():
        if section in fields:
            fields[section] = evaluate_fields(context, fields[section], **texts)
    fields["headers"] = {
        name: evaluate(context, value, f"header {name}") for name, value in fields.get("headers", {}).items()
    }
    return perform(action._replace(fields=fields), context, lambda data: _evaluate_data(data, context))


def perform(action: Action, context: ActionContext, evaluate_data: Callable[[Any], Any] = lambda data: data) -> Any:
    """Run an action whose fields are evaluated, but for `data`, which a cached reply leaves untouched."""
    fields = action.fields
    if not fields.get("url"):
        raise ResourceError("URL is required", action.locate("url"))
    method, connection = fields.get("method") or "GET", _connection(fields, context)
    headers = {"User-Agent": USER_AGENT, **fields.get("headers", {})}
    if connection.get("auth") is not None:
        with prefixed("failed to handle authentication"):
            headers |= _credentials(connection["auth"], context)

    cache_key = _cache_key(fields, method, headers)
    if cache_key and (cached := context.recall(cache_key)) is not None:
        return cached

    body = None
    if "data" in fields:
        with prefixed("failed to evaluate request body"):
            data = evaluate_data(fields["data"])
        content_type, body = _encode(data, headers.pop("Content-Type", ""))
        headers["Content-Type"] = content_type
    try:
        reply = _send(_call(action, method, headers, body, connection, context), fields, context)
    except TransportError as error:
        if error.reading:
            raise ResourceError(f"failed to read response: {error.cause}") from error
        return {"error": f"HTTP request failed: {error}"}
    output = _output(reply, context)
    if cache_key:
        context.remember(cache_key, output)
    return output


def _evaluate_data(data: Any, context: ActionContext) -> Any:
    """Texts at any depth of maps. Lists are left alone."""
    if not isinstance(data, dict):
        return context.guess(data) if isinstance(data, str) else data
    evaluated = {}
    for name, value in data.items():
        with prefixed(f"failed to evaluate data field {name}"):
            evaluated[name] = _evaluate_data(value, context)
    return evaluated


def _encode(data: Any, content_type: str) -> tuple[str, bytes]:
    if content_type == _FORM:
        pairs = sorted((name, plain_print(value)) for name, value in data.items()) if isinstance(data, dict) else []
        return _FORM, urlencode(pairs, errors="surrogateescape").encode()
    try:
        return "application/json", json.encode(data).encode()
    except ValueError as error:
        raise ResourceError(f"failed to marshal JSON: {error}") from error


def _connection(fields: Fields, context: ActionContext) -> Fields:
    """The named connection, else the named account as one. An unknown name is passed over."""
    config = context.workflow.config
    if (connection := config.http_connections.get(fields.get("connectionName", ""))) is not None:
        return connection
    accounts = (config.data.get("identity") or {}).get("accounts") or {}
    if (account := accounts.get(fields.get("accountName"))) is not None:
        return {"auth": {**account, "type": "basic"}}
    return {}


def _credentials(auth: Fields, context: ActionContext) -> dict[str, str]:
    def part(name: str, what: str, secret: bool = True) -> str:
        value = evaluate(context, auth.get(name) or "", what)
        if secret:
            context.runtime.secret(value)
        return value

    match (auth.get("type") or "").lower():
        case "bearer" | "oauth2":
            return {"Authorization": f"Bearer {part('token', 'token')}"}
        case "basic":
            pair = f"{part('username', 'username', secret=False)}:{part('password', 'password')}"
            return {"Authorization": f"Basic {base64.b64encode(to_bytes(pair)).decode()}"}
        case "api_key":
            return {part("key", "API key name", secret=False): part("value", "API key value")}
    raise ResourceError(f"unsupported auth type: {auth.get('type') or ''}")


def _cache_key(fields: Fields, method: str, headers: dict[str, str]) -> str | None:
    if "cache" not in fields:
        return None
    identity = [method, fields["url"], *([headers["Authorization"]] if "Authorization" in headers else [])]
    return f"http_cache_{fields['cache'].get('key') or '_'.join(identity)}"


def _call(
    action: Action, method: str, headers: dict[str, str], body: bytes | None, connection: Fields, context: ActionContext
) -> Call:
    fields = action.fields
    with prefixed("failed to create request"):
        url = urls.normalise(fields["url"])
    proxy = connection.get("proxy") or context.runtime.environ.get("KDEPS_HTTP_PROXY", "")
    with prefixed("failed to create HTTP client: invalid proxy URL"):
        urls.normalise(proxy)
    timeout = first_duration(
        fields.get("timeout"), context.runtime.environ.get("KDEPS_HTTP_TIMEOUT"), default=DEFAULT_TIMEOUT
    )
    return Call(
        method,
        url,
        {canonical_name(name): value for name, value in headers.items()},
        body,
        max(timeout, 0) / SECOND,
        action.locate("url"),
        max_bytes=limit_from(context.runtime.environ, "KDEPS_HTTP_MAX_RESPONSE_BYTES"),
        tls=_tls(fields.get("tls", {}), Disk(context.runtime)),
        proxy="" if "tls" in fields else proxy,  # in kdeps a `tls` section replaces the transport that has the proxy
    )


def _tls(options: Fields, disk: Disk) -> Tls:
    """kdeps reads `caFile` and never uses it."""
    tls = Tls(verify=not options.get("insecureSkipVerify"))
    certificate, key = options.get("certFile"), options.get("keyFile")
    if not (certificate and key):
        return tls
    import ssl

    with prefixed("failed to create HTTP client: failed to load client certificate"):
        for path in (certificate, key):
            disk.read(path)
        certificate, key = disk.locate(certificate), disk.locate(key)
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_cert_chain(certificate, key, password="")
        except ssl.SSLError as error:
            raise ResourceError("tls: failed to find a matching certificate and private key") from error
    return tls._replace(cert_file=certificate, key_file=key)


def _send(call: Call, fields: Fields, context: ActionContext) -> Reply:
    """kdeps does not rewind a body, so a retry of one goes out only if Go can resend it on the old connection."""
    retry = fields.get("retry", {})
    attempts = max(retry.get("maxAttempts", 1), 1)
    follows = fields.get(
        "followRedirects", context.runtime.environ.get("KDEPS_HTTP_FOLLOW_REDIRECTS", "") in ("", "true")
    )
    body_is_spent = False

    def attempt() -> Reply:
        if call.body and body_is_spent:
            raise TransportError(call, f"http: ContentLength={len(call.body)} with Body length 0")
        return redirects.follow(call, context.runtime) if follows else context.runtime.send(call)

    for number in range(1, attempts):
        try:
            reply = attempt()
        except TransportError as error:
            if error.reading:
                raise
            body_is_spent = body_is_spent or not error.unreachable
        else:
            if not _is_retried(reply.status, retry):
                return reply
            body_is_spent = bool(reply.body) or not reply.keeps_alive
        wait = number * first_duration(retry.get("backoff"), default=SECOND)
        time.sleep(max(min(wait, first_duration(retry.get("maxBackoff"), default=wait)), 0) / SECOND)
    return attempt()


def _is_retried(status: int, retry: Fields) -> bool:
    return status in retry["retryOn"] if "retryOn" in retry else status >= 500 or status == 429


def _output(reply: Reply, context: ActionContext) -> Fields:
    limit = limit_from(context.runtime.environ, "KDEPS_HTTP_MAX_RESPONSE_BYTES")
    if 0 < limit < len(reply.body):
        raise ResourceError(f"HTTP response exceeds max_response_bytes limit of {limit} bytes")
    body = to_text(reply.body)
    output = {
        "statusCode": reply.status,
        "status": f"{reply.status} {reply.reason}",
        "headers": StringMap(reply.headers),
        "body": body,
    }
    with suppress(ValueError):
        output["data"] = json.decode(body)
    return output
