"""What a scenario keeps from one answer for its later steps: captured values, and cookies."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from email.message import Message
from functools import partial
from http.cookiejar import CookieJar, DefaultCookiePolicy
from io import BytesIO
from typing import Any
from urllib.request import Request
from urllib.response import addinfourl

from kdeps_test.documents.nodes import Node
from kdeps_test.golang.printing import quote
from kdeps_test.results import Location
from kdeps_test.workflow.cases.checks import Check, Mismatch
from kdeps_test.workflow.cases.messages import Answer, HttpRequest
from kdeps_test.workflow.scenarios.assertions import not_found
from kdeps_test.workflow.scenarios.placeholders import Values, as_literal, fill_text
from kdeps_test.workflow.scenarios.selection import JsonPath, NotJson

# Is told each captured value, with the name of the capture and the key or header that held it.
Keep = Callable[[str, str, Any], None]


def build_capture(name: str, node: Node, values: Values, keep: Keep) -> Check:
    """A check that keeps a part of the answer, and fails if it is not there. Raises `InputError`."""
    if header := node.get("header"):
        return partial(_capture_header, name, fill_text(header, values), node.entry_location, keep)
    return partial(_capture_value, name, JsonPath(fill_text(node, values, as_literal)), keep)


def _capture_header(name: str, header: str, location: Location, keep: Keep, answer: Answer) -> Mismatch | None:
    if header.lower() not in answer.headers:
        return Mismatch(f"capture {name}: the answer has no header {quote(header)}", location)
    keep(name, header, answer.headers[header.lower()])
    return None


def _capture_value(name: str, path: JsonPath, keep: Keep, answer: Answer) -> Mismatch | None:
    location, subject = path.text.location, f"capture {name}: jsonPath {quote(path.text)}"
    try:
        found = path.select(answer)
    except NotJson as error:
        return Mismatch(f"capture {name}: {error}", location)
    if not found:
        return replace(not_found(path, location, answer), message=f"{subject}: path not found")
    if len(found) > 1:
        return Mismatch(f"{subject} selects {len(found)} values, and must select one", location)
    keys = [step for step in found[0].steps if isinstance(step, str)]
    keep(name, keys[-1] if keys else "", found[0].value)
    return None


class _AnyDomain(DefaultCookiePolicy):
    """A scenario talks to one server, whatever name that server gives itself."""

    def set_ok_domain(self, *_: object) -> bool:
        return True

    def return_ok_domain(self, *_: object) -> bool:
        return True

    def domain_return_ok(self, domain: str, request: Request) -> bool:
        return True


class Cookies:
    """A browser's jar for one server: paths and expiry count."""

    def __init__(self) -> None:
        self._jar = CookieJar(_AnyDomain(strict_ns_set_path=False))

    def added_to(self, request: HttpRequest) -> HttpRequest:
        """A `Cookie` header that the step wrote itself stands."""
        carrier = _carrier(request)
        self._jar.add_cookie_header(carrier)
        cookie = carrier.get_header("Cookie")
        return replace(request, headers={"Cookie": cookie, **request.headers}) if cookie else request

    def keep(self, request: HttpRequest, answer: Answer) -> None:
        headers = Message()
        for cookie in answer.cookies:
            headers["Set-Cookie"] = cookie
        carrier = _carrier(request)
        response: Any = addinfourl(BytesIO(), headers, carrier.full_url)
        self._jar.extract_cookies(response, carrier)


def _carrier(request: HttpRequest) -> Request:
    """What the jar wants to be shown of a request. It is never sent."""
    return Request(f"https://scenario.invalid{request.target}")
