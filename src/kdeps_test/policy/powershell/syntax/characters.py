"""Blanks, comments and keywords, and the classes of characters that PowerShell treats alike."""

import re
from typing import NoReturn

from kdeps_test.policy.commands.analysis import Unparseable
from kdeps_test.policy.commands.budget import Budget
from kdeps_test.policy.commands.cursor import Cursor

# Each of these can stand between the brackets of a regular expression. Typographic quotes and dashes count as plain.
SINGLE_QUOTES = "'\u2018\u2019\u201a\u201b"
DOUBLE_QUOTES = '"\u201c\u201d\u201e'
QUOTES = SINGLE_QUOTES + DOUBLE_QUOTES
DASHES = "\\-\u2013\u2014\u2015"
BLANKS = " \t\v\f\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
WORD_ENDS = BLANKS + "\r\n&(),;{}|"

AT_WORD_END = f"(?![^{WORD_ENDS}])"
NEWLINE = re.compile(r"\r\n?|\n")

_BLANKS = re.compile(rf"(?:[{BLANKS}]+|`(?:\r\n?|[\n{BLANKS}])|<#.*?#>)*+", re.DOTALL)
_COMMENT = re.compile(r"#[^\r\n]*")
_REQUIRES = re.compile(r"#requires\b", re.IGNORECASE)
_KEYWORD = re.compile(f"[A-Za-z]++{AT_WORD_END}")


class PowerShellCursor(Cursor):
    language = "PowerShell"

    def __init__(self, text: str, budget: Budget, depth: int = 0) -> None:
        super().__init__(text, depth)
        self.budget = budget

    def skip_blanks(self) -> None:
        """Skip blanks, comments and line continuations, up to the end of the line."""
        self.take(_BLANKS)
        if self.at("<#"):
            self.reject("a comment is never closed with `#>`")
        if self.at("#"):
            if self.sees(_REQUIRES):
                self.refuse("`#Requires`")
            self.take(_COMMENT)

    def skip_newlines(self) -> None:
        self.skip_blanks()
        while self.take(NEWLINE):
            self.skip_blanks()

    def skip_separators(self) -> None:
        self.skip_newlines()
        while self.accept(";"):
            self.skip_newlines()

    def accept_on_any_line(self, token: str) -> bool:
        """Read the token if it comes next, on this line or a later one. If it does not, no line is skipped."""
        start = self.position
        self.skip_newlines()
        if self.accept(token):
            return True
        self.position = start
        return False

    def expect_on_any_line(self, token: str) -> None:
        self.skip_newlines()
        self.expect(token)

    def keyword(self) -> str:
        """The next word in lower case if it is all letters, which is left unread; else empty."""
        match = _KEYWORD.match(self.text, self.position)
        return match[0].lower() if match else ""

    def accept_keyword(self, keyword: str) -> bool:
        """Read the keyword if it comes next, on this line or a later one."""
        start = self.position
        self.skip_newlines()
        found = self.keyword() == keyword
        self.position = self.position + len(keyword) if found else start
        return found

    def refuse(self, construct: str) -> NoReturn:
        """Refuse something that PowerShell itself accepts."""
        raise Unparseable(f"PowerShell that CyberBoar does not read, at {self.line_and_column()}: {construct}")
