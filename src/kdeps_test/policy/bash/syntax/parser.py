"""Lists, pipelines and compound commands."""

import re
from collections.abc import Callable
from functools import lru_cache

from kdeps_test.policy.bash.syntax.conditional import ConditionalParser
from kdeps_test.policy.bash.syntax.simple import ASSIGNED_NAME
from kdeps_test.policy.bash.syntax.tree import (
    Arithmetic,
    Arm,
    Calculation,
    Call,
    CaseClause,
    Chain,
    Command,
    Function,
    Group,
    If,
    Loop,
    Pipeline,
    Prefixed,
    Redirect,
    Statement,
    Statements,
    WrittenWord,
)
from kdeps_test.policy.commands.analysis import Unparseable

_DECLARATIONS = ("declare", "export", "local", "nameref", "readonly", "typeset")
_MISPLACED = frozenset(("}", "then", "elif", "fi", "do", "done", "esac", "]]", "!"))
_ARM_TERMINATORS = (";;&", ";;", ";&")
_FUNCTION_PARENTHESES = re.compile(r"[ \t\r]*+(?:\\\n[ \t\r]*+)*+\((?!\()")


@lru_cache(maxsize=4)  # a line is read once for each pass of the analysis, and again for secrets
def parse(text: str) -> Statements:
    """The statements of a script. Raises `Unparseable`, or `OverBudget` for extreme nesting."""
    try:
        text.encode()
    except UnicodeEncodeError:
        raise Unparseable("not valid Bash: the text is not UTF-8") from None
    parser = _Parser(text.replace("\0", "").replace("\r\n", "\n"))
    statements = parser.script()
    parser.read_heredocs()
    return statements


