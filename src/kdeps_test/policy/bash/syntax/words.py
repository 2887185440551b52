"""Words: quotes, expansions and substitutions."""

import re
from abc import abstractmethod

from kdeps_test.policy.bash.syntax.arithmetic import SLICE_TEXT, ArithmeticParser, is_name
from kdeps_test.policy.bash.syntax.cursor import join_lines
from kdeps_test.policy.bash.syntax.tree import (
    Arithmetic,
    ArithmeticExpansion,
    DoubleQuoted,
    ExtendedGlob,
    Literal,
    Parameter,
    Part,
    SingleQuoted,
    Statements,
    Substitution,
    WrittenWord,
)

UNQUOTED_TEXT = re.compile(r"""(?:[^ \t\r\n&|;()<>'"`$\\?*+@!]+|\\.?|[?*+@!](?!\((?!\))))++""", re.DOTALL)
PART_OPENERS = ("'", '"', "`", "$", "<(", ">(", "?(", "*(", "+(", "@(", "!(")

_WORD_ENDS = frozenset(("", *" \t\r\n&|;()"))
_QUOTED_TEXT = re.compile(r'(?:[^"`$\\]+|\\.?)++', re.DOTALL)
_SHORT_NAME = re.compile(r"[-@*#$?!0-9]|(?:\\\n)*+[A-Za-z_](?:[A-Za-z0-9_]+|\\\n)*+")

# Most lines need none of these, so they are compiled on first use.
_PREFIX = r'(?:!|#(?![-?][^}]))(?=[-@*#$?!"A-Za-z0-9_])'
_BRACED_NAME = r"[-@*#$?!]|(?:[A-Za-z0-9_]+|\\\n)++"
_PARAMETER_OPERATOR = r":?[-+=?]|##?|%%?|//?|\^\^?|,,?|:(?![#|*])|[@*]"
_OPERAND_TEXT = r"""(?s)(?:[^}'"`$\\]+|\\.?)++"""
_PATTERN_TEXT = r"""(?s)(?:[^}/'"`$\\]+|\\.?)++"""
_TRANSFORMATION = r"[akuAEKLPQU]"


def append_text(parts: list[Part], text: str) -> None:
    last = parts[-1] if parts else None
    if isinstance(last, Literal):
        parts[-1] = Literal(last.text + text)
    elif text:
        parts.append(Literal(text))


