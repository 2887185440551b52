"""Stubs in the settings, and the rule for an upstream that cannot be reached."""

import socket

import pytest
from support.chats import case, in_own_network, suite, verdicts, warnings_of
from support.command import cases_of, findings_of, run_report, write
from support.project import line_of
from support.projects import under
from support.servers import refusing_address, stub_server

CHAT = {"chat": {"model": "small", "prompt": "Sort {{ get('q') }}"}}


def said(text):
    return {"message": {"content": text, "role": "assistant"}}


@pytest.fixture
def address():
    with refusing_address() as refusing:
        yield refusing


def test_one_line_answers_in_every_protocol_and_starts_nothing(tmp_path):
    outputs = {
        ("file", "v2.15"): said("Paris"),
        ("anthropic", "v2.15"): said("Paris"),
        ("ollama", "v2.15"): said("Paris") | {"model": "small", "done": True, "done_reason": "stop"},
        ("ollama", "v2"): said("Paris") | {"model": "small", "done": True},
        ("anthropic", "v2"): said("Paris") | {"model": "small", "done": True},
    }
    for (backend, edition), output in outputs.items():
        env = {"KDEPS_DEFAULT_BACKEND": backend, "KDEPS_CHAT_STREAMING": "true"}
        files = suite(CHAT, [case("asks", output)], edition=edition, env=env, stubs=[{"reply": "Paris"}])
        write(tmp_path / f"{backend}-{edition}", files)
    by_url = {"request": {"url": "*/api/chat"}, "response": {"json": said("Paris")}}
    env = {"KDEPS_DEFAULT_BACKEND": "ollama"}
    write(tmp_path / "by-url", suite(CHAT, [case("asks", said("Paris"))], env=env, stubs=[by_url]))
    done, report = in_own_network(tmp_path, "run")
    assert (report["exitCode"], report["totals"]["passed"]) == (0, 6), done.stdout
    assert [one["upstreams"] for one in report["suites"]] == [["stubbed"]] * 6
    assert "Starting" not in done.stdout + done.stderr


def test_demands_fail_the_case_at_the_stubs_line(tmp_path):
    by_case = {
        "met": [{"reply": "a", "expect": {"prompt": "Sort tea", "fields": {"model": "small"}}, "times": 1}],
        "phrase": [{"reply": "a", "expect": {"prompt": "coffee"}}],
        "count": [{"reply": "a", "times": 2}],
        "forbidden": [{"reply": "a", "times": 0}, {"reply": "b", "times": 0}],
        "unused": [{"reply": "a", "request": {"model": "large"}}],
    }
    cases = [case(name, q="tea") for name in by_case]
    entries = {name: {"stubs": stubs} for name, stubs in by_case.items()}
    write(tmp_path, suite(CHAT, cases, stubs=[{"reply": "any"}], by_case=entries))
    _, report = run_report(tmp_path)
    assert verdicts(report) == {
        "met": ("passed", ""),
        "phrase": ("failed", 'stub: the prompt lacks "coffee": it is "Sort tea"'),
        "count": ("failed", "stub: expected 2 requests, got 1"),
        "forbidden": ("failed", "stub: expected 0 requests, got 1"),
        "unused": ("failed", "stub: no request matched it"),
    }
    count, unused = cases_of(report)[2], cases_of(report)[4]
    assert (count["file"], count["line"]) == ("kdeps-test.yaml", line_of(tmp_path / "kdeps-test.yaml", "times: 2"))
    assert unused["cause"]["message"] == 'in the nearest request, the model is "small", not "large"'


def test_a_stub_plays_an_apis_failures(tmp_path, address):
    url = f"http://{address}/stock"
    ask = {
        "httpClient": {"method": "GET", "url": url, "timeout": "50ms", "retry": {"maxAttempts": 2, "backoff": "1ms"}}
    }
    failed = f'HTTP request failed: Get "{url}": '
    plays = {
        "recovers": (
            [{"status": 503}, {"json": {"n": 1}}],
            {
                "body": '{"n":1}',
                "data": {"n": 1},
                "headers": {"Content-Type": "application/json"},
                "status": "200 OK",
                "statusCode": 200,
            },
        ),
        "refused": ([{"refused": True}] * 2, {"error": f"{failed}dial tcp {address}: connect: connection refused"}),
        "slow": (
            [{"delay": "1h"}] * 2,
            {"error": f"{failed}context deadline exceeded (Client.Timeout exceeded while awaiting headers)"},
        ),
    }
    by_case = {
        name: {"stubs": [{"request": {"url": "*/stock"}, "response": response, "times": 1} for response in responses]}
        for name, (responses, _) in plays.items()
    }
    write(tmp_path, suite(ask, [case(name, output) for name, (_, output) in plays.items()], by_case=by_case))
    done, report = run_report(tmp_path)
    assert (done.returncode, report["totals"]["passed"]) == (0, 3), done.stdout


