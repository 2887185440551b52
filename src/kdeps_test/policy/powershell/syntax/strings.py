"""Strings, bare words, variables and numbers."""

import re
from abc import ABC, abstractmethod
from itertools import groupby

from kdeps_test.policy.commands.budget import STEPS_PER_PARSED_CHARACTER
from kdeps_test.policy.powershell.syntax.characters import (
    AT_WORD_END,
    BLANKS,
    DASHES,
    DOUBLE_QUOTES,
    QUOTES,
    SINGLE_QUOTES,
    WORD_ENDS,
    PowerShellCursor,
)
from kdeps_test.policy.powershell.syntax.tree import Number, Subexpression, Syntax, Template, Text, Variable

STRING_START = re.compile(f"@?[{QUOTES}]")
VARIABLE_START = re.compile(r"\$[\w?$^:{]|@[\w?$^:]")

_NUMBER = (
    rf"(?:0x[0-9a-f]++|0b[01]++|(?:[0-9]++(?:\.(?!\.)[0-9]*+)?+|\.[0-9]++)(?:e[+{DASHES}]?[0-9]++)?+)"
    r"(?P<suffix>u[ysl]?|[ldysn])?(?:[kmgtp]b)?"
)
NUMBER_AS_ARGUMENT = re.compile(_NUMBER + AT_WORD_END, re.IGNORECASE | re.ASCII)
NUMBER_AS_OPERAND = re.compile(rf"{_NUMBER}(?![^{WORD_ENDS}{DASHES}!#%*+./<=>\]])", re.IGNORECASE | re.ASCII)

_SINGLE_QUOTE = re.compile(f"[{SINGLE_QUOTES}]")
_DOUBLE_QUOTE = re.compile(f"[{DOUBLE_QUOTES}]")
_SINGLE_QUOTED_TEXT = re.compile(f"(?:[^{SINGLE_QUOTES}]+|[{SINGLE_QUOTES}]{{2}})*+")
_DOUBLED_SINGLE_QUOTE = re.compile(f"[{SINGLE_QUOTES}](.)")
_DOUBLE_QUOTED_TEXT = re.compile(f"[^{DOUBLE_QUOTES}`$]*")
_BARE_TEXT = re.compile(f"[^{WORD_ENDS}{QUOTES}`$]*")
_HERE_STRING_HEADER = re.compile(rf"[{BLANKS}]*+(?:\r\n?|\n)")
_HERE_STRING_TEXT = re.compile(r"[^`$\r\n]+|\r\n?|\n")
_SINGLE_HERE_STRING_TEXT = re.compile(rf"(?s).*?(?=(?:\r\n?|\n)[{SINGLE_QUOTES}]@)")
_SINGLE_HERE_STRING_END = re.compile(rf"(?:\r\n?|\n|(?<=[\r\n]))[{SINGLE_QUOTES}]@")
_DOUBLE_HERE_STRING_END = re.compile(rf"(?:\r\n?|\n|(?<=[\r\n]))[{DOUBLE_QUOTES}]@")
_VARIABLE_NAME = re.compile(r"[$?^]|[\w:](?:[\w?]+|:(?!:))*+")
_BRACED_NAME_TEXT = re.compile(r"[^`{}]*")
_CODE_POINT = re.compile(r"\{[0-9A-Fa-f]{1,6}\}")
_UP_TO_PARENTHESIS = re.compile(r"[^()]*+[()]")
_ESCAPED_DOUBLE_QUOTE = re.compile(f"[`{DOUBLE_QUOTES}]([{DOUBLE_QUOTES}])")
_ESCAPES = {"0": "\0", "a": "\a", "b": "\b", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}

_Parts = list[str | Syntax]


def as_plain_text(word: Text | Template) -> Text:
    """A word in a place where PowerShell expands nothing."""
    if isinstance(word, Text):
        return word
    pieces = [part if isinstance(part, str) else part.source for part in word.parts]
    return Text(word.source, "".join(pieces), bare=True)


