"""Sends a case to a running server, which is then the judge."""

from __future__ import annotations

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn
from urllib.parse import urlsplit

import requests
from urllib3.exceptions import HTTPError
from urllib3.util import SKIP_HEADER

from kdeps_test.errors import CannotRun
from kdeps_test.golang.values import to_bytes
from kdeps_test.workflow.cases.messages import Answer, HttpRequest
from kdeps_test.workflow.cases.observation import Inside
from kdeps_test.workflow.http.listener import GAP_HEADER
from kdeps_test.workflow.outbound.calls import Tls
from kdeps_test.workflow.outbound.tls import TrustingAdapter
from kdeps_test.workflow.runtime.runtime import Runtime

MAX_BODY_BYTES = 64 * 2**20
_UNASKED_HEADERS = {"User-Agent": SKIP_HEADER, "Accept-Encoding": SKIP_HEADER}


class Live:
    sees_calls = False

    def __init__(self, base_url: str, runtime: Runtime) -> None:
        self._base_url = base_url.rstrip("/")
        self._runtime = runtime
        self._session = requests.Session()
        bundle = runtime.environ.get("REQUESTS_CA_BUNDLE") or runtime.environ.get("CURL_CA_BUNDLE", "")
        self._session.mount("https://", TrustingAdapter(runtime.environ, Tls(ca_file=bundle)))

    @contextmanager
    def turn(self) -> Iterator[None]:
        """One request at a time, across suites too, since kdeps mixes up those that overlap."""
        with (self._runtime.shared / "live.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def forget(self) -> None:
        """A server's memory is out of reach. Its sessions end with the cookies, which the scenario drops."""

    def send(self, request: HttpRequest, inside: Inside) -> Answer:
        try:
            with self._open(request) as response:
                body = response.raw.read(MAX_BODY_BYTES + 1, decode_content=True)
        except ValueError as error:
            raise CannotRun(f"this request cannot be sent over HTTP: {error}") from None
        except (OSError, HTTPError) as error:
            self._give_up(error)
        if len(body) > MAX_BODY_BYTES:
            raise CannotRun(f"the answer is over the limit of {MAX_BODY_BYTES // 2**20} MiB for a body")
        headers = [(name.encode(), value.encode("latin-1")) for name, value in response.raw.headers.iteritems()]
        answer = Answer.of(response.status_code, headers, body)
        if GAP_HEADER in answer.headers:
            raise CannotRun(f"the server is kdeps-test, which cannot run this case: {body.decode(errors='replace')}")
        return answer

    def _open(self, request: HttpRequest) -> requests.Response:
        """Through the adapter alone, since the session would add cookies, credentials from `.netrc` and redirects."""
        headers = {name: to_bytes(value.strip()) for name, value in request.headers.items()}
        prepared = requests.PreparedRequest()
        prepared.method = request.method
        prepared.url = self._base_url + request.target.replace("#", "%23")  # preparing it would resolve `..`
        prepared.prepare_headers(_UNASKED_HEADERS | headers)
        prepared.prepare_body(request.body, None)
        settings = self._session.merge_environment_settings(prepared.url, {}, True, None, None)
        adapter = self._session.get_adapter(prepared.url)
        return adapter.send(prepared, stream=True, proxies=settings["proxies"])

    def _give_up(self, error: BaseException) -> NoReturn:
        """Name the innermost cause, since requests wraps it in several layers."""
        while cause := error.__cause__ or error.__context__:
            error = cause
        reason = error.strerror.lower() if isinstance(error, OSError) and error.strerror else str(error)
        address = urlsplit(self._base_url)
        server = f"the server at {address.netloc.rpartition('@')[2]}"
        advice = "check `base-url`, and that the server is still running"
        self._runtime.unreachable(server, reason, None, address.hostname or "", advice)
        raise CannotRun(f"cannot reach {server}: {reason}", help=advice)  # `allow-unreachable` is for upstreams alone
