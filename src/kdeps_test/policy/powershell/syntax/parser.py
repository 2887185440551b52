"""Scripts, and the statements that start with a keyword."""

import re
from collections.abc import Callable

from kdeps_test.policy.commands.analysis import Unparseable
from kdeps_test.policy.commands.budget import STEPS_PER_PARSED_CHARACTER, Budget
from kdeps_test.policy.powershell.syntax.characters import DASHES
from kdeps_test.policy.powershell.syntax.expressions import SIMPLE_NAME
from kdeps_test.policy.powershell.syntax.pipelines import COMMAND_END, PipelineParser
from kdeps_test.policy.powershell.syntax.strings import STRING_START, VARIABLE_START, as_plain_text
from kdeps_test.policy.powershell.syntax.tree import (
    Assign,
    Compound,
    FunctionDefinition,
    ScriptBlock,
    Syntax,
    Variable,
)

_NAMED_BLOCKS = ("begin", "process", "end")
_REFUSED_BLOCKS = ("clean", "dynamicparam")
_REFUSED_STATEMENTS = ("using", "configuration")
_RESERVED = ("from", "define", "var", "workflow", "parallel", "sequence")
_SWITCH_OPTIONS = ("regex", "wildcard", "exact", "casesensitive")
_LABEL = re.compile(r":[^\W\d]\w*+\s*+(?:for|foreach|while|do|switch)\b", re.IGNORECASE)
_ATTRIBUTED_TYPE = re.compile(r"(?:\[[\w.]++\([^()\[\]]*+\)\]\s*+)++(?:class|enum)\s", re.IGNORECASE)
_OPTION = re.compile(f"[{DASHES}][A-Za-z]+")


def parse(text: str, budget: Budget) -> ScriptBlock:
    """Parse a script. Raises `Unparseable`, or `OverBudget` for extreme nesting."""
    try:
        text.encode()
    except UnicodeEncodeError:
        raise Unparseable("not valid PowerShell: the text is not UTF-8") from None
    if "\0" in text:
        raise Unparseable("not valid PowerShell: the text holds a NUL")
    budget.spend(STEPS_PER_PARSED_CHARACTER * len(text))
    parser = _Parser(text, budget)
    statements = parser.script_body()
    parser.expect_end()
    return ScriptBlock(text, statements)


