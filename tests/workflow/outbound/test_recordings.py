"""Record against a server, then replay without it."""

import base64
import json
import random
import re

import pytest
from support.chats import case, says, suite, verdicts, warnings_of
from support.command import run_report, write
from support.project import line_of
from support.servers import stub_server

from kdeps_test.documents import reader
from kdeps_test.errors import CannotRun
from kdeps_test.results import Case, Location
from kdeps_test.suites import Job
from kdeps_test.workflow.outbound.calls import Call
from kdeps_test.workflow.outbound.recording_file import RecordingFile
from kdeps_test.workflow.outbound.replay import Replay
from kdeps_test.workflow.outbound.varying import Varying
from kdeps_test.workflow.recording import record
from kdeps_test.workflow.start_up import open_runtime

FILE = "kdeps-test.recordings.yaml"
KEY = "sk-live/key+0123456789"
RECORD = ("--recordings", "record")


def model(request):
    return says("Noted: " + json.loads(request.body)["messages"][0]["content"].split()[-1])


def desk(prompt="Be brief.\nSort {{ get('q') }}", words=("tea", "jam")):
    cases = [case(word, {"message": {"content": f"Noted: {word}", "role": "assistant"}}, q=word) for word in words]
    return suite({"chat": {"model": "big", "prompt": prompt}}, cases, env={"KDEPS_DEFAULT_BACKEND": "openai"})


@pytest.fixture
def server():
    with stub_server(model) as running:
        yield running


@pytest.fixture
def recorded(tmp_path, server):
    done, report = run_report(write(tmp_path, desk()), *RECORD, KDEPS_LLM_BASE_URL=server.url, OPENAI_API_KEY=KEY)
    assert (done.returncode, report["suites"][0]["upstreams"]) == (0, ["recorded"]), done.stdout
    server.seen.clear()
    return tmp_path / FILE


def test_the_file_reads_well_and_replays_with_no_key_or_server(tmp_path, recorded, server):
    assert recorded.read_text().partition("\n")[2].partition("  jam:")[0] == (
        "version: 2\n"
        "cases:\n"
        "  tea:\n"
        "    - request:\n"
        "        backend: openai\n"
        "        json:\n"
        "          max_tokens: 4096\n"
        "          messages:\n"
        "            - content: |-\n"
        "                Be brief.\n"
        "                Sort tea\n"
        "              role: user\n"
        "          model: big\n"
        "          stream: false\n"
        "      response:\n"
        "        status: 200\n"
        "        json:\n"
        "          choices:\n"
        "            - message:\n"
        "                role: assistant\n"
        "                content: 'Noted: tea'\n"
    )
    done, report = run_report(tmp_path, "--strict", KDEPS_LLM_BASE_URL=server.url, OPENAI_API_KEY=None)
    assert (done.returncode, report["suites"][0]["upstreams"], server.seen) == (0, ["replayed"], []), done.stdout


def test_a_miss_shows_the_difference_and_never_goes_live(tmp_path, recorded, server):
    write(tmp_path, desk("Be kind.\nSort {{ get('q') }}"))
    _, report = run_report(tmp_path, KDEPS_LLM_BASE_URL=server.url)
    assert verdicts(report)["jam"] == (
        "error",
        f'there is no recording of the chat with "big"; the nearest, {FILE}:{line_of(recorded, "jam:") + 1}, '
        "differs in:\n"
        "messages[0].content\n"
        '  recorded: "Be brief.\\nSort jam"\n'
        '  sent:     "Be kind.\\nSort jam"',
    )
    assert (server.seen, warnings_of(report)) == ([], [])


def test_unused_recordings_warn_only_after_a_whole_run(tmp_path, recorded, server):
    assert warnings_of(run_report(tmp_path, "-k", "tea", KDEPS_LLM_BASE_URL=server.url)[1]) == []
    [finding] = warnings_of(run_report(write(tmp_path, desk(words=["tea"])), KDEPS_LLM_BASE_URL=server.url)[1])
    assert (finding["code"], finding["file"], finding["line"]) == (
        "unused-recording",
        FILE,
        line_of(recorded, "jam:") + 1,
    )


