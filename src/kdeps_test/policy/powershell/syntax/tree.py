"""The syntax tree. Nothing evaluates it, so precedence and control flow are not kept."""

from __future__ import annotations

from collections.abc import Iterator

from kdeps_test.frozen import frozen_unique


@frozen_unique
class Syntax:
    """Any node. `source` is the node as it was written."""

    source: str

    def children(self) -> list[Syntax]:
        """The nodes directly below this one, in the order written."""
        found: list[Syntax] = []
        for value in vars(self).values():
            if isinstance(value, Syntax):
                found.append(value)
            elif isinstance(value, tuple):
                found += [item for item in value if isinstance(item, Syntax)]
        return found


@frozen_unique
class Text(Syntax):
    """A string or a word without expansions. It is `bare` if it does not start with a quote."""

    value: str
    bare: bool


@frozen_unique
class Template(Syntax):
    """A string or a word with expansions: its decoded text, between variables and subexpressions."""

    parts: tuple[str | Syntax, ...]


@frozen_unique
class Number(Syntax):
    pass


@frozen_unique
class Variable(Syntax):
    """`$name`, `${name}` or, if `splatted`, `@name`. The name includes its qualifier, as in `env:PATH`."""

    name: str
    splatted: bool = False


@frozen_unique
class ScriptBlock(Syntax):
    """`{ ... }` as a value, or a whole script. Its parameters come first among the statements."""

    statements: tuple[Syntax, ...]


@frozen_unique
class Subexpression(Syntax):
    """Statements after `(`, `$(` or `@(`."""

    statements: tuple[Syntax, ...]


@frozen_unique
class TableEntry(Syntax):
    key: Syntax
    value: Syntax


@frozen_unique
class HashTable(Syntax):
    entries: tuple[TableEntry, ...]


@frozen_unique
class CommaList(Syntax):
    items: tuple[Syntax, ...]


@frozen_unique
class TypeName(Syntax):
    name: str


@frozen_unique
class Cast(Syntax):
    type_name: str
    operand: Syntax


@frozen_unique
class Member(Syntax):
    """A property or an element: `target.name`, `target::name` or `target[name]`."""

    target: Syntax
    name: Syntax


@frozen_unique
class MethodCall(Syntax):
    target: Syntax
    name: Syntax
    arguments: tuple[Syntax, ...]
    static: bool


@frozen_unique
class Operation(Syntax):
    """Operands that operators join, or the arguments of an attribute."""

    operands: tuple[Syntax, ...]


@frozen_unique
class Assign(Syntax):
    """A write to a target. `value` is None for `++`, `--` and the variable of `foreach`."""

    target: Syntax
    operator: str
    value: Syntax | None


@frozen_unique
class NamedArgument(Syntax):
    """`-name` or `-name:value`. `dash` is the character that it starts with. The name of `--` is `-`."""

    dash: str
    name: str
    value: Syntax | None

    @property
    def ends_parameters(self) -> bool:
        return self.name == "-"


@frozen_unique
class Redirection(Syntax):
    """The target is None where one stream is merged into another."""

    target: Syntax | None


@frozen_unique
class CommandCall(Syntax):
    """A command as a stage of a pipeline. The operator is `&`, `.` or empty."""

    operator: str
    name: Syntax
    arguments: tuple[Syntax, ...]
    redirections: tuple[Redirection, ...]


@frozen_unique
class ExpressionStage(Syntax):
    """An expression as the first stage of a pipeline."""

    expression: Syntax
    redirections: tuple[Redirection, ...]


@frozen_unique
class Stages(Syntax):
    """A pipeline of one stage or more."""

    stages: tuple[CommandCall | ExpressionStage, ...]


@frozen_unique
class Compound(Syntax):
    """Any other statement, with its conditions and the statements of its bodies.

    The keyword is in lower case. It is `&&` for a chain of pipelines, and `&` for a job in the background.
    """

    keyword: str
    parts: tuple[Syntax, ...]


@frozen_unique
class FunctionDefinition(Syntax):
    name: str
    parts: tuple[Syntax, ...]


def walk(root: Syntax) -> Iterator[Syntax]:
    """The root and all the nodes below it, parents first."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.children())


def sole_expression(statement: Syntax | None) -> Syntax | None:
    """The expression of a statement that is nothing else."""
    if not isinstance(statement, Stages) or len(statement.stages) > 1:
        return None
    stage = statement.stages[0]
    return stage.expression if isinstance(stage, ExpressionStage) and not stage.redirections else None


def items_of(node: Syntax) -> list[Syntax]:
    """The items of a list with commas; else the node alone."""
    return list(node.items) if isinstance(node, CommaList) else [node]


def values_among(arguments: tuple[Syntax, ...]) -> list[Syntax]:
    """All that a command is given, less the names of its parameters, with each list taken apart."""
    values = []
    for node in arguments:
        value = node.value if isinstance(node, NamedArgument) else node
        if value:
            values += items_of(value)
    return values


def literal_of(node: Syntax | None) -> str | None:
    """The value of a word or a string without expansions, or of a number that is all digits."""
    if isinstance(node, Text):
        return node.value
    return node.source if isinstance(node, Number) and node.source.isdigit() else None


def sole_literal(values: list[Syntax]) -> str | None:
    return literal_of(values[0]) if len(values) == 1 else None
