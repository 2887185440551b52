"""The checks before running: names and types, in branches that are never taken too."""

from __future__ import annotations

from collections.abc import Sequence

from kdeps_test.golang.printing import type_name
from kdeps_test.typos import likely_meant
from kdeps_test.workflow.expr.builtins import BUILTINS
from kdeps_test.workflow.expr.errors import Fault
from kdeps_test.workflow.expr.methods import THREE_RESULTS, methods_of
from kdeps_test.workflow.expr.operator_types import binary_type, either_type, unary_type
from kdeps_test.workflow.expr.operators import matches
from kdeps_test.workflow.expr.predicates import PREDICATE_FUNCTIONS
from kdeps_test.workflow.expr.scope import Names, Signature
from kdeps_test.workflow.expr.syntax import Node
from kdeps_test.workflow.expr.types import (
    ANY,
    BOOL,
    INT,
    LIST,
    MAP,
    STRING,
    UNKNOWN,
    Type,
    check_call,
    declared_type,
    list_of,
)

ENVIRONMENT = "$env"

_BUILTIN_AS_VALUE = declared_type(Signature(variadic=ANY.name, can_fail=True))
_POINTER_TYPES = {"index": INT, "acc": UNKNOWN}
_FOREIGN_WORDS = {"null": "nil", "None": "nil", "undefined": "nil", "True": "true", "False": "false"}


def check(tree: Node, names: Names) -> dict[Node, Type]:
    """The type of each node that was looked at; raises `Fault`.

    As in expr-lang, the arguments of an unknown function and the bounds of a slice of an unknown value are not.
    """
    checker = _Checker(names)
    checker.visit(tree)
    return checker.types


