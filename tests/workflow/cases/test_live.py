"""`--base-url`: the same cases against a running server."""

import time
from contextlib import contextmanager

from support.command import REPOSITORY, TOKEN, cases_of, free_port, run_report, write
from support.servers import stub_server
from support.serving import serving
from support.workflows import manifest

UNSUPPORTED = "- {actionId: out, name: Out, browser: {url: 'about:blank'}}"


@contextmanager
def stand_in():
    """Yields its URL, the requests that it saw, and how many were under way as each one began."""
    seen, crowds, under_way = [], [], []

    def answer(request):
        under_way.append(request)
        crowds.append(len(under_way))
        headers = {name: text for name, text in request.headers.items() if name != "Host"}
        seen.append((request.path, headers, request.body))
        time.sleep(1 if request.path.endswith("slow") else 0.03)
        under_way.remove(request)
        if request.path.endswith(("dies", "slow")):
            return None
        return 302, {"Location": "/moved", "Set-Cookie": ["a=first", "b=second"]}, b""

    with stub_server(answer) as server:
        yield server.url, seen, crowds


def test_the_request_is_sent_as_written_and_the_server_judges(tmp_path):
    tests = """
        - {name: plain, request: {path: /a/../b, query: {q: x y}}, assert: {status: 302, headers: {Set-Cookie: first}}}
        - {name: second value, request: {path: /b, body: [1]}, assert: {headers: {Set-Cookie: second}}}
        - {name: dies, request: {path: /dies}}
        - {name: bad header, request: {path: /b, headers: {X-Note: "a\\nb"}}}
        - {name: slow, timeout: 100ms, request: {path: /slow}}
    """
    write(tmp_path, {"workflow.yaml": manifest(UNSUPPORTED, tests=tests), "netrc": "default login a password b"})
    with stand_in() as (url, seen, _):
        env = {"KDEPS_API_AUTH_TOKEN": TOKEN, "NETRC": str(tmp_path / "netrc")}
        _, report = run_report(tmp_path, "--base-url", f"{url}/shop/", **env)
    assert [case["status"] for case in cases_of(report)] == ["passed", "failed", "error", "error", "failed"]
    assert cases_of(report)[4]["message"] == "timed out after 100ms"
    bearer = {"Authorization": f"Bearer {TOKEN}"}
    assert seen[:2] == [
        ("/shop/a/../b?q=x+y", bearer, b""),
        ("/shop/b", bearer | {"Content-Type": "application/json", "Content-Length": "3"}, b"[1]"),
    ]


def test_suites_take_turns(tmp_path):
    text = manifest(tests="- {name: one, request: {path: /t}}\n" * 5)
    write(tmp_path, {f"{name}/workflow.yaml": text for name in "abc"})
    with stand_in() as (url, _, crowds):
        done, _ = run_report(tmp_path, "--base-url", url, "--jobs", 3, KDEPS_API_AUTH_TOKEN=TOKEN)
    assert (done.returncode, crowds) == (0, [1] * 15)


def test_a_dead_server_is_an_error_whatever_the_settings_allow(tmp_path):
    settings = "version: 1\nworkflows:\n  shop: {allow-unreachable: true, setup: [touch set-up]}\n"
    text = manifest(tests="- {name: one, request: {path: /t}}")
    write(tmp_path, {"shop/workflow.yaml": text, "kdeps-test.yaml": settings})
    address = f"127.0.0.1:{free_port()}"
    _, report = run_report(tmp_path, "--base-url", f"http://{address}", KDEPS_API_AUTH_TOKEN=TOKEN)
    [case] = cases_of(report)
    assert (case["status"], case["message"]) == ("error", f"cannot reach the server at {address}: connection refused")
    assert not list(tmp_path.rglob("set-up"))


def test_localhost_in_a_container_action_is_explained(tmp_path):
    write(tmp_path, {"workflow.yaml": manifest(tests="- {name: one, request: {path: /t}}")})
    env = {"KDEPS_API_AUTH_TOKEN": TOKEN, "GITHUB_WORKSPACE": "/github/workspace"}
    _, report = run_report(tmp_path, "--base-url", f"http://127.0.0.1:{free_port()}", **env)
    assert "localhost is the container" in cases_of(report)[0]["help"]


def test_no_token_is_made_up_for_a_live_server(tmp_path):
    write(tmp_path, {"workflow.yaml": manifest(tests="- {name: one, request: {path: /t}}")})
    _, report = run_report(tmp_path, "--base-url", f"http://127.0.0.1:{free_port()}")
    assert cases_of(report)[0]["message"].startswith("apiServer requires KDEPS_API_AUTH_TOKEN")


def test_a_gap_of_our_own_server_is_no_answer(tmp_path):
    with serving(tmp_path, manifest(UNSUPPORTED, tests="- {name: one, request: {path: /t}}")) as server:
        _, report = run_report(tmp_path, "--base-url", f"http://127.0.0.1:{server.port}", KDEPS_API_AUTH_TOKEN=TOKEN)
    [case] = cases_of(report)
    assert (case["status"], "browser" in case["message"]) == ("error", True)


def test_the_example_passes_in_process_and_live(tmp_path):
    example = REPOSITORY / "examples" / "orders"
    write(tmp_path, {str(path.relative_to(example)): path.read_bytes() for path in example.rglob("*.yaml")})
    in_process, report = run_report(tmp_path, "--strict", "--min-coverage", 100)
    with serving(tmp_path, (example / "workflow.yaml").read_text()) as server:
        live, _ = run_report(tmp_path, "--base-url", f"http://127.0.0.1:{server.port}", KDEPS_API_AUTH_TOKEN=TOKEN)
    assert (in_process.returncode, live.returncode, report["totals"]["passed"]) == (0, 0, 7), in_process.stdout
