"""The `[[ ]]` command."""

import re

from kdeps_test.policy.bash.syntax.cursor import join_lines
from kdeps_test.policy.bash.syntax.simple import SimpleCommandParser
from kdeps_test.policy.bash.syntax.tree import Condition, Conditional, Part, WrittenWord
from kdeps_test.policy.bash.syntax.words import append_text

NUMERIC_COMPARISONS = frozenset(("-eq", "-ne", "-lt", "-le", "-gt", "-ge"))

_UNARY = frozenset(f"-{letter}" for letter in "abcdefghknoprstuvwxzGLNORS")
_BINARY = NUMERIC_COMPARISONS | {"=", "==", "!=", "=~", "-nt", "-ot", "-ef"}
_REGEX_TEXT = r"""(?s)(?:[^ \t\r\n;&<>()'"`$\\]+|\\.?)*+"""
_REGEX_ENDS = tuple(" \t\r\n;&<>")


class ConditionalParser(SimpleCommandParser):
    def conditional(self) -> Conditional:
        self.take_keyword()
        enclosed, self.enclosed = self.enclosed, False
        items: list[Condition | str] = []
        unclosed = 0
        while True:
            while opener := self._opener():
                items.append(opener)
                unclosed += opener == "("
            items.append(self._condition())
            while unclosed and self._next_of(")"):
                items.append(")")
                unclosed -= 1
            if not (junction := self._next_of("&&", "||")):
                break
            items.append(junction)
        if unclosed:
            self.fail("`)`")
        self.expect_keyword("]]")
        self.enclosed = enclosed
        return Conditional(tuple(items))

    def _opener(self) -> str:
        """Read a `(` or a `!` before a condition, if one is there."""
        if self._next_of("("):
            return "("
        return "!" if self.accept_keyword("!") else ""

    def _next_of(self, *tokens: str) -> str:
        self.skip_newlines()
        return next((token for token in tokens if self.accept(token)), "")

    def _condition(self) -> Condition:
        keyword = self.keyword()
        if keyword in _UNARY:
            return Condition(self.take_keyword(), (self.required_word(),))
        if keyword == "]]":
            self.fail("a condition")
        left = self.required_word()
        operator = self._next_of("<", ">") or (self.take_keyword() if self.keyword() in _BINARY else "")
        if not operator:
            return Condition("", (left,))
        return Condition(operator, (left, self._regex() if operator == "=~" else self.required_word()))

    def _regex(self) -> WrittenWord:
        """Read a word in which `|` and parentheses are text, and so are blanks between parentheses."""
        self.skip_blanks(comments=False)
        start, unclosed = self.position, 0
        parts: list[Part] = []
        while True:
            append_text(parts, join_lines(self.take(re.compile(_REGEX_TEXT))))
            character = self.peek()
            if character in ("'", '"', "`", "$"):
                self.read_part(parts)
                if self.at(_REGEX_ENDS):
                    break
            elif character == "(" or (unclosed and character):
                unclosed += (character == "(") - (character == ")")
                append_text(parts, character)
                self.position += 1
            else:
                break
        return WrittenWord(tuple(parts), self.source(start)) if parts else self.fail("a regular expression")
