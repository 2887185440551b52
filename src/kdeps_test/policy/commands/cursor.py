"""A position in a text, and the small steps that the parser of each shell takes."""

import re
from typing import ClassVar, NoReturn

from kdeps_test.policy.commands.analysis import OverBudget, Unparseable

MAX_NESTING = 1000
_FULLY_QUOTED_DEPTH = 16
_QUOTED_CHARACTERS = 1024


class Cursor:
    language: ClassVar[str]

    def __init__(self, text: str, depth: int = 0) -> None:
        self.text = text
        self.position = 0
        self.depth = depth

    def peek(self) -> str:
        return self.text[self.position : self.position + 1]

    def at(self, token: str | tuple[str, ...]) -> bool:
        return self.text.startswith(token, self.position)

    def sees(self, pattern: re.Pattern[str]) -> bool:
        return pattern.match(self.text, self.position) is not None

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

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise OverBudget(f"the syntax is nested more than {MAX_NESTING} deep")

    def ascend(self) -> None:
        self.depth -= 1

    def fail(self, wanted: str) -> NoReturn:
        self.reject(f"expected {wanted}" if self.peek() else f"expected {wanted} before the end")

    def reject(self, reason: str) -> NoReturn:
        """Refuse the text. The message quotes none of it, since it may hold a credential."""
        raise Unparseable(f"not valid {self.language} at {self.line_and_column()}: {reason}")

    def line_and_column(self) -> str:
        line = self.text.count("\n", 0, self.position) + 1
        column = self.position - self.text.rfind("\n", 0, self.position)
        return f"{line}:{column}"