class StringParser(PowerShellCursor, ABC):
    @abstractmethod
    def statements_of(self, text: str) -> tuple[Syntax, ...]:
        """Parse a text that was cut out of this one."""

    def number(self, pattern: re.Pattern[str]) -> Number | None:
        match = pattern.match(self.text, self.position)
        if not match:
            return None
        if match["suffix"]:
            self.refuse("a number with a type suffix")
        return Number(self.take(pattern))

    def string(self) -> Text | Template:
        """Read the string that `STRING_START` matches."""
        start = self.position
        parts: _Parts = []
        if self.accept("@"):
            self._read_here_string(parts)
        else:
            self._read_quoted(parts)
        return self._joined(parts, start, bare=False)

    def bare_word(self) -> Text | Template:
        """Read a word that starts with no quote, though it may hold some."""
        start = self.position
        parts: _Parts = []
        while True:
            parts.append(self.take(_BARE_TEXT))
            if self.at(("`", "$")):
                self._read_escape_or_expansion(parts)
            elif self.sees(_SINGLE_QUOTE) or self.sees(_DOUBLE_QUOTE):
                self._read_quoted(parts)
            elif self.position == start:
                self.fail("a word")
            else:
                return self._joined(parts, start, bare=True)

    def variable(self) -> Variable:
        """Read the variable that `VARIABLE_START` matches."""
        start = self.position
        splatted = self.at("@")
        self.position += 1
        name = self._braced_name() if self.accept("{") else self.take(_VARIABLE_NAME)
        qualifier, colon, rest = name.partition(":")
        if not name or (colon and not rest):
            self.fail("the name of a variable")
        if colon and qualifier.lower() == "using":
            self.refuse("`$using:`")
        return Variable(self.since(start), name, splatted)

    def _braced_name(self) -> str:
        pieces = [self.take(_BRACED_NAME_TEXT)]
        while self.accept("`"):
            pieces += [self._escaped_character(), self.take(_BRACED_NAME_TEXT)]
        self.expect("}")
        return "".join(pieces)

    def _joined(self, parts: _Parts, start: int, bare: bool) -> Text | Template:
        merged: _Parts = []
        for is_text, run in groupby(parts, lambda part: isinstance(part, str)):
            members = list(run)
            merged += ["".join(map(str, members))] if is_text else members
        if all(isinstance(part, str) for part in merged):
            return Text(self.since(start), "".join(map(str, merged)), bare)
        return Template(self.source(start), tuple(filter(None, merged)))

    def _read_quoted(self, parts: _Parts) -> None:
        if self.take(_SINGLE_QUOTE):
            parts.append(_DOUBLED_SINGLE_QUOTE.sub(r"\1", self.take(_SINGLE_QUOTED_TEXT)))
            if not self.take(_SINGLE_QUOTE):
                self.fail("`'`")
            return
        self.position += 1
        while True:
            parts.append(self.take(_DOUBLE_QUOTED_TEXT))
            if not self.peek():
                self.fail('`"`')
            if not self.take(_DOUBLE_QUOTE):
                self._read_escape_or_expansion(parts)
            elif doubled := self.take(_DOUBLE_QUOTE):
                parts.append(doubled)
            else:
                return

    def _read_here_string(self, parts: _Parts) -> None:
        is_literal = self.sees(_SINGLE_QUOTE)
        self.position += 1
        if not self.take(_HERE_STRING_HEADER):
            self.fail("a new line after the start of a here-string")
        if is_literal:
            if not self.take(_SINGLE_HERE_STRING_END):
                parts.append(self.take(_SINGLE_HERE_STRING_TEXT))
                if not self.take(_SINGLE_HERE_STRING_END):
                    self.fail("a line that starts with `'@`")
            return
        while not self.take(_DOUBLE_HERE_STRING_END):
            if not self.peek():
                self.fail('a line that starts with `"@`')
            if self.at(("`", "$")):
                self._read_escape_or_expansion(parts, in_here_string=True)
            else:
                parts.append(self.take(_HERE_STRING_TEXT))

    def _read_escape_or_expansion(self, parts: _Parts, in_here_string: bool = False) -> None:
        if self.accept("`"):
            parts.append(self._escaped_character() or "`")
        elif self.at("$("):
            parts.append(self._embedded_statements(in_here_string))
        elif self.sees(VARIABLE_START):
            parts.append(self.variable())
        else:
            self.position += 1
            parts.append("$")

    def _escaped_character(self) -> str:
        """Decode what follows a backtick. It is empty at the end of the text."""
        letter = self.peek()
        self.position += len(letter)
        if letter != "u":
            return _ESCAPES.get(letter, letter)
        digits = self.take(_CODE_POINT).strip("{}")
        if not digits or int(digits, 16) > 0x10FFFF:
            self.fail("a code point in braces")
        code = int(digits, 16)
        return "\ufffd" if 0xD800 <= code <= 0xDFFF else chr(code)

    def _embedded_statements(self, in_here_string: bool) -> Subexpression:
        """Read `$(...)` inside a string. PowerShell finds its end by counting parentheses, even quoted ones."""
        start = self.position
        self.position += 2
        unclosed = 1
        while unclosed:
            piece = self.take(_UP_TO_PARENTHESIS) or self.fail("`)`")
            unclosed += 1 if piece.endswith("(") else -1
        text = self.since(start + 2)[:-1]
        self.budget.spend(STEPS_PER_PARSED_CHARACTER * len(text) // 4)
        if not in_here_string:
            text = _ESCAPED_DOUBLE_QUOTE.sub(r"\1", text)
        return Subexpression(self.source(start), self.statements_of(text))
