"""Two runs of one request are compared in status, body and outgoing requests."""

import json

import pytest

from kdeps_test.workflow.cases.comparison import NOTHING, Difference, compare
from kdeps_test.workflow.cases.messages import Answer, HttpRequest
from kdeps_test.workflow.cases.observation import Inside, Observation
from kdeps_test.workflow.outbound.calls import Call, ModelCall, Outgoing


def seen(body="{}", status=200, calls=()):
    answer = Answer(status, {}, body.encode()) if status else None
    outgoing = [Outgoing(call, "stub") for call in calls]
    return Observation(HttpRequest("GET", "/", {}, b""), answer, Inside(), outgoing, 0.0)


def post(path, body, **headers):
    return Call("POST", f"https://api.test{path}", headers, json.dumps(body).encode(), 0)


def chat(guidance, prompt):
    messages = [{"role": "system", "content": guidance}, {"role": "user", "content": prompt}]
    return post(f"/{guidance}", {"messages": messages})._replace(
        chat=ModelCall("openai", "m", "", dict, str, "", guidance)
    )


def test_ids_and_times_are_set_aside():
    first = '{"id":"dd0d6779-646c-4cb5-ba67-ec1957a5afa2","at":"2026-12-31T04:52:58.447223441Z","unix":1798692778}'
    second = '{"id":"ff410d80-8944-4883-bee0-e2d69a531890","at":"2026-12-31T05:52:59+01:00","unix":1798692779}'
    assert compare(seen(first), seen(second)) == []


@pytest.mark.parametrize(
    ("first", "second", "difference"),
    [
        (seen(), seen("no", 500), ("the status", "200 {}", "500 no")),
        (seen(status=None), seen(), ("the answer", NOTHING, "200 {}")),
        (seen('{"a":[1,2]}'), seen('{"a":[1,"2"]}'), ("the body at $.a[1]", "2", '"2"')),
        (seen('{"a":null}'), seen("{}"), ("the body at $.a", "null", NOTHING)),
        (seen('{"a":1}'), seen('{"a":true}'), ("the body at $.a", "1", "true")),
        (seen('"<"'), seen('"\\u003c"'), ("the text of the body", '"<"', '"\\u003c"')),
        (seen(calls=[post("/a", 1)] * 2), seen(calls=[post("/a", 1)]),
         ("the outgoing requests", "POST https://api.test/a", NOTHING)),
        (seen(calls=[post("/a", {"n": 1})]), seen(calls=[post("/a", {"n": 2})]),
         ("the body sent in POST https://api.test/a at $.n", "1", "2")),
        (seen(calls=[post("/a", 1, Team="x")]), seen(calls=[post("/a", 1, Team="y")]),
         ("the headers sent in POST https://api.test/a at $.Team", '"x"', '"y"')),
        (seen(calls=[chat("one", "hi")]), seen(calls=[chat("two", "ho")]),
         ('the body sent in the chat with "m" at $.messages[0].content', '"hi"', '"ho"')),
    ],
)  # fmt: skip
def test_a_difference_shows_both_sides(first, second, difference):
    assert compare(first, second) == [Difference(*difference)]


def test_neither_the_order_of_calls_nor_an_engines_own_system_message_counts():
    first = seen(calls=[post("/a", 1), post("/a", 2), chat("one", "hi")])
    second = seen(calls=[chat("two", "hi"), post("/a", 2, Host="api.test"), post("/a", 1)])
    assert compare(first, second) == []
