"""Simple commands and declarations, with their assignments, redirections and here-documents."""

import re

from kdeps_test.policy.bash.syntax.arithmetic import is_name
from kdeps_test.policy.bash.syntax.cursor import join_lines
from kdeps_test.policy.bash.syntax.tree import (
    HEREDOC_OPERATORS,
    Assignment,
    Call,
    Declaration,
    DoubleQuoted,
    Element,
    Literal,
    Part,
    Redirect,
    SingleQuoted,
    WrittenWord,
    has_expansion,
)
from kdeps_test.policy.bash.syntax.words import WordParser, append_text

_REDIRECT = re.compile(
    r"([0-9]++|\{[A-Za-z_]\w*+(?:\[[^ \t\n<>]+\])?\}|)(<<<|<<-?|<[>&]|>[>&|]|[<>](?!\())|()(&>>?)", re.ASCII
)
ASSIGNED_NAME = re.compile(r"[A-Za-z_](?:\w+|\\\n)*+(?=\+?=|\[)", re.ASCII)
_ASSIGNMENT_OPERATOR = re.compile(r"\+?=")
_HEREDOC_TEXT = r"(?:[^\\$`\n]+|\\[^\n]|\\\Z)*+"


def _delimiter(word: WrittenWord) -> tuple[str, bool]:
    """The line that ends a here-document, and whether the body is literal.

    For mvdan.cc/sh that depends on the last part of the word alone, where for Bash any quote counts.
    """
    text, quoted = "", False
    for part in word.parts:
        if isinstance(part, Literal):
            text += re.sub(r"\\(.?)", r"\1", part.text)
            quoted = "\\" in part.text
        elif isinstance(part, SingleQuoted):
            text += part.text
            quoted = True
        elif isinstance(part, DoubleQuoted):
            text += "".join(inner.text for inner in part.parts if isinstance(inner, Literal))
            quoted = True
    return text, quoted


class SimpleCommandParser(WordParser):
    def __init__(self, text: str, depth: int = 0) -> None:
        super().__init__(text, depth)
        self.heredocs: list[Redirect] = []  # those whose body starts on the next line

    def call(self, redirects: list[Redirect]) -> Call | None:
        """Read assignments and words. The redirections among them are added to the list."""
        start = end = self.position
        assignments: list[Assignment] = []
        words: list[WrittenWord] = []
        while True:
            if not words and (assignment := self._assignment()):
                if not assignment.operator:
                    self.fail("`=`")
                assignments.append(assignment)
            elif word := self.word():
                words.append(word)
            else:
                break
            end = self.position
            self.read_redirects(redirects)
        if words and any(each.subscript or each.array is not None for each in assignments):
            self.reject("an array cannot be assigned in front of a command")
        return Call(tuple(assignments), tuple(words), self.source(start, end)) if words or assignments else None

    def declaration(self) -> Declaration:
        start = self.position
        keyword = self.take_keyword()
        arguments: list[Assignment | WrittenWord] = []
        while True:
            end = self.position
            self.skip_blanks()
            argument = None if self.sees(_REDIRECT) else self._assignment() or self._declared()
            if not argument:
                return Declaration(keyword, tuple(arguments), self.source(start, end))
            arguments.append(argument)

    def _declared(self) -> Assignment | WrittenWord | None:
        word = self.word()
        if word and is_name(word.unquoted):
            return Assignment(word.unquoted, subscript=None, operator="", value=None, array=None, source=word.source)
        first = word and word.parts[0]
        if isinstance(first, Literal) and re.match(r"[^={$\\][^={\[$\\]*=", first.text):
            self.reject("this is not a name that can be assigned")
        return word

    def _assignment(self) -> Assignment | None:
        start = self.position
        if not (name := self.take(ASSIGNED_NAME)):
            return None
        subscript = self.subscript() if self.accept("[") else None
        operator = self.take(_ASSIGNMENT_OPERATOR)
        value = self.word()
        if value and not operator:
            self.fail("`=`")
        array = self._array() if not (value or subscript) and self.accept("(") else None
        return Assignment(join_lines(name), subscript, operator, value, array, self.source(start))

    def _array(self) -> tuple[Element, ...]:
        outer, self.heredocs = self.heredocs, []
        elements = []
        self.skip_newlines()
        while not self.accept(")"):
            if self.accept("["):
                subscript = self.subscript()
                self.expect("=")
                elements.append(Element(subscript, self.word()))
            else:
                elements.append(Element(None, self.word() or self.fail("`)`")))
            self.skip_newlines()
        self.heredocs = outer + self.heredocs
        return tuple(elements)

    def read_redirects(self, redirects: list[Redirect]) -> None:
        """Add the redirections that come next, and skip the blanks after them."""
        self.skip_blanks()
        while match := _REDIRECT.match(self.text, self.position):
            self.position = match.end()
            redirect = Redirect(match[1] or "", match[2] or match[4], self.required_word(), [])
            if redirect.operator in HEREDOC_OPERATORS:
                if has_expansion(redirect.target):
                    self.reject("the delimiter of a here-document cannot hold an expansion")
                self.heredocs.append(redirect)
            redirects.append(redirect)
            self.skip_blanks()

    def read_heredocs(self) -> None:
        waiting, self.heredocs = self.heredocs, []
        for redirect in waiting:
            delimiter, literal = _delimiter(redirect.target)
            while not self._accept_delimiter(delimiter, redirect):
                if literal:
                    append_text(redirect.body, self.take(re.compile(r"[^\n]*\n?")))
                else:
                    self._read_heredoc_piece(redirect.body)

    def _accept_delimiter(self, delimiter: str, redirect: Redirect) -> bool:
        if not self.peek():
            self.fail("the line that ends the here-document")
        if redirect.operator == "<<-":
            append_text(redirect.body, self.take(re.compile("\t*")))
        start = self.position
        if self.accept(delimiter) and (self.accept("\n") or not self.peek()):
            return True
        self.position = start
        return False

    def _read_heredoc_piece(self, body: list[Part]) -> None:
        """Read to the end of the line or of the next expansion: mvdan.cc/sh takes the delimiter after either."""
        append_text(body, self.take(re.compile(_HEREDOC_TEXT)))
        while self.accept("\\\n"):
            append_text(body, self.take(re.compile(_HEREDOC_TEXT)))
        if self.accept("\n"):
            append_text(body, "\n")
        elif self.peek():
            self.read_expansion(body)
