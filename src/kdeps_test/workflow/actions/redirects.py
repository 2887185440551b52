"""Following redirects as Go's client does, one exchange at a time."""

from __future__ import annotations

from urllib.parse import urljoin, urlsplit

from kdeps_test.errors import ResourceError
from kdeps_test.golang.printing import quote
from kdeps_test.workflow.actions import urls
from kdeps_test.workflow.outbound.calls import Call, Reply, TransportError
from kdeps_test.workflow.runtime.runtime import Runtime

MAX_REDIRECTS = 10
_BECOME_GET = (301, 302, 303)
_REPEAT = (307, 308)
_BODY_HEADERS = {"Content-Encoding", "Content-Language", "Content-Location", "Content-Type"}
_CREDENTIALS = {"Authorization", "Cookie", "Cookie2", "Proxy-Authenticate", "Proxy-Authorization", "Www-Authenticate"}
_MOMENT = 1e-9  # a timeout that has run out, since 0 would mean none


def follow(first: Call, runtime: Runtime) -> Reply:
    """The last reply. The call's header names are canonical, and its timeout is for all the exchanges together."""
    call, started = first, runtime.clock.monotonic()
    for _ in range(MAX_REDIRECTS):
        reply = runtime.send(call)
        target = reply.headers.get("Location")
        if reply.status not in (*_BECOME_GET, *_REPEAT) or not target:
            return reply
        call = _redirected(first, call, reply.status, target)
        if first.timeout > 0:
            call = call._replace(timeout=max(started + first.timeout - runtime.clock.monotonic(), _MOMENT))
    raise TransportError(first._replace(url=target or ""), f"stopped after {MAX_REDIRECTS} redirects")


def _redirected(first: Call, last: Call, status: int, target: str) -> Call:
    try:
        url = urljoin(last.url, urls.normalise(target))
    except (ResourceError, ValueError) as error:
        raise TransportError(last, f"failed to parse Location header {quote(target)}: {error}") from error
    origin, source, destination = urlsplit(first.url), urlsplit(last.url), urlsplit(url)
    dropped = {"Referer"} - first.headers.keys()
    if not f".{destination.hostname}".endswith(f".{origin.hostname}"):
        dropped |= _CREDENTIALS
    if status in _BECOME_GET:
        dropped |= _BODY_HEADERS
        last = last._replace(method="GET", body=None)
    headers = {name: value for name, value in last.headers.items() if name not in dropped}
    if (source.scheme, destination.scheme) != ("https", "http"):
        headers.setdefault("Referer", source._replace(netloc=source.netloc.rpartition("@")[2]).geturl())
    return last._replace(url=url, headers=headers)
