"""What a chat sends to a real socket, and what it makes of the reply. For v2.15 these are kdeps' own answers."""

import json
from typing import NamedTuple

import pytest
from support.chats import case, says, suite, verdicts
from support.command import run_report, write
from support.servers import stub_server

HI = {"role": "user", "content": "Hi"}
OPENAI = {"model": "m", "messages": [HI], "stream": False, "max_tokens": 4096}
TOOL = {"name": "price", "script": "tool", "description": "Prices", "parameters": {"sizes": {"type": "array"}}}
SYSTEM = {"scenario": [{"role": "system", "prompt": "Be brief"}]}


class Talk(NamedTuple):
    backend: str
    chat: dict
    replies: list
    output: dict
    path: str | None = None
    sent: dict | None = None  # the last request's body
    edition: str = "v2.15"


def said(text, **more):
    return {"message": {"content": text, "role": "assistant"}, **more}


def handled(message):
    return {"_error": {"handled": True, "message": message}}


def calls(name, arguments):
    return says(None, tool_calls=[{"id": "c1", "function": {"name": name, "arguments": arguments}}])


TALKS = {
    "end markers": Talk(
        "file", {}, [says(" a</s> b <|im_end|>\n</s>")], said(" a</s> b"), "/v1/chat/completions", OPENAI
    ),
    "no sampling": Talk("groq", {"temperature": 1}, [says("a")], said("a"), "/openai/v1/chat/completions", OPENAI),
    "folding": Talk(
        "gguf", SYSTEM, [says("a")], said("a"), sent=OPENAI | {"messages": [HI | {"content": "Be brief\n\nHi"}]}
    ),
    "order": Talk(
        "openai",
        {
            "messages": '[{"role": "assistant", "prompt": "Earlier", "x": 1}]',
            "scenario": [{"role": "user", "prompt": "Q: {{ q }}.", "name": "{{ name }}"}, *SYSTEM["scenario"]],
        },
        [says("a")],
        said("a"),
        sent=OPENAI
        | {
            "messages": [
                {"role": "system", "content": "Be brief"},
                {"role": "assistant", "content": "Earlier"},
                HI,
                {"role": "user", "content": "Q: {{ q }}.", "name": "desk"},
            ]
        },
    ),
    "bad history": Talk(
        "openai",
        {"messages": '[{"role": "tool", "content": "x"}]'},
        [],
        handled('invalid chat messages[0]: unsupported role "tool" (expected system, user, or assistant)'),
    ),
    "image": Talk(
        "openai",
        {"files": ["picture"]},
        [says("a")],
        said("a"),
        sent=OPENAI
        | {
            "messages": [
                HI
                | {
                    "content": [
                        {"type": "text", "text": "Hi"},
                        {"type": "image_url", "image_url": {"url": "data:image/gif;base64,R0lGODlh"}},
                    ]
                }
            ]
        },
    ),
    "no image": Talk(
        "openai",
        {"files": ["workflow.yaml"]},
        [],
        handled("failed to build message content: failed to load image workflow.yaml: unsupported image type"),
    ),
    "status": Talk("xai", {}, [(429, {}, b'{"e": [1]}')], {"error": "xAI API error (status 429): map[e:[1]]"}),
    "empty": Talk("file", {}, [(200, {}, b"")], {"error": "failed to decode llamafile server response: EOF"}),
    "keys": Talk("openai", {"jsonResponse": True, "jsonResponseKeys": ["a"]}, [says('{"a": 1, "b": 2}')], {"a": 1}),
    "no object": Talk(
        "openai",
        {"jsonResponse": True},
        [says("[]")],
        {
            "content": "[]",
            "error": "Failed to parse JSON response: failed to parse JSON response: "
            "json: cannot unmarshal array into Go value of type map[string]interface {}",
            "raw": said("[]"),
        },
    ),
    "stream": Talk(
        "ollama",
        {"streaming": True},
        [(200, {}, b'{"message": {"content": "a "}, "k": 1}\njunk\n{"message": {"content": "b"}, "done": true}')],
        said("a b", done=True),
        "/api/chat",
        {"model": "m", "messages": [HI], "stream": True},
    ),
    "anthropic": Talk(
        "anthropic",
        {"streaming": True},
        [{"content": [{"text": "a \n"}, {"text": "b"}]}],
        said("a \n"),
        "/v1/messages",
        {"model": "m", "messages": [HI], "max_tokens": 4096},
    ),
    "tool": Talk("openai", {"tools": [TOOL]}, [calls("price", '{"sizes": [2]}'), says("a")], said("a")),
    "tool fault": Talk(
        "openai",
        {"tools": [TOOL]},
        [calls("other", "{}"), (500, {}, b"")],
        handled("follow-up LLM call failed: OpenAI API error (status 500): map[]"),
    ),
    "unknown backend": Talk("nonesuch", {}, [], handled("unknown backend: nonesuch")),
    "later ollama": Talk(
        "ollama",
        {"streaming": True, "temperature": 0, "maxTokens": 9, "stopWords": ["END"]},
        [says("a", refusal=None)],
        said("a", done=True, model="m"),
        "/chat/completions",
        OPENAI | {"temperature": 0, "max_tokens": 9, "stop": ["END"]},
        "v2",
    ),
}


