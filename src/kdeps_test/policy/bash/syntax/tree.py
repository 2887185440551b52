"""The syntax tree. Operators are kept as the text that spells them, and `source` is a node as it was written."""

from typing import NamedTuple, TypeAlias


class Literal(NamedTuple):
    """Text with its backslashes, less line continuations."""

    text: str


class SingleQuoted(NamedTuple):
    """`'text'`, or `$'text'` if `ansi`."""

    text: str
    ansi: bool


class DoubleQuoted(NamedTuple):
    """`"parts"`, or `$"parts"` if `localised`."""

    parts: tuple["Part", ...]
    localised: bool


class ExtendedGlob(NamedTuple):
    operator: str
    text: str


class WrittenWord(NamedTuple):
    parts: tuple["Part", ...]
    source: str

    @property
    def unquoted(self) -> str:
        """The text of a word that has no quotes and no expansions; else empty."""
        return self.parts[0].text if len(self.parts) == 1 and type(self.parts[0]) is Literal else ""


class Arithmetic(NamedTuple):
    """Operands, operators and parentheses in the order written. Nothing evaluates it, so precedence is not kept."""

    items: tuple[WrittenWord | str, ...]


class Parameter(NamedTuple):
    """`${<prefix><name>[<subscript>]<operator><operands>}`, where the prefix is `#`, `!` or nothing."""

    name: str
    source: str
    braced: bool = False
    prefix: str = ""
    subscript: Arithmetic | None = None
    operator: str = ""
    operands: tuple[WrittenWord | Arithmetic, ...] = ()

    @property
    def bare(self) -> bool:
        return not (self.prefix or self.subscript or self.operator)

    @property
    def lists_names(self) -> bool:
        """Whether this is `${!prefix*}` or `${!prefix@}`."""
        return self.operator in ("*", "@") and not self.operands


class Substitution(NamedTuple):
    """Statements inside a word. The opener is `$(`, a backquote, `<(`, `>(` or `${`."""

    opener: str
    statements: tuple["Statement", ...]


class ArithmeticExpansion(NamedTuple):
    expression: Arithmetic


class Element(NamedTuple):
    subscript: Arithmetic | None
    value: WrittenWord | None


class Assignment(NamedTuple):
    """The operator is `=` or `+=`; it is empty for a name that is only declared."""

    name: str
    subscript: Arithmetic | None
    operator: str
    value: WrittenWord | None
    array: tuple[Element, ...] | None
    source: str


class Redirect(NamedTuple):
    """A redirection. The `body` of a here-document is a list because it is filled in later, when the line ends."""

    descriptor: str
    operator: str
    target: WrittenWord
    body: list["Part"]


class Call(NamedTuple):
    assignments: tuple[Assignment, ...]
    words: tuple[WrittenWord, ...]
    source: str


class Declaration(NamedTuple):
    keyword: str
    arguments: tuple[Assignment | WrittenWord, ...]
    source: str


class Statement(NamedTuple):
    command: "Command | None"
    redirects: tuple[Redirect, ...] = ()
    negated: bool = False
    background: bool = False


Statements: TypeAlias = tuple[Statement, ...]


class Chain(NamedTuple):
    """Two or more statements with `&&` or `||` between each pair."""

    links: Statements
    operators: tuple[str, ...]


class Pipeline(NamedTuple):
    stages: Statements


class Group(NamedTuple):
    statements: Statements
    subshell: bool


class If(NamedTuple):
    """Each clause is a condition and its body."""

    clauses: tuple[tuple[Statements, Statements], ...]
    otherwise: Statements


class Loop(NamedTuple):
    """A loop of any kind.

    `while` and `until` have a condition. `for` and `select` have a variable, and may have a list of items.
    A C-style `for` has neither, and its items are its expressions.
    """

    keyword: str
    variable: str
    items: tuple[WrittenWord | Arithmetic, ...] | None
    condition: Statements
    body: Statements


class Arm(NamedTuple):
    patterns: tuple[WrittenWord, ...]
    body: Statements
    terminator: str


class CaseClause(NamedTuple):
    subject: WrittenWord
    arms: tuple[Arm, ...]


class Function(NamedTuple):
    name: str
    body: Statement


class Condition(NamedTuple):
    """One test of `[[ ]]`. A word that stands alone has no operator."""

    operator: str
    operands: tuple[WrittenWord, ...]


class Conditional(NamedTuple):
    """`[[ ]]`: its conditions, with `!`, `&&`, `||` and parentheses, in the order written."""

    items: tuple[Condition | str, ...]


class Calculation(NamedTuple):
    """`let` or `((`."""

    keyword: str
    expressions: tuple[Arithmetic, ...]


class Prefixed(NamedTuple):
    """`time`, or `coproc` with its optional name."""

    keyword: str
    name: WrittenWord | None
    statement: Statement | None


Part: TypeAlias = Literal | SingleQuoted | DoubleQuoted | ExtendedGlob | Parameter | Substitution | ArithmeticExpansion
Command: TypeAlias = (
    Call
    | Declaration
    | Chain
    | Pipeline
    | Group
    | If
    | Loop
    | CaseClause
    | Function
    | Conditional
    | Calculation
    | Prefixed
)

EXPANSIONS = (Parameter, Substitution, ArithmeticExpansion)
HEREDOC_OPERATORS = ("<<", "<<-")

_LEAVES = frozenset((Literal, SingleQuoted, ExtendedGlob))
_SCALARS = frozenset((str, bool, type(None)))


def walk(root: object, *, but_not_into: tuple[type, ...] = ()) -> list[object]:
    """The root and all the nodes below it, parents first. The root may also be a sequence of nodes."""
    found: list[object] = []
    pending = [root]
    while pending:
        node = pending.pop()
        kind = type(node)
        if kind in _SCALARS:
            continue
        if kind is not tuple and kind is not list:
            found.append(node)
        if kind not in _LEAVES and kind not in but_not_into and isinstance(node, (tuple, list)):
            pending += node[::-1]
    return found


def has_expansion(root: object) -> bool:
    return any(isinstance(node, EXPANSIONS) for node in walk(root, but_not_into=(Substitution,)))


def plain_call(statement: Statement) -> Call | None:
    """The simple command of a statement that has no redirection, `!` or `&`."""
    is_plain = not (statement.redirects or statement.negated or statement.background)
    return statement.command if is_plain and isinstance(statement.command, Call) else None


def sole_call(statements: Statements) -> Call | None:
    """The command of a script that is nothing but the words of one."""
    call = plain_call(statements[0]) if len(statements) == 1 else None
    return call if call and not call.assignments else None