class _Checker:
    def __init__(self, names: Names) -> None:
        self.declared = names.types
        self.types: dict[Node, Type] = {}
        self.variables: dict[str, Type] = {}
        self.pointers: list[dict[str, Type]] = []

    def visit(self, node: Node) -> Type:
        try:
            self.types[node] = self.infer(node)
        except Fault as fault:
            fault.at(node.offset)
            raise
        return self.types[node]

    def visit_all(self, nodes: Sequence[Node]) -> list[Type]:
        return [self.visit(node) for node in nodes]

    def infer(self, node: Node) -> Type:
        match node:
            case Node("literal", value):
                return Type(type_name(value))
            case Node("name", name):
                return self.name(name)
            case Node("pointer", name):
                return self.pointer(name)
            case Node("unary", operator, [operand]):
                return unary_type(operator, self.visit(operand))
            case Node("binary", operator, [left, right]):
                return self.binary(operator, left, right)
            case Node("conditional", _, [test, then, otherwise]):
                return self.conditional(test, then, otherwise)
            case Node("member", _, [Node("name", "$env"), key]):
                return self.environment_entry(key, is_optional=node.value)
            case Node("member", _, [owner, key]):
                return self.member(self.visit(owner), key)
            case Node("slice", _, [owner, *bounds]):
                return self.slice(self.visit(owner), bounds)
        return self.infer_composite(node)

    def infer_composite(self, node: Node) -> Type:
        """The type of a call, a declaration, a list, a map or a sequence."""
        match node:
            case Node("call", _, [callee, *arguments]):
                return self.call(callee, arguments)
            case Node("builtin", name, [collection, *arguments]) if name in PREDICATE_FUNCTIONS:
                return self.predicate_function(name, collection, arguments)
            case Node("builtin", name, arguments):
                return BUILTINS[name].check(
                    name, self.visit_all(arguments), [argument.offset for argument in arguments]
                )
            case Node("let", name, [value, body]):
                return self.declaration(name, value, body)
        parts = self.visit_all(node.children)
        if node.kind == "list":
            if len({part.kind for part in parts}) > 1:
                return LIST
            return list_of(parts[-1] if parts else UNKNOWN)
        if node.kind == "map":
            return MAP
        return parts[-1] if parts else INT

    def name(self, name: str) -> Type:
        if name in self.variables:
            return self.variables[name]
        if name in self.declared:
            return declared_type(self.declared[name])
        if name in BUILTINS or name in PREDICATE_FUNCTIONS:
            return _BUILTIN_AS_VALUE
        if name == ENVIRONMENT:
            return UNKNOWN
        raise self.unknown_name(name, f"; a request field, a stored value or an output is read with get('{name}')")

    def unknown_name(self, name: str, advice: str = "") -> Fault:
        if name in _FOREIGN_WORDS:
            return Fault(f"unknown name {name}", f"`{name}` is not a name; write {_FOREIGN_WORDS[name]}")
        meant = likely_meant(name, [*self.variables, *self.declared, *BUILTINS, *PREDICATE_FUNCTIONS])
        if meant:
            advice = f"; did you mean {meant}?"
        return Fault(f"unknown name {name}", f"`{name}` is not a name here{advice}")

    def environment_entry(self, key: Node, is_optional: bool) -> Type:
        name = _written_name(key)
        if name is not None and name in self.declared:
            return declared_type(self.declared[name])
        if name is not None and not is_optional:
            raise self.unknown_name(name)
        return UNKNOWN

    def pointer(self, name: str) -> Type:
        if name not in self.pointers[-1]:
            explanation = "`#index` exists only in map and reduce, and `#acc` only in reduce; a field is `#.name`"
            raise Fault(f"unknown pointer #{name}", explanation)
        return self.pointers[-1][name]

    def binary(self, operator: str, left: Node, right: Node) -> Type:
        sides = self.visit_all([left, right])
        if operator == "matches" and _written_name(right) is not None:
            matches("", right.value)
        return binary_type(operator, sides[0], sides[1])

    def conditional(self, test: Node, then: Node, otherwise: Node) -> Type:
        tested = self.visit(test)
        if tested != BOOL and not tested.is_unknown:
            explanation = f"a condition must be a boolean, but this is {tested.in_words}"
            raise Fault(f"non-bool expression (type {tested}) used as condition", explanation, test.offset)
        return either_type(self.visit(then), self.visit(otherwise))

    def member(self, owner: Type, key_node: Node, word: str = "field") -> Type:
        key, name = self.visit(key_node), _written_name(key_node)
        if owner.is_unknown:
            return UNKNOWN
        if name is not None and name in methods_of(owner.name):
            return declared_type(methods_of(owner.name)[name].signature)
        if owner.kind == "map":
            if not key.is_unknown and not key.fits(owner.key):
                explanation = f"the keys of this map are text, not {key.in_words}"
                raise Fault(f"cannot use {key} to get an element from {owner}", explanation, key_node.offset)
            return owner.element
        if owner.is_list:
            if not key.is_unknown and not key.is_integer:
                message = f"array elements can only be selected using an integer (got {key})"
                raise Fault(message, f"a list has only positions, and this is {key.in_words}", key_node.offset)
            return owner.element
        shown = owner.name.removeprefix("*")
        if name is None:
            raise Fault(
                f"type {owner if owner.is_nil else shown}[{key}] is undefined", f"cannot index {owner.in_words}"
            )
        message = f"type nil has no field {name}" if owner.is_nil else f"type {shown} has no {word} {name}"
        raise Fault(message, f"{owner.in_words} has no {word} `{name}`")

    def slice(self, owner: Type, bounds: Sequence[Node]) -> Type:
        if owner.is_unknown:
            return UNKNOWN
        if not owner.is_list and owner != STRING:
            raise Fault(f"cannot slice {owner}", f"only a list or text can be sliced, not {owner.in_words}")
        for bound in bounds:
            if not (found := self.visit(bound)).is_integer and not found.is_unknown:
                explanation = f"the bounds of a slice are integers, and this is {found.in_words}"
                raise Fault(f"non-integer slice index {found}", explanation, bound.offset)
        return owner

    def callee(self, callee: Node) -> tuple[str, Type]:
        """What messages call the function, and its type."""
        match callee:
            case Node("name", "$env"):
                raise Fault(f"{MAP} is not callable")
            case Node("name", name):
                if name not in self.variables and name not in self.declared:
                    raise self.unknown_name(name)
                return name, self.visit(callee)
            case Node("member", _, [owner, key]) if owner.value != ENVIRONMENT:
                self.types[callee] = self.member(self.visit(owner), key, "method")
                return key.value, self.types[callee]
        return callee.children[1].value, self.visit(callee)

    def call(self, callee: Node, arguments: Sequence[Node]) -> Type:
        name, function = self.callee(callee)
        if function.is_unknown:
            return UNKNOWN
        if function.signature is None:
            message = (
                f"{name} is nil; cannot call nil as function" if function.is_nil else f"{function} is not callable"
            )
            raise Fault(message, f"`{name}` is {function.in_words} here, not a function")
        if callee.kind == "member" and name in THREE_RESULTS:
            raise Fault(f"func {name} returns more then two values", f"{name} gives three values; ask for each in turn")
        return check_call(name, function.signature, self.visit_all(arguments), [node.offset for node in arguments])

    def predicate_function(self, name: str, collection_node: Node, arguments: Sequence[Node]) -> Type:
        collection = self.visit(collection_node)
        if not collection.is_list and not collection.is_unknown:
            explanation = f"{name} takes a list, not {collection.in_words}"
            raise Fault(f"builtin {name} takes only array (got {collection})", explanation, collection_node.offset)
        result = self.predicate(name, collection, arguments[0]) if arguments else collection.element
        for extra in arguments[1:]:
            if (order := self.visit(extra)) != STRING and not order.is_unknown and name == "sortBy":
                raise Fault(f"sortBy order argument must be a string (got {order})", offset=extra.offset)
        overall = result
        if name != "reduce" and arguments:
            overall = ANY if result.is_unknown else Type(result.name)
        worked_out = {
            "collection": collection,
            "element": collection.element,
            "elements": LIST if collection.is_unknown else list_of(collection.element),
            "results": list_of(result),
            "result": overall,
        }
        return worked_out.get(PREDICATE_FUNCTIONS[name].result) or Type(PREDICATE_FUNCTIONS[name].result)

    def predicate(self, name: str, collection: Type, predicate: Node) -> Type:
        function = PREDICATE_FUNCTIONS[name]
        self.pointers.append(
            {"": collection.element, **{pointer: _POINTER_TYPES[pointer] for pointer in function.pointers}}
        )
        result = self.visit(predicate)
        self.pointers.pop()
        if result.is_nil:
            message = f"predicate should has {'two' if name == 'reduce' else 'one'} input and one output param"
            raise Fault(message, "a predicate cannot be plain nil", predicate.offset)
        if function.wants_boolean and result != BOOL and not result.is_unknown:
            explanation = f"the predicate of {name} must give a boolean, not {result.in_words}"
            raise Fault(f"predicate should return boolean (got {result})", explanation, predicate.offset)
        return result

    def declaration(self, name: str, value: Node, body: Node) -> Type:
        for owners, word in (
            (self.declared, ""),
            (BUILTINS, "builtin "),
            (PREDICATE_FUNCTIONS, "builtin "),
            (self.variables, "variable "),
        ):
            if name in owners:
                raise Fault(f"cannot redeclare {word}{name}", f"`{name}` is already a name; give the variable another")
        self.variables[name] = self.visit(value)
        result = self.visit(body)
        del self.variables[name]
        return result


def _written_name(node: Node) -> str | None:
    return node.value if node.kind == "literal" and isinstance(node.value, str) else None