class _Parser(PipelineParser):
    def expect_end(self) -> None:
        if self.peek():
            self.fail("a statement")

    def statements_of(self, text: str) -> tuple[Syntax, ...]:
        inner = _Parser(text, self.budget, self.depth)
        statements = inner.statements()
        inner.expect_end()
        return statements

    def script_body(self) -> tuple[Syntax, ...]:
        parts = self._param_block()
        self.skip_separators()
        if self.keyword() not in _NAMED_BLOCKS + _REFUSED_BLOCKS:
            return (*parts, *self.statements())
        while self.keyword() in _NAMED_BLOCKS:
            keyword = self.keyword()
            start = self.position
            self.position += len(keyword)
            body = tuple(self._body())
            parts.append(Compound(self.source(start), keyword, body))
            self.skip_separators()
        if self.keyword() in _REFUSED_BLOCKS:
            self.refuse(f"a `{self.keyword()}` block")
        return tuple(parts)

    def _param_block(self) -> list[Syntax]:
        """Read `param(...)` with the attributes before it, if it is there."""
        self.skip_separators()
        start = self.position
        attributes = self._attributes()
        if self.accept_keyword("param") and self.accept_on_any_line("("):
            return attributes + self._parameters()
        # The attributes start a statement, and are read again. Nested ones would double the work at each level.
        self.budget.spend(STEPS_PER_PARSED_CHARACTER * (self.position - start))
        self.position = start
        return []

    def _attributes(self) -> list[Syntax]:
        attributes: list[Syntax] = []
        self.skip_newlines()
        while self.at("["):
            attributes.append(self.type_or_attribute())
            self.skip_newlines()
        return attributes

    def _parameters(self) -> list[Syntax]:
        """Read a list of parameters after its `(`, and return their attributes and default values."""
        parts: list[Syntax] = []
        more = not self.accept_on_any_line(")")
        while more:
            parts += self._attributes()
            self._plain_variable()
            if self.accept_on_any_line("="):
                parts.append(self.required_expression(commas=False))
            more = self.continues_list()
        return parts

    def _plain_variable(self) -> Variable:
        if not (self.at("$") and self.sees(VARIABLE_START)):
            self.fail("a variable")
        return self.variable()

    def statements(self) -> tuple[Syntax, ...]:
        statements = []
        self.skip_separators()
        while self.peek() not in ("", ")", "}"):
            statements.append(self.statement())
            self.skip_separators()
        return tuple(statements)

    def statement(self) -> Syntax:
        self.descend()
        start = self.position
        attributes = self._attributes() if self.sees(_ATTRIBUTED_TYPE) else []
        keyword = self.keyword()
        if keyword in _REFUSED_STATEMENTS:
            self.refuse(f"`{keyword}`")
        if keyword in _RESERVED:
            self.reject(f"`{keyword}` is reserved")
        if self.sees(_LABEL):
            self.refuse("a loop with a label")
        node: Syntax
        if keyword in ("function", "filter") and not attributes:
            self.position += len(keyword)
            node = self._function(start)
        elif keyword in _READERS:
            self.position += len(keyword)
            parts = (*attributes, *_READERS[keyword](self))
            node = Compound(self.source(start), keyword, parts)
        elif attributes:
            self.fail("`class` or `enum`")
        else:
            node = self.chain()
        self.ascend()
        return node

    def _body(self) -> list[Syntax]:
        self.expect_on_any_line("{")
        statements = self.statements()
        self.expect("}")
        return list(statements)

    def _function(self, start: int) -> FunctionDefinition:
        self.skip_newlines()
        if self.sees(STRING_START) or self.sees(VARIABLE_START):
            self.fail("the name of a function")
        name = as_plain_text(self.bare_word())
        parameters = self._parameters() if self.accept_on_any_line("(") else []
        body = self.script_block()
        return FunctionDefinition(self.source(start), name.value, (*parameters, body))

    def _conditional_body(self) -> list[Syntax]:
        return [self.condition(), *self._body()]

    def _if(self) -> list[Syntax]:
        parts = self._conditional_body()
        while self.accept_keyword("elseif"):
            parts += self._conditional_body()
        if self.accept_keyword("else"):
            parts += self._body()
        return parts

    def _do(self) -> list[Syntax]:
        body = self._body()
        if not (self.accept_keyword("while") or self.accept_keyword("until")):
            self.fail("`while` or `until`")
        return [*body, self.condition()]

    def _for(self) -> list[Syntax]:
        self.expect_on_any_line("(")
        parts = []
        for clause in ("start", "condition", "step"):
            self.skip_newlines()
            if not self.at((";", ")")):
                parts.append(self.chain())
            if clause != "step":
                self.accept(";")
        self.expect_on_any_line(")")
        return parts + self._body()

    def _foreach(self) -> list[Syntax]:
        self.expect_on_any_line("(")
        self.skip_newlines()
        variable = self._plain_variable()
        self.skip_newlines()
        if self.take(SIMPLE_NAME).lower() != "in":
            self.fail("`in`")
        self.skip_newlines()
        items = self.chain()
        self.expect_on_any_line(")")
        return [Assign(variable.source, variable, "in", None), items, *self._body()]

    def _switch(self) -> list[Syntax]:
        self.skip_newlines()
        while option := self.take(_OPTION)[1:].lower():
            if "file".startswith(option) or "parallel".startswith(option):
                self.refuse("`switch` with `-File` or `-Parallel`")
            if not any(name.startswith(option) for name in _SWITCH_OPTIONS):
                self.fail("an option of `switch`")
            self.skip_blanks()
        parts = [self.condition()]
        self.expect_on_any_line("{")
        self.skip_newlines()
        while True:
            parts += [self.argument(), *self._body()]
            self.skip_separators()
            if self.accept("}"):
                return parts

    def _try(self) -> list[Syntax]:
        parts = self._body()
        is_handled = False
        while self.accept_keyword("catch"):
            is_handled = True
            parts += self._attributes()
            while self.accept(","):
                parts += self._attributes() or self.fail("a type")
            parts += self._body()
        if self.accept_keyword("finally"):
            return parts + self._body()
        return parts if is_handled else self.fail("`catch` or `finally`")

    def _trap(self) -> list[Syntax]:
        return self._attributes() + self._body()

    def _optional_pipeline(self) -> list[Syntax]:
        self.skip_blanks()
        return [] if self.sees(COMMAND_END) and not self.at("&") else [self.chain()]

    def _optional_label(self) -> list[Syntax]:
        self.skip_blanks()
        label = None if self.take(SIMPLE_NAME) else self.expression()
        return [label] if label else []

    def _data(self) -> list[Syntax]:
        self.skip_newlines()
        self.take(SIMPLE_NAME)
        self.skip_newlines()
        commands = []
        more = bool(self.take(_OPTION))  # `-SupportedCommand`
        while more:
            self.skip_newlines()
            commands.append(self.argument())
            more = self.accept_on_any_line(",")
        return commands + self._body()

    def _type_header(self) -> None:
        """Read the name of a class or an enum and its base types, up to its first member."""
        self.skip_newlines()
        if not self.take(SIMPLE_NAME):
            self.fail("a name")
        more = self.accept_on_any_line(":")
        while more:
            self.skip_newlines()
            self.type_name()
            more = self.accept_on_any_line(",")
        self.expect_on_any_line("{")
        self.skip_separators()

    def _enum(self) -> list[Syntax]:
        self._type_header()
        values = []
        while not self.accept("}"):
            if not self.take(SIMPLE_NAME):
                self.fail("a name or `}`")
            if self.accept_on_any_line("="):
                values.append(self.required_expression())
            self.skip_separators()
        return values

    def _class(self) -> list[Syntax]:
        self._type_header()
        parts = []
        while not self.accept("}"):
            parts += self._class_member()
            self.skip_separators()
        return parts

    def _class_member(self) -> list[Syntax]:
        parts = self._attributes()
        while self.accept_keyword("static") or self.accept_keyword("hidden"):
            parts += self._attributes()
        if not self.take(SIMPLE_NAME):
            self._plain_variable()
            if self.accept_on_any_line("="):
                parts.append(self.required_expression())
            return parts
        self.expect_on_any_line("(")
        parts += self._parameters()
        if self.accept_on_any_line(":"):
            if not self.accept_keyword("base"):
                self.fail("`base`")
            self.expect_on_any_line("(")
            parts += self.method_arguments()
        return [*parts, self.script_block()]


_READERS: dict[str, Callable[[_Parser], list[Syntax]]] = {
    "if": _Parser._if,
    "while": _Parser._conditional_body,
    "do": _Parser._do,
    "for": _Parser._for,
    "foreach": _Parser._foreach,
    "switch": _Parser._switch,
    "try": _Parser._try,
    "trap": _Parser._trap,
    "return": _Parser._optional_pipeline,
    "throw": _Parser._optional_pipeline,
    "exit": _Parser._optional_pipeline,
    "break": _Parser._optional_label,
    "continue": _Parser._optional_label,
    "data": _Parser._data,
    "enum": _Parser._enum,
    "class": _Parser._class,
}
