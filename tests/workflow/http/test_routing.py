"""Routes, credentials and the headers of every answer. The expected values are those of kdeps v2.15.1."""

import json
import re

import pytest
from support.command import TOKEN
from support.serving import serving
from support.workflows import manifest

SERVER = """
    routes:
      - {path: /orders, methods: [POST, PUT]}
      - {path: /list/, methods: [GET]}
      - {path: /bare}
      - {path: "/users/:id", methods: [GET]}
      - {path: /teams/*/members, methods: [GET]}
      - {path: /teams/*, methods: [DELETE]}
      - {path: "/pets/{id}", methods: [GET]}
      - {path: /img*, methods: [GET]}
      - {path: /docs/*, methods: [GET], public: true}
      - {path: /docs/drafts, methods: [PUT]}
      - {path: /_kdeps-notes, methods: [GET]}
    trustedProxies: [nonsense, 127.0.0.9/8]
    cors: {allowOrigins: ["https://app.example.com"], allowMethods: [get], allowCredentials: true, maxAge: 12h}
"""
ECHO = """
    - actionId: out
      name: Out
      apiResponse:
        response: {path: "{{ request.path }}", ip: "{{ request.IP }}", session: "{{ info('session_id') }}"}
"""
UUID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    root = tmp_path_factory.mktemp("routing")
    with serving(
        root, manifest(ECHO, server=SERVER), KDEPS_MANAGEMENT_TOKEN=" keeper-token ", TZ="Asia/Kolkata"
    ) as started:
        yield started


@pytest.mark.parametrize(
    ("line", "status", "allowed"),
    [
        ("PUT /orders", 200, None),
        ("GET /orders", 405, "POST, PUT"),
        ("POST /orders/", 404, None),
        ("POST /Orders", 404, None),
        ("POST //orders", 404, None),
        ("GET /list", 404, None),
        ("GET /list%2F", 200, None),
        ("GET /bare", 404, None),
        ("GET /users/7", 200, None),
        ("GET /users/", 200, None),
        ("GET /users", 404, None),
        ("GET /users/7/8", 404, None),
        ("GET /teams//members", 200, None),
        ("PUT /teams/red/members", 405, "DELETE, GET"),
        ("DELETE /teams", 200, None),
        ("DELETE /teams/a%0Ab/c", 200, None),
        ("DELETE /teamsters", 404, None),
        ("GET /pets/3", 404, None),
        ("GET /pets/%7Bid%7D", 200, None),
        ("GET /img1", 404, None),
        ("GET /img*", 200, None),
        ("HEAD /health", 405, "GET"),
        ("GET /_kdeps/reload", 405, "POST"),
        ("GET /users/%zz", 400, None),
    ],
)
def test_routes(server, line, status, allowed):
    method, path = line.split()
    reply = server.ask(path, method=method)
    assert (reply.status, reply.headers["Allow"]) == (status, allowed)


def test_plain_answers(server):
    answers = [server.ask(path) for path in ("/nowhere", "/orders", "/_kdeps/status", "/health")]
    assert [(reply.headers["Content-Type"], reply.text, reply.headers["Set-Cookie"]) for reply in answers] == [
        ("text/plain; charset=utf-8", "404 page not found\n", None),
        ("text/plain; charset=utf-8", "Method Not Allowed\n", None),
        ("text/plain; charset=utf-8", "unauthorized\n", None),
        ("application/json", '{"status":"ok","workflow":{"name":"shop","version":"1.0.0"}}\n', None),
    ]


@pytest.mark.parametrize(
    ("path", "authorization", "key", "status"),
    [
        ("/list/", f"Bearer   {TOKEN}", None, 200),
        ("/list/", f"bearer {TOKEN}", None, 401),
        ("/list/", "Basic other", TOKEN, 200),
        ("/list/", "Bearer wrong", TOKEN, 401),
        ("/list/", None, None, 401),
        ("/nowhere", None, None, 401),
        ("/health", "Bearer wrong", None, 200),
        ("/_kdeps-notes", None, None, 200),
        ("/docs/a/b", None, None, 200),
        ("/docs/drafts", "Basic other", None, 200),
        ("/docs/a", None, "wrong", 401),
    ],
)
def test_credentials(server, path, authorization, key, status):
    assert server.ask(path, Authorization=authorization, X_Api_Key=key).status == status


