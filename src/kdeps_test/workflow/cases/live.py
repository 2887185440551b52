"""Sends a case to a running server, which is then the judge."""

from __future__ import annotations

import string
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn
from urllib.parse import quote, urlsplit

import requests
from urllib3.exceptions import HTTPError
from urllib3.util import SKIP_HEADER

from kdeps_test.errors import CannotRun
from kdeps_test.golang.values import to_bytes
from kdeps_test.system import daemons
from kdeps_test.workflow.cases.messages import Answer, HttpRequest
from kdeps_test.workflow.cases.observation import Inside
from kdeps_test.workflow.http.listener import GAP_HEADER
from kdeps_test.workflow.outbound.calls import Tls
from kdeps_test.workflow.outbound.tls import TrustingAdapter
from kdeps_test.workflow.runtime.runtime import Runtime

MAX_BODY_BYTES = 64 * 2**20
_UNASKED_HEADERS = {"User-Agent": SKIP_HEADER, "Accept-Encoding": SKIP_HEADER}


class ConnectionFailed(Exception):
    """No answer came. The text is the innermost cause, which requests wraps in several layers."""

    def __init__(self, error: BaseException) -> None:
        while cause := error.__cause__ or error.__context__:
            error = cause
        super().__init__(error.strerror.lower() if isinstance(error, OSError) and error.strerror else str(error))


class _VerbatimAdapter(TrustingAdapter):
    """Sends `target` as it is. For one stray `%`, urllib3 would escape them all, and so change the request."""

    target = ""

    def get_connection_with_tls_context(self, *arguments: Any, **options: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*arguments, **options)
        adapter = self

        class Connection(type(pool).ConnectionCls):  # type: ignore[misc]
            def putrequest(self, method: str, url: str, *more: Any, **switches: Any) -> None:
                is_for_a_proxy = not url.startswith("/")
                super().putrequest(method, url if is_for_a_proxy else adapter.target, *more, **switches)

        pool.ConnectionCls = Connection
        return pool


class Wire:
    """Sends requests to one server as they are written. `is_direct` passes the user's proxy by."""

    def __init__(self, base_url: str, runtime: Runtime, tls: Tls, *, is_direct: bool = False) -> None:
        self._base_url = base_url.rstrip("/")
        self._session = requests.Session()
        self._session.trust_env = not is_direct
        self._adapter = _VerbatimAdapter(runtime.environ, tls)

    def send(self, request: HttpRequest) -> Answer:
        """Raises `ConnectionFailed` or `CannotRun`."""
        try:
            with self._open(request) as response:
                body = response.raw.read(MAX_BODY_BYTES + 1, decode_content=True)
        except ValueError as error:
            raise CannotRun(f"this request cannot be sent over HTTP: {error}") from None
        except (OSError, HTTPError) as error:
            raise ConnectionFailed(error) from None
        if len(body) > MAX_BODY_BYTES:
            raise CannotRun(
                f"the answer is over the limit of {MAX_BODY_BYTES // 2**20} MiB for a body",
                help="ask the server for less",
            )
        headers = [(name.encode(), value.encode("latin-1")) for name, value in response.raw.headers.iteritems()]
        return Answer.of(response.status_code, headers, body)

    def _open(self, request: HttpRequest) -> requests.Response:
        """Through the adapter alone, since the session would add cookies, credentials from `.netrc` and redirects."""
        headers = {name: to_bytes(value.strip()) for name, value in request.headers.items()}
        prepared = requests.PreparedRequest()
        prepared.method = request.method
        prepared.url = self._base_url + request.target.replace("#", "%23")  # preparing it would resolve `..`
        prepared.prepare_headers(_UNASKED_HEADERS | headers)
        prepared.prepare_body(request.body, None)
        settings = self._session.merge_environment_settings(prepared.url, {}, True, None, None)
        target = urlsplit(self._base_url).path + request.target
        self._adapter.target = quote(to_bytes(target), safe=string.punctuation.replace("#", ""))
        return self._adapter.send(prepared, stream=True, proxies=settings["proxies"])


class Live:
    sees_calls = False

    def __init__(self, base_url: str, runtime: Runtime) -> None:
        self._base_url = base_url
        self._runtime = runtime
        bundle = runtime.environ.get("REQUESTS_CA_BUNDLE") or runtime.environ.get("CURL_CA_BUNDLE", "")
        self._wire = Wire(base_url, runtime, Tls(ca_file=bundle))

    @contextmanager
    def turn(self) -> Iterator[None]:
        """One request at a time, across suites too, since kdeps mixes up those that overlap."""
        with daemons.exclusive(self._runtime.shared / "live.lock"):
            yield

    def forget(self) -> None:
        """A server's memory is out of reach. Its sessions end with the cookies, which the scenario drops."""

    def send(self, request: HttpRequest, inside: Inside) -> Answer:
        try:
            answer = self._wire.send(request)
        except ConnectionFailed as failure:
            self._give_up(str(failure))
        if GAP_HEADER in answer.headers:
            words = answer.body.decode(errors="replace")
            raise CannotRun(f"the server is kdeps-test, which cannot run this case: {words}")
        return answer

    def _give_up(self, reason: str) -> NoReturn:
        address = urlsplit(self._base_url)
        server = f"the server at {address.netloc.rpartition('@')[2]}"
        advice = "check `base-url`, and that the server is still running"
        self._runtime.unreachable(server, reason, None, address.hostname or "", advice)
        raise CannotRun(f"cannot reach {server}: {reason}", help=advice)  # `allow-unreachable` is for upstreams alone
