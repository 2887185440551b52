"""Evaluating a workflow's texts, with the names that kdeps has in scope in each kind of place."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

from kdeps_test.golang.values import SPACES
from kdeps_test.workflow.actions.resource_type import Scope
from kdeps_test.workflow.editions import Edition
from kdeps_test.workflow.engine import lookups, scope_values
from kdeps_test.workflow.engine.failures import UnbalancedBraces
from kdeps_test.workflow.engine.scope_values import ACCESSORS, bind
from kdeps_test.workflow.engine.state import State
from kdeps_test.workflow.expr import program, stateless, strings
from kdeps_test.workflow.expr.errors import ExpressionError
from kdeps_test.workflow.expr.scope import MAP, STRING, Function, Names, Signature
from kdeps_test.workflow.loading.namespaces import NAMESPACES
from kdeps_test.workflow.model import Text

_INPUT_TEXTS = ("inputTranscript", "inputMedia", "inputFileContent", "inputFilePath")


class Place:
    """What one kind of place adds to the names that are everywhere. A `{{ a.b }}` block walks these alone."""

    def __init__(self, makers: Mapping[str, Callable[[State], Any]]) -> None:
        self.makers = makers


def mark_item(state: State) -> dict[str, Any] | None:
    """kdeps puts a function into a map item whenever it prepares to evaluate something outside an action."""
    item = state.iteration.get("item")
    if type(item) is not dict:
        return None
    item["values"] = scope_values.values_function(state)
    return item


def _item_fields(state: State) -> dict[str, Any]:
    item = state.iteration.get("item")
    return (item if type(item) is dict else {}) | {"values": scope_values.values_function(state)}


def _input_text(name: str, state: State) -> str:
    return lookups.or_nil(lookups.in_file_input(state, name)) or ""


def _accessors(*names: str) -> dict[str, Callable[[State], Any]]:
    return {name: partial(bind, ACCESSORS[name]) for name in names}


_SCRIPT = Place({"request": scope_values.basic_request, "outputs": lambda state: state.outputs.copy()})
_COMMAND = Place(
    {**_SCRIPT.makers, "input": lambda state: state.request.body, "item": lambda state: state.iteration.get("item")}
)
_CHAT = Place(
    {
        **_SCRIPT.makers,
        **_accessors("llm", "python", "exec"),
        **{name: partial(_input_text, name) for name in ("inputTranscript", "inputMedia")},
        "item": _item_fields,
    }
)
ENGINE = Place(
    {
        **_accessors(*ACCESSORS),
        **{name: partial(_input_text, name) for name in _INPUT_TEXTS},
        "request": scope_values.full_request,
        "input": scope_values.body,
        "item": lambda state: mark_item(state) or _item_fields(state),
    }
)
ON_ERROR = Place({**ENGINE.makers, "error": lambda state: {"message": state.error, "type": "execution_error"}})
PLACES: dict[Scope, Place] = {"script": _SCRIPT, "command": _COMMAND, "chat": _CHAT, "engine": ENGINE}
_NO_NAMES = {nil_equals_empty: Names({}, nil_equals_empty) for nil_equals_empty in (False, True)}


def guess(state: State, source: str, place: Place = ENGINE) -> Any:
    """Evaluate a string as literal text, an expression or an interpolation, whichever kdeps takes it for."""
    scope = _Scope(state, source, place)
    try:
        return strings.evaluate_guessed(str(source), scope, state.shared.workflow.edition.several_blocks)
    except ExpressionError as error:
        unbalanced = source.count("{{") != source.count("}}")
        raise _placed(error, source, 0, UnbalancedBraces if unbalanced else ExpressionError) from None


def guess_or_keep_unbalanced(state: State, source: str) -> Any:
    """As `guess`, but a text with unequal numbers of `{{` and `}}` stays as written."""
    try:
        return guess(state, source)
    except UnbalancedBraces:
        return str(source)


def guess_without_scope(state: State, source: str) -> Any:
    """As `guess`, in plain expr-lang. A shipped component's tool does this to texts that were evaluated before."""
    try:
        return strings.evaluate_guessed(source, _EmptyScope(state), state.shared.workflow.edition.several_blocks)
    except ExpressionError as error:
        explanation = (
            "kdeps evaluates the texts under `data` a second time, "
            f"and takes this one for an expression: {error.explanation}"
        )
        raise ExpressionError(error.message, source, error.offset, explanation) from None


