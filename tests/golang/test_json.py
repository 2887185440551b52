"""The shortcuts of Go's JSON give what the long way gives."""

import random

import pytest

from kdeps_test.golang import json
from kdeps_test.golang.printing import format_float
from kdeps_test.golang.values import NilList, StringMap


@pytest.mark.parametrize(
    "member", [1, 1.5, "é<", "\udcff", {"\udcff": None}, [[True, 2]], [NilList()], StringMap(a="b")]
)
def test_a_round_trip_is_encoding_and_decoding(member):
    value = {"member": member, "é": member}
    assert repr(json.round_trip(value)) == repr(json.decode(json.encode(value)))


def test_a_round_trip_shares_plain_data_and_refuses_what_json_cannot_hold():
    rows = [{"price": 1.5, "tags": ["a"]}]
    assert json.round_trip({"status": 200, "data": rows})["data"] is rows
    with pytest.raises(json.JsonError):
        json.round_trip({"data": [float("inf")]})


def test_numbers_are_written_as_in_go():
    chance = random.Random(1)
    for _ in range(2000):
        number = round(chance.uniform(-10, 10), chance.randrange(17)) * 10.0 ** chance.randint(-8, 23)
        assert json.encode(number) == format_float(number, range(-6, 21), exponent_digits=1)


def test_many_lists_are_not_a_deep_one():
    assert len(json.decode("[" + "[]," * 20_000 + "[]]")) == 20_001
