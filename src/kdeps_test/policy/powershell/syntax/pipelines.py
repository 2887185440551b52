"""Assignments, pipelines and commands, with their arguments and redirections."""

import re

from kdeps_test.policy.powershell.syntax.characters import AT_WORD_END, DASHES, NEWLINE, QUOTES, WORD_ENDS
from kdeps_test.policy.powershell.syntax.expressions import BRACKETS, ExpressionParser
from kdeps_test.policy.powershell.syntax.strings import NUMBER_AS_ARGUMENT, STRING_START, VARIABLE_START, as_plain_text
from kdeps_test.policy.powershell.syntax.tree import (
    Assign,
    CommaList,
    CommandCall,
    Compound,
    ExpressionStage,
    NamedArgument,
    Redirection,
    Stages,
    Syntax,
    Template,
    Text,
)

COMMAND_END = re.compile(r"[\r\n;|&)}]|\Z")

_ASSIGNMENT = re.compile(rf"[+*/%{DASHES}]?=")
_REDIRECTION = re.compile(r"[2-6*]>&1|[1-6*]?>>?")
_RESERVED_REDIRECTION = re.compile(r"<|[1-6*]>&2")
_DOT_OPERATOR = re.compile(rf"""\.(?![^{WORD_ENDS}'"$])""")
_END_OF_PARAMETERS = re.compile(f"[{DASHES}]{{2}}{AT_WORD_END}")
_PARAMETER = re.compile(rf"[{DASHES}](?:[^\W\d]|\?)[^{WORD_ENDS}{QUOTES}.\[:]*+(?![{QUOTES}]):?")
_AFTER_VARIABLE = re.compile(rf"[{WORD_ENDS}]|\Z|(?<!\$[$?^])[.\[]|(?<![$?^}}])=|::")
_WORD_BY_ITSELF = re.compile(r"""\]|\.(?=['"$])""")


class PipelineParser(ExpressionParser):
    def chain(self) -> Syntax:
        start = self.position
        expression = self.expression()
        if expression and (operator := self.take(_ASSIGNMENT)):
            self.check_assignable(expression, may_be_list=operator == "=")
            self.skip_newlines()
            value = self.statement()
            return Assign(self.source(start), expression, operator, value)
        links = [self._pipeline(start, expression)]
        while self.accept("&&") or self.accept("||"):
            self.skip_newlines()
            link_start = self.position
            links.append(self._pipeline(link_start, self.expression()))
        if self.accept("&"):
            return Compound(self.source(start), "&", tuple(links))
        return links[0] if len(links) == 1 else Compound(self.source(start), "&&", tuple(links))

    def _pipeline(self, start: int, expression: Syntax | None) -> Stages:
        """Read the rest of a pipeline whose leading expression, if it has one, has been read."""
        stages = [self._expression_stage(start, expression) if expression else self._command()]
        while self._accept_pipe():
            self.skip_newlines()
            if self.expression():
                self.reject("only the first stage of a pipeline can be an expression")
            stages.append(self._command())
        return Stages(self.source(start), tuple(stages))

    def _accept_pipe(self) -> bool:
        """Read a `|`. Both it and `||` may also start the next line that is no comment."""
        start = self.position
        while self.take(NEWLINE):
            line_start = self.position
            self.skip_blanks()
            if "#" not in self.since(line_start):
                break
        if not self.at("|"):
            self.position = start
        return not self.at("||") and self.accept("|")

    def _expression_stage(self, start: int, expression: Syntax) -> CommandCall | ExpressionStage:
        redirections = []
        while redirection := self._redirection():
            redirections.append(redirection)
            self.skip_blanks()
        if not self.sees(COMMAND_END):
            self.fail("an operator or the end of the statement")
        return ExpressionStage(self.source(start), expression, tuple(redirections))

    def _command(self) -> CommandCall:
        start = self.position
        operator = "&" if not self.at("&&") and self.accept("&") else self.take(_DOT_OPERATOR)
        self.skip_blanks()
        name = self._command_name(operator)
        arguments: list[Syntax] = []
        redirections: list[Redirection] = []
        takes_parameters = True
        while True:
            end = self.position
            self.skip_blanks()
            if self.sees(COMMAND_END):
                source = self.source(start, end).rstrip()
                return CommandCall(source, operator, name, tuple(arguments), tuple(redirections))
            if redirection := self._redirection():
                redirections.append(redirection)
            elif takes_parameters and (dashes := self.take(_END_OF_PARAMETERS)):
                arguments.append(NamedArgument(dashes, "-", "-", None))
                takes_parameters = False
            elif takes_parameters and self.sees(_PARAMETER):
                arguments.append(self._named_argument())
            else:
                arguments.append(self._argument_list())

    def _command_name(self, operator: str) -> Syntax:
        if self.sees(COMMAND_END):
            self.fail("a command")
        if redirection := self.take(_RESERVED_REDIRECTION) or self.take(_REDIRECTION):
            return Text(redirection, redirection, bare=True)
        name = self.argument()
        if isinstance(name, Template) and not operator:  # only after `&` or `.` is a name expanded
            return as_plain_text(name)
        return name

    def _named_argument(self) -> NamedArgument:
        start = self.position
        text = self.take(_PARAMETER)
        value = None
        if text.endswith(":"):
            self.skip_blanks()
            value = self._argument_list()
        return NamedArgument(self.source(start), text[0], text[1:].removesuffix(":"), value)

    def _argument_list(self) -> Syntax:
        start = self.position
        items = [self.argument()]
        while True:
            end = self.position
            self.skip_blanks()
            if not self.accept(","):
                break
            self.skip_newlines()
            items.append(self.argument())
        self.position = end
        return items[0] if len(items) == 1 else CommaList(self.source(start), tuple(items))

    def argument(self) -> Syntax:
        """Read one value as a command takes it, where most text needs no quotes."""
        start = self.position
        if self.sees(_REDIRECTION) or self.sees(_RESERVED_REDIRECTION):
            self.fail("an argument")
        if text := self.take(_PARAMETER) or self.take(_WORD_BY_ITSELF):
            return Text(text, text, bare=True)
        if value := self._value_in_argument():
            return self.members(value, start, in_argument=True)
        if self.text[start : start + 2] == "`":
            self.fail("a character after the backtick")
        if self.at("@") and not self.sees(VARIABLE_START):
            self.reject("`@` starts nothing here")
        word = self.bare_word()
        if isinstance(word, Text) and word.value == "--%":
            self.refuse("the stop-parsing token `--%`")
        return word

    def _value_in_argument(self) -> Syntax | None:
        if self.at(BRACKETS) or self.sees(STRING_START):
            return self.primary()
        if not self.sees(VARIABLE_START):
            return self.number(NUMBER_AS_ARGUMENT)
        start = self.position
        variable = self.variable()
        if self.sees(_AFTER_VARIABLE):
            return variable
        self.position = start  # it only starts a word, as in `$folder/name`
        return None

    def _redirection(self) -> Redirection | None:
        start = self.position
        if self.sees(_RESERVED_REDIRECTION):
            self.reject("this redirection is reserved")
        operator = self.take(_REDIRECTION)
        if not operator:
            return None
        if "&" in operator:
            return Redirection(operator, None)
        self.skip_blanks()
        target = self.argument()
        return Redirection(self.source(start), target)
