"""A position in the text, and the small steps that every part of the parser takes."""

import re
from abc import ABC, abstractmethod
from typing import NoReturn

from kdeps_test.policy.commands.analysis import OverBudget, Unparseable

MAX_NESTING = 1000
_FULLY_QUOTED_DEPTH = 16
_QUOTED_CHARACTERS = 1024

# As in mvdan.cc/sh, a comment that ends in a backslash continues its command on the next line.
_BLANKS = re.compile(r"(?:[ \t\r]+|\\\n)*+")
_BLANKS_AND_COMMENTS = re.compile(r"(?:[ \t\r]+|\\\n|#(?:[^\n\\]+|\\\\|\\(?!\n))*+)*+")
_NOT_BLANK = frozenset(map(chr, range(33, 127))) - frozenset("\\#")


def join_lines(text: str) -> str:
    """Remove line continuations."""
    if "\\\n" not in text:
        return text
    return re.sub(r"(\\[^\n])|\\\n", r"\1", text)


class Cursor(ABC):
    def __init__(self, text: str, depth: int = 0) -> None:
        self.text = text
        self.position = 0
        self.depth = depth

    @abstractmethod
    def read_heredocs(self) -> None:
        """Read the bodies that wait for the line that has just ended."""

    def peek(self) -> str:
        return self.text[self.position : self.position + 1]

    def at(self, token: str | tuple[str, ...]) -> bool:
        return self.text.startswith(token, self.position)

    def accept(self, token: str) -> bool:
        if found := self.text.startswith(token, self.position):
            self.position += len(token)
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            self.fail(f"`{token}`")

    def take(self, pattern: re.Pattern[str]) -> str:
        """Pass over what the pattern matches here, and return it; empty if it does not match."""
        if match := pattern.match(self.text, self.position):
            self.position = match.end()
            return match[0]
        return ""

    def since(self, start: int) -> str:
        return self.text[start : self.position]

    def source(self, start: int, end: int | None = None) -> str:
        """A node as written, for messages. Deep and long ones go without, as each level would copy all below it."""
        end = self.position if end is None else end
        return self.text[start:end] if self.depth <= _FULLY_QUOTED_DEPTH or end - start <= _QUOTED_CHARACTERS else "…"

    def skip_blanks(self, comments: bool = True) -> None:
        if self.text[self.position : self.position + 1] not in _NOT_BLANK:
            self.take(_BLANKS_AND_COMMENTS if comments else _BLANKS)

    def skip_newlines(self) -> bool:
        """Skip blanks and whole lines, and say whether a line ended."""
        ended = False
        self.skip_blanks()
        while self.accept("\n"):
            ended = True
            self.read_heredocs()
            self.skip_blanks()
        return ended

    def skip_space(self) -> None:
        """Within arithmetic, where there are no comments and the end of a line is one more blank."""
        self.skip_blanks(comments=False)
        while self.accept("\n"):
            self.skip_blanks(comments=False)

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise OverBudget(f"the syntax is nested more than {MAX_NESTING} deep")

    def ascend(self) -> None:
        self.depth -= 1

    def fail(self, wanted: str) -> NoReturn:
        self.reject(f"expected {wanted}" if self.peek() else f"expected {wanted} before the end")

    def reject(self, reason: str) -> NoReturn:
        """The message quotes nothing of the text, which may hold a credential."""
        line = self.text.count("\n", 0, self.position) + 1
        column = self.position - self.text.rfind("\n", 0, self.position)
        raise Unparseable(f"not valid Bash at {line}:{column}: {reason}")