def test_a_stub_can_call_a_tool(tmp_path):
    ask = {"chat": {"model": "small", "prompt": "Price?", "tools": [{"name": "price", "script": "tool"}]}}
    tool = {"actionId": "tool", "name": "tool", "exec": {"command": "echo {{ get('size') }} costs 4"}}
    stubs = [
        {"call": {"tool": "price", "arguments": {"size": "large"}}, "times": 1},
        {"reply": "Four", "expect": {"prompt": "large costs 4"}},
    ]
    write(tmp_path, suite(ask, [case("asks", said("Four"))], [tool], stubs=stubs))
    assert verdicts(run_report(tmp_path)[1]) == {"asks": ("passed", "")}


def test_settings_that_match_nothing_are_red(tmp_path):
    spare = {"request": {"url": "*/typo"}, "response": {"status": 200}}
    faults = {
        "case": {"by_case": {"aks": {"stubs": [{"reply": "a"}]}}, "stubs": [{"reply": "a"}]},
        "spare": {"stubs": [{"reply": "a"}, spare]},
        "vague": {"stubs": [{"response": {"status": 500}}]},
        "two": {"stubs": [{"reply": "a", "response": {"refused": True}}]},
    }
    for name, settings in faults.items():
        write(tmp_path, under(name, suite(CHAT, [case("asks")], **settings)))
    done, report = run_report(tmp_path)
    assert done.returncode == 1
    assert [one["message"] for one in cases_of(report) if one["status"] != "passed"] == [
        'the workflow has no case "aks"',
        "`refused` and `reply` exclude each other",
        "this stub does not say which requests it answers",
    ]
    assert [(one["code"], one["file"]) for one in findings_of(report) if one["level"] == "error"] == [
        ("unused-stub", "spare/kdeps-test.yaml")
    ]


def test_an_unreachable_upstream_is_an_error_unless_allowed(tmp_path, address):
    env = {"KDEPS_LLM_BASE_URL": f"http://{address}"}
    cause = f"dial tcp {address}: connect: connection refused"
    swallowed = {"onError": {"action": "continue"}}
    output = {"error": f'request failed: Post "http://{address}/v1/chat/completions": {cause}'}
    write(tmp_path / "a", suite(CHAT | swallowed, [case("model")], env=env))
    write(tmp_path / "b", suite({"httpClient": {"method": "GET", "url": f"http://{address}"}}, [case("api")]))
    write(tmp_path / "c", suite(CHAT, [case("allowed", output)], env=env, allow_unreachable=True))
    write(tmp_path / "d", suite(CHAT, [case("action")], env=env | {"GITHUB_WORKSPACE": "/github/workspace"}))
    done, report = run_report(tmp_path)
    no_model = ("error", f'cannot reach the model "small" at {address}: {cause}')
    assert verdicts(report) == {
        "model": no_model,
        "api": ("error", f"cannot reach {address}: {cause}"),
        "allowed": ("passed", ""),
        "action": no_model,
    }
    assert done.stdout.count("localhost is the container itself") == 1


def test_an_upstream_without_an_address_or_a_model_that_dies_is_no_pass(tmp_path):
    with stub_server(lambda _: None) as dying:
        write(tmp_path / "a", suite({"httpClient": {"method": "GET", "url": "{{ env('UNSET') }}/a"}}, [case("api")]))
        write(tmp_path / "b", suite(CHAT, [case("no scheme")], env={"KDEPS_LLM_BASE_URL": "models:80"}))
        write(tmp_path / "c", suite(CHAT, [case("dies")], env={"KDEPS_LLM_BASE_URL": dying.url}))
        _, report = run_report(tmp_path)
    assert verdicts(report) == {
        "api": ("error", 'cannot reach "/a": unsupported protocol scheme ""'),
        "no scheme": ("error", 'cannot reach "models:80/v1/chat/completions": unsupported protocol scheme "models"'),
        "dies": ("error", f'cannot reach the model "small" at 127.0.0.1:{dying.server_port}: EOF'),
    }


def test_a_model_that_never_answers_is_an_error(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        env = {"KDEPS_LLM_BASE_URL": f"http://127.0.0.1:{silent.getsockname()[1]}", "KDEPS_CHAT_TIMEOUT": "500ms"}
        _, report = run_report(write(tmp_path, suite(CHAT, [case("waits")], env=env)))
    status, message = verdicts(report)["waits"]
    assert (status, message.endswith("context deadline exceeded")) == ("error", True)


def test_a_steps_chat_runs_tools_only_once_a_chat_resource_has_run(tmp_path):
    step = {"chat": {"model": "step", "prompt": "Price?", "tools": [{"name": "price", "script": "tool"}]}}
    tool = {"actionId": "tool", "name": "tool", "exec": {"command": "true"}}
    asks = {"call": {"tool": "price"}, "request": {"model": "step"}, "times": 1}
    follow_up = {"reply": "Four", "request": {"model": "step"}, "times": 1}
    by_case = {"first": {"stubs": [asks]}, "second": {"stubs": [asks, follow_up]}}
    cases = [case(name) for name in by_case]
    write(tmp_path, suite(CHAT | {"before": [step]}, cases, [tool], stubs=[{"reply": "a"}], by_case=by_case))
    _, report = run_report(tmp_path)
    assert verdicts(report) == dict.fromkeys(by_case, ("passed", ""))
    assert [finding["code"] for finding in warnings_of(report)] == ["tool-not-run"]
