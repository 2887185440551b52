"""kdeps goes on after a failed call, so a case could pass with its API or model down."""

import pytest
from support.chats import case, suite, verdicts
from support.servers import stub_server
from support.workflows import manifest

API = {"httpClient": {"method": "GET", "url": "{{ env('API') }}/a"}}
IMPATIENT_API = {"httpClient": API["httpClient"] | {"timeout": "300ms"}}
CHAT = {"chat": {"model": "m", "prompt": "Hi"}}
FAILURES = {
    "dropped": (API, lambda request: None, ": EOF"),
    "cut short": (API, lambda request: (200, {"Content-Length": 9}, "cut"), ": unexpected EOF"),
    "silent": (IMPATIENT_API, lambda request: request.rfile.read(1) or None, "context deadline exceeded"),
    "401": (CHAT, lambda request: (401, {}, "Incorrect\nkey"), 'the model "m" answered 401: Incorrect key'),
    "429": (CHAT, lambda request: (429, {}, ""), 'the model "m" answered 429'),
    "no message": (CHAT, lambda request: {"error": {"code": 402}}, "holds no message"),
    "503": (CHAT, lambda request: (503, {}, ""), 'the model "m" answered 503'),
}


def run(project, ask, server, *arguments, **settings):
    files = suite(ask | {"onError": {"action": "continue"}}, [case("asks")], **settings)
    env = {"API": server.url, "KDEPS_LLM_BASE_URL": server.url, "KDEPS_DEFAULT_BACKEND": "openai"}
    return verdicts(project.write(files).run(*arguments, **env)[1])["asks"]


@pytest.mark.parametrize("failure", FAILURES)
def test_a_failure_is_an_error_live_or_recorded_unless_it_is_allowed(project, failure):
    ask, answer, words = FAILURES[failure]
    with stub_server(answer) as server:
        live = run(project, ask, server)
        assert run(project, ask, server, "--recordings", "record", allow_unreachable=True) == ("passed", "")
    replayed = run(project, ask, server, "--recordings", "replay")
    for status, message in (live, replayed):
        assert (status, words in message) == ("error", True), message


@pytest.mark.parametrize(
    ("ask", "stub"),
    [
        (API, {"request": {"url": "*"}, "response": {"error": "EOF"}}),
        (CHAT, {"request": {"model": "*"}, "response": {"status": 429}}),
    ],
)
def test_a_stub_may_ask_for_a_failure(project, ask, stub):
    with stub_server(lambda _: {}) as server:
        assert run(project, ask, server, stubs=[stub]) == ("passed", "")


def test_an_apis_own_error_status_is_an_ordinary_answer(project):
    with stub_server(lambda _: (503, {}, "down")) as server:
        assert run(project, API, server) == ("passed", "")


@pytest.mark.parametrize(
    ("deploy", "tries"),
    [({}, 2), ({"limits": {"timeout": "2s"}}, 1)],
    ids=["no retry is left", "no time is left"],
)
def test_a_refusal_is_an_error_when_there_will_be_no_further_try(project, deploy, tries):
    chat = {"model": {"name": "m", "retries": 1}, "context": {"prompt": "Hi"}}
    resources = [{"actionId": "out", "name": "out", "chat": chat}]
    project.write(manifest(resources, [{"name": "asks", "request": {"path": "/t/a"}}], deploy, v3=True))
    with stub_server(lambda _: (429, {}, "")) as server:
        _, report = project.run(
            KDEPS_LLM_OVERRIDE_URL=server.url, KDEPS_LLM_BASE_URL=server.url, OLLAMA_HOST=server.url
        )
    status, message = verdicts(report)["asks"]
    assert (status, "429" in message) == ("error", True), message
    assert [request.command for request in server.seen].count("POST") == tries
