"""What is saved replays, a replay notices a broken request, and recording again changes little."""

import base64
import gzip
import itertools
import json

import pytest
import yaml
from support.chats import case, says, suite, verdicts, warnings_of
from support.servers import stub_server

FILE = "kdeps-test.recordings.yaml"
RECORD = ("--recordings", "record")
KEY = "k7Qw-93Lmzp40"
SESSION = "s8Hd-27Vbnq55"
PLAIN = {"chat": {"model": "m", "prompt": "Sort {{ get('q') }}"}}


class Desk:
    """A project, and one server that is both its API and its model."""

    def __init__(self, project):
        self.project = project
        self.numbers = itertools.count(10)
        self.stock = 4
        self.url = ""

    def answer(self, request):
        number = next(self.numbers)
        if not request.path.endswith("/completions"):
            headers = {"Date": f"Mon, 01 Jan 2024 00:00:{number} GMT"}
            return 200, headers, json.dumps({"left": self.stock, "access_token": SESSION}, separators=(",", ":"))
        sent = json.loads(request.body)
        if "tools" in sent and sent["messages"][-1]["role"] != "tool":
            return says(None, tool_calls=[{"id": "c1", "function": {"name": "stock", "arguments": "{}"}}])
        return says(f"Wording {number}") | {"id": f"chat-{number}"}

    def run(self, ask, *arguments, cases=None, others=(), variables=None, **settings):
        self.project.write(suite(ask, cases or [case("asks")], others, **settings))
        env = {"API": self.url, "KDEPS_LLM_BASE_URL": self.url, "KDEPS_DEFAULT_BACKEND": "openai"}
        done, self.report = self.project.run(*arguments, **env, **(variables or {}))
        self.output = done.stdout
        return done.returncode

    @property
    def text(self):
        return self.project.read(FILE)


@pytest.fixture
def desk(project):
    desk = Desk(project)
    with stub_server(desk.answer) as server:
        desk.url = server.url
        yield desk


def call(path="/a", **fields):
    return {"httpClient": {"method": "POST" if "data" in fields else "GET", "url": "{{ env('API') }}" + path, **fields}}


@pytest.mark.parametrize(
    ("ask", "vary"),
    [
        (call("/a?year={{ now().Year() }}&b=1"), {"query": "year"}),
        (call(headers={"X-Sent": "{{ info('timestamp') }}"}), {"header": "x-sent"}),
        (call(data={"meta": {"at": "{{ info('timestamp') }}"}}), {"json": "$.meta.at"}),
        (call(data={"folder": "{{ env('KDEPS_TEST_SCRATCH') }}"}), {"json": "$..folder"}),
        ({"chat": {"model": "m", "prompt": "It is {{ info('timestamp') }} now"}}, {"text": r"\d{4}-\S+"}),
    ],
)
def test_a_request_that_changes_is_refused_until_the_settings_name_the_part(desk, ask, vary):
    assert desk.run(call("/old"), *RECORD) == 0
    before = desk.text
    assert desk.run(ask, *RECORD) == 1
    [finding] = warnings_of(desk.report)
    assert (finding["code"], "recorded: " in finding["message"], "`vary`" in finding["help"]) == (
        "not-recorded",
        True,
        True,
    )
    assert desk.text == before
    assert desk.run(ask, *RECORD, vary=[vary]) == 0, desk.output
    assert desk.run(ask, "--strict", vary=[vary]) == 0, desk.output


@pytest.mark.parametrize("vary", [{"json": "meta["}, {"text": "("}, {"text": "a*"}])
def test_a_part_that_cannot_be_read_is_an_error_at_its_line(desk, vary):
    assert desk.run(call(), *RECORD, vary=[vary]) != 0
    [failed] = desk.report["suites"][0]["cases"]
    assert (failed["file"], failed["line"]) == ("kdeps-test.yaml", desk.project.marked_line("kdeps-test.yaml", "- "))


def test_a_case_that_needs_a_removed_value_is_refused(desk):
    check = {"check": ["len(output('login').data.access_token) == 13"], "error": {"code": 400, "message": "short"}}
    login = {"actionId": "login", "name": "login", **call()}
    assert desk.run({"requires": ["login"], "validations": check, **call("/b")}, *RECORD, others=[login]) == 1
    assert "did not replay from them: expected status 200, got 400" in warnings_of(desk.report)[0]["message"]
    assert not (desk.project.root / FILE).exists()


