"""A checked tree to closures."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from kdeps_test.errors import NotBuilt
from kdeps_test.golang.numbers import wrap
from kdeps_test.golang.printing import type_name
from kdeps_test.golang.times import Zone
from kdeps_test.golang.values import IntList
from kdeps_test.workflow.expr import access, operators
from kdeps_test.workflow.expr.builtins import BUILTINS
from kdeps_test.workflow.expr.checker import ENVIRONMENT
from kdeps_test.workflow.expr.errors import Fault
from kdeps_test.workflow.expr.frame import Code, Frame
from kdeps_test.workflow.expr.methods import methods_of
from kdeps_test.workflow.expr.optimizer import DECISIVE, is_constant_list
from kdeps_test.workflow.expr.predicates import LOOPS, begin_loop, current_element
from kdeps_test.workflow.expr.syntax import Node
from kdeps_test.workflow.expr.types import INT, STRING, UNKNOWN, Type
from kdeps_test.workflow.expr.values import as_boolean, as_int, as_text, is_nil, wrong_type

_POINTERS: dict[str, Code] = {
    "": current_element,
    "index": lambda frame: frame.loops[-1].index,
    "acc": lambda frame: frame.loops[-1].accumulator,
}
_UNARY: dict[str, Callable[[Any], Any]] = {
    "+": lambda value: value,
    "-": operators.negate,
    **dict.fromkeys(["!", "not"], lambda value: not as_boolean(value)),
}
_BINARY = {**operators.ARITHMETIC, **operators.TESTS, "in": access.is_in}


class _ChainCut(Exception):
    """Raised to end a chain of members when a `?.` meets nil."""


def build(tree: Node, types: dict[Node, Type]) -> Code:
    return _Compiler(types, any(map(_leaves_strays, tree.walk()))).compile(tree)


def _leaves_strays(node: Node) -> bool:
    """Whether expr-lang leaves values on its stack here, which then stand in for operands computed before."""
    if node.kind == "chain":
        return any(
            part.kind == "call" and len(part.children) > 1 and part.children[0].kind == "member" for part in node.walk()
        )
    return node.kind == "builtin" and node.value in ("findLast", "findLastIndex", "filter[-1]")


class _Compiler:
    def __init__(self, types: dict[Node, Type], has_strays: bool) -> None:
        self.types = types
        self.has_strays = has_strays
        self.variables: dict[str, Node] = {}

    def type_of(self, node: Node) -> Type:
        return self.types.get(node, UNKNOWN)

    def compile_all(self, nodes: Sequence[Node]) -> list[Code]:
        return [self.compile(node) for node in nodes]

    def compile(self, node: Node) -> Code:
        match node:
            case Node("literal", value):
                return lambda _: value
            case Node("name", name):
                return self.name(name)
            case Node("pointer", name):
                if name not in _POINTERS:
                    raise Fault(f"unknown pointer {name}", offset=node.offset)
                return _POINTERS[name]
            case Node("list") if is_constant_list(node):
                constants = [child.value for child in node.children]
                return lambda _: constants.copy()
            case Node("list", _, elements):
                return self.with_frame(lambda frame, values: frame.admit(values), self.compile_all(elements), node)
            case Node("map", _, parts):
                return self.with_frame(_make_map, self.compile_all(parts), node)
        return self.compile_operation(node)

    def compile_operation(self, node: Node) -> Code:
        """Compile any node but a literal, a name, a list or a map."""
        match node:
            case Node("unary", operator, [operand]):
                return self.operation(_UNARY[operator], [self.compile(operand)], node)
            case Node("binary", operator, [left, right]):
                return self.binary(operator, left, right, node)
            case Node("conditional", _, [test, then, otherwise]):
                holds = self.operation(as_boolean, [self.compile(test)], node)
                first, second = self.compile_all([then, otherwise])
                return lambda frame: first(frame) if holds(frame) else second(frame)
            case Node("member", is_optional, [owner, key]):
                cuts = is_optional and not self.is_known_method(node)
                holder = _cut_at_nil(self.compile(owner)) if cuts else self.compile(owner)
                return self.operation(access.fetch, [holder, self.compile(key)], node)
            case Node("chain", _, [body]):
                return _chain(self.compile(body))
            case Node("slice", _, [owner, start, end]):
                return self.slice(owner, start, end, node)
            case Node("call", _, [callee, *arguments]):
                invoke = _call_method if self.is_known_method(callee) and len(arguments) == 1 else _call
                return self.with_frame(invoke, self.compile_all([*arguments, callee]), node)
            case Node("builtin", name, [collection, *arguments]) if name in LOOPS:
                return self.loop(LOOPS[name], collection, arguments, node)
            case Node("builtin", name, arguments):
                return self.with_frame(BUILTINS[name].runner(name, len(arguments)), self.compile_all(arguments), node)
            case Node("let", name, [value, body]):
                return self.declaration(name, value, body, node)
        steps = self.compile_all(node.children)
        return steps[0] if len(steps) == 1 else lambda frame: [step(frame) for step in steps].pop()

    def operation(self, function: Callable[..., Any], operands: Sequence[Code], node: Node) -> Code:
        """Compile a step whose result depends on its operands alone."""
        if self.has_strays or len(operands) != 2 or node.kind != "member":
            return self.with_frame(lambda _, values: function(*values), operands, node)
        (first, second), offset = operands, node.offset

        def run(frame: Frame) -> Any:
            try:
                return function(first(frame), second(frame))
            except Fault as fault:
                fault.at(offset)
                raise

        return run

    def with_frame(self, function: Callable[[Frame, list[Any]], Any], operands: Sequence[Code], node: Node) -> Code:
        """Compile a step that needs the frame as well as its operands, and charge its work to the limits."""
        gather, offset = _gather_through_stack(operands) if self.has_strays else _gather(operands), node.offset

        def run(frame: Frame) -> Any:
            try:
                result = function(frame, gather(frame))
            except Fault as fault:
                fault.at(offset)
                raise
            frame.settle(result)
            return result

        return run

    def name(self, name: str) -> Code:
        if declaration := self.variables.get(name):
            return lambda frame: frame.variables[declaration]
        if name == ENVIRONMENT:
            return lambda frame: {key: frame.scope.value(key) for key in frame.scope.names.types}
        return lambda frame: frame.scope.value(name) if name in frame.scope.names.types else None

    def binary(self, operator: str, left: Node, right: Node, node: Node) -> Code:
        first, second = operands = self.compile_all([left, right])
        if operator in DECISIVE:
            decisive, holds = DECISIVE[operator], self.operation(as_boolean, [first], node)
            return lambda frame: decisive if holds(frame) is decisive else second(frame)
        if operator == "??":
            return lambda frame: _refusing_zone(second(frame) if is_nil(value := first(frame)) else value)
        if operator == "..":
            return self.with_frame(_make_range, operands, node)
        if operator in ("==", "!="):
            known = self.type_of(left)
            is_typed = known in (INT, STRING) and known == self.type_of(right)
            equal = operators.equal_as(known.name) if is_typed else operators.equal
            return self.operation(equal if operator == "==" else lambda *sides: not equal(*sides), operands, node)
        if operator == "matches" and right.kind == "literal" and isinstance(right.value, str):
            try:
                operators.matches("", right.value)
            except Fault as fault:
                raise fault.at(node.offset) from None
        return self.operation(_BINARY[operator], operands, node)

    def is_known_method(self, node: Node) -> bool:
        match node:
            case Node("member", _, [owner, Node("literal", str(name))]):
                return name in methods_of(self.type_of(owner).name)
        return False

    def slice(self, owner: Node, start: Node, end: Node, node: Node) -> Code:
        first: Code = (lambda _: 0) if start.kind == "omitted" else self.compile(start)
        if end.kind != "omitted":
            return self.operation(access.take_slice, [self.compile(owner), self.compile(end), first], node)
        return self.operation(_slice_to_end, [self.compile(owner), first], node)

    def loop(self, function: Callable[..., Any], collection: Node, arguments: Sequence[Node], node: Node) -> Code:
        codes = self.compile_all(arguments)

        def run(frame: Frame, values: list[Any]) -> Any:
            frame.loops.append(begin_loop(values[0]))
            result = function(frame, *codes)
            frame.loops.pop()
            return result

        return self.with_frame(run, [self.compile(collection)], node)

    def declaration(self, name: str, value: Node, body: Node, node: Node) -> Code:
        initial, outer = self.compile(value), self.variables
        self.variables = outer | {name: node}
        rest = self.compile(body)
        self.variables = outer

        def run(frame: Frame) -> Any:
            frame.variables[node] = initial(frame)
            return rest(frame)

        return run


def _gather(operands: Sequence[Code]) -> Callable[[Frame], list[Any]]:
    match operands:
        case [only]:
            return lambda frame: [only(frame)]
        case [first, second]:
            return lambda frame: [first(frame), second(frame)]
    return lambda frame: [operand(frame) for operand in operands]


def _gather_through_stack(operands: Sequence[Code]) -> Callable[[Frame], list[Any]]:
    def gather(frame: Frame) -> list[Any]:
        for operand in operands:
            frame.stack.append(operand(frame))
        return frame.take(len(operands))

    return gather


def _cut_at_nil(owner: Code) -> Code:
    def run(frame: Frame) -> Any:
        value = owner(frame)
        if is_nil(value):
            raise _ChainCut
        return value

    return run


def _chain(body: Code) -> Code:
    def run(frame: Frame) -> Any:
        try:
            value = body(frame)
        except _ChainCut:
            return None
        return None if is_nil(value) else value

    return run


def _refusing_zone(value: Any) -> Any:
    if isinstance(value, Zone):
        raise NotBuilt("`??` turns a time zone into a copy of Go's memory, which is not supported")
    return value


def _slice_to_end(owner: Any, start: Any) -> Any:
    return access.take_slice(owner, access.length_for_slice(owner), start)


def _make_map(frame: Frame, parts: list[Any]) -> Any:
    """Build a map from its keys and values. It is filled from the end, so the first of two equal keys wins."""
    return frame.admit({as_text(key): value for key, value in zip(parts[-2::-2], parts[::-2], strict=True)})


def _make_range(frame: Frame, bounds: list[Any]) -> IntList:
    first, last = as_int(bounds[0]), as_int(bounds[1])
    size = max(wrap(last - first + 1), 0)
    frame.spend(size)
    return IntList(range(first, last + 1) if size else ())


def _call(_: Frame, values: list[Any]) -> Any:
    return access.call(values[-1], values[:-1])


def _call_method(_: Frame, values: list[Any]) -> Any:
    """Call a method that is known before the run. Nil does not pass for a zero value here."""
    argument, method = values
    if type_name(argument) != (wanted := method.signature.parameters[0]) and wanted != Zone.go_type:
        raise wrong_type(argument, wanted)
    return access.call(method, [argument])
