"""Places where the shell may execute the content of a variable, such as `a[$(command)]` reached through arithmetic."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from kdeps_test.policy.bash.index import ScriptIndex
from kdeps_test.policy.bash.syntax import tree
from kdeps_test.policy.bash.syntax.arithmetic import ASSIGNMENT_OPERATORS, STEP_OPERATORS, is_element, is_name
from kdeps_test.policy.bash.syntax.conditional import NUMERIC_COMPARISONS
from kdeps_test.policy.bash.variables import INTEGER_NAMES
from kdeps_test.policy.bash.writers import may_write_any_variable, read_writing_options
from kdeps_test.policy.commands.analysis import ANY_WORD, HiddenEvaluation, Word, fixed_word
from kdeps_test.policy.commands.options import names

_ARITHMETIC = "arithmetic on a run-time value"
_NAME = "variable name known only at run time"
_ATTRIBUTE = "integer or reference variable"

# Commands whose operands are variable names, with their options that take some other value.
_NAME_TAKERS = {
    "unset": "",
    "read": "-a -d -i -n -N -p -t -u",
    "readarray": "-c -C -d -n -O -s -u",
    "mapfile": "-c -C -d -n -O -s -u",
}


def hidden_evaluations(index: ScriptIndex) -> list[HiddenEvaluation]:
    return list(_Search(index).evaluations())


def quotes_a_substitution(index: ScriptIndex) -> bool:
    """Whether the script holds, as mere text, the code that a hidden evaluation could run."""
    quoted = index.all(tree.SingleQuoted)
    texts = [*(literal.text.replace("\\", "") for literal in index.all(tree.Literal)), *(each.text for each in quoted)]
    return any("$(" in text or "`" in text for text in texts) or any(each.ansi and "(" in each.text for each in quoted)


def _is_integer(text: str) -> bool:
    """Whether the text is an integer as CyberBoar reads one, which needs no digit."""
    return re.fullmatch(r"-?[0-9]*", text) is not None


def _leading_text(word: tree.WrittenWord) -> str:
    first = word.parts[0]
    return first.text if isinstance(first, tree.Literal) else ""


def _is_prompt_flag(operand: tree.WrittenWord | tree.Arithmetic) -> bool:
    return isinstance(operand, tree.WrittenWord) and operand.unquoted == "P"


def _is_suspect(name: Word) -> bool:
    return not name.fixed or "[" in name.text


def _writes_element(left: tree.WrittenWord | str, right: tree.WrittenWord | str) -> bool:
    """Whether two neighbours in arithmetic assign to an element of an array, or step one."""
    if isinstance(right, str):
        return is_element(left) and (right in STEP_OPERATORS or right in ASSIGNMENT_OPERATORS)
    return left in STEP_OPERATORS and is_element(right)


class _Search:
    def __init__(self, index: ScriptIndex) -> None:
        self._index = index
        self._expand = index.expander.expand_one

    def evaluations(self) -> Iterator[HiddenEvaluation]:
        index = self._index
        for parameter in index.all(tree.Parameter):
            if parameter.prefix == "!" and not parameter.lists_names:
                yield HiddenEvaluation("indirect expansion", parameter.source)
            elif parameter.operator == "@" and any(map(_is_prompt_flag, parameter.operands)):
                yield HiddenEvaluation("prompt expansion", parameter.source)
        for expression in index.all(tree.Arithmetic):
            yield from self._arithmetic([item for item in expression.items if isinstance(item, tree.WrittenWord)])
        for condition in index.all(tree.Condition):
            yield from self._test(condition.operator, condition.operands)
        for call in index.calls:
            yield from self._call(call.node)
        for declaration in index.all(tree.Declaration):
            yield from self._declaration(declaration)
        for assignment in index.all(tree.Assignment):
            if assignment.name in names(INTEGER_NAMES) and not self._assigns_integer(assignment):
                yield HiddenEvaluation(_ATTRIBUTE, assignment.source)

    def _assigns_integer(self, assignment: tree.Assignment) -> bool:
        if assignment.array is not None:
            return False
        value = self._expand(assignment.value) if assignment.value else fixed_word("")
        return value.fixed and _is_integer(value.text)

    def _call(self, call: tree.Call) -> Iterator[HiddenEvaluation]:
        name, arguments = call.words[0].unquoted, call.words[1:]
        if name in ("test", "["):
            for position, word in enumerate(arguments):
                operator = self._expand(word).value
                following = arguments[position + 1 : position + 2]
                preceding = arguments[max(position - 1, 0) : position] if operator in NUMERIC_COMPARISONS else ()
                yield from self._test(operator, preceding + following)
        elif name in ("printf", "print"):
            yield from self._print(name, arguments)
        elif name in _NAME_TAKERS:
            remaining = iter(arguments)
            for word in remaining:
                if word.unquoted in names(_NAME_TAKERS[name]):
                    next(remaining, None)
                elif not word.unquoted.startswith("-") and _is_suspect(self._expand(word)):
                    yield HiddenEvaluation(_NAME, word.source)
        elif name in ("integer", "float") and arguments:
            yield HiddenEvaluation(_ATTRIBUTE, call.source)

    def _test(self, operator: str, operands: tuple[tree.WrittenWord, ...]) -> Iterator[HiddenEvaluation]:
        if operator in NUMERIC_COMPARISONS:
            yield from self._arithmetic(list(operands))
        elif operator == "-v" and operands and _is_suspect(self._expand(operands[0])):
            yield HiddenEvaluation(_NAME, operands[0].source)

    def _print(self, name: str, arguments: tuple[tree.WrittenWord, ...]) -> Iterator[HiddenEvaluation]:
        reading = read_writing_options(name, tuple(map(self._expand, arguments)))
        yield from (HiddenEvaluation(_NAME, value.source) for value in reading.values("v") if _is_suspect(value))
        if reading.unknown_operand:
            word = arguments[reading.operand_positions[0]]
            if _leading_text(word)[:1] in ("", "-"):
                yield HiddenEvaluation(f"{name} option known only at run time", word.source)

    def _declaration(self, declaration: tree.Declaration) -> Iterator[HiddenEvaluation]:
        if declaration.keyword == "nameref":
            yield HiddenEvaluation(_ATTRIBUTE, declaration.source)
        for argument in declaration.arguments:
            if isinstance(argument, tree.Assignment):
                continue  # its subscript is examined with all other arithmetic
            for word in self._index.expander.expand(argument):
                name, equals, _ = (word.text if word.fixed else _leading_text(argument)).partition("=")
                if "[" in name or not (word.fixed or equals):
                    yield HiddenEvaluation(_NAME, argument.source)
                elif word.value.startswith("-") and ("n" in word.text or "i" in word.text):
                    yield HiddenEvaluation(_ATTRIBUTE, declaration.source)

    def _arithmetic(self, operands: list[tree.WrittenWord]) -> Iterator[HiddenEvaluation]:
        for operand in operands:
            if not all(map(self._is_safe, operand.parts)):
                yield HiddenEvaluation(_ARITHMETIC, operand.source)

    def _is_safe(self, part: tree.Part) -> bool:
        if isinstance(part, (tree.Literal, tree.ExtendedGlob)):
            mentioned = re.findall(r"[A-Za-z_][A-Za-z0-9_]*", part.text)
            return not any(mark in part.text for mark in "$`\\") and all(map(self._is_safe_name, mentioned))
        if isinstance(part, tree.DoubleQuoted):
            return all(map(self._is_safe, part.parts))
        if isinstance(part, tree.Parameter):
            return part.bare and (self._is_safe_name(part.name) if is_name(part.name) else part.name in "#?!")
        return isinstance(part, tree.ArithmeticExpansion)  # which is examined in its own right

    def _is_safe_name(self, name: str) -> bool:
        return not self._distrusts_all_names and name not in self._unsafe_names

    @cached_property
    def _distrusts_all_names(self) -> bool:
        index = self._index
        pairs = [pair for expression in index.all(tree.Arithmetic) for pair in pairwise(expression.items)]
        writes_element = any(_writes_element(left, right) for left, right in pairs)
        return writes_element or index.has(tree.Declaration) or may_write_any_variable(index)

    @cached_property
    def _unsafe_names(self) -> set[str]:
        """The variables that are given anything but a number or the name of a safe variable.

        A value that comes from arithmetic counts as a number: if that arithmetic is unsafe, it is reported already.
        """
        pending: list[str] = []
        readers: dict[str, list[str]] = {}
        for name, value in self._writes():
            if is_name(value.value):
                readers.setdefault(value.text, []).append(name)
            elif not (value.fixed and _is_integer(value.text)):
                pending.append(name)
        unsafe: set[str] = set()
        while pending:
            name = pending.pop()
            unsafe.add(name)
            pending += readers.pop(name, [])
        return unsafe

    def _writes(self) -> Iterator[tuple[str, Word]]:
        """Each name that may be given something other than a number, with the value."""
        for assignment in self._index.all(tree.Assignment):
            name, value = assignment.name, assignment.value
            if assignment.operator != "=" or assignment.subscript or assignment.array is not None:
                yield name, ANY_WORD
            elif value and [type(part) for part in value.parts] != [tree.ArithmeticExpansion]:
                yield name, self._expand(value)
        for loop in self._index.all(tree.Loop):
            if loop.items is None:
                yield loop.variable, ANY_WORD
                continue
            for item in loop.items:
                if isinstance(item, tree.WrittenWord):
                    yield loop.variable, self._expand(item)
        for parameter in self._index.all(tree.Parameter):
            if parameter.operator in ("=", ":="):
                yield parameter.name, ANY_WORD