def test_a_chat_whose_tool_calls_an_api_replays_and_records_again_unchanged(desk):
    ask = {"chat": {"model": "m", "prompt": "How many?", "tools": [{"name": "stock", "script": "stock"}]}}
    tool = [{"actionId": "stock", "name": "stock", **call()}]
    assert desk.run(ask, *RECORD, others=tool) == 0, desk.output
    before = desk.text
    assert len(yaml.safe_load(before)["cases"]["asks"]) == 3
    assert SESSION not in before
    assert desk.run(ask, "--strict", others=tool) == 0, desk.output
    assert (desk.run(ask, *RECORD, others=tool), desk.text) == (0, before)


def test_the_engines_own_system_message_is_no_part_of_a_recording(desk):
    ask = {"chat": {"model": "m", "prompt": "Sort", "jsonResponse": True, "jsonResponseKeys": ["label"]}}
    assert desk.run(ask, *RECORD) == 0, desk.output
    [entry] = yaml.safe_load(desk.text)["cases"]["asks"]
    assert entry["request"]["json"]["messages"] == [{"content": "Sort", "role": "user"}]
    assert desk.run(ask, "--strict") == 0, desk.output


@pytest.mark.parametrize(
    ("good", "broken"),
    [
        (call(headers={"Authorization": "Bearer {{ env('SHOP') }}"}), call()),
        (
            call(headers={"Authorization": "Bearer {{ env('SHOP') }}"}),
            call(headers={"Authorization": "Bearer {{ env('SHPO') }}"}),
        ),
        (call(headers={"X-Api-Key": "{{ env('SHOP') }}"}), call(headers={"X-Api-Key": "{{ env('SHPO') }}"})),
        (call("/a?api_key={{ env('SHOP') }}&b=1"), call("/a?api_key={{ env('SHPO') }}&b=1")),
        *[
            [call(headers={"Authorization": f"Basic {{{{ toBase64({login}) }}}}"}) for login in logins]
            for logins in [("'kim:' + env('SHOP')", "'kim:' + env('SHPO')"), ("env('SHOP') + ':'", "env('SHPO') + ':'")]
        ],
        (call(data={"password": "{{ env('SHOP') }}"}), call(data={"password": "{{ env('SHPO') }}"})),
    ],
)
def test_a_replay_needs_no_key_but_notices_that_one_is_gone(desk, good, broken):
    assert desk.run(good, *RECORD, variables={"SHOP": KEY}) == 0, desk.output
    assert KEY not in desk.text
    assert desk.run(good, "--strict") == 0, desk.output
    assert desk.run(good, "--strict", variables={"SHOP": "another-key-1"}) == 0, desk.output
    assert desk.run(broken) == 1
    assert verdicts(desk.report)["asks"][1].startswith("there is no recording of ")