def test_the_error_envelope_and_the_fixed_headers(server):
    reply = server.ask("/list/", Authorization=None, X_Request_Id="a <b>", Cookie="kdeps_session_id=mine")
    stamp = json.loads(reply.text)["meta"]["timestamp"]
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{0,8}[1-9])?\+05:30", stamp)
    assert reply.text == (
        '{"success":false,"error":{"code":"UNAUTHORIZED","message":"authentication required"},'
        f'"meta":{{"requestID":"a \\u003cb\\u003e","timestamp":"{stamp}","path":"/list/","method":"GET"}}}}\n'
    )
    assert {name: value for name, value in reply.headers.items() if name not in ("date", "content-length")} == {
        "x-content-type-options": "nosniff",
        "x-frame-options": "DENY",
        "referrer-policy": "strict-origin-when-cross-origin",
        "permissions-policy": "camera=(), microphone=(), geolocation=()",
        "content-security-policy": "default-src 'none'; frame-ancestors 'none'; base-uri 'none'",
        "x-request-id": "a <b>",
        "access-control-allow-methods": "get",
        "access-control-allow-headers": "Content-Type, Authorization, Accept, X-Requested-With, X-Session-Id",
        "access-control-allow-credentials": "true",
        "content-type": "application/json",
        "set-cookie": "kdeps_session_id=mine; Path=/; Max-Age=3600; HttpOnly; SameSite=Lax",
    }


@pytest.mark.parametrize(("origin", "echoed"), [("https://app.example.com", True), ("https://example.com", False)])
def test_a_preflight_needs_no_route_and_no_credential(server, origin, echoed):
    reply = server.ask("/nowhere", method="OPTIONS", Authorization=None, Origin=origin)
    assert (reply.status, reply.text, reply.headers["Content-Type"]) == (200, "", None)
    wanted = (origin, "Origin") if echoed else (None, None)
    assert (reply.headers["Access-Control-Allow-Origin"], reply.headers["Vary"]) == wanted


@pytest.mark.parametrize(
    ("cookie", "session"),
    [
        ('theme=dark; kdeps_session_id="quoted"', "quoted"),
        ("kdeps_session_id=a; kdeps_session_id=b", "a"),
        ("kdeps_session_id=a\\b; kdeps_session_id=c", "c"),
        ("kdeps_session_id=; kdeps_session_id=b", UUID),
        ("KDEPS_SESSION_ID=a", UUID),
    ],
)
def test_the_session_id(server, cookie, session):
    assert re.fullmatch(session, server.ask("/list/", Cookie=cookie).data["session"])


@pytest.mark.parametrize(
    ("forwarded", "real", "client"),
    [
        ("203.0.113.5, 203.0.113.6", "203.0.113.7", "203.0.113.5"),
        ("unknown", "203.0.113.7", "203.0.113.7"),
        ("2001:DB8:0::1", None, "2001:db8::1"),
        ("::ffff:203.0.113.5", None, "203.0.113.5"),
        ("203.0.113.5:80", "203.0.113.05", "127.0.0.1"),
    ],
)
def test_the_client_behind_a_trusted_proxy(server, forwarded, real, client):
    reply = server.ask("/list/", X_Forwarded_For=forwarded, X_Real_IP=real, X_Forwarded_Proto="https")
    assert reply.data["ip"] == client
    assert reply.headers["Set-Cookie"].endswith("HttpOnly; Secure; SameSite=Lax")


def test_the_management_api(server):
    status = server.ask("/_kdeps/status", Authorization="Bearer keeper-token")
    assert status.text == (
        '{"status":"ok","workflow":{"description":"","name":"shop","resources":1,"targetActionId":"out",'
        '"version":"1.0.0"}}\n'
    )
    reload = server.ask("/_kdeps/reload", method="POST", Authorization="Bearer keeper-token")
    assert reload.status == 501
    assert reload.error["message"] == "kdeps-test does not implement POST /_kdeps/reload of the management API"
