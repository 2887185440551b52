"""Expressions: operators, types, members, method calls and hash tables."""

import re
from abc import abstractmethod

from kdeps_test.policy.powershell.syntax.characters import BLANKS, DASHES, NEWLINE
from kdeps_test.policy.powershell.syntax.strings import NUMBER_AS_OPERAND, STRING_START, VARIABLE_START, StringParser
from kdeps_test.policy.powershell.syntax.tree import (
    Assign,
    Cast,
    CommaList,
    HashTable,
    Member,
    MethodCall,
    Operation,
    ScriptBlock,
    Subexpression,
    Syntax,
    TableEntry,
    Text,
    TypeName,
    Variable,
)

SIMPLE_NAME = re.compile(r"[^\W\d]\w*")
BRACKETS = ("(", "$(", "@(", "@{", "{")

_COMPARISONS = "eq|ne|ge|gt|lt|le|like|notlike|match|notmatch|replace|contains|notcontains|in|notin|split"
_OTHER_OPERATORS = "and|or|xor|band|bor|bxor|join|isnot|is|as|f|shl|shr"
_DASH = f"[{DASHES}]"
_SIGN = rf"\+(?![+=])|{_DASH}(?![{DASHES}=?]|[^\W\d])"
_BINARY = re.compile(
    rf"{_DASH}(?:[ic]?(?:{_COMPARISONS})|{_OTHER_OPERATORS})(?![a-z])|{_SIGN}|\*(?![=>])|[/%](?!=)|\.\.", re.IGNORECASE
)
_UNARY = re.compile(rf"{_DASH}(?:not|bnot|join|[ic]?split)(?![a-z])|{_SIGN}|!(?![^\W\d])", re.IGNORECASE)
_STEP = re.compile(rf"\+\+|{_DASH}{_DASH}")
_MEMBER_OPERATOR = re.compile(r"\.(?!\.)|::")
_MEMBER_OPERATOR_IN_ARGUMENT = re.compile(rf"(?:\.(?!\.)|::)(?=[^{BLANKS}\r\n])")
_BLOCK_COMMENTS = re.compile(r"(?s)(?:<#.*?#>)*+")
_TYPE_NAME = re.compile(r"[^\W\d][\w.`+#\\]*")
_ARRAY_RANK = re.compile(rf"\[[,\r\n{BLANKS}]*+\]")
_TYPE_ARGUMENTS = re.compile(r"\[[^\W\d][\w.,\[\] ]*+(?<=\])\(")


