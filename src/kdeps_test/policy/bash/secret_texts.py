"""A liberal reading of a line for secret detection, which finds a credential that quotes or variables have split."""

import contextlib

from kdeps_test.policy.bash.syntax import tree
from kdeps_test.policy.bash.syntax.parser import parse
from kdeps_test.policy.commands.analysis import OverBudget, TooComplex, Unparseable
from kdeps_test.policy.commands.budget import STEPS_PER_PARSED_CHARACTER, Budget
from kdeps_test.policy.commands.escapes import decode_ansi, decode_echo, reassemble, to_bytes, unescape, unescape_quoted

MAX_VALUES = 4096
MAX_REREADING_DEPTH = 8
MAX_PARSED_BYTES = 65_536
MAX_TEXT_BYTES = 4 << 20
MAX_REREADING_STEPS = 1_500_000


def secret_texts(command: str) -> tuple[str, str]:
    """The values of all words, one a line, and all arguments run together. Both are empty if it does not parse."""
    reader = _Reader()
    try:
        reader.read(command, 0)
    except RecursionError:
        raise OverBudget("the command is nested too deeply to be searched for secrets") from None
    return "\n".join(reader.values), "".join(reader.arguments)


class _Reader:
    def __init__(self) -> None:
        self.values: list[str] = []
        self.arguments: list[str] = []
        self._variables: dict[str, str] = {}
        self._bytes = 0
        self._budget = Budget(MAX_REREADING_STEPS)

    def read(self, text: str, depth: int) -> None:
        if depth > MAX_REREADING_DEPTH:
            raise TooComplex(f"quotes are nested more than {MAX_REREADING_DEPTH} deep")
        if len(to_bytes(text)) > MAX_PARSED_BYTES:
            raise TooComplex(f"a word expands to more than {MAX_PARSED_BYTES:,} bytes of shell code")
        self._budget.spend(STEPS_PER_PARSED_CHARACTER * len(text))
        with contextlib.suppress(Unparseable):
            self._visit(parse(text), depth)

    def _visit(self, root: object, depth: int) -> None:
        for node in tree.walk(root, but_not_into=(tree.Call, tree.Assignment, tree.WrittenWord)):
            if isinstance(node, tree.WrittenWord):
                self._word(node, depth)
            elif isinstance(node, tree.Assignment):
                self._assignment(node, depth)
            elif isinstance(node, tree.Call):
                self._visit(node.assignments, depth)
                for position, word in enumerate(node.words):
                    self._word(word, depth, is_argument=position > 0)

    def _assignment(self, assignment: tree.Assignment, depth: int) -> None:
        self._visit((assignment.subscript, assignment.array), depth)
        value = self._word(assignment.value, depth) if assignment.value else ""
        if assignment.operator and not assignment.subscript and assignment.array is None:
            before = self._variables.get(assignment.name, "") if assignment.operator == "+=" else ""
            self._variables[assignment.name] = self._counted(before + value)

    def _word(self, word: tree.WrittenWord, depth: int, is_argument: bool = False) -> str:
        pieces = self._pieces(word.parts, quoted=False)
        value = reassemble("".join(filter(None, pieces)))
        if is_argument and not value.startswith("-"):
            self.arguments.append(self._counted(value))
        readings = (value, decode_ansi(value), decode_echo(value)) if "\\" in value else (value,)
        self.values += map(self._counted, filter(None, dict.fromkeys(readings)))
        if len(self.values) > MAX_VALUES:
            raise TooComplex(f"the command has more than {MAX_VALUES:,} words to search for secrets")
        if None in pieces:
            self._visit(word.parts, depth)
        elif value != word.source and any(mark in value for mark in "'\"\\"):
            self.read(value, depth + 1)
        return value

    def _pieces(self, parts: tuple[tree.Part, ...], quoted: bool) -> list[str | None]:
        """The value of each part; None where it is not known."""
        pieces: list[str | None] = []
        for part in parts:
            if isinstance(part, tree.Literal):
                pieces.append(unescape_quoted(part.text) if quoted else unescape(part.text))
            elif isinstance(part, tree.SingleQuoted):
                pieces.append(decode_ansi(part.text) if part.ansi else part.text)
            elif isinstance(part, tree.DoubleQuoted):
                pieces += self._pieces(part.parts, quoted=True)
            elif isinstance(part, tree.Parameter) and part.bare and part.name in self._variables:
                pieces.append(self._counted(self._variables[part.name]))
            else:
                pieces.append(None)
        return pieces

    def _counted(self, text: str) -> str:
        self._bytes += len(to_bytes(text))
        if self._bytes > MAX_TEXT_BYTES:
            raise TooComplex(f"the words of the command expand to more than {MAX_TEXT_BYTES:,} bytes")
        return text