def test_a_replay_needs_no_config_but_notices_that_the_connection_is_gone(desk, tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text(f"http_connections: {{shop: {{auth: {{type: api_key, key: X-Shop, value: {KEY}}}}}}}")
    ask = call(connectionName="shop")
    assert desk.run(ask, *RECORD, variables={"KDEPS_CONFIG_PATH": str(config)}) == 0, desk.output
    assert desk.run(ask, "--strict") == 0, desk.output
    assert desk.run(call()) == 1


def test_a_replay_needs_no_env_file_of_a_component_but_notices_that_its_key_is_gone(desk):
    def component(variable):
        resource = {"actionId": "send", "name": "send", **call(headers={"X-Api-Key": f"{{{{ env('{variable}') }}}}"})}
        metadata = {"name": "shop", "version": "1.0.0", "targetActionId": "send"}
        content = {"apiVersion": "kdeps.io/v1", "kind": "Component", "metadata": metadata, "resources": [resource]}
        return {"components/shop/component.yaml": json.dumps(content, indent=1)}

    ask = {"component": {"name": "shop"}}
    desk.project.write(component("API_KEY") | {"components/shop/.env": f"API_KEY={KEY}"})
    assert desk.run(ask, *RECORD) == 0, desk.output
    assert desk.run(ask) == 0, desk.output
    (desk.project.root / "components/shop/.env").unlink()
    assert desk.run(ask) == 0, desk.output
    desk.project.write(component("APIKEY"))
    assert desk.run(ask) == 1


def test_version_1_replays_whole_and_survives_a_partial_recording(desk):
    system = "Answer with one JSON object. There are no tools to call."
    messages = [{"content": system, "role": "system"}, {"content": "Sort", "role": "user"}]
    body = {"max_tokens": 4096, "messages": messages, "model": "m", "stream": False}
    body["response_format"] = {"type": "json_object"}
    entries = [
        {
            "request": {"method": "GET", "url": f"{desk.url}/a?api_key=_REDACTED_&b=1"},
            "response": {"json": {"left": 1}},
        },
        {"request": {"backend": "openai", "json": body}, "response": {"json": says('{"a": 1}')}},
    ]
    desk.project.write({FILE: yaml.safe_dump({"version": 1, "cases": {"old": entries}})})
    first = [{"actionId": "first", "name": "first", **call("/a?api_key={{ env('SHOP') }}&b=1")}]
    ask = {"requires": ["first"], "chat": {"model": "m", "prompt": "Sort", "jsonResponse": True}}
    old, both = [case("old", {"a": 1})], [case("old", {"a": 1}), case("new")]
    assert desk.run(ask, "--strict", cases=old, others=first) == 0, desk.output
    assert desk.run(ask, *RECORD, "-k", "new", cases=both, others=first) == 0, desk.output
    assert desk.run(ask, "--strict", cases=both, others=first) == 0, desk.output


def test_the_cases_that_passed_are_saved_when_another_fails(desk):
    assert desk.run(PLAIN, *RECORD, cases=[case("tea", q="tea")]) == 0
    tea = yaml.safe_load(desk.text)["cases"]["tea"]
    assert desk.run(PLAIN, *RECORD, cases=[case("tea", "never", q="mint"), case("jam", q="jam")]) == 1
    saved = yaml.safe_load(desk.text)["cases"]
    assert (saved["tea"], len(saved["jam"])) == (tea, 1)
    assert [finding["code"] for finding in warnings_of(desk.report)] == ["not-recorded"]


def test_one_edited_question_changes_one_exchange(desk):
    assert desk.run(PLAIN, *RECORD, cases=[case("tea", q="tea"), case("jam", q="jam")]) == 0
    before = desk.text
    assert desk.run(PLAIN, *RECORD, cases=[case("tea", q="tea"), case("jam", q="plum jam")]) == 0
    assert desk.text.partition("  jam:")[0] == before.partition("  jam:")[0]
    assert "plum jam" in desk.text


def test_an_old_answer_gives_way_when_the_case_no_longer_passes_with_it(desk):
    assert desk.run(PLAIN, *RECORD) == 0
    wants_new = [case("asks", {"message": {"content": "Wording 11", "role": "assistant"}})]
    assert desk.run(PLAIN, *RECORD, cases=wants_new) == 0, desk.output
    assert "Wording 11" in desk.text


def test_an_apis_changed_reply_is_recorded(desk):
    assert desk.run(call(), *RECORD) == 0
    desk.stock = 5
    assert desk.run(call(), *RECORD) == 0
    assert "left: 5" in desk.text


def test_a_file_that_was_edited_during_the_run_is_left_alone(project):
    def edits(_):
        (project.root / FILE).write_text("mine")
        return {}

    with stub_server(edits) as server:
        done, _ = project.write(suite(call(), [case("asks")])).run(*RECORD, API=server.url)
    assert (done.returncode, project.read(FILE)) == (1, "mine")


def test_the_time_from_a_command_is_noticed_too(desk):
    clock = [{"actionId": "clock", "name": "clock", "exec": {"command": "date +%s"}}]
    ask = {"requires": ["clock"], **call(data={"at": "{{ output('clock').stdout }}"})}
    assert desk.run(ask, *RECORD, others=clock) == 1
    assert "was not the same the second time" in warnings_of(desk.report)[0]["message"]


def test_a_webhooks_address_is_a_credential_that_a_replay_can_do_without(desk):
    ask = {"httpClient": {"method": "POST", "url": "{{ env('CHAT_WEBHOOK_URL') }}", "data": {"text": "hi"}}}
    assert desk.run(ask, *RECORD, variables={"CHAT_WEBHOOK_URL": f"{desk.url}/services/T01/{KEY}"}) == 0, desk.output
    assert KEY not in desk.text
    assert desk.run(ask, "--strict") == 0, desk.output


def test_a_secret_in_a_zipped_reply_is_removed(project):
    zipped = gzip.compress(json.dumps({"access_token": SESSION}).encode())
    with stub_server(lambda _: (200, {"Content-Encoding": "gzip"}, zipped)) as server:
        files = suite(call(headers={"Accept-Encoding": "gzip"}), [case("asks")])
        assert project.write(files).run(*RECORD, API=server.url)[0].returncode == 0
    [entry] = yaml.safe_load(project.read(FILE))["cases"]["asks"]
    assert gzip.decompress(base64.b64decode(entry["response"]["base64"])) == b'{"access_token": "_REDACTED_"}'
