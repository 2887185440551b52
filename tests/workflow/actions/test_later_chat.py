"""Chats after v2.15. No such kdeps was run: the expected values come from its source and documentation."""

import json
from dataclasses import dataclass, field

import pytest
from support.chats import says
from support.command import cases_of, run_report, write
from support.servers import stub_server
from support.workflows import manifest, settings_file

NOTE = {"name": "note", "script": "note", "description": "Notes", "parameters": {"word": {"type": "string"}}}
TONE = {"name": "tone", "criteria": "It is polite."}
SCHEMA = {"title": "verdict", "type": "object"}
ANY_CHAT = {"request": {"model": "*"}}
BUSY = ANY_CHAT | {"response": {"status": 503}}


@dataclass(frozen=True)
class Talk:
    """A chat, the replies of a live server or the stubs in its place, and what must come of them."""

    groups: dict
    replies: list = field(default_factory=list)
    stubs: list = field(default_factory=list)
    text: str = "a"  # of the final reply
    log: str = ""  # the words that the tool was given
    fails: str = ""  # part of the message that onError sees
    verdict: tuple = ("passed", "")  # the status, and part of the message
    env: dict = field(default_factory=dict)
    deploy: dict = field(default_factory=dict)
    timeout: str = "60s"


def calls(word, name="note", key="word"):
    function = {"name": name, "arguments": json.dumps({key: word})}
    return says("", tool_calls=[{"id": "c", "type": "function", "function": function}])


def reviews(approved):
    return says(json.dumps({"approved": approved, "feedback": "Say please."}))


def model(**settings):
    return {"model": {"name": "m", **settings}}


def not_built(groups, message):
    return Talk(groups, verdict=("error", message))


TOOLS = {"tools": {"list": [NOTE]}}
TALKS = {
    "schema": Talk({"harness": {"output": {"schema": SCHEMA}}}, [says("a")]),
    "reasoning": Talk(model(name="o3-mini", backend="openai", maxTokens=50), [says("a")], env={"OPENAI_API_KEY": "k"}),
    "legacy": Talk(model(name="gpt-5", maxTokens=50, openAILegacyMaxTokens=True), [says("a")]),
    "examples": Talk(
        {"context": {"prompt": "Hi", "fewShot": {"examples": [{"role": "user", "prompt": "E"}]}}}, [says("a")]
    ),
    "override": Talk(model(backend="bedrock"), [says("a")], env={"KDEPS_LLM_OVERRIDE_URL": "@URL@"}),
    "ollama's own": Talk(
        model(backend="ollama", ollamaThink=True), stubs=[{"reply": "a", "expect": {"fields": {"think": True}}}]
    ),
    "anthropic": Talk(
        model(backend="anthropic", topK=3) | TOOLS,
        stubs=[
            {"call": {"tool": "note", "arguments": {"word": "x"}}, "times": 1, "expect": {"fields": {"top_k": 3}}},
            {"reply": "a", "expect": {"contains": "tool_result"}},
        ],
        log="x",
    ),
    "wrong path": Talk({}, [(404, {}, "404 page not found")], verdict=("error", "answered 404")),
    "no key": Talk(model(backend="openai"), verdict=("error", "OPENAI_API_KEY is not set")),
    "three retries": Talk({}, stubs=[BUSY | {"times": 3}, {"reply": "a"}]),
    "no fourth": Talk(
        {}, stubs=[BUSY | {"times": 4}], fails="LLM call failed: API returned unexpected status code: 503"
    ),
    "waits count": Talk({}, stubs=[BUSY], timeout="13s", verdict=("failed", "timed out after 13s")),
    "not transient": Talk({}, stubs=[ANY_CHAT | {"response": {"status": 400}, "times": 1}], fails="status code: 400"),
    "transient words": Talk(
        {},
        stubs=[
            ANY_CHAT | {"response": {"status": 400, "json": {"error": {"message": "Overloaded"}}}, "times": 1},
            {"reply": "a"},
        ],
    ),
    "live retry": Talk(model(retries=1), [(503, {}, b""), says("a")]),
    "live refusal": Talk(model(retries=0), [(503, {}, b"")], verdict=("error", "answered 503")),
    "run limit": Talk({}, stubs=[BUSY | {"times": 2}], deploy={"limits": {"timeout": "5s"}}, fails="deadline exceeded"),
    "repeats": Talk(TOOLS, [calls("x"), calls("y"), calls("x"), calls("x"), calls("x"), says("a")], log="xy"),
    "built in": Talk(
        {"tools": {"list": [{"name": "calculator"}]}}, [calls("6*7", "calculator", "expression"), says("a")]
    ),
    "unknown tool": Talk({"tools": {"list": [{"name": "nonesuch"}]}}, fails='unknown built-in tool "nonesuch"'),
    "long result": Talk(TOOLS, [calls("x" * 9000), says("a")], log="x" * 9000),
    "empty end": Talk(TOOLS, [calls("x"), says("")], verdict=("error", "is empty")),
    "markup": Talk(TOOLS, [says("<tool_call>note</tool_call>")], verdict=("error", "other than as bare JSON")),
    "revised": Talk({"guardrails": {"judges": [TONE]}}, [says("x"), reviews(False), says("a"), reviews(True)]),
    "third stands": Talk(
        {"guardrails": {"judges": [{"name": "g", "graders": [{"kind": "contains", "pattern": "please"}]}]}},
        [says("x"), says("y"), says("a")],
    ),
    "unreadable review": Talk({"guardrails": {"judges": [TONE]}}, [says("a"), says("No.")]),
    "no skills": Talk({"tools": {"skills": ["missing"]}}, fails='skills path "missing" not found'),
    "auto model": not_built(model(name="auto"), "`chat.model.name: auto`"),
    "auto tools": not_built({"tools": {"list": "auto"}}, "`chat.tools.list: auto`"),
    "loop": not_built({"loop": {}}, "`chat.loop`"),
    "rag": not_built({"rag": {"retriever": {"passages": ["p"]}}}, "`chat.rag.retriever.passages`"),
    "preset": not_built({"guardrails": {"judgePreset": "design-review"}}, "`chat.guardrails.judgePreset`"),
}