def interpolate_or_keep(state: State, source: str) -> Any:
    """Only a text with a block is evaluated, and if that fails it stays as written."""
    try:
        return guess(state, source) if "{{" in source else str(source)
    except ExpressionError as error:
        state.visit.pass_over(error)
        return str(source)


def condition(state: State, source: str, place: Place = ENGINE, *, unwrap: bool = True, trim: bool = False) -> bool:
    """Evaluate a condition, which is always an expression.

    `unwrap` takes off one pair of braces, and `trim` the white space outside them.
    """
    expression = source.strip(SPACES) if trim else str(source)
    if unwrap and expression.startswith("{{") and expression.endswith("}}"):
        expression = expression[2:-2].strip(SPACES)
    try:
        return program.evaluate_condition(expression, _Scope(state, source, place))
    except ExpressionError as error:
        raise _placed(error, source, source.find(expression)) from None


def _placed(
    error: ExpressionError, source: str, start: int, kind: type[ExpressionError] = ExpressionError
) -> ExpressionError:
    placed = kind(error.message, source, start + error.offset, error.explanation)
    placed.location = source.at(placed.offset) if isinstance(source, Text) else None
    return placed


class _EmptyScope:
    def __init__(self, state: State) -> None:
        self.names = _NO_NAMES[state.shared.workflow.edition.nil_equals_empty]
        self.now = state.shared.runtime.now

    def value(self, name: str) -> Any:
        raise KeyError(name)

    def local(self, name: str) -> None:
        return None

    def lookup(self, name: str) -> str:
        return ""


class _Scope:
    """The scope of one text. Nothing is built until an expression reaches its name."""

    __slots__ = ("_place", "_state", "names")

    def __init__(self, state: State, source: str, place: Place) -> None:
        self._state = state
        self._place = place
        workflow = state.shared.workflow
        input_is_map = not workflow.edition.input_is_function and (
            place in (ENGINE, ON_ERROR) or (place is _COMMAND and state.request.body is not None)
        )
        self.names = names_in(place, workflow.edition, input_is_map, state.shared.has_components)
        state.location = source.location if isinstance(source, Text) else None
        state.namespaces.start_expression()
        if state.iteration and place in (ENGINE, ON_ERROR):
            mark_item(state)

    def value(self, name: str) -> Any:
        state, kind = self._state, self.names.types[name]
        if isinstance(kind, Signature):
            for table in (scope_values.FUNCTIONS, scope_values.LATER_FUNCTIONS, scope_values.VAULT_FUNCTIONS):
                if name in table and table[name][0] is kind:
                    return Function(kind, partial(table[name][1], state))
            return stateless.FUNCTIONS.get(name) or stateless.LATER_FUNCTIONS[name]
        if name == "item":
            fields = self.local(name)
            return bind(scope_values.ITEM, state) | (fields if type(fields) is dict else {})
        if name == "loop":
            return bind(scope_values.LOOP, state)
        return state.namespaces.in_scope(name) if name in NAMESPACES else self.local(name)

    def local(self, name: str) -> Any:
        if name == "input" and self._state.shared.workflow.edition.input_is_function:
            return None
        if name not in self.names.types:
            return None
        make = self._place.makers.get(name)
        return make(self._state) if make else None

    def now(self) -> int:
        return self._state.shared.runtime.now()

    def lookup(self, name: str) -> Any:
        value = lookups.shorthand(self._state, name)
        return "" if value is lookups.MISSING else value


@cache
def names_in(place: Place, edition: Edition, input_is_map: bool, has_components: bool) -> Names:
    """The names that an expression may use in this kind of place."""
    types: dict[str, Signature | str] = {name: STRING if name in _INPUT_TEXTS else MAP for name in place.makers}
    types |= dict.fromkeys(("item", "loop", *NAMESPACES), MAP)
    bound, free = dict(scope_values.FUNCTIONS), dict(stateless.FUNCTIONS)
    if edition.later_functions:
        bound |= scope_values.LATER_FUNCTIONS
        free |= stateless.LATER_FUNCTIONS
    if edition.vault:
        bound |= scope_values.VAULT_FUNCTIONS
    if input_is_map:
        del bound["input"]
    if not edition.telephony:
        types.pop("telephony", None)
    if not has_components:
        del types["component"]
    types |= {name: function.signature for name, function in free.items()}
    types |= {name: signature for name, (signature, _) in bound.items()}
    return Names(types, edition.nil_equals_empty)