def test_a_failed_run_changes_nothing_and_a_filtered_one_loses_nothing(tmp_path, recorded, server):
    before = recorded.read_text()
    write(tmp_path, desk("Sort {{ get('q') }} now"))
    done, report = run_report(tmp_path, *RECORD, KDEPS_LLM_BASE_URL=server.url)
    assert (done.returncode, [finding["code"] for finding in warnings_of(report)]) == (1, ["not-recorded"])
    assert recorded.read_text() == before
    write(tmp_path, desk("Be kind.\nSort {{ get('q') }}"))
    assert run_report(tmp_path, *RECORD, "-k", "tea", KDEPS_LLM_BASE_URL=server.url)[0].returncode == 0
    assert recorded.read_text() == before.replace("Be brief.", "Be kind.", 1)
    assert sorted(path.name for path in tmp_path.iterdir()) == [FILE, "kdeps-test.yaml", "workflow.yaml"]


def test_a_broken_or_missing_file_is_an_error(tmp_path, server):
    write(tmp_path / "broken", desk() | {FILE: "version: 3\ncases: {}\n"})
    write(tmp_path / "missing", desk(words=["tea"]))
    _, report = run_report(tmp_path, "--recordings", "replay", KDEPS_LLM_BASE_URL=server.url)
    assert list(verdicts(report).values()) == [
        ("error", "version is 3, but must be 1 or 2"),
        ("error", f'there is no recording of the chat with "big": {FILE} is missing or empty'),
    ]


def test_credentials_are_removed_and_replay_needs_none(tmp_path):
    def echo(request):
        body = json.dumps({"sent": request.body.decode(), "as": base64.b64encode(f"x:{KEY}".encode()).decode()})
        return 200, {"Set-Cookie": "session=crumbs", "X-Echo": request.path}, body.encode()

    with stub_server(echo) as server:
        call = {
            "method": "POST",
            "url": server.url.replace("//", "//ann:hunter-two@") + "/a?appid={{ urlencode(env('SHOP')) }}&page=2",
            "headers": {"X-Api-Key": "{{ env('SHOP') }}", "X-Team": "blue"},
            "data": {"note": "Use {{ env('SHOP') }} here", "password": "open sesame"},
        }
        write(tmp_path, suite({"httpClient": call}, [case("posts")]))
        assert run_report(tmp_path, *RECORD, SHOP=KEY)[0].returncode == 0
    text = (tmp_path / FILE).read_text()
    for secret in ("sk-live", "0123456789", "hunter", "crumbs", "sesame", "MDEyMzQ1", "AxMjM0NT", "wMTIzNDU"):
        assert secret not in text
    assert "X-Team: blue" in text
    assert verdicts(run_report(tmp_path)[1]) == {"posts": ("passed", "")}


def exchange_all(folder, mode, calls, emit=lambda event: None):
    job = Job("workflow", folder / "workflow.yaml", folder, folder, recordings=mode)
    replies = []

    def run_cases(_, runtime):
        runtime.outbound.start_case("no")
        replies[:] = [runtime.send(call) for call in calls]
        return [Case("no", Location(""), "passed")]

    if mode == "record":
        record(job, emit, run_cases)
    else:
        with open_runtime(
            job, lambda event: None, replay=Replay(RecordingFile.read(folder / FILE), Varying())
        ) as runtime:
            run_cases(job, runtime)
    return [reply[:4] for reply in replies]


