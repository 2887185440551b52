"""`httpClient`: one request with its credentials, retries and cache. Any status is an ordinary output."""

import base64
import os
import ssl
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import field, replace
from functools import partial
from typing import Annotated, Any

from kdeps_test.errors import ResourceError
from kdeps_test.frozen import frozen
from kdeps_test.golang import json
from kdeps_test.golang.durations import SECOND
from kdeps_test.golang.values import StringMap, to_bytes, to_text
from kdeps_test.results import Location
from kdeps_test.workflow.actions import http_bodies, redirects, urls
from kdeps_test.workflow.actions.context import ActionContext, ShippedComponent
from kdeps_test.workflow.actions.fields import evaluate, evaluate_templates, first_duration, limit_from, prefixed
from kdeps_test.workflow.actions.filesystem import Disk
from kdeps_test.workflow.actions.http_bodies import Body
from kdeps_test.workflow.actions.layouts import Evaluated, Scanned, Template, layout_of
from kdeps_test.workflow.actions.resource_type import ResourceType, require, require_choice
from kdeps_test.workflow.model import METHODS, Action
from kdeps_test.workflow.outbound.calls import (
    USER_AGENT,
    Call,
    NamedConnection,
    Reply,
    Tls,
    TransportError,
    canonical_name,
)
from kdeps_test.workflow.runtime.runtime import Runtime

Fields = dict[str, Any]
DEFAULT_TIMEOUT = 30 * SECOND


@frozen
class TlsOptions:
    insecure_skip_verify: bool = False
    cert_file: Annotated[str, Template("TLS cert file path")] = ""
    key_file: Annotated[str, Template("TLS key file path")] = ""
    ca_file: Annotated[str, Template("TLS CA file path")] = ""  # kdeps reads it and never uses it


@frozen
class Retry:
    max_attempts: int = 1
    backoff: Annotated[str, Template("retry backoff")] = ""
    max_backoff: Annotated[str, Template("retry max backoff")] = ""
    retry_on: Sequence[int] | None = None

    def covers(self, status: int) -> bool:
        if self.retry_on is None:
            return status >= 500 or status == 429
        return status in self.retry_on


@frozen
class Cache:
    ttl: Annotated[str, Template("cache TTL")] = ""
    key: Annotated[str, Template("cache key")] = ""


@frozen
class HttpClient:
    method: str = ""
    timeout: Annotated[str, Template("timeout duration")] = ""
    url: Annotated[str, Template("URL"), Scanned(in_steps=True)] = ""
    tls: TlsOptions | None = None
    retry: Retry | None = None
    cache: Cache | None = None
    headers: Annotated[Mapping[str, str], Template("header {key}")] = field(default_factory=dict)
    data: Annotated[Any, Evaluated("body"), Scanned(in_steps=True)] = None
    connection_name: str = ""
    account_name: str = ""
    follow_redirects: bool | None = None


@frozen
class HttpRequestInputs(HttpClient):
    """The shipped component's."""

    files: Any = None
    fail_on_error: bool = False
    save_to: str = ""


def check(action: Action[HttpClient]) -> None:
    require(action, "url")
    require(action, "method")
    require_choice(action, "method", METHODS, "HTTP method")


def run(action: Action[HttpClient], context: ActionContext) -> Any:
    spec = evaluate_templates(action.spec, context)

    def make_body(content_type: str) -> Body | None:
        if spec.data is None:
            return None
        return http_bodies.encode(_evaluate_data(spec.data, context.guess), content_type)

    return _perform(spec, action.locate("url"), context, make_body, _output)


def run_component(action: Action[HttpRequestInputs], context: ActionContext) -> Any:
    spec = replace(action.spec, method=action.spec.method.upper() or "GET")
    disk = Disk(context.runtime)

    def make_body(content_type: str) -> Body | None:
        data = _evaluate_data(spec.data, context.guess_without_scope)  # kdeps guesses at the texts a second time
        if spec.files:
            return http_bodies.multipart(data, spec.files, disk)
        return None if spec.data is None else http_bodies.encode(data, content_type)

    return _perform(spec, action.locate("url"), context, make_body, partial(_component_output, spec, disk))


def _perform(
    spec: HttpClient,
    location: Location,
    context: ActionContext,
    make_body: Callable[[str], Body | None],
    make_output: Callable[[Reply, str], Fields],
) -> Any:
    """Send a request whose fields are evaluated. With a cached reply, the body is never made."""
    if not spec.url:
        raise ResourceError("URL is required", location)
    runtime, connection = context.runtime, _connection(spec, context)
    credentials = {}
    if connection.get("auth") is not None:
        with prefixed("failed to handle authentication"):
            credentials = _credentials(connection["auth"], context)
    headers = {"User-Agent": USER_AGENT, **spec.headers, **credentials}

    cache_key = _cache_key(spec, headers)
    cached = context.recall(cache_key) if cache_key else None
    if cached is not None:
        return cached

    body = make_body(headers.get("Content-Type", ""))
    if body:
        headers.pop("Content-Type", None)  # ours must come last, to win over one in other letter case
        headers["Content-Type"] = body.content_type
    call = _call(spec, headers, body, connection.get("proxy") or "", location, runtime)
    if name := spec.connection_name or spec.account_name:
        call = call._replace(connection=NamedConnection(str(name), frozenset(map(canonical_name, credentials))))
    try:
        reply = _send(call, spec, runtime)
    except TransportError as error:
        if error.reading:
            raise ResourceError(f"failed to read response: {error.cause}") from error
        return {"error": f"HTTP request failed: {error}"}
    if 0 < call.max_bytes < len(reply.body):
        raise ResourceError(f"HTTP response exceeds max_response_bytes limit of {call.max_bytes} bytes")
    text = to_text(reply.body)
    reply = reply._replace(body=b"")  # or a large one would be held twice while it is parsed
    output = make_output(reply, text)
    if cache_key:
        context.remember(cache_key, output)
    return output


