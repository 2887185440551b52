"""Go's texts for values, and for JSON that it cannot read or write."""

import math
import re
from json import JSONDecoder
from unittest import mock

import pytest

from kdeps_test.errors import CannotRun
from kdeps_test.golang import json
from kdeps_test.golang.printing import plain_print, quote
from kdeps_test.golang.values import AnyMap, NilList, NilMap, Record, Struct


@pytest.mark.parametrize(
    ("value", "printed", "encoded"),
    [
        (None, "<nil>", "null"),
        (3.0, "3", "3"),
        (-0.0, "-0", "-0"),
        (999999.5, "999999.5", "999999.5"),
        (1234567.0, "1.234567e+06", "1234567"),
        (12345678901234567890.0, "1.2345678901234567e+19", "12345678901234567000"),
        (1e21, "1e+21", "1e+21"),
        (1e-5, "1e-05", "0.00001"),
        (1.5e-7, "1.5e-07", "1.5e-7"),
        ("<é/\x7f\x01\b\u2028\udcff", "<é/\x7f\x01\b\u2028\udcff", '"\\u003cé/\x7f\\u0001\\b\\u2028\\ufffd"'),
        ({"b": [True, None], "a": {}}, "map[a:map[] b:[true <nil>]]", '{"a":{},"b":[true,null]}'),
        (Struct(b=1, a=2), "map[a:2 b:1]", '{"b":1,"a":2}'),
        ([NilList(), NilMap()], "[[] map[]]", "[null,null]"),
        (Record("loader.Document", Content="a", Metadata={}), "{a map[]}", '{"content":"a","metadata":{}}'),
    ],
)
def test_printing_and_encoding(value, printed, encoded):
    assert (plain_print(value), json.encode(value)) == (printed, encoded)


@pytest.mark.parametrize(
    ("value", "message"),
    [([math.nan], "unsupported value: NaN"), (AnyMap(), "unsupported type: map[interface {}]interface {}")],
)
def test_what_json_cannot_hold(value, message):
    with pytest.raises(json.JsonError, match=re.escape(f"json: {message}")):
        json.encode(value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "unexpected end of JSON input"),
        ("NaN", "invalid character 'N' looking for beginning of value"),
        ("[1,]", "invalid character ']' looking for beginning of value"),
        ("{'a': 1}", r"invalid character '\'' looking for beginning of object key string"),
        ('{"a": 1 2}', "invalid character '2' after object key:value pair"),
        ("01", "invalid character '1' after top-level value"),
        ("tru", "invalid character ' ' in literal true (expecting 'e')"),
        ('"a\n"', r"invalid character '\n' in string literal"),
        ("1.e", "invalid character 'e' after decimal point in numeric literal"),
        ("1e999", "json: cannot unmarshal number 1e999 into Go value of type float64"),
        pytest.param("[" * 10_001, "invalid character '[' exceeded max depth", id="deep"),
    ],
)
def test_what_is_not_json(text, message):
    with pytest.raises(json.JsonError) as caught:
        json.decode(text)
    assert str(caught.value) == message


def test_reading_only_the_first_value():
    assert json.decode(b' {"a": "\xff"} rest', first_only=True) == {"a": "\ufffd"}
    with pytest.raises(json.JsonError, match=r"^unexpected EOF$"):
        json.decode("{", first_only=True)


def test_quoting():
    assert quote('é"\\\n\x00\xa0\udcff') == r'"é\"\\\n\x00\u00a0\xff"'


def test_a_struct_without_tags_keeps_its_names():
    class Untagged(Record):
        small_json_names = False

    assert json.encode(Untagged("domain.Metadata", Name="a", ID=1)) == '{"Name":"a","ID":1}'


def test_json_that_is_too_deep_for_python_is_not_taken_for_malformed():
    def too_deep(digits):
        raise RecursionError

    with mock.patch.object(json, "_DECODER", JSONDecoder(parse_int=too_deep)), pytest.raises(CannotRun):
        json.decode("[[1]]")
