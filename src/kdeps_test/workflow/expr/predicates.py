"""The functions that run a predicate over a list."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from kdeps_test.golang.values import to_bytes
from kdeps_test.workflow.expr.access import map_key
from kdeps_test.workflow.expr.errors import Fault
from kdeps_test.workflow.expr.frame import Code, Frame, Iteration
from kdeps_test.workflow.expr.operators import add
from kdeps_test.workflow.expr.ordering import ordered
from kdeps_test.workflow.expr.types import reflect_kind
from kdeps_test.workflow.expr.values import Groups, as_boolean, describe, elements_of


class _MapElements(list[Any]):
    """Stands in for a map in a loop: it has a length, but reading an element is a fault."""

    def __getitem__(self, index: Any) -> Any:
        explanation = "this needs a list, but got a map; use values(), keys() or toPairs()"
        raise Fault("reflect: call of reflect.Value.Index on map Value", explanation)


def begin_loop(collection: Any) -> Iteration:
    if isinstance(collection, Mapping):
        return Iteration(_MapElements(collection))
    elements = elements_of(to_bytes(collection) if isinstance(collection, str) else collection)
    if elements is None:
        kind = "zero" if collection is None else reflect_kind(collection)
        explanation = f"this needs a list, but got {describe(collection)}"
        raise Fault(f"reflect: call of reflect.Value.Len on {kind} Value", explanation)
    return Iteration(elements)


def current_element(frame: Frame) -> Any:
    loop = frame.loops[-1]
    if not loop.elements:
        raise Fault("runtime error: index out of range [0] with length 0", "`#` has no element here")
    return loop.elements[loop.index]


def _results(frame: Frame, predicate: Code, indexes: Sequence[int] | None = None) -> Iterator[Any]:
    loop = frame.loops[-1]
    if indexes is None:
        indexes = range(len(loop.elements))
    for index in indexes:
        loop.index, mark = index, frame.built
        result = predicate(frame)
        frame.release(mark, result)
        frame.check_clock()
        yield result


def _verdicts(frame: Frame, predicate: Code) -> Iterator[bool]:
    return map(as_boolean, _results(frame, predicate))


def _count(frame: Frame, predicate: Code = current_element, enough: Code | None = None) -> int:
    return sum(islice(filter(None, _verdicts(frame, predicate)), enough(frame) if enough else None))


def _collect(frame: Frame, values: Iterator[Any]) -> Any:
    count = 0
    for value in values:
        frame.stack.append(value)
        count += 1
    return frame.admit(frame.take(count))


def _filter(frame: Frame, predicate: Code, result: Code = current_element) -> Any:
    return _collect(frame, (result(frame) for verdict in _verdicts(frame, predicate) if verdict))


def _current_index(frame: Frame) -> int:
    return frame.loops[-1].index


def _found_last(frame: Frame, predicate: Code) -> bool:
    """Search from the end, and say whether an element passed the test.

    expr-lang leaves the outcome of each test of the index on its stack.
    """
    for index in reversed(range(len(frame.loops[-1].elements))):
        frame.stack.append(True)
        if as_boolean(next(_results(frame, predicate, [index]))):
            return True
    frame.stack.append(False)
    return False


def _find(
    frame: Frame, predicate: Code, result: Code = current_element, *, from_end: bool = False, must_exist: bool = False
) -> Any:
    if _found_last(frame, predicate) if from_end else any(_verdicts(frame, predicate)):
        return result(frame)
    if must_exist:
        raise Fault("reflect: slice index out of range", "the filter kept no element; first() and last() give nil then")
    return None


def _sum(frame: Frame, predicate: Code = current_element) -> Any:
    total = 0
    for term in _results(frame, predicate):
        total = add(term, total)
    return total


def _reduce(frame: Frame, predicate: Code, start: Code | None = None) -> Any:
    loop, mark = frame.loops[-1], frame.built
    if not start and not loop.elements:
        raise Fault("reduce of empty array with no initial value", "the list is empty; give reduce a start value")
    loop.accumulator = (start or current_element)(frame)
    for result in _results(frame, predicate, range(0 if start else 1, len(loop.elements))):
        loop.accumulator = result
        frame.release(mark, result)
    return loop.accumulator


def _group_by(frame: Frame, predicate: Code) -> Groups:
    groups = Groups()
    for key in _results(frame, predicate):
        groups.setdefault(map_key(groups, key), []).append(current_element(frame))
    return groups


def _sort_by(frame: Frame, predicate: Code, direction: Code | None = None) -> list[Any]:
    order = direction(frame) if direction else "asc"
    if order not in ("asc", "desc"):
        raise Fault(
            "unknown order, use asc or desc" if isinstance(order, str) else "sortBy order argument must be a string"
        )
    keyed = [(key, current_element(frame)) for key in _results(frame, predicate)]
    frame.spend(len(keyed))
    return ordered([element for _, element in keyed], frame.check_size([key for key, _ in keyed]), order == "desc")


class PredicateFunction(NamedTuple):
    # Runs inside the loop, with the code of each argument after the list.
    run: Callable[..., Any]
    # Go's name for the result's type, or one of the words that the checker works out.
    result: str
    wants_boolean: bool = True
    fewest_arguments: int = 2
    most_arguments: int = 2
    pointers: tuple[str, ...] = ()


PREDICATE_FUNCTIONS = {
    "all": PredicateFunction(lambda frame, test: all(_verdicts(frame, test)), "bool"),
    "any": PredicateFunction(lambda frame, test: any(_verdicts(frame, test)), "bool"),
    "none": PredicateFunction(lambda frame, test: not any(_verdicts(frame, test)), "bool"),
    "one": PredicateFunction(lambda frame, test: _count(frame, test) == 1, "bool"),
    "count": PredicateFunction(_count, "int", fewest_arguments=1),
    "filter": PredicateFunction(_filter, "elements"),
    "find": PredicateFunction(_find, "element"),
    "findLast": PredicateFunction(partial(_find, from_end=True), "element"),
    "findIndex": PredicateFunction(partial(_find, result=_current_index), "int"),
    "findLastIndex": PredicateFunction(partial(_find, result=_current_index, from_end=True), "int"),
    "map": PredicateFunction(
        lambda frame, body: _collect(frame, _results(frame, body)), "results", wants_boolean=False, pointers=("index",)
    ),
    "sum": PredicateFunction(_sum, "result", wants_boolean=False, fewest_arguments=1),
    "reduce": PredicateFunction(_reduce, "result", wants_boolean=False, most_arguments=3, pointers=("index", "acc")),
    "groupBy": PredicateFunction(_group_by, Groups.go_type, wants_boolean=False),
    "sortBy": PredicateFunction(_sort_by, "collection", wants_boolean=False, most_arguments=3),
}

# The optimizer makes the last two, which no source can name.
LOOPS: dict[str, Callable[..., Any]] = {
    **{name: function.run for name, function in PREDICATE_FUNCTIONS.items()},
    "filter[0]": partial(_find, must_exist=True),
    "filter[-1]": partial(_find, from_end=True, must_exist=True),
}
