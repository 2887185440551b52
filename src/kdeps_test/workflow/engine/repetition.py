"""`loop` and `items`: running a resource's body more than once."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, repeat
from typing import Any

from kdeps_test.errors import ResourceError
from kdeps_test.golang.durations import parse_duration
from kdeps_test.golang.printing import quote
from kdeps_test.golang.time_layouts import RFC3339
from kdeps_test.golang.time_parsing import parse_time
from kdeps_test.golang.times import LOCAL, Time
from kdeps_test.workflow.engine import evaluation
from kdeps_test.workflow.engine.failures import Prefixed
from kdeps_test.workflow.engine.state import State
from kdeps_test.workflow.engine.visits import Execute
from kdeps_test.workflow.model import Loop, Resource, Text
from kdeps_test.workflow.runtime.runtime import Runtime

DEFAULT_MAX_ITERATIONS = 1000
_LOOP_KEYS = ("loop.index", "loop.count", "loop.results")
_ITEM_KEYS = ("item", "current", "index", "count", "prev", "next", "items", "all")


def run_loop(state: State, resource: Resource, loop: Loop, execute: Execute) -> Any:
    """Run the rounds of a `loop`. One round gives its bare result, and any other number a list."""
    rounds = range(loop.max_iterations or DEFAULT_MAX_ITERATIONS)
    results: list[Any] = []
    try:
        for index, wait in zip(rounds, _waits(loop, state.shared.runtime), strict=False):
            state.shared.runtime.wait(wait)
            state.count_round()
            state.iteration.update(zip(_LOOP_KEYS, (index, index + 1, results), strict=True))
            with Prefixed("loop while condition evaluation failed"):
                if not evaluation.condition(state, loop.condition, trim=True):
                    break
            with Prefixed(f"loop iteration {index} failed"):
                results.append(execute(state, resource))
    finally:
        for key in _LOOP_KEYS:
            state.iteration.pop(key, None)
    return results[0] if len(results) == 1 else results


def run_items(state: State, resource: Resource, execute: Execute) -> list[Any]:
    """Run a resource once for each of its `items`. As in kdeps, an item that fails stays in scope."""
    items = state.item_values[resource.id] = _evaluate_items(state, resource)
    scope = state.iteration
    scope.update(count=len(items), items=items, all=items)
    results = []
    for index, item in enumerate(items):
        state.count_round()
        scope.update(index=index, item=item, current=item)
        for key, neighbour in (("prev", index - 1), ("next", index + 1)):
            if 0 <= neighbour < len(items):
                scope[key] = items[neighbour]
            else:
                scope.pop(key, None)
        with Prefixed("item execution failed"):
            result = execute(state, resource)
        if resource.action and resource.action.kind == "chat" and isinstance(result, dict) and isinstance(item, dict):
            result.update(item)
        if result is not None:
            results.append(result)
    for key in _ITEM_KEYS:
        scope.pop(key, None)
    return results


def _evaluate_items(state: State, resource: Resource) -> list[Any]:
    items: list[Any] = []
    with Prefixed("failed to evaluate item", unbalanced="failed to parse item"):
        for entry in resource.items:
            value = evaluation.guess(state, entry)
            items.extend(value if isinstance(value, list) else [value])
    return items


def _waits(loop: Loop, runtime: Runtime) -> Iterator[float]:
    """The seconds to wait before each round, worked out when its turn comes."""
    if loop.every and loop.at:
        raise ResourceError("loop: 'every' and 'at' are mutually exclusive; set only one", loop.every.location)
    if loop.at:
        moments = [_moment(entry, runtime.now()) for entry in loop.at]
        return (moment - runtime.now() / 1e9 for moment in moments)
    return chain([0.0], repeat(_interval(loop.every) if loop.every else 0.0))


def _interval(every: Text) -> float:
    try:
        return parse_duration(every) / 1e9
    except ValueError as error:
        raise ResourceError(
            f"loop every duration {quote(every)} is invalid: {error}",
            every.location,
            f"every is {quote(every)}, which is not a duration such as 500ms or 2s",
        ) from error


def _moment(entry: Text, now: int) -> float:
    """A day alone is its local midnight, a time alone its next occurrence, and both without a zone are UTC."""
    for layout, zone in ((RFC3339, None), ("2006-01-02T15:04:05", None), ("2006-01-02", LOCAL)):
        with suppress(ValueError):
            return parse_time(layout, entry.strip(), zone).nanoseconds / 1e9
    for layout in ("15:04:05", "15:04"):
        with suppress(ValueError):
            today = parse_time(
                f"2006-01-02 {layout}", f"{Time(now, LOCAL).format('2006-01-02')} {entry.strip()}", LOCAL
            )
            moment = today.nanoseconds // 10**9
            return moment if moment > now / 1e9 else moment + 24 * 3600
    raise ResourceError(
        f"loop at entry {quote(entry)}: unrecognised at time format {quote(entry.strip())}"
        " (expected RFC3339, HH:MM[:SS], or YYYY-MM-DD)",
        entry.location,
    )
