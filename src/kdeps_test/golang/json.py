"""Go's JSON: the exact text that it writes, and the values that it reads."""

from __future__ import annotations

import base64
import json
import math
import re
from collections.abc import Iterator
from json.encoder import encode_basestring
from typing import Any

from kdeps_test.errors import CannotRun
from kdeps_test.golang.printing import format_float, type_name
from kdeps_test.golang.values import NilList, NilMap, Record, Struct, to_bytes, to_text

# Go reads nothing deeper.
MAX_DEPTH = 10_000
MAX_INDENTED_SIZE = 128 << 20

_PLAIN_POWERS = range(-6, 21)
_FURTHER_ESCAPES = [(character, f"\\u{ord(character):04x}") for character in "<>&\u2028\u2029"]
_SURROGATE = re.compile("[\ud800-\udfff]")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_DECODED_TYPES = {dict, list, str, float, bool, type(None)}
_SHALLOW = 200
_SPACE = " \t\r\n"


class JsonError(ValueError):
    """JSON that Go could not read or write. The message is Go's."""


def encode(value: Any, indent: str = "") -> str:
    """`json.Marshal`, or with an indent `json.MarshalIndent`. Keys are sorted, except those of a `Struct`."""
    pieces: list[str] = []
    try:
        _write(value, pieces, indent, "\n" if indent else "")
    except RecursionError:
        raise CannotRun("a value is nested too deeply to be written as JSON") from None
    if indent and sum(map(len, pieces)) > MAX_INDENTED_SIZE:
        raise CannotRun(f"indented JSON is past the limit of {MAX_INDENTED_SIZE:,} characters")
    return _with_go_escapes("".join(pieces))


def _write(value: Any, pieces: list[str], indent: str, margin: str) -> None:
    if isinstance(value, Record):
        names = [name[0].lower() + name[1:] for name in value.fields] if value.small_json_names else value.fields
        value = Struct(zip(names, value.fields.values(), strict=True))
    if isinstance(value, dict) and value:
        colon, brackets = ": " if indent else ":", "{}"
        keys = value if isinstance(value, Struct) else sorted(value, key=to_bytes)
        members = [(encode_basestring(key) + colon, value[key]) for key in keys]
    elif isinstance(value, list) and value:
        members, brackets = [("", element) for element in value], "[]"
    else:
        pieces.append(encode_basestring(value) if isinstance(value, str) else _encode_scalar(value))
        return
    inner = margin + indent
    opener, comma = brackets[0] + inner, "," + inner
    for label, member in members:
        if type(member) is str:  # the commonest kind is spared a call
            pieces.append(opener + label + encode_basestring(member))
        else:
            pieces.append(opener + label)
            _write(member, pieces, indent, inner)
        opener = comma
    pieces.append(margin + brackets[1])


def _encode_scalar(value: Any) -> str:
    if type(value) is float and 1e-4 <= abs(value) < 1e16:  # here Python too writes no exponent
        return repr(value).removesuffix(".0")
    if value is None or isinstance(value, NilList | NilMap):
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return int.__repr__(value)
    if isinstance(value, float):
        if not math.isfinite(value):
            raise JsonError(f"json: unsupported value: {format_float(value)}")
        return format_float(value, _PLAIN_POWERS, exponent_digits=1)
    if isinstance(value, list | dict):
        return "[]" if isinstance(value, list) else "{}"
    if isinstance(value, bytes):
        return f'"{base64.b64encode(value).decode()}"'
    if hasattr(value, "to_json"):
        return str(value.to_json())
    raise JsonError(f"json: unsupported type: {type_name(value)}")


def _with_go_escapes(encoded: str) -> str:
    for character, escape in _FURTHER_ESCAPES:
        encoded = encoded.replace(character, escape)
    return encoded if encoded.isascii() else _SURROGATE.sub(r"\\ufffd", encoded)


def _read_number(digits: str) -> float:
    number = float(digits)
    if math.isinf(number):
        raise JsonError(f"json: cannot unmarshal number {digits} into Go value of type float64")
    return number


_DECODER = json.JSONDecoder(parse_float=_read_number, parse_int=_read_number, parse_constant=int)


def decode(data: str | bytes, first_only: bool = False) -> Any:
    """`json.Unmarshal` into `any`, so every number is a float; with `first_only`, one `Decoder.Decode`."""
    text = to_text(data) if isinstance(data, bytes) else data
    readable = text.lstrip(_SPACE) if text.isascii() else _SURROGATE.sub("\ufffd", text.lstrip(_SPACE))
    try:
        value, end = _DECODER.raw_decode(readable)
    except (ValueError, RecursionError) as error:
        _check_syntax(text, first_only)
        if isinstance(error, RecursionError):
            raise CannotRun("a JSON text is nested more deeply than this version of Python can read") from None
        raise JsonError(str(error)) from None
    trailing = not first_only and readable[end:].strip(_SPACE)
    if trailing or (text.count("[") + text.count("{") > MAX_DEPTH and sum(1 for _ in _levels(value)) > MAX_DEPTH):
        _check_syntax(text, first_only)
    return _replace_surrogates(value) if _SURROGATE_ESCAPE.search(text) else value


def round_trip(value: Any) -> Any:
    """`decode(encode(value))`. A map's members that would come back as they are, such as a large reply, are shared."""
    if type(value) is not dict:
        return decode(encode(value))
    shared = {key for key, member in value.items() if key.isascii() and _is_as_decoded(member)}
    copy = decode(encode({key: None if key in shared else member for key, member in value.items()}))
    return copy | {str(key): value[key] for key in shared}


def _is_as_decoded(value: Any) -> bool:
    """Whether it holds only what `decode` gives."""
    for depth, holders in enumerate(_levels([value])):
        for holder in holders:
            members = [*holder, *holder.values()] if type(holder) is dict else holder
            for member in members:
                kind = type(member)
                if kind is str:
                    if not member.isascii() and _SURROGATE.search(member):
                        return False
                elif kind not in _DECODED_TYPES or (kind is float and not math.isfinite(member)):
                    return False
        if depth > _SHALLOW:
            return False
    return True


def _levels(value: Any) -> Iterator[list[Any]]:
    """The plain lists and maps in a value, one depth at a time."""
    level = [value] if isinstance(value, list | dict) else []
    while level:
        yield level
        contents = (holder.values() if type(holder) is dict else holder for holder in level)
        level = [member for members in contents for member in members if type(member) in (list, dict)]


def _check_syntax(text: str, first_only: bool) -> None:
    from kdeps_test.golang.json_faults import first_fault  # noqa: PLC0415 - only invalid JSON needs it

    fault = first_fault(text, first_only, MAX_DEPTH)
    if fault:
        raise JsonError(fault) from None


def _replace_surrogates(value: Any) -> Any:
    if isinstance(value, str):
        return _SURROGATE.sub("\ufffd", value)
    if isinstance(value, list):
        return [_replace_surrogates(element) for element in value]
    if isinstance(value, dict):
        return {_replace_surrogates(key): _replace_surrogates(member) for key, member in value.items()}
    return value
