"""The matcher, and what is taken for a credential."""

import base64
import json
from urllib.parse import quote

import pytest

from kdeps_test.workflow.outbound.calls import Call
from kdeps_test.workflow.outbound.credentials import Credentials
from kdeps_test.workflow.outbound.matching import Sent, differences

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
    sent = SENT._replace(body=" ".join(words))
    [difference] = differences({"body": " ".join(words).replace("15", "fifteen")}, sent)
    assert difference.describe(str) == (
        'the body is "... 9 10 11 12 13 14 15 16 17 18 19 20 21 ...", '
        'not "... 9 10 11 12 13 14 fifteen 16 17 18 19 20 21 ..."'
    )


def test_many_wildcards_do_not_backtrack():
    assert len(list(differences({"url": "*a" * 60 + "b"}, SENT._replace(url="a" * 5000)))) == 1


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("/a?api_key=x&monkey=1&sig=y#z", "/a?api_key=_REDACTED_&monkey=1&sig=_REDACTED_#z"),
        ("/a?key=colour&b=1&key=0123456789", "/a?key=colour&b=1&key=_REDACTED_"),
        ({"nextPageToken": "a", "next_secret": "b"}, {"nextPageToken": "a", "next_secret": "_REDACTED_"}),
        ("user=ann&password=x", "user=ann&password=_REDACTED_"),
        ('{ "accessToken": "a\\"b", "n": "1" }', '{ "accessToken": "_REDACTED_", "n": "1" }'),
        (
            {"max_tokens": 5, "key": "a", "client_secret": "b"},
            {"max_tokens": 5, "key": "a", "client_secret": "_REDACTED_"},
        ),
        ("a test of the latest", "a _REDACTED_ of the latest"),
        ("echo: from-a-header, from-a-query", "echo: _REDACTED_, _REDACTED_"),
    ],
)
def test_scrubbing(value, expected):
    request = Call("GET", "http://shop.test/?token=from-a-query", {"Authorization": "Bearer from-a-header"}, None, 1)
    credentials = Credentials({})
    credentials.add("test")
    credentials.learn_request(request)
    assert credentials.scrub(value) == expected


def test_a_known_secret_goes_in_every_encoding():
    secret = 'p@ss "wörd"/1'
    for text in (secret, json.dumps(secret)[1:-1], quote(secret, safe=""), base64.b64encode(secret.encode()).decode()):
        assert Credentials({"A_TOKEN": secret}).scrub(f"<{text}>") == "<_REDACTED_>"