class _Parser(ConditionalParser):
    def script(self) -> Statements:
        statements = self._statements()
        if self.peek():
            self.fail("a command")
        return statements

    def enclosed_statements(self, closer: str) -> Statements:
        statements = self._enclosed(closers=(closer,))
        self.expect(closer)
        return statements

    def backquoted_statements(self, text: str) -> Statements:
        inner = _Parser(text, self.depth)
        inner.enclosed = True
        statements = inner.script()
        self.heredocs += inner.heredocs
        return statements

    def _enclosed(self, keywords: tuple[str, ...] = (), closers: tuple[str, ...] = ()) -> Statements:
        """Read statements in brackets. A here-document that was opened outside them does not start inside."""
        heredocs, enclosed = self.heredocs, self.enclosed
        self.heredocs, self.enclosed = [], True
        statements = self._statements(keywords, closers)
        heredocs += self.heredocs
        self.heredocs, self.enclosed = heredocs, enclosed
        return statements

    def _statements(self, keywords: tuple[str, ...] = (), closers: tuple[str, ...] = ()) -> Statements:
        """Read up to one of the keywords or closers, or to the end."""
        statements: list[Statement] = []
        separated = True
        while True:
            separated |= self.skip_newlines()
            if not self.peek() or self.at(closers) or (keywords and self.keyword() in keywords):
                return tuple(statements)
            if not separated:
                self.fail("`;`, `&` or a new line")
            statement = self._chain()
            if separated := self.accept("&"):
                statement = statement._replace(background=True)
            else:
                separated = self._accept_semicolon()
            statements.append(statement)

    def _accept_semicolon(self) -> bool:
        self.skip_blanks()
        return not self.at(_ARM_TERMINATORS) and self.accept(";")

    def _body(self, *keywords: str) -> Statements:
        return self._statements(keywords) or self.fail("a command")

    def _block(self, opener: str, closer: str) -> Statements:
        self.expect_keyword(opener)
        statements = self._body(closer)
        self.expect_keyword(closer)
        return statements

    def _chain(self) -> Statement:
        links, operators = [self._link()], []
        while self.at(("&&", "||")):
            self.position += 2
            operators.append(self.since(self.position - 2))
            self.skip_newlines()
            links.append(self._link())
        return Statement(Chain(tuple(links), tuple(operators))) if operators else links[0]

    def _link(self) -> Statement:
        negated = self.at("!") and self.accept_keyword("!")
        statement = self._pipeline() or self.fail("a command")
        return statement._replace(negated=True) if negated else statement

    def _pipeline(self) -> Statement | None:
        if not (first := self._stage()):
            return None
        stages = [first]
        while not self.at("||") and self.accept("|"):
            self.accept("&")
            self.skip_newlines()
            stages.append(self._stage() or self.fail("a command"))
        return Statement(Pipeline(tuple(stages))) if len(stages) > 1 else first

    def _stage(self) -> Statement | None:
        self.descend()
        redirects: list[Redirect] = []
        self.read_redirects(redirects)
        command = self._compound()
        if not command:
            command = self.call(redirects)
        elif redirects:
            self.reject("a redirection cannot stand in front of a compound command")
        else:
            self.read_redirects(redirects)
        self.ascend()
        return Statement(command, tuple(redirects)) if command or redirects else None

    def _compound(self) -> Command | None:
        if self.at("("):
            return self._parenthesised()
        keyword = self.keyword()
        if read := _READERS.get(keyword):
            return read(self)
        if keyword in _MISPLACED:
            self.reject(f"`{keyword}` is out of place")
        start = self.position
        has_parentheses = keyword and self.take_keyword() and self.take(_FUNCTION_PARENTHESES)
        if has_parentheses and not ASSIGNED_NAME.match(keyword):
            return self._function(keyword, parenthesised=True)
        self.position = start
        return None

    def _parenthesised(self) -> Command:
        if self.accept("(("):
            expression = self.arithmetic()
            self.expect("))")
            return Calculation("((", (expression,))
        if self.accept("()"):
            if self.keyword() == "{":
                self.reject("a function needs a name")
            return self._function("", parenthesised=False)
        self.position += 1
        return Group(self.enclosed_statements(")") or self.fail("a command"), subshell=True)

    def _group(self) -> Group:
        return Group(self._block("{", "}"), subshell=False)

    def _function(self, name: str, parenthesised: bool) -> Function:
        """Read a function after its name. As in mvdan.cc/sh, and unlike Bash, its body goes on past `|` and `&&`."""
        if parenthesised:
            self.skip_blanks()
            self.expect(")")
        self.skip_newlines()
        return Function(name, self._chain())

    def _keyword_function(self) -> Function:
        self.take_keyword()
        if self.keyword() in ("", "{"):
            self.fail("the name of a function")
        name = self.take_keyword()
        if self.keyword() not in ("", "{"):
            self.fail("`()` or `{`")
        return self._function(name, parenthesised=bool(self.take(_FUNCTION_PARENTHESES)))

    def _if(self) -> If:
        clauses: list[tuple[Statements, Statements]] = []
        while not clauses or self.keyword() == "elif":
            self.take_keyword()
            condition = self._body("then")
            self.expect_keyword("then")
            clauses.append((condition, self._body("elif", "else", "fi")))
        otherwise = self._body("fi") if self.accept_keyword("else") else ()
        self.expect_keyword("fi")
        return If(tuple(clauses), otherwise)

    def _while(self) -> Loop:
        keyword = self.take_keyword()
        condition = self._body("do")
        return Loop(keyword, variable="", items=None, condition=condition, body=self._block("do", "done"))

    def _for(self) -> Loop:
        keyword = self.take_keyword()
        self.skip_blanks()
        items: tuple[WrittenWord | Arithmetic, ...] | None
        if keyword == "for" and self.accept("(("):
            variable = ""
            items = (*self._counter(";"), *self._counter(";"), *self._counter("))"))
            self._accept_semicolon()
        else:
            variable = self.take_keyword() or self.fail("a name")
            items = None if self._accept_semicolon() else self._items()
        self.skip_newlines()
        braced = keyword == "for" and self.keyword() == "{"
        body = self._block("{", "}") if braced else self._block("do", "done")
        return Loop(keyword, variable, items, condition=(), body=body)

    def _counter(self, closer: str) -> tuple[Arithmetic, ...]:
        self.skip_space()
        expressions = () if self.at(closer) else (self.arithmetic(),)
        self.expect(closer)
        return expressions

    def _items(self) -> tuple[WrittenWord, ...] | None:
        self.skip_newlines()
        if self.keyword() == "do":
            return None
        self.expect_keyword("in")
        items = []
        self.skip_blanks()
        while word := self.word():
            items.append(word)
            self.skip_blanks()
        self._accept_semicolon()
        return tuple(items)

    def _case(self) -> CaseClause:
        self.take_keyword()
        subject = self.required_word()
        self.skip_newlines()
        self.expect_keyword("in")
        self.skip_newlines()
        arms = []
        while not self.accept_keyword("esac"):
            arms.append(self._arm())
            self.skip_newlines()
        return CaseClause(subject, tuple(arms))

    def _arm(self) -> Arm:
        self.accept("(")
        patterns: list[WrittenWord] = []
        while not patterns or self.accept("|"):
            patterns.append(self.required_word())
            self.skip_blanks()
        self.expect(")")
        body = self._enclosed(("esac",), _ARM_TERMINATORS)
        return Arm(tuple(patterns), body, next(filter(self.accept, _ARM_TERMINATORS), ";;"))

    def _let(self) -> Calculation:
        self.take_keyword()
        expressions: list[Arithmetic] = []
        self.skip_blanks(comments=False)
        while not expressions or self.peek() not in "\n;&|)<>":
            expressions.append(self.arithmetic(compact=True))
            self.skip_blanks(comments=False)
        if self.at("|&"):
            self.reject("`let` takes `|&` for arithmetic")
        return Calculation("let", tuple(expressions))

    def _time(self) -> Prefixed:
        self.take_keyword()
        self.accept_keyword("-p")
        return Prefixed("time", None, self._pipeline())

    def _coproc(self) -> Prefixed:
        self.take_keyword()
        keyword = self.keyword()
        if self.at("(") or (keyword in _READERS and keyword not in ("time", "select")):
            return Prefixed("coproc", None, self._pipeline())
        start = self.position
        name = self.word()
        statement = self._pipeline()
        if not statement:
            statement = Statement(Call((), (), "")) if name else self.fail("a command")
        call = statement.command
        if name and isinstance(call, Call):
            whole = Call(call.assignments, (name, *call.words), self.source(start).rstrip())
            return Prefixed("coproc", None, statement._replace(command=whole))
        return Prefixed("coproc", name, statement)


_READERS: dict[str, Callable[[_Parser], Command]] = {
    "{": _Parser._group,
    "if": _Parser._if,
    "while": _Parser._while,
    "until": _Parser._while,
    "for": _Parser._for,
    "select": _Parser._for,
    "case": _Parser._case,
    "[[": _Parser.conditional,
    "let": _Parser._let,
    "function": _Parser._keyword_function,
    "time": _Parser._time,
    "coproc": _Parser._coproc,
    **dict.fromkeys(_DECLARATIONS, _Parser.declaration),
}
RESERVED_WORDS = _MISPLACED.union(_READERS)