def files_of(name, talk, url):
    chat = model() | {"context": {"prompt": "Hi"}} | talk.groups
    answer = {"ask": "{{ output('ask') }}", "log": "{{ get('log') }}"}
    resources = [
        {
            "actionId": "note",
            "name": "note",
            "before": ["set('log', get('log') + get('word'))"],
            "apiResponse": {"response": "get('word')"},
        },
        {
            "actionId": "ask",
            "name": "ask",
            "before": ["set('log', '')"],
            "chat": chat,
            "onError": {"action": "continue"},
        },
        {"actionId": "out", "name": "out", "requires": ["ask"], "apiResponse": {"response": answer}},
    ]
    checks = [{"path": "$.data.ask.message.content", "equals": talk.text}, {"path": "$.data.log", "equals": talk.log}]
    if talk.fails:
        checks = [{"path": "$.data.ask._error.message", "contains": talk.fails}]
    case = {"name": name, "timeout": talk.timeout, "request": {"path": "/t"}, "assert": {"body": {"jsonPath": checks}}}
    env = {"KDEPS_LLM_BASE_URL": url} | {key: value.replace("@URL@", url) for key, value in talk.env.items()}
    return {
        "workflow.yaml": manifest(resources, [case], talk.deploy, v3=True),
        "kdeps-test.yaml": settings_file({"env": env} | ({"stubs": talk.stubs} if talk.stubs else {})),
    }


@pytest.fixture(scope="module")
def talked(tmp_path_factory):
    """Each talk's case and live requests, from one run. A talk's number starts its base path."""
    root, names = tmp_path_factory.mktemp("talks"), list(TALKS)
    requests = {name: [] for name in names}

    def answer(request):
        name = names[int(request.path.split("/")[1])]
        requests[name].append(request)
        return TALKS[name].replies[len(requests[name]) - 1]

    with stub_server(answer) as server:
        for number, name in enumerate(names):
            write(root / str(number), files_of(name, TALKS[name], f"{server.url}/{number}"))
        _, report = run_report(root, OPENAI_API_KEY=None, ANTHROPIC_API_KEY=None)
    return {names[int(case["file"].split("/")[0])]: case for case in cases_of(report)}, requests