def test_any_body_comes_back_byte_for_byte(tmp_path):
    pieces = [
        "0o7",
        "1.5e3",
        "no",
        "~",
        "<<",
        " ",
        "\t",
        "\n",
        "\r",
        "é",
        "\x85",
        "\u2028",
        "\ufeff",
        "\0",
        "#",
        ": ",
        "*",
    ]
    chance = random.Random(7)
    texts = pieces + ["".join(chance.choices(pieces, k=chance.randint(2, 6))) for _ in range(60)]
    data = [{text: [text] for text in texts}, [10**30, 1e-7, 1e21], [1.0, 1e-7, -0.5], ["\ud800"]]
    bodies = [text.encode() for text in texts] + [b"\xff\0", b"[" * 300 + b"]" * 300, b"[NaN]", b'{"a":1,"a":2}', b""]
    bodies.append(("".join(pieces) + '\U0001f600\\"').encode() * 5000)
    bodies += [json.dumps(value, separators=(",", ":"), ensure_ascii=n > 0).encode() for n, value in enumerate(data)]
    with stub_server(lambda request: (299, {"Content-Type": "a/b"}, request.body)) as server:
        calls = [Call("POST", f"{server.url}/*", {}, body, 20) for body in bodies]
        live = exchange_all(tmp_path, "record", calls)
    assert [reply[3] for reply in live] == bodies
    assert exchange_all(tmp_path, "replay", calls[::-1]) == live[::-1]


def test_a_repeated_request_gets_its_replies_in_order(tmp_path):
    with stub_server(lambda _: [len(server.seen)]) as server:
        call = Call("GET", server.url, {}, None, 20)
        exchange_all(tmp_path, "record", [call] * 2)
    assert [reply[3] for reply in exchange_all(tmp_path, "replay", [call] * 3)] == [b"[1]", b"[2]", b"[2]"]


def test_a_secret_of_several_words_replays(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_PASSPHRASE", "salt & pepper")
    with stub_server(lambda _: [1]) as server:
        call = Call("POST", server.url, {}, b"it is salt & pepper today", 20)
        exchange_all(tmp_path, "record", [call])
    assert "body: it is _REDACTED_ today" in (tmp_path / FILE).read_text()
    assert exchange_all(tmp_path, "replay", [call])[0][3] == b"[1]"


def test_a_changed_request_does_not_replay(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", KEY)
    with stub_server(lambda _: [1]) as server:
        url = f"{server.url}/?key=size&sort_key=created_at&pageToken=second-page"
        headers = {"X-Update": "no", "X-Shop": KEY, "X-Request-Id": "1", "Authorization": KEY}
        get, post = Call("GET", url, headers, None, 20), Call("POST", server.url, {}, b'{"token":"a"}', 20)
        exchange_all(tmp_path, "record", [get, post])
    changes = {
        'X-Dry-Run\n  recorded: absent\n  sent:     "yes"': get._replace(headers=headers | {"X-Dry-Run": "yes"}),
        'X-Update\n  recorded: "no"\n  sent:     "yes"': get._replace(headers=headers | {"X-Update": "yes"}),
        "the body\n  recorded: absent": get._replace(body=b"{}"),
        "?key=name&": get._replace(url=url.replace("size", "name")),
        "&sort_key=updated_at&": get._replace(url=url.replace("created", "updated")),
        "&pageToken=third-page": get._replace(url=url.replace("second", "third")),
        "token\n": post._replace(body=b"{}"),
    }
    for difference, changed in changes.items():
        with pytest.raises(CannotRun, match=re.escape(difference)):
            exchange_all(tmp_path, "replay", [changed])
    other_keys = get._replace(headers=headers | {"X-Request-Id": "2", "X-Shop": "a", "Authorization": "b"})
    assert exchange_all(tmp_path, "replay", [other_keys])[0][3] == b"[1]"


def test_recordings_past_our_limits_are_not_saved(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "MAX_VALUES", 50)
    events = []
    with stub_server(lambda _: (200, {}, "[" + "0," * 50 + "0]")) as server:
        exchange_all(tmp_path, "record", [Call("GET", server.url, {}, None, 20)], events.append)
    assert (events[-1].code, "over the limit of 50 keys" in events[-1].message) == ("not-recorded", True)
    assert not (tmp_path / FILE).exists()
