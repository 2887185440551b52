"""Which new case, step or expectation is an old one that was edited."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from kdeps_test.workflow.compare.records import Expectation, WrittenCase, WrittenRequest
from kdeps_test.workflow.compare.successors import pair_up

_SEARCHES = ("contains", "matches", "regex", "criteria")
_EXCLUSIONS = ("notContains", "not_contains")
_EXACT = ("equals", "exact")


def pair_cases(old: Sequence[WrittenCase], new: Sequence[WrittenCase]) -> dict[int, int]:
    return pair_up(
        old,
        new,
        lambda case: (case.name, case.requests),
        lambda case: (case.requests, case.expectations),
        lambda case: case.name,
        lambda case: case.requests,
        lambda case: (tuple(step.title for step in case.steps), case.expectations),
    )


def pair_steps(old: Sequence[WrittenRequest], new: Sequence[WrittenRequest]) -> dict[int, int]:
    if len(old) == len(new):
        return {position: position for position in range(len(old))}
    return pair_up(
        old,
        new,
        lambda step: (step.text, tuple(map(str, step.expectations))),
        lambda step: step.text,
        lambda step: step.title,
    )


def replacements(old: Sequence[Expectation], new: Sequence[Expectation]) -> dict[int, Expectation | None]:
    """For each old expectation that is no longer there as it was, the one in its place, if any."""
    kept = pair_up(old, new, str)
    added = [each for position, each in enumerate(new) if position not in kept.values()]
    replaced: dict[int, Expectation | None] = {position: None for position in range(len(old)) if position not in kept}
    for fits in (asks_as_much, _has_same_subject):
        for position, found in replaced.items():
            successor = found or next((each for each in added if fits(old[position], each)), None)
            if successor and not found:
                added.remove(successor)
            replaced[position] = successor
    return replaced


def asks_as_much(old: Expectation, new: Expectation) -> bool:
    """Whether the new expectation is the old one edited, and not weakened."""
    if old.subject != new.subject:
        if (old.operator, old.value) == ("exists", False):
            return False  # that another field is absent says nothing of this one
        return (old.operator, old.value) == (new.operator, new.value) and _is_moved(old.subject, new.subject)
    if old.operator != new.operator:
        return new.operator in _EXACT
    if new.operator in _SEARCHES:
        return str(new.value) not in str(old.value) and not _matches_anything(new)
    if new.operator in _EXCLUSIONS:
        return str(new.value) in str(old.value)  # any other text lets the old one through
    if new.operator in ("schema", "expect"):
        return not set(_leaves(new.value)) < set(_leaves(old.value))
    return True


def _has_same_subject(old: Expectation, new: Expectation) -> bool:
    return old.subject == new.subject


def _is_moved(old: str, new: str) -> bool:
    """Whether a field has another name in the same place, or the same name in another."""
    old_parent, _, old_name = old.rpartition(".")
    new_parent, _, new_name = new.rpartition(".")
    return old_parent == new_parent or old_name == new_name


def _matches_anything(expectation: Expectation) -> bool:
    is_pattern = expectation.operator in ("matches", "regex")
    return is_pattern and re.fullmatch(r"(\(\?\w+\))?\^?(\.[*+]?)?\$?", str(expectation.value)) is not None


def _leaves(value: Any, path: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, f"{path}[]")
    else:
        yield f"{path}={value}"
