"""The functions on text. Positions count bytes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from kdeps_test.golang.printing import type_name
from kdeps_test.golang.values import SPACES, NilStringList, StringList, to_bytes, to_text
from kdeps_test.workflow.expr.builtins.declaring import Builtin, overloads, typed
from kdeps_test.workflow.expr.errors import Fault
from kdeps_test.workflow.expr.frame import Frame
from kdeps_test.workflow.expr.limits import ELEMENT_SIZE, MEMORY_BUDGET, check_value_size
from kdeps_test.workflow.expr.scope import STRING
from kdeps_test.workflow.expr.values import as_int, as_text, describe, mend

_ONE, _TWO, _THREE = (STRING,), (STRING, STRING), (STRING, STRING, STRING)
_ANY_LIST, _TEXT_LIST = "[]interface {}", StringList.go_type


def _upper_letter(letter: str) -> str:
    """The upper case of a letter. Go maps one letter to one letter, so `ß` stays."""
    return next((form for form in (letter.upper(), letter.title()) if len(form) == 1), letter)


def _lower_letter(letter: str) -> str:
    return letter.lower()[0]


def _change_case(whole: Callable[[str], str], by_letter: Callable[[str], str], text: str) -> str:
    if text.isascii():
        return whole(text)
    return text.translate(
        {ord(letter): "\ufffd" if "\udc80" <= letter <= "\udcff" else by_letter(letter) for letter in set(text)}
    )


def _on_bytes(function: Callable[[bytes, bytes], Any]) -> Callable[..., Any]:
    def call(text: str, part: str = " ") -> Any:
        result = function(to_bytes(text), to_bytes(part))
        return to_text(result) if isinstance(result, bytes) else result

    return call


def _split(text: str, separator: str, most: int = -1, keeps_separator: bool = False) -> list[str]:
    if most == 0:
        return NilStringList()
    check_value_size(ELEMENT_SIZE * min(text.count(separator), most if most > 0 else len(text)))
    if not separator:
        return StringList([*text[: most - 1], text[most - 1 :]] if 0 < most < len(text) else text)
    pieces = [to_text(piece) for piece in to_bytes(text).split(to_bytes(separator), most - 1 if most > 0 else -1)]
    return StringList([piece + separator for piece in pieces[:-1]] + pieces[-1:] if keeps_separator else pieces)


def _replace(text: str, old: str, new: str, most: int = -1) -> str:
    count = text.count(old) if most < 0 else min(most, text.count(old))
    check_value_size(len(text) + count * (len(new) - len(old)))
    return (
        to_text(to_bytes(text).replace(to_bytes(old), to_bytes(new), most))
        if old
        else mend(text.replace(old, new, most))
    )


def _repeat(frame: Frame, text: Any, times: Any) -> str:
    size, count = len(to_bytes(as_text(text))), as_int(times)
    if count < 0:
        raise Fault(f"invalid argument for repeat (expected positive integer, got {count})")
    frame.spend(count if count > MEMORY_BUDGET else size * count)
    return mend(text * count)


def _join(parts: Any, glue: str = "") -> str:
    if type_name(parts) not in (_ANY_LIST, _TEXT_LIST):
        shown = "%!s(<nil>)" if parts is None else type_name(parts)
        raise Fault(f"invalid argument for join (type {shown})", f"join needs a list of text, not {describe(parts)}")
    try:
        check_value_size(sum([len(as_text(part)) + len(glue) for part in parts]))
    except Fault as fault:
        raise Fault(fault.message, "join takes only text; convert the elements with map(list, string(#))") from None
    return mend(glue.join(parts))


BUILTINS = {
    "trim": typed(lambda text, cut=SPACES: text.strip(cut), STRING, _ONE, _TWO),
    "trimPrefix": typed(_on_bytes(bytes.removeprefix), STRING, _TWO, _ONE),
    "trimSuffix": typed(_on_bytes(bytes.removesuffix), STRING, _TWO, _ONE),
    "upper": typed(partial(_change_case, str.upper, _upper_letter), STRING, _ONE),
    "lower": typed(partial(_change_case, str.lower, _lower_letter), STRING, _ONE),
    "split": typed(_split, _TEXT_LIST, _TWO, (*_TWO, "int")),
    "splitAfter": typed(partial(_split, keeps_separator=True), _TEXT_LIST, _TWO, (*_TWO, "int")),
    "replace": typed(_replace, STRING, (*_THREE, "int"), _THREE),
    "repeat": Builtin(_repeat, overloads(STRING, (STRING, "int")), counts=(2,), wants_frame=True),
    "join": typed(_join, STRING, (_ANY_LIST, STRING), (_ANY_LIST,), (_TEXT_LIST, STRING), (_TEXT_LIST,)),
    "indexOf": typed(_on_bytes(bytes.find), "int", _TWO),
    "lastIndexOf": typed(_on_bytes(bytes.rfind), "int", _TWO),
    "hasPrefix": typed(_on_bytes(bytes.startswith), "bool", _TWO),
    "hasSuffix": typed(_on_bytes(bytes.endswith), "bool", _TWO),
}
