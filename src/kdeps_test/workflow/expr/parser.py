"""Tokens to a syntax tree, by precedence climbing."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from typing import Any

from kdeps_test.golang.numbers import MAX_INT, parse_float, parse_int
from kdeps_test.golang.printing import quote
from kdeps_test.golang.values import to_bytes
from kdeps_test.workflow.expr import limits
from kdeps_test.workflow.expr.builtins import BUILTINS
from kdeps_test.workflow.expr.errors import Fault
from kdeps_test.workflow.expr.lexer import WORD_OPERATORS, Token, tokenize
from kdeps_test.workflow.expr.predicates import PREDICATE_FUNCTIONS
from kdeps_test.workflow.expr.syntax import Kind, Node

_ORDERINGS = ("<", ">", "<=", ">=")
_NEGATABLE = ("in", "matches", "contains", "startsWith", "endsWith")
_RIGHT_TO_LEFT = ("**", "^")
_LOOSEST_FIRST = (
    ("|",),
    ("or", "||"),
    ("and", "&&"),
    ("==", "!=", *_ORDERINGS, *_NEGATABLE),
    ("..",),
    ("+", "-"),
    ("*", "/", "%"),
    _RIGHT_TO_LEFT,
    ("??",),
)
_BINARY = {operator: level for level, operators in enumerate(_LOOSEST_FIRST) for operator in operators}
# A prefix operator takes in every operator of this level or tighter.
_UNARY = {"not": _BINARY["*"], "!": _BINARY["*"], "-": _BINARY["**"], "+": _BINARY["**"]}
_CONSTANTS = {"true": True, "false": False, "nil": None}
_BASES = {"0x": ("hex", 16), "0o": ("octal", 8), "0b": ("binary", 2)}
_HINTS = {
    "=": "`=` only follows `let`; compare with `==`, and in a predicate write `#` for the element",
    "&": "write `&&` for and",
    "#": "`#` stands for the element only inside a predicate, as in filter(list, # > 1)",
    **{word: f"`{word}` is an operator, as in `a {word} b`" for word in _NEGATABLE},
}


def parse(source: str, in_scope: Container[str] = ()) -> Node:
    """Parse an expression into a tree. A name in scope hides the language's function of that name. Raises `Fault`."""
    parser = _Parser(source, in_scope)
    tree = parser.sequence()
    if parser.token.kind != "EOF":
        raise parser.unexpected("an operator or the end")
    return tree


