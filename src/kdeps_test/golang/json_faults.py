"""What Go says about text that is not JSON."""

from __future__ import annotations

import re

from kdeps_test.golang.printing import quote
from kdeps_test.golang.values import to_bytes

_SPACE = re.compile(r"[ \t\r\n]*")
_STRING_START = re.compile(r'"(?:[^"\\\x00-\x1f]+|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+')
_BROKEN_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]*)?")
_NUMBER_START = re.compile(r"-?(?:(?:0|[1-9][0-9]*)(?:\.(?![0-9])|(?:\.[0-9]+)?(?:[eE][+-]?[0-9]*)?))?")
_WORDS = {"t": "true", "f": "false", "n": "null"}
_CLOSERS = {"[": "]", "{": "}"}


class _Fault(Exception):
    def __init__(self, position: int, context: str, inside_token: bool = False) -> None:
        self.position = position
        self.context = context
        self.inside_token = inside_token


def first_fault(text: str, first_only: bool, max_depth: int) -> str | None:
    try:
        _Scanner(text).scan(first_only, max_depth)
    except _Fault as fault:
        character = text[fault.position : fault.position + 1]
        if not character and first_only:
            return "unexpected EOF" if text.strip(" \t\r\n") else "EOF"
        if not character and not fault.inside_token:
            return "unexpected end of JSON input"
        # Go names the first byte as if it were a character, and ends a cut-off token with a space.
        shown = quote(chr(to_bytes(character or " ")[0]), "'")
        return f"invalid character {shown} {fault.context}"
    return None


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self.awaited_closers: list[str] = []

    def scan(self, first_only: bool, max_depth: int) -> None:
        while True:
            opener = self.peek()
            if opener in _CLOSERS:
                if len(self.awaited_closers) == max_depth:
                    raise _Fault(self.position, "exceeded max depth")
                self.awaited_closers.append(_CLOSERS[opener])
                self.position += 1
                if self.peek() != _CLOSERS[opener]:
                    self.begin_member()
                    continue
            else:
                self.scalar(opener)
            while self.awaited_closers and self.accept(self.awaited_closers[-1]):
                self.awaited_closers.pop()
            if not self.awaited_closers:
                break
            in_list = self.awaited_closers[-1] == "]"
            self.expect(",", "after array element" if in_list else "after object key:value pair")
            self.begin_member()
        if not first_only and self.peek():
            raise _Fault(self.position, "after top-level value")

    def skip(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self.text, self.position)
        skipped = match[0] if match else ""
        self.position += len(skipped)
        return skipped

    def peek(self) -> str:
        self.skip(_SPACE)
        return self.text[self.position : self.position + 1]

    def accept(self, character: str) -> bool:
        found = self.peek() == character
        self.position += found
        return found

    def expect(self, character: str, context: str) -> None:
        if not self.accept(character):
            raise _Fault(self.position, context)

    def begin_member(self) -> None:
        if self.awaited_closers[-1] == "}":
            if self.peek() != '"':
                raise _Fault(self.position, "looking for beginning of object key string")
            self.string()
            self.expect(":", "after object key")

    def scalar(self, first: str) -> None:
        if first == '"':
            self.string()
        elif first in _WORDS:
            self.word(_WORDS[first])
        else:
            self.number()

    def string(self) -> None:
        self.skip(_STRING_START)
        escape = self.skip(_BROKEN_ESCAPE)
        if escape:
            context = "in string escape code" if escape == "\\" else r"in \u hexadecimal character escape"
            raise _Fault(self.position, context, inside_token=True)
        if not self.text.startswith('"', self.position):
            raise _Fault(self.position, "in string literal")
        self.position += 1

    def word(self, word: str) -> None:
        for letter in word:
            if not self.text.startswith(letter, self.position):
                raise _Fault(self.position, f"in literal {word} (expecting '{letter}')", inside_token=True)
            self.position += 1

    def number(self) -> None:
        digits = self.skip(_NUMBER_START)
        if not digits:
            raise _Fault(self.position, "looking for beginning of value")
        if digits == "-":
            raise _Fault(self.position, "in numeric literal", inside_token=True)
        if not digits[-1].isdigit():
            place = "after decimal point in" if digits.endswith(".") else "in exponent of"
            raise _Fault(self.position, f"{place} numeric literal", inside_token=True)
