"""The matcher, and the index of recordings."""

import base64
import json
import random
from dataclasses import replace

import pytest

from kdeps_test.documents import reader
from kdeps_test.workflow.outbound.calls import Call
from kdeps_test.workflow.outbound.exchanges import CannedExchange
from kdeps_test.workflow.outbound.index import Index
from kdeps_test.workflow.outbound.matching import differences
from kdeps_test.workflow.outbound.sent import Sent

BODY = rb'{"n": 1, "on": true, "to": {"city": "Lyon", "note": "a \u003c b"}, "tags": ["x"]}'
SENT = Sent.of(Call("POST", "http://ann:pw@shop.test/a?key=&q=1#part", {"x-team": "blue"}, BODY, 1))


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ({"method": "POST", "url": "http://shop.test/a?key=&q=1"}, []),
        ({"url": "*/a?*", "headers": {"X-TEAM": "b*"}}, []),
        ({"url": "http://shop.test/a?key=_REDACTED_&q=1"}, []),
        ({"url": "*?key=_REDACTED_"}, ['the url is "http://shop.test/a?key=&q=1", not "*?key=_REDACTED_"']),
        ({"headers": {"X-Other": "*"}}, ['the header X-Other is absent, not "*"']),
        ({"fields": {"n": 1.0, "to": {"city": "Lyon"}}, "contains": ["a < b", '"n": 1']}, []),
        ({"fields": {"on": 1}}, ["on is true, not 1"]),
        ({"fields": {"to": {"city": "L*"}}}, ['to.city is "Lyon", not "L*"']),
        ({"fields": {"tags": []}}, ['tags[0] is "x", not absent']),
        ({"json": {"n": 1, "on": True, "to": "_REDACTED_"}}, ['tags is ["x"], not absent']),
        ({"model": "*"}, ['the model is absent, not "*"']),
        ({"prompt": "Lyon"}, ['the prompt lacks "Lyon": it is absent']),
        ({"base64": base64.encodebytes(BODY).decode()}, []),
    ],
)
def test_differences(pattern, expected):
    assert [difference.describe(lambda value: value) for difference in differences(pattern, SENT)] == expected


def test_a_long_text_is_shown_around_its_change():
    words = [str(number) for number in range(30)]
    sent = replace(SENT, body=" ".join(words))
    [difference] = differences({"body": " ".join(words).replace("15", "fifteen")}, sent)
    assert difference.describe(str) == (
        'the body is "... 9 10 11 12 13 14 15 16 17 18 19 20 21 ...", '
        'not "... 9 10 11 12 13 14 fifteen 16 17 18 19 20 21 ..."'
    )


def test_many_wildcards_do_not_backtrack():
    assert len(list(differences({"url": "*a" * 60 + "b"}, replace(SENT, url="a" * 5000)))) == 1


@pytest.mark.parametrize(
    ("pattern", "url", "fits"),
    [
        ("/a?b=1&c=2", "/a?c=2&b=1", True),
        ("*/a?c=*&b=1", "/a?b=1&c=2", True),
        ("/a?b=1&b=2", "/a?b=2&b=1", False),
        ("/a?b=1&key=_REDACTED_", "/a?key=k&b=1", True),
        ("/a?b=1&key=_REDACTED_", "/a?key=&b=1", False),
        ("/a?key=_REDACTED_", "/a?key=%3Cnil%3E", False),
    ],
)
def test_the_order_of_parameters_is_free_but_a_credential_must_be_there(pattern, url, fits):
    assert any(differences({"url": pattern}, replace(SENT, url=url), needs_credentials=True)) != fits


def test_the_index_finds_all_that_a_scan_finds():
    chance = random.Random(3)
    words = ["a", "b", "cd", "7", "/", "-", "?", "&", "=", " "]

    def text(pieces):
        return "".join(chance.choices(pieces, k=chance.randint(1, 4)))

    patterns = [{"url": text([*words, "*", "_REDACTED_"]), "json": [chance.choice([1, 2.0, "a"])]} for _ in range(300)]
    nodes = reader.parse(json.dumps([{"request": each} for each in patterns]), "f", reader.OUR_FILES).root.value
    exchanges = [CannedExchange(node, version=1) for node in nodes]
    index, fitting = Index(exchanges), 0
    for _ in range(150):
        sent = replace(SENT, url=text(words), headers={}, json=[chance.choice([1.0, 2, "a"])])
        found = {exchange for exchange in exchanges if not any(exchange.differences(sent))}
        assert found <= {exchange for group in index.candidates(sent) for exchange in group}
        fitting += len(found)
    assert fitting > 100


def test_the_index_narrows_many_recordings_to_one():
    entries = [{"request": {"url": f"http://a/items/v{number}?key=_REDACTED_"}} for number in range(500)]
    nodes = reader.parse(json.dumps(entries), "f", reader.OUR_FILES).root.value
    [[candidate]] = Index(CannedExchange(node) for node in nodes).candidates(replace(SENT, url="http://a/moved/v77"))
    assert "/v77?" in candidate.request["url"]