class _Parser:
    def __init__(self, source: str, in_scope: Container[str]) -> None:
        self.tokens = tokenize(source)
        self.token = next(self.tokens)
        self.peeked: list[Token] = []
        self.in_scope = in_scope
        self.nodes = 0
        self.nesting = 0
        self.predicate_depth = 0

    def advance(self) -> Token:
        passed = self.token
        self.token = self.peeked.pop() if self.peeked else next(self.tokens, passed)
        return passed

    def peek(self) -> Token:
        self.peeked = self.peeked or [next(self.tokens, self.token)]
        return self.peeked[0]

    @property
    def symbol(self) -> str:
        return self.token.text if self.token.kind in ("Operator", "Bracket") else ""

    def accept(self, symbol: str) -> bool:
        return self.symbol == symbol and bool(self.advance())

    def expect(self, symbol: str) -> None:
        if not self.accept(symbol):
            raise self.unexpected(f"`{symbol}`")

    def identifier(self) -> Token:
        if self.token.kind != "Identifier":
            raise self.unexpected("a name")
        return self.advance()

    def unexpected(self, wanted: str) -> Fault:
        found = "the end" if self.token.kind == "EOF" else quote(self.token.text)
        explanation = _HINTS.get(self.symbol, f"{wanted} should come here, not {found}")
        return Fault(f"unexpected token {self.token}", explanation, self.token.offset)

    def make(self, kind: Kind, value: Any, children: Sequence[Node], token: Token) -> Node:
        self.nodes += 1
        if self.nodes > limits.MAX_NODES:
            raise Fault("compilation failed: expression exceeds maximum allowed nodes", offset=self.token.offset)
        node = Node(kind, value, children, token.offset)
        if node.size > limits.MAX_EXPANDED_NODES:
            raise limits.past_limit(
                ("an expression, with the `a` of each `a ?: b` counted twice,"), limits.MAX_EXPANDED_NODES, "parts"
            )
        return node

    def sequence(self) -> Node:
        first, steps = self.token, [self.expression()]
        while self.accept(";") and self.token.kind != "EOF":
            steps.append(self.expression())
        return steps[0] if len(steps) == 1 else self.make("sequence", None, steps, first)

    def expression(self, level: int = 0) -> Node:
        self.nesting += 1
        if self.nesting > limits.MAX_NESTING:
            raise limits.past_limit("the nesting of an expression", limits.MAX_NESTING, "levels")
        if level > 0:
            node = self.operations(level)
        elif self.accept("let"):
            node = self.declaration()
        else:
            node = self.if_else() if self.symbol == "if" else self.ternary(self.operations(level))
        self.nesting -= 1
        return node

    def declaration(self) -> Node:
        name = self.identifier()
        self.expect("=")
        value = self.expression()
        self.expect(";")
        return self.make("let", name.text, [value, self.sequence()], name)

    def if_else(self) -> Node:
        keyword = self.advance()
        test, then = self.expression(), self.enclosed("{", "}")
        self.expect("else")
        otherwise = self.expression() if self.symbol == "if" else self.enclosed("{", "}")
        return self.make("conditional", None, [test, then, otherwise], keyword._replace(offset=0))

    def enclosed(self, opener: str, closer: str) -> Node:
        self.expect(opener)
        node = self.sequence()
        self.expect(closer)
        return node

    def ternary(self, test: Node) -> Node:
        while self.accept("?"):
            then = test if self.symbol == ":" else self.expression()
            self.expect(":")
            test = self.make("conditional", None, [test, then, self.expression()], self.token)
        return test

    def operations(self, level: int) -> Node:
        left, previous = self.operand(), ""
        while _BINARY.get(operator := self.upcoming_operator(), -1) >= level:
            negated = self.accept("not")
            token = self.advance()
            if previous == "??" and operator not in ("??", "|"):
                message = f"Operator ({operator}) and coalesce expressions (??) cannot be mixed."
                explanation = f"put brackets around the `??` part, as in (a ?? b) {operator} c"
                raise Fault(f"{message} Wrap either by parentheses.", explanation, token.offset)
            left = self.operation(left, token)
            if negated:
                left = self.make("unary", "not", [left], token)
            previous = operator
        return left

    def upcoming_operator(self) -> str:
        if self.symbol != "not":
            return self.symbol
        if self.peek().text not in _NEGATABLE:
            self.advance()
            raise self.unexpected("`in`, `contains`, `startsWith`, `endsWith` or `matches`")
        return self.peek().text

    def operation(self, left: Node, token: Token) -> Node:
        if token.text == "|":
            return self.call(self.identifier(), [left])
        right = self.expression(_BINARY[token.text] + (token.text not in _RIGHT_TO_LEFT))
        node = self.make("binary", token.text, [left, right], token)
        while token.text in _ORDERINGS and self.symbol in _ORDERINGS:
            token = self.advance()
            left, right = right, self.expression(_BINARY[token.text] + 1)
            node = self.make("binary", "&&", [node, self.make("binary", token.text, [left, right], token)], token)
        return node

    def operand(self) -> Node:
        token = self.token
        if token.kind == "Number":
            self.advance()
            return self.make("literal", _read_number(token.text, self.token.offset), [], token)
        if token.kind == "Identifier" and token.text in _CONSTANTS:
            return self.make("literal", _CONSTANTS[token.text], [], self.advance())
        return self.accesses(self.accessible_operand())

    def accessible_operand(self) -> Node:
        token, symbol = self.token, self.symbol
        if token.kind in ("String", "Bytes"):
            return self.make(
                "literal", token.text if token.kind == "String" else to_bytes(token.text), [], self.advance()
            )
        if token.kind == "Identifier":
            self.advance()
            return self.call(token, []) if self.symbol == "(" else self.make("name", token.text, [], token)
        if symbol in _UNARY:
            self.advance()
            return self.make("unary", symbol, [self.expression(_UNARY[symbol])], token)
        if symbol in ("#", ".") and self.predicate_depth:
            is_named = self.accept("#") and self.token.kind == "Identifier"
            return self.make("pointer", self.advance().text if is_named else "", [], token)
        if self.accept("::"):
            return self.call(self.identifier(), [], can_be_hidden=False)
        if self.accept("["):
            return self.make("list", None, self.separated(self.expression, "]"), token)
        if self.accept("{"):
            return self.make("map", None, [part for entry in self.separated(self.entry, "}") for part in entry], token)
        if symbol != "(":
            raise self.unexpected("a value")
        return self.enclosed("(", ")")

    def separated(self, read: Callable[[], Any], closer: str) -> list[Any]:
        found = []
        while not self.accept(closer):
            found.append(read())
            if not self.accept(",") and self.symbol != closer:
                raise self.unexpected(f"`,` or `{closer}`")
        return found

    def entry(self) -> tuple[Node, Node]:
        token = self.token
        if token.kind in ("Number", "String", "Identifier"):
            key = self.make("literal", token.text, [], self.advance())
        elif self.symbol == "(":
            key = self.expression()
        else:
            message = "a map key must be a quoted string, a number, a identifier, or an expression enclosed in"
            explanation = "a map's key should come here; put it in quotes"
            raise Fault(f"{message} parentheses (unexpected token {token})", explanation, token.offset)
        self.expect(":")
        self.nodes += 1
        return key, self.expression()

    def call(self, name: Token, piped: list[Node], can_be_hidden: bool = True) -> Node:
        is_hidden = can_be_hidden and name.text in self.in_scope
        self.expect("(")
        if name.text in PREDICATE_FUNCTIONS and not is_hidden:
            return self.make("builtin", name.text, self.predicate_arguments(name.text, piped), name)
        arguments = piped + self.separated(self.expression, ")")
        if name.text in BUILTINS and not is_hidden:
            return self.make("builtin", name.text, arguments, name)
        return self.make("call", None, [self.make("name", name.text, [], name), *arguments], name)

    def predicate_arguments(self, name: str, piped: list[Node]) -> list[Node]:
        function, arguments = PREDICATE_FUNCTIONS[name], list(piped)
        while len(arguments) < function.most_arguments and self.symbol != ")":
            if len(arguments) > len(piped):
                self.expect(",")
            arguments.append(self.predicate() if len(arguments) == 1 else self.expression())
        if len(arguments) < function.fewest_arguments:
            message = f"expected at least {function.most_arguments - len(piped)} arguments"
            raise Fault(message, f"{name} takes a list and a predicate, such as `# > 1`", self.token.offset)
        self.accept(",")
        self.expect(")")
        return arguments

    def predicate(self) -> Node:
        first = self.token
        self.predicate_depth += 1
        is_braced = self.symbol == "{"
        try:
            body = self.enclosed("{", "}") if is_braced else self.expression()
        except Fault as fault:
            if is_braced and self.symbol == ":":
                fault.explanation = "braces here enclose the predicate; to give a map, write ({key: value})"
            raise
        if not is_braced and self.symbol == ";":
            raise Fault("wrap predicate with brackets { and }", offset=self.token.offset)
        self.predicate_depth -= 1
        return self.make("predicate", None, [body], first)

    def accesses(self, node: Node) -> Node:
        while self.symbol in (".", "?.", "["):
            token = self.advance()
            is_optional = token.text == "?."
            if is_optional and self.symbol == "[":
                token = self.advance()
            node = self.subscript(node, token, is_optional) if token.text == "[" else self.field(node, is_optional)
        return node

    def field(self, owner: Node, is_optional: bool) -> Node:
        name = self.advance()
        if name.kind != "Identifier" and not (name.kind == "Operator" and name.text in WORD_OPERATORS):
            message = "unexpected end of expression" if name.kind == "EOF" else "expected name"
            raise Fault(message, "a field's name should follow the dot", self.token.offset)
        in_chain = owner.kind == "chain"
        key = self.make("literal", name.text, [], name)
        node = self.make("member", is_optional, [owner.children[0] if in_chain else owner, key], name)
        if self.accept("("):
            node = self.make("call", None, [node, *self.separated(self.expression, ")")], name)
        return self.make("chain", None, [node], name) if in_chain or is_optional else node

    def subscript(self, owner: Node, bracket: Token, is_optional: bool) -> Node:
        omitted = Node("omitted", None, [], bracket.offset)
        start = omitted if self.symbol == ":" else self.expression()
        if self.accept(":"):
            node = self.make(
                "slice", None, [owner, start, omitted if self.symbol == "]" else self.expression()], bracket
            )
        else:
            node = self.make("member", is_optional, [owner, start], bracket)
            node = self.make("chain", None, [node], bracket) if is_optional else node
        self.expect("]")
        return node


def _read_number(written: str, fault_offset: int) -> int | float:
    digits = written.replace("_", "")
    name, base = _BASES.get(digits[:2].lower(), ("integer", 10))
    number: int | float | None
    if base != 16 and not set(digits).isdisjoint(".eE"):
        name, number = "float", parse_float(digits)
        is_well_formed = digits[-1] not in "eE+-" and digits.count(".") < 2 and base == 10
    elif base == 10:
        number, is_well_formed = parse_int(digits), True
    else:
        is_well_formed = digits[2:].isalnum()
        number = int(digits, base) if is_well_formed and int(digits, base) <= MAX_INT else None
    if number is None:
        reader = "ParseFloat" if name == "float" else "ParseInt"
        reason = "value out of range" if is_well_formed else "invalid syntax"
        explanation = f"{written} is too large" if is_well_formed else f"{written} is not a number"
        message = f"invalid {name} literal: strconv.{reader}: parsing {quote(digits)}: {reason}"
        raise Fault(message, explanation, fault_offset)
    return number