class ExpressionParser(StringParser):
    @abstractmethod
    def statement(self) -> Syntax:
        """Read one statement."""

    @abstractmethod
    def statements(self) -> tuple[Syntax, ...]:
        """Read statements up to a closing bracket, or to the end."""

    @abstractmethod
    def chain(self) -> Syntax:
        """Read an assignment, or pipelines that `&&` and `||` join."""

    @abstractmethod
    def script_body(self) -> tuple[Syntax, ...]:
        """Read what a script or a script block holds."""

    def expression(self, commas: bool = True) -> Syntax | None:
        """Read the expression that starts here, if one does. Without `commas`, a comma ends it."""
        start = self.position
        first = self._list(commas)
        if not first:
            return None
        operands = [first]
        while self.take(_BINARY):
            self.skip_newlines()
            operands.append(self._list(commas) or self.fail("a value"))
        if self.at("?"):
            self.refuse("the operators `? :`, `??` and `??=`")
        return first if len(operands) == 1 else Operation(self.source(start), tuple(operands))

    def required_expression(self, commas: bool = True) -> Syntax:
        self.skip_newlines()
        return self.expression(commas) or self.fail("a value")

    def _list(self, commas: bool) -> Syntax | None:
        start = self.position
        first = self._unary(commas)
        if not first:
            return None
        items = [first]
        self.skip_blanks()
        while commas and self.accept(","):
            items.append(self._required_unary(commas))
            self.skip_blanks()
        return first if len(items) == 1 else CommaList(self.source(start), tuple(items))

    def _required_unary(self, commas: bool) -> Syntax:
        self.skip_newlines()
        return self._unary(commas) or self.fail("a value")

    def _unary(self, commas: bool) -> Syntax | None:
        self.descend()
        start = self.position
        node: Syntax | None
        if self.take(_STEP):
            node = self._step(self._required_unary(commas), start)
        elif self.take(_UNARY) or (commas and self.accept(",")):
            operand = self._required_unary(commas)
            node = Operation(self.source(start), (operand,))
        elif self.at("["):
            node = self._after_type(commas)
        else:
            node = self.primary()
            node = node and self.members(node, start)
        self.skip_blanks()
        if node and self.take(_STEP):
            node = self._step(node, start)
        self.ascend()
        return node

    def _step(self, target: Syntax, start: int) -> Assign:
        self.check_assignable(target)
        return Assign(self.source(start), target, "++", None)

    def check_assignable(self, target: Syntax, may_be_list: bool = False) -> None:
        if isinstance(target, CommaList) and may_be_list:
            for item in target.items:
                self.check_assignable(item)
        elif isinstance(target, Cast) and target.type_name:
            self.check_assignable(target.operand)
        elif not isinstance(target, (Variable, Member, MethodCall, Cast, Subexpression)):
            self.reject("only a variable, a property or an element can be assigned")

    def _after_type(self, commas: bool) -> Syntax:
        """Read a type or an attribute, with the member or the operand that follows it."""
        start = self.position
        head = self.type_or_attribute()
        if not isinstance(head, TypeName):
            operand = self._required_unary(commas)
            return Cast(self.source(start), "", Operation(self.source(start), (head, operand)))
        if self.sees(_MEMBER_OPERATOR):
            return self.members(head, start)
        self.skip_blanks()
        converted = None if self.at(",") else self._unary(commas)
        return Cast(self.source(start), head.name, converted) if converted else head

    def type_or_attribute(self) -> TypeName | Operation:
        start = self.position
        self.expect("[")
        self.skip_newlines()
        name = self.type_name()
        if self.accept("("):
            arguments = self._attribute_arguments()
            self.expect_on_any_line("]")
            return Operation(self.source(start), arguments)
        self._close_type()
        return TypeName(self.source(start), name)

    def type_name(self) -> str:
        """Read a name with its type arguments and array ranks, and the blanks after it."""
        self.descend()
        start = self.position
        if not self.take(_TYPE_NAME):
            self.fail("the name of a type")
        if not self.sees(_ARRAY_RANK) and self.accept("["):
            self._type_argument()
            while self.accept(","):
                self._type_argument()
            self.expect("]")
        while self.take(_ARRAY_RANK):
            pass
        name = self.source(start)
        self.skip_blanks()
        self.ascend()
        return name

    def _type_argument(self) -> None:
        self.skip_newlines()
        bracketed = self.accept("[")
        self.skip_blanks()
        self.type_name()
        if bracketed:
            self._close_type()
        self.skip_newlines()

    def _close_type(self) -> None:
        if self.at(","):
            self.refuse("a type with the name of its assembly")
        self.expect("]")

    def _attribute_arguments(self) -> tuple[Syntax, ...]:
        arguments = []
        more = not self.accept_on_any_line(")")
        while more:
            self.skip_newlines()
            if not self.take(SIMPLE_NAME) or self.accept_on_any_line("="):
                arguments.append(self.required_expression(commas=False))
            more = self.continues_list()
        return tuple(arguments)

    def continues_list(self) -> bool:
        """Read the comma or the closing parenthesis after an item, and say whether another item follows."""
        if self.accept_on_any_line(","):
            return True
        self.expect_on_any_line(")")
        return False

    def primary(self) -> Syntax | None:
        if self.at(BRACKETS):
            return self._bracketed()
        if self.sees(STRING_START):
            return self.string()
        if self.sees(VARIABLE_START):
            if self.at("@"):
                self.reject("a variable can be splatted only as an argument of a command")
            return self.variable()
        return self.number(NUMBER_AS_OPERAND)

    def _bracketed(self) -> Syntax:
        self.descend()
        start = self.position
        node: Syntax
        if self.accept("@{"):
            entries = self._table_entries()
            node = HashTable(self.source(start), entries)
        elif self.at("{"):
            node = self.script_block()
        else:
            statements = self._parenthesised()
            node = Subexpression(self.source(start), statements)
        self.ascend()
        return node

    def _parenthesised(self) -> tuple[Syntax, ...]:
        if self.at("("):
            return (self.condition(),)
        self.position += 2
        statements = self.statements()
        self.expect(")")
        return statements

    def condition(self) -> Syntax:
        """Read one pipeline in parentheses."""
        self.expect_on_any_line("(")
        self.skip_newlines()
        pipeline = self.chain()
        self.expect_on_any_line(")")
        return pipeline

    def script_block(self) -> ScriptBlock:
        start = self.position
        self.expect_on_any_line("{")
        statements = self.script_body()
        self.expect("}")
        return ScriptBlock(self.source(start), statements)

    def _table_entries(self) -> tuple[TableEntry, ...]:
        entries = []
        self.skip_newlines()
        while not self.accept("}"):
            start = self.position
            key = self._simple_name() or self._unary(commas=False) or self.fail("a key or `}`")
            self.skip_blanks()
            self.expect("=")
            self.skip_newlines()
            value = self.statement()
            entries.append(TableEntry(self.source(start), key, value))
            self.skip_blanks()
            if not (self.at((";", "}")) or self.sees(NEWLINE)):
                self.fail("`;` or `}`")
            self.skip_separators()
        return tuple(entries)

    def _simple_name(self) -> Text | None:
        name = self.take(SIMPLE_NAME)
        return Text(name, name, bare=True) if name else None

    def members(self, node: Syntax, start: int, in_argument: bool = False) -> Syntax:
        """Read the members, elements and method calls that follow a value with no blank between."""
        depth = self.depth
        while True:
            self.take(_BLOCK_COMMENTS)
            if self.at(("?.", "?[")):
                self.refuse("the operators `?.` and `?[]`")
            if self.accept("["):
                index = self.required_expression()
                self.expect_on_any_line("]")
                node = Member(self.source(start), node, index)
            elif operator := self.take(_MEMBER_OPERATOR_IN_ARGUMENT if in_argument else _MEMBER_OPERATOR):
                node = self._member(node, start, static=operator == "::")
            else:
                self.depth = depth
                return node
            self.descend()  # each one puts the node a level further down

    def _member(self, target: Syntax, start: int, static: bool) -> Syntax:
        self.skip_newlines()
        name = self._simple_name() or self.primary() or self.fail("the name of a member")
        if self.sees(_TYPE_ARGUMENTS):
            self.refuse("a call of a generic method")
        if self.at("{"):
            arguments = [self._bracketed()]
        elif self.accept("("):
            arguments = self.method_arguments()
        else:
            return Member(self.source(start), target, name)
        return MethodCall(self.source(start), target, name, tuple(arguments), static)

    def method_arguments(self) -> list[Syntax]:
        """Read what follows the `(` of a call, with its `)`."""
        arguments = []
        more = not self.accept_on_any_line(")")
        while more:
            arguments.append(self.required_expression(commas=False))
            more = self.continues_list()
        return arguments
