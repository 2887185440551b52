"""Arithmetic expressions and subscripts."""

import re
from abc import abstractmethod

from kdeps_test.policy.bash.syntax.cursor import BashCursor
from kdeps_test.policy.bash.syntax.tree import Arithmetic, Literal, Parameter, WrittenWord

ASSIGNMENT_OPERATORS = frozenset(("=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="))
STEP_OPERATORS = ("++", "--")

_OPERATOR = re.compile(r"<<=?|>>=?|\+\+|--|\*\*|&&|\|\||\^\^|[-+*/%&|^<>=!]=?|[~,?:()]")
_SIGNS = frozenset("!~+-")
_NOT_BINARY = frozenset(("", "!", "~", "(", ")", ":", *STEP_OPERATORS))
_BEFORE_ASSIGNMENT = ASSIGNMENT_OPERATORS | {"(", ",", "?"}
_LITERAL = r"""(?s)(?!%s)(?:[^-+*/%%^,?:=!~.\[\]()<>&|; \t\r\n'"`$\\%s]+|\\.?)++"""

# The unquoted text of an operand, which differs with the place of the expression.
_FREE_TEXT = _LITERAL % ("#", "")
_SUBSCRIPT_TEXT = _LITERAL % ("@", "}")
SLICE_TEXT = _LITERAL % ("[#@]", "}")


def is_name(text: str) -> bool:
    return text.isascii() and text.isidentifier()


def is_element(operand: WrittenWord | str) -> bool:
    """Whether an operand is `name[subscript]`."""
    part = None if isinstance(operand, str) else operand.parts[0]
    return isinstance(part, Parameter) and not part.braced and part.subscript is not None


def _is_assignable(operand: WrittenWord | str) -> bool:
    return isinstance(operand, WrittenWord) and (is_name(operand.unquoted) or is_element(operand))


class ArithmeticParser(BashCursor):
    @abstractmethod
    def word_of(self, literal: re.Pattern[str]) -> WrittenWord | None:
        """Read a word whose unquoted text is what the pattern matches."""

    def arithmetic(self, text: str = _FREE_TEXT, *, compact: bool = False) -> Arithmetic:
        """Read one expression. A blank outside parentheses ends a `compact` one."""
        literal = re.compile(text)
        items: list[WrittenWord | str] = []
        awaited: list[str] = []  # the `)` and `:` that are still to come
        parentheses = 0
        self.descend()
        while True:
            parentheses += self._prefixes(items, awaited, compact and not parentheses)
            items.append(self._operand(literal))
            while True:
                operator = self._next_operator(compact and not parentheses)
                if operator in STEP_OPERATORS and _is_assignable(items[-1]):
                    items.append(self.take(_OPERATOR))
                elif operator == ")" and awaited[-1:] == [")"]:
                    items.append(self.take(_OPERATOR))
                    awaited.pop()
                    parentheses -= 1
                else:
                    break
            if not self._infix(operator, items, awaited):
                break
        if awaited:
            self.fail(f"`{awaited[-1]}`")
        self.ascend()
        return Arithmetic(tuple(items))

    def subscript(self) -> Arithmetic:
        """Read what follows a `[`, with its `]`."""
        self.skip_blanks(comments=False)
        whole = self.peek()
        if whole in ("*", "@"):
            self.position += 1
            self.skip_blanks(comments=False)
            expression = Arithmetic((WrittenWord((Literal(whole),), whole),))
        else:
            expression = self.arithmetic(_SUBSCRIPT_TEXT)
        self.expect("]")
        return expression

    def _next_operator(self, compact: bool) -> str:
        if not compact:
            self.skip_space()
        match = _OPERATOR.match(self.text, self.position)
        return match[0] if match else ""

    def _prefixes(self, items: list[WrittenWord | str], awaited: list[str], compact: bool) -> int:
        """Read what stands before an operand, and count the parentheses that it opens."""
        opened = 0
        while True:
            operator = self._next_operator(compact and not opened)
            if operator not in _SIGNS and operator != "(":
                break
            items.append(self.take(_OPERATOR))
            if operator == "(":
                awaited.append(")")
                opened += 1
        if operator in STEP_OPERATORS:
            items.append(self.take(_OPERATOR))
            self.skip_space()
            if self.at(("$", '"', "'", "`")):
                self.fail(f"a name after `{operator}`")
        return opened

    def _operand(self, literal: re.Pattern[str]) -> WrittenWord:
        start = self.position
        word = self.word_of(literal) or self.fail("an arithmetic operand")
        if not (word.unquoted and self.accept("[")):
            return word
        subscript = self.subscript()
        source = self.source(start)
        return WrittenWord((Parameter(word.unquoted, source, subscript=subscript),), source)

    def _infix(self, operator: str, items: list[WrittenWord | str], awaited: list[str]) -> bool:
        """Read the operator if it continues the expression."""
        if operator == ":" and awaited[-1:] == [":"]:
            awaited.pop()
        elif operator in _NOT_BINARY:
            return False
        elif operator == "?":
            awaited.append(":")
        elif operator in ASSIGNMENT_OPERATORS:
            stands_alone = len(items) == 1 or items[-2] in _BEFORE_ASSIGNMENT
            if not (_is_assignable(items[-1]) and stands_alone):
                self.reject(f"`{operator}` must follow a name")
        items.append(self.take(_OPERATOR))
        return True