def body_of(talked, name, position=-1):
    return json.loads(talked[1][name][position].body)


@pytest.mark.parametrize("name", TALKS)
def test_talk(talked, name):
    case, (status, message) = talked[0][name], TALKS[name].verdict
    assert case["status"] == status, case
    assert message in case.get("message", "")
    assert len(talked[1][name]) == len(TALKS[name].replies)


def test_addresses_and_stock_keys(talked):
    plain, overridden = talked[1]["schema"][0], talked[1]["override"][0]
    assert (plain.path.split("/", 2)[2], plain.headers["Authorization"]) == ("chat/completions", "Bearer ollama")
    assert overridden.path.split("/", 2)[2] == "v1/chat/completions"
    assert overridden.headers["Authorization"] == "Bearer override"


def test_a_404_points_at_the_base_url(talked):
    assert "`/v1`" in talked[0]["wrong path"]["help"]


def test_a_schema_is_strict_and_named_by_its_title(talked):
    schema = {"name": "verdict", "strict": True, "schema": SCHEMA}
    assert body_of(talked, "schema")["response_format"] == {"type": "json_schema", "json_schema": schema}


@pytest.mark.parametrize(("name", "key"), [("reasoning", "max_completion_tokens"), ("legacy", "max_tokens")])
def test_the_key_for_the_most_tokens(talked, name, key):
    assert {each: value for each, value in body_of(talked, name).items() if "tokens" in each} == {key: 50}


def test_what_the_model_is_told(talked):
    assert [message["content"] for message in body_of(talked, "examples")["messages"]] == ["E", "Hi"]
    assert body_of(talked, "built in")["messages"][-1]["content"] == "42"
    assert 8192 < len(body_of(talked, "long result")["messages"][-1]["content"]) < 8300
    assert ("tools" in body_of(talked, "repeats", -2), "tools" in body_of(talked, "repeats")) == (True, False)
    assert "reply with JSON only" in body_of(talked, "revised", 1)["messages"][-1]["content"]
    assert "tone: Say please." in body_of(talked, "revised", 2)["messages"][-1]["content"]


def failing_case(root, ask, stubs, settings="", v3=True):
    resources = [
        {"actionId": "ask", "name": "ask", "chat": {"model": "m", "prompt": "Hi", **ask}},
        {"actionId": "out", "name": "out", "requires": ["ask"], "apiResponse": {"response": "{{ get('ask').a.b }}"}},
    ]
    case = {"name": "asks", "request": {"path": "/t"}, "assert": {"status": 200}}
    text = manifest(resources, [case], settings, v3=v3)
    write(root, {"workflow.yaml": text, "kdeps-test.yaml": settings_file({"stubs": stubs})})
    [reported] = cases_of(run_report(root)[1])
    assert reported["status"] == "failed"
    return reported["cause"]["message"], text.splitlines()[reported["cause"]["line"] - 1].strip()


def test_in_v2_a_failed_chat_is_an_error_and_is_not_retried(tmp_path):
    cause, _ = failing_case(tmp_path, {}, [BUSY | {"times": 1}], v3=False)
    assert cause == 'resource "ask" failed: API returned unexpected status code: 503'


def test_the_run_limit_is_the_cause(tmp_path):
    cause, line = failing_case(tmp_path, {}, [BUSY], {"limits": {"timeout": "3s"}})
    assert cause.startswith("run stopped after 3s (deploy.limits.timeout): ")
    assert line == "timeout: 3s"


def test_a_reply_that_is_not_the_json_asked_for_is_the_cause(tmp_path):
    cause, line = failing_case(tmp_path, {"jsonResponse": True}, [{"reply": "```json\n{}\n```"}])
    assert "is in a code fence" in cause
    assert line == "json: true"