class WordParser(ArithmeticParser):
    enclosed = False  # inside parentheses, backquotes or an arm of `case`

    @abstractmethod
    def enclosed_statements(self, closer: str) -> Statements:
        """The statements up to the closer, which is read too."""

    @abstractmethod
    def backquoted_statements(self, text: str) -> Statements:
        """The statements of a text that was cut out of this one."""

    def word(self) -> WrittenWord | None:
        """The ordinary word that starts here, if any."""
        start = self.position
        parts: list[Part] = []
        while True:
            if text := self.take(UNQUOTED_TEXT):
                append_text(parts, join_lines(text))
            if self.peek() in _WORD_ENDS or not self.at(PART_OPENERS):
                break
            self.read_part(parts)
            if self.enclosed and self.at("#"):  # mvdan.cc/sh starts a comment here, where Bash goes on with the word
                break
        return WrittenWord(tuple(parts), self.source(start)) if parts else None

    def required_word(self) -> WrittenWord:
        self.skip_blanks()
        return self.word() or self.fail("a word")

    def word_of(self, literal: re.Pattern[str]) -> WrittenWord | None:
        start = self.position
        parts: list[Part] = []
        while True:
            append_text(parts, join_lines(self.take(literal)))
            if not self.at(("'", '"', "`", "$")):
                return WrittenWord(tuple(parts), self.source(start)) if parts else None
            self.read_part(parts)

    def read_part(self, parts: list[Part]) -> None:
        """Add the part that one of `PART_OPENERS` starts here."""
        if self.at(("'", "$'")):
            parts.append(self._single_quoted())
        elif self.at(('"', '$"')):
            parts.append(self._double_quoted())
        elif self.at(("$", "`")):
            self.read_expansion(parts)
        elif self.at(("<(", ">(")):
            self.position += 2
            parts.append(Substitution(self.since(self.position - 2), self.enclosed_statements(")")))
        else:
            parts.append(self._extended_glob())

    def read_expansion(self, parts: list[Part], in_double_quotes: bool = False) -> None:
        """Add what a `$` or a backquote starts here. A `$` that starts nothing is text."""
        start = self.position
        if self.accept("`"):
            parts.append(self._backquoted(in_double_quotes))
        elif self.accept("$(("):
            parts.append(self._arithmetic_expansion("))"))
        elif self.accept("$["):
            parts.append(self._arithmetic_expansion("]"))
        elif self.accept("$("):
            parts.append(Substitution("$(", self.enclosed_statements(")")))
        elif self.at(("${ ", "${\t", "${\n", "${|")):
            self.position += 3
            parts.append(Substitution("${", self.enclosed_statements("}")))
        elif self.accept("${"):
            parts.append(self._braced_parameter(start))
        else:
            self.position += 1
            if name := self.take(_SHORT_NAME):
                parts.append(Parameter(join_lines(name), self.since(start)))
            else:
                append_text(parts, "$")

    def _single_quoted(self) -> SingleQuoted:
        ansi = self.accept("$")
        self.position += 1
        text = self.take(re.compile(r"(?s)(?:[^'\\]+|\\.)*+" if ansi else "[^']*"))
        self.expect("'")
        return SingleQuoted(text, ansi)

    def _double_quoted(self) -> DoubleQuoted:
        localised = self.accept("$")
        self.position += 1
        parts: list[Part] = []
        while True:
            append_text(parts, join_lines(self.take(_QUOTED_TEXT)))
            if not self.at(("$", "`")):
                self.expect('"')
                return DoubleQuoted(tuple(parts), localised)
            self.read_expansion(parts, in_double_quotes=True)

    def _extended_glob(self) -> ExtendedGlob:
        operator = self.peek()
        self.position += 2
        start, unclosed = self.position, 1
        while unclosed:
            if not self.take(re.compile(r"[^()]*+[()]")):
                self.fail("`)`")
            unclosed += 1 if self.text[self.position - 1] == "(" else -1
        return ExtendedGlob(operator, join_lines(self.since(start)[:-1]))

    def _backquoted(self, in_double_quotes: bool) -> Substitution:
        text = self.take(re.compile(r"(?s)(?:[^`\\]+|\\.)*+"))
        self.expect("`")
        unescaped = re.sub(r'\\([$`\\"])' if in_double_quotes else r"\\([$`\\])", r"\1", text)
        return Substitution("`", self.backquoted_statements(unescaped))

    def _arithmetic_expansion(self, closer: str) -> ArithmeticExpansion:
        expression = self.arithmetic()
        self.expect(closer)
        return ArithmeticExpansion(expression)

    def _braced_parameter(self, start: int) -> Parameter:
        self.descend()
        prefix = self.take(re.compile(_PREFIX))
        name = join_lines(self.take(re.compile(_BRACED_NAME)))
        if not name or (name[0].isdigit() and not name.isdigit()):
            self.fail("a parameter name")
        subscript = self.subscript() if is_name(name) and self.accept("[") else None
        operator = "" if prefix == "#" else self.take(re.compile(_PARAMETER_OPERATOR))
        lists_names = prefix == "!" and operator in ("*", "@") and self.at("}")
        operands = [] if lists_names or not operator else self._operands(operator)
        self.expect("}")
        self.ascend()
        return Parameter(
            name=name,
            source=self.source(start),
            braced=True,
            prefix=prefix,
            subscript=subscript,
            operator=operator,
            operands=tuple(filter(None, operands)),
        )

    def _operands(self, operator: str) -> list[WrittenWord | Arithmetic | None]:
        if operator == ":":
            self.skip_blanks(comments=False)
            offset = None if self.at(":") else self.arithmetic(SLICE_TEXT)
            return [offset, self.arithmetic(SLICE_TEXT) if self.accept(":") else None]
        if operator in ("/", "//"):
            pattern = self.word_of(re.compile(_PATTERN_TEXT))
            return [pattern, self.word_of(re.compile(_OPERAND_TEXT)) if self.accept("/") else None]
        if operator == "*":
            self.reject("`*` lists names only as in `${!prefix*}`")
        operand = self.word_of(re.compile(_OPERAND_TEXT))
        if operator == "@":
            first = operand and operand.parts[0]
            if not (isinstance(first, Literal) and re.fullmatch(_TRANSFORMATION, first.text)):
                self.reject("`@` must be followed by the letter of a transformation")
        return [operand]

    def keyword(self) -> str:
        """The next word if it is all unquoted text, which is left unread; else empty."""
        self.skip_blanks()
        match = UNQUOTED_TEXT.match(self.text, self.position)
        if not match or self.text.startswith(PART_OPENERS, match.end()):
            return ""
        return join_lines(match[0])

    def take_keyword(self) -> str:
        return join_lines(self.take(UNQUOTED_TEXT))

    def accept_keyword(self, keyword: str) -> bool:
        return self.keyword() == keyword and bool(self.take_keyword())

    def expect_keyword(self, keyword: str) -> None:
        if not self.accept_keyword(keyword):
            self.fail(f"`{keyword}`")