def _evaluate_data(data: Any, guess: Callable[[str], Any]) -> Any:
    """Guess at the texts at any depth of maps. Lists are left alone."""

    def evaluated(value: Any) -> Any:
        if not isinstance(value, dict):
            return guess(value) if isinstance(value, str) else value
        members = {}
        for name, member in value.items():
            with prefixed(f"failed to evaluate data field {name}"):
                members[name] = evaluated(member)
        return members

    with prefixed("failed to evaluate request body"):
        return evaluated(data)


def _connection(spec: HttpClient, context: ActionContext) -> Fields:
    """The named connection, else the named account as one. An unknown name is passed over."""
    config = context.workflow.config
    if spec.connection_name in config.http_connections:
        return config.http_connections[spec.connection_name]
    accounts = (config.data.get("identity") or {}).get("accounts") or {}
    account = accounts.get(spec.account_name)
    return {} if account is None else {"auth": {**account, "type": "basic"}}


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


def _cache_key(spec: HttpClient, headers: dict[str, str]) -> str | None:
    if spec.cache is None:
        return None
    identity = [spec.method or "GET", spec.url]
    if "Authorization" in headers:
        identity.append(headers["Authorization"])
    return f"http_cache_{spec.cache.key or '_'.join(identity)}"


def _call(
    spec: HttpClient, headers: dict[str, str], body: Body | None, proxy: str, location: Location, runtime: Runtime
) -> Call:
    with prefixed("failed to create request"):
        url = urls.normalise(spec.url)
    proxy = proxy or runtime.environ.get("KDEPS_HTTP_PROXY", "")
    with prefixed("failed to create HTTP client: invalid proxy URL"):
        urls.normalise(proxy)
    timeout = first_duration(spec.timeout, runtime.environ.get("KDEPS_HTTP_TIMEOUT"), default=DEFAULT_TIMEOUT)
    return Call(
        spec.method or "GET",
        url,
        {canonical_name(name): value for name, value in headers.items()},
        body.content if body else None,
        max(timeout, 0) / SECOND,
        location,
        max_bytes=limit_from(runtime.environ, "KDEPS_HTTP_MAX_RESPONSE_BYTES"),
        tls=_tls(spec.tls or TlsOptions(), Disk(runtime)),
        proxy="" if spec.tls else proxy,  # in kdeps a `tls` section replaces the transport that has the proxy
    )


def _tls(options: TlsOptions, disk: Disk) -> Tls:
    verify = not options.insecure_skip_verify
    if not (options.cert_file and options.key_file):
        return Tls(verify=verify)
    certificate, key = disk.locate(options.cert_file), disk.locate(options.key_file)
    with prefixed("failed to create HTTP client: failed to load client certificate"):
        disk.read(options.cert_file)
        disk.read(options.key_file)
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_cert_chain(certificate, key, password="")
        except ssl.SSLError as error:
            raise ResourceError("tls: failed to find a matching certificate and private key") from error
    return Tls(verify=verify, cert_file=certificate, key_file=key)


def _send(call: Call, spec: HttpClient, runtime: Runtime) -> Reply:
    """Make the attempts.

    kdeps does not rewind a body, so a retry of one goes out only if Go can resend it on the old connection.
    """
    retry, follows = spec.retry or Retry(), spec.follow_redirects
    if follows is None:
        follows = runtime.environ.get("KDEPS_HTTP_FOLLOW_REDIRECTS", "") in ("", "true")
    body_is_spent = False

    def attempt() -> Reply:
        if call.body and body_is_spent:
            raise TransportError(call, f"http: ContentLength={len(call.body)} with Body length 0")
        return redirects.follow(call, runtime) if follows else runtime.send(call)

    for number in range(1, retry.max_attempts):
        try:
            reply = attempt()
        except TransportError as error:
            if error.reading:
                raise
            body_is_spent = body_is_spent or not error.unreachable
        else:
            if not retry.covers(reply.status):
                return reply
            body_is_spent = bool(reply.body) or not reply.keeps_alive
        wait = number * first_duration(retry.backoff, default=SECOND)
        runtime.wait(max(min(wait, first_duration(retry.max_backoff, default=wait)), 0) / SECOND)
    return attempt()


def _head(reply: Reply) -> Fields:
    return {"statusCode": reply.status, "status": f"{reply.status} {reply.reason}", "headers": StringMap(reply.headers)}


def _output(reply: Reply, text: str) -> Fields:
    output = _head(reply) | {"body": text}
    with suppress(ValueError):
        output["data"] = json.decode(text)
    return output


def _component_output(spec: HttpRequestInputs, disk: Disk, reply: Reply, text: str) -> Fields:
    succeeded = 200 <= reply.status <= 299
    if spec.fail_on_error and not succeeded:
        raise ResourceError(f"HTTP {reply.status} {reply.reason} from {spec.method} {spec.url}: {text}")
    if not (spec.save_to and succeeded):
        return _output(reply, text)
    content = to_bytes(text)
    with prefixed("failed to save the response"):
        disk.make_folders(os.path.dirname(spec.save_to))
        disk.save(spec.save_to, content, "wb", 0o600)
    return _head(reply) | {"savedTo": spec.save_to, "bytes": len(content)}


TYPE = ResourceType(
    layout_of(HttpClient),
    run,
    scope="command",
    check=check,
    component=ShippedComponent("http_request", layout_of(HttpRequestInputs), run_component, required=("url",)),
)
