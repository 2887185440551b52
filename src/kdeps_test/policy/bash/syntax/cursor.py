"""Blanks, comments and line ends in Bash."""

import re
from abc import ABC, abstractmethod

from kdeps_test.policy.commands.cursor import Cursor

# As in mvdan.cc/sh, a comment that ends in a backslash continues its command on the next line.
_BLANKS = re.compile(r"(?:[ \t\r]+|\\\n)*+")
_BLANKS_AND_COMMENTS = re.compile(r"(?:[ \t\r]+|\\\n|#(?:[^\n\\]+|\\\\|\\(?!\n))*+)*+")
_NOT_BLANK = frozenset(map(chr, range(33, 127))) - frozenset("\\#")


def join_lines(text: str) -> str:
    """Remove line continuations."""
    if "\\\n" not in text:
        return text
    return re.sub(r"(\\[^\n])|\\\n", r"\1", text)


class BashCursor(Cursor, ABC):
    language = "Bash"

    @abstractmethod
    def read_heredocs(self) -> None:
        """Read the bodies that wait for the line that has just ended."""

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
        """Skip blanks within arithmetic, where there are no comments and the end of a line is one more blank."""
        self.skip_blanks(comments=False)
        while self.accept("\n"):
            self.skip_blanks(comments=False)
