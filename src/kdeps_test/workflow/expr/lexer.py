"""Source to tokens."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Literal, NamedTuple

from kdeps_test.golang.printing import quote
from kdeps_test.golang.values import SPACES, to_bytes, to_text
from kdeps_test.workflow.expr.errors import Fault

WORD_OPERATORS = ("not", "in", "or", "and", "matches", "contains", "startsWith", "endsWith", "let", "if", "else")


def _number_pattern(prefix: str, digits: str) -> str:
    return rf"{prefix}[{digits}_]*(?:\.(?!\.)[{digits}_]*)?(?:[eE][+-]?[{digits}_]*)?"


_BASES = (("0[xX]", "0-9a-fA-F"), ("0[oO]", "0-7"), ("0[bB]", "01"), ("[0-9]", "0-9"))
_TOKEN = re.compile(
    rf"(?P<skipped>[{SPACES}]+|//[^\n]*|/\*.*?\*/)"
    r"|(?P<quote>[bB]?['\"])"
    r"|(?P<raw>`(?:[^`]|``)*+`)"
    r"|(?P<unclosed>`|/\*)"
    rf"|(?P<number>\.?(?:{'|'.join(_number_pattern(*base) for base in _BASES)}))"
    r"|(?P<bracket>[][(){}])"
    r"|(?P<operator>\?[.?]?|\|\|?|::?|\.\.?|##?|[&!=*<>][&=*]?|[,;%+^/-])",
    re.DOTALL,
)
_WORD = re.compile(r"[\w$]*")
_ESCAPE = r"""\\(?:[abfnrtv\\{mark}]|[0-7]{{3}}|x{hex}{{2}}|u{hex}{{4}}|u\{{{hex}{{1,6}}\}}|U{hex}{{8}})"""
_PARTIAL_ESCAPE = r"(?s)\\(?:[0-7]+|[xuU][0-9a-fA-F]*)?"
_LETTER_ESCAPES = dict(zip("abfnrtv\\'\"", "\a\b\f\n\r\t\v\\'\"", strict=True))


class Token(NamedTuple):
    kind: Literal["Identifier", "Number", "String", "Bytes", "Operator", "Bracket", "EOF"]
    text: str
    offset: int

    def __str__(self) -> str:
        return f"{self.kind}({quote(self.text)})" if self.text else self.kind


def tokenize(source: str) -> Iterator[Token]:
    """Split the source into tokens. It does so lazily, so that the first fault in the source is the one reported."""
    position = 0
    while position < len(source):
        match = _TOKEN.match(source, position)
        group, start = match.lastgroup if match else "word", position
        text = match[0] if match else _word_at(source, start)
        position += len(text)
        if group == "word":
            yield _word_token(text, source, start)
        elif group == "quote":
            token, position = _quoted(source, start, position)
            yield token
        elif group == "raw":
            yield Token("String", text[1:-1].replace("``", "`"), start)
        elif group == "unclosed":
            message = "literal not terminated" if text == "`" else "unclosed comment"
            raise Fault(message, f"the {text} here is never closed", len(source))
        elif group == "number":
            if _word_at(source, position):
                written = quote(source[start : position + 1])
                raise Fault(f"bad number syntax: {written}", "a letter cannot follow a number", position)
            yield Token("Number", text, start)
        elif group != "skipped":
            yield Token("Bracket" if group == "bracket" else "Operator", text, start)
            if text == "#" and (name := _word_at(source, position)):
                yield Token("Identifier", name, position)
                position += len(name)
    yield Token("EOF", "", max(len(source) - 1, 0))


def _word_at(source: str, position: int) -> str:
    match = _WORD.match(source, position)
    word = match[0] if match else ""
    return word if word.isascii() else "".join(takewhile(_is_word_character, word))


def _is_word_character(character: str) -> bool:
    return character.isalpha() or character.isdecimal() or character in "_$"


def _word_token(word: str, source: str, start: int) -> Token:
    if not word:
        character = source[start]
        shown = f"U+{ord(character):04X}" + (f" '{character}'" if character.isprintable() else "")
        raise Fault(f"unrecognized character: {shown}", f"{quote(character)} has no meaning outside quotes", start)
    return Token("Operator" if word in WORD_OPERATORS else "Identifier", word, start)


def _quoted(source: str, start: int, inside: int) -> tuple[Token, int]:
    """The text or bytes whose opening quote ends at `inside`, and the position after the closing one."""
    mark, is_bytes = source[inside - 1], inside - start == 2
    escape = _ESCAPE.format(mark=mark, hex="[0-9a-fA-F]")
    match = re.compile(rf"(?:[^{mark}\\\n]+|{escape})*+").match(source, inside)
    end = match.end() if match else inside
    if broken := re.compile(_PARTIAL_ESCAPE).match(source, end):
        explanation = "a backslash in quotes starts an escape; double it, or put the text in back quotes"
        raise Fault("invalid char escape", explanation, broken.end())
    if not source.startswith(mark, end):
        raise Fault("literal not terminated", f"the text that opens with {mark} is not closed on its line", end)
    try:
        text = re.sub(escape, lambda found: _unescape(found[0][1:], is_bytes), source[inside:end].replace("\r", "\n"))
    except Fault as fault:
        raise fault.at(end) from None
    return Token("Bytes" if is_bytes else "String", to_text(to_bytes(text)), start), end + 1


def _unescape(escape: str, is_bytes: bool) -> str:
    if escape in _LETTER_ESCAPES:
        return _LETTER_ESCAPES[escape]
    is_octal = escape[0].isdigit()
    code = int(escape, 8) if is_octal else int(escape[1:].strip("{}"), 16)
    if code > (0xFF if is_octal else 0x10FFFF) or (is_bytes and escape[0] in "uU"):
        raise Fault("unable to unescape string", f"\\{escape} is no character")
    if is_bytes:
        return to_text(bytes([code]))
    return "\ufffd" if 0xD800 <= code <= 0xDFFF else chr(code)