@pytest.fixture(scope="module")
def talked(tmp_path_factory):
    """The report of one run of all the talks, and each one's requests. A talk's number starts its base path."""
    root, talks = tmp_path_factory.mktemp("talks"), list(TALKS.values())
    requests = [[] for _ in talks]

    def answer(request):
        number = int(request.path.split("/")[1])
        requests[number].append(request)
        return talks[number].replies[len(requests[number]) - 1]

    tool = {"actionId": "tool", "name": "tool", "apiResponse": {"response": "{{ get('tool_price_sizes') }}"}}
    with stub_server(answer) as server:
        for number, (name, talk) in enumerate(TALKS.items()):
            ask = {"chat": {"model": "m", "prompt": "Hi", **talk.chat}, "onError": {"action": "continue"}}
            env = {"KDEPS_DEFAULT_BACKEND": talk.backend, "KDEPS_LLM_BASE_URL": f"{server.url}/{number}"}
            files = suite(ask, [case(name, talk.output)], [tool], env=env, edition=talk.edition, allow_unreachable=True)
            write(root / name, files | {"picture": b"GIF89a"})
        _, report = run_report(
            root, OLLAMA_HOST=server.url, OPENAI_API_KEY="key-1", ANTHROPIC_API_KEY="key-2", XAI_API_KEY=None
        )
    return report, dict(zip(TALKS, requests, strict=True))


@pytest.mark.parametrize("name", TALKS)
def test_talk(talked, name):
    (report, requests), talk = talked, TALKS[name]
    assert verdicts(report)[name] == ("passed", "")
    assert len(requests[name]) == len(talk.replies)
    if talk.path:
        assert "/" + requests[name][-1].path.split("/", 2)[2] == talk.path
    if talk.sent:
        assert json.loads(requests[name][-1].body) == talk.sent


def test_keys_go_in_each_backends_header(talked):
    headers = {name: talked[1][name][0].headers for name in ("order", "anthropic", "status")}
    assert headers["order"]["Authorization"] == "Bearer key-1"
    assert (headers["anthropic"]["X-Api-Key"], headers["anthropic"]["Anthropic-Version"]) == ("key-2", "2023-06-01")
    assert "Authorization" not in headers["status"]


def test_tools_are_declared_and_their_results_sent(talked):
    used, unknown = (json.loads(talked[1][name][1].body) for name in ("tool", "tool fault"))
    sizes = {"type": "array", "description": "", "items": {"type": "string"}}
    parameters = {"type": "object", "properties": {"sizes": sizes}, "required": []}
    function = {"name": "price", "description": "Prices", "parameters": parameters}
    assert used["tools"] == [{"type": "function", "function": function}]
    assert used["messages"][-1] == {
        "role": "tool",
        "tool_call_id": "c1",
        "content": '{"_meta":{"backend":"openai","model":"m"},"data":[2],"success":true}',
    }
    assert unknown["messages"][-1]["content"] == "Error: tool 'other' not found"


def test_what_is_not_built_is_an_error_that_on_error_cannot_swallow(tmp_path):
    gaps = {
        "backend": ({}, {"env": {"KDEPS_DEFAULT_BACKEND": "bedrock"}}),
        "router": ({"model": "auto-router"}, {}),
        "option": ({"outputParser": "csv"}, {"edition": "v2"}),
        "mcp": ({"tools": [{"name": "t", "mcp": {"server": "x"}}]}, {}),
    }
    for name, (chat, settings) in gaps.items():
        ask = {"chat": {"model": "m", "prompt": "Hi", **chat}, "onError": {"action": "continue"}}
        write(tmp_path / name, suite(ask, [case(name)], stubs=[{"call": {"tool": "t"}}], **settings))
    assert verdicts(run_report(tmp_path)[1]) == {
        "backend": ("error", "kdeps-test does not support the bedrock backend"),
        "router": ("error", "kdeps-test does not run the model router"),
        "option": ("error", "kdeps-test does not run `chat.outputParser`"),
        "mcp": ("error", 'kdeps-test does not run MCP tools, such as "t"'),
    }
