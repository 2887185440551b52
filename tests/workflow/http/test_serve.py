"""`workflow serve` as a process: overlapping requests, its limits, what it says, and how it starts and stops."""

import socket
from concurrent.futures import ThreadPoolExecutor

from support.command import TOKEN, kdeps_test, write
from support.project import line_of
from support.serving import is_alive, serving, wait_for
from support.workflows import EVERY_PATH, manifest


def test_overlapping_requests_each_get_their_own_data(tmp_path):
    """No request can end before all 200 have begun."""
    resources = """
        - actionId: early
          name: Early
          validations: {routes: [/t]}
          before: ["set('begun' + get('n'), true)"]
          apiResponse: {response: {n: "{{ get('n') }}"}}
        - actionId: wait
          name: Wait
          requires: [early]
          validations: {routes: [/t]}
          loop: {while: "get('released') == nil", every: 1s}
          apiResponse: {response: 1}
        - actionId: release
          name: Release
          validations:
            routes: [/t/release]
            check: ["all(0..199, get('begun' + string(#)) != nil)"]
            error: {code: 425}
          before: ["set('released', true)"]
        - actionId: out
          name: Out
          requires: [wait, release]
          apiResponse: {response: ["{{ get('early')?.data.n }}", "{{ get('n') }}"]}
    """
    with serving(tmp_path, manifest(resources)) as server, ThreadPoolExecutor(200) as pool:
        replies = pool.map(lambda number: server.ask(f"/t?n={number}"), range(200))
        wait_for(lambda: server.ask("/t/release").status == 200)
        answers = [reply.data for reply in replies]
    assert answers == [[str(number)] * 2 for number in range(200)]


def test_a_busy_server_refuses_more_and_stops_with_its_children(tmp_path):
    resources = """
        - actionId: out
          name: Out
          exec: {command: "trap '' TERM; echo $$ > starting; mv starting pid; exec sleep 300"}
    """
    text = manifest(resources, server=f"{EVERY_PATH}\nmaxConcurrent: 1")
    with serving(tmp_path, text) as server, ThreadPoolExecutor(1) as pool:
        interrupted = pool.submit(server.ask)
        wait_for((tmp_path / "pid").exists)
        assert server.ask().error == {"code": "SERVICE_UNAVAILABLE", "message": "server is at capacity - retry shortly"}
        code, said = server.stop()
    assert (code, "Traceback" in said, interrupted.result().status) == (0, False, 501)
    assert not is_alive(tmp_path / "pid")


def test_each_client_has_a_bucket_that_refused_credentials_leave_alone(tmp_path):
    settings = f"{EVERY_PATH}\ntrustedProxies: [127.0.0.1]\nrateLimit: {{requestsPerMinute: 1, burst: 3}}"
    with serving(tmp_path, manifest(server=settings)) as server:
        replies = [
            server.ask("/health"),
            server.ask(Authorization=None),
            server.ask(method="OPTIONS"),
            server.ask("/other"),
            server.ask("/_kdeps/status"),
            server.ask(),
            server.ask(X_Forwarded_For="203.0.113.5"),
        ]
    assert [reply.status for reply in replies] == [200, 401, 200, 404, 503, 429, 200]
    assert replies[4].text == "management API disabled: set KDEPS_MANAGEMENT_TOKEN to enable\n"
    assert (replies[5].headers["Retry-After"], replies[5].error["code"]) == ("60", "RATE_LIMITED")


def test_it_tells_the_cause_of_a_500_and_names_a_gap(tmp_path):
    resources = """
        - actionId: page
          name: Page
          validations: {routes: [/t/page]}
          onError: {action: continue}
          browser: {url: "about:blank"}
        - actionId: out
          name: Out
          requires: [page]
          apiResponse:
            response: "{{ 1 + 'one' }}"
    """
    with serving(tmp_path, manifest(resources)) as server:
        broken, gap = server.ask(), server.ask("/t/page")
        _, said = server.stop()
    assert (broken.status, broken.error) == (500, {"code": "INTERNAL_ERROR", "message": "Internal server error"})
    assert (gap.status, "browser" in gap.error["message"]) == (501, True)
    assert f"GET /t answered 500: workflow.yaml:{line_of(manifest(resources), '1 + ')}: " in said
    assert f"GET /t/page answered 501: workflow.yaml:{line_of(manifest(resources), 'browser')}: " in said


def test_a_wrong_content_length_of_the_workflow_is_no_ordinary_answer(tmp_path):
    headers = """{Content-Type: text/plain, Content-Length: "{{ get('n') }}"}"""
    response = f"{{success: true, data: hello, _meta: {{headers: {headers} }} }}"
    resource = f"- {{actionId: out, name: Out, apiResponse: {{response: {response} }} }}"
    with serving(tmp_path, manifest(resource)) as server:
        right, wrong = server.ask("/t?n=5"), server.ask("/t?n=3")
    assert (right.text, wrong.status) == ("hello", 501)
    assert "Content-Length is not 5" in wrong.error["message"]


def test_it_cannot_start_without_a_token_or_on_a_taken_port(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        write(tmp_path, {"workflow.yaml": manifest(server=f"{EVERY_PATH}\nportNum: {port}")})
        without_token = kdeps_test(tmp_path, "workflow", "serve", ".", KDEPS_API_AUTH_TOKEN=" ")
        without_port = kdeps_test(tmp_path, "workflow", "serve", ".", KDEPS_API_AUTH_TOKEN=TOKEN)
    assert (without_token.returncode, without_port.returncode) == (1, 1)
    assert "apiServer requires KDEPS_API_AUTH_TOKEN" in without_token.stderr
    assert f"cannot listen on 127.0.0.1:{port}: address already in use" in without_port.stderr
