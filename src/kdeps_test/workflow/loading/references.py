"""kdeps' last load check: references to unknown resources, found by a scan of the text, and missing inputs."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from kdeps_test.errors import InputError
from kdeps_test.golang.printing import quote
from kdeps_test.results import Location
from kdeps_test.typos import likely_meant
from kdeps_test.workflow.actions.component import ComponentCall
from kdeps_test.workflow.actions.layouts import values_at
from kdeps_test.workflow.actions.registry import TYPES
from kdeps_test.workflow.loading.formats import Format
from kdeps_test.workflow.model import Action, Component, Resource, Text

KNOWN_ROOTS = frozenset(
    {"request", "loop", "error", "item", "config", "input", "workflow", "data", "r"}
    | {"http", "outputs", "inputTranscript", "inputMedia"}
)
# An end that is optional lets a match consume a start that has none, which keeps the scan linear.
_OUTPUT_CALL = re.compile(r"""output\s*\(\s*['"]([\w-]+)(?:\.[^'"]*)?['"]\s*\)""", re.ASCII)
_BLOCK = re.compile(r"\{\{([^}]+)(\}\})?")
_LOOKUP = re.compile(r"(?:get|output)\s*\([^)]*(\))?", re.ASCII)
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?|`[^`]*`?""", re.DOTALL)
_DOTTED_ROOT = re.compile(r"(?:^|[^\w.-])(\w[\w-]*)\.\w", re.ASCII)


class _Problem(NamedTuple):
    message: str
    location: Location
    unknown_id: str = ""


def check_references(resources: Sequence[Resource], components: Mapping[str, Component], written_in: Format) -> None:
    ids = {resource.id for resource in resources}
    known = written_in.known_roots | ids | components.keys()
    problems: list[_Problem] = []
    for resource in resources:
        problems.extend(_unknown_references(resource, known, written_in))
    for resource in resources:
        problems.extend(_missing_inputs(resource, components, written_in))
    if problems:
        first = problems[0]
        advice = _reference_advice(first.unknown_id, ids) if first.unknown_id else "add it under `with:`"
        raise InputError("; ".join(problem.message for problem in problems), first.location, advice)


def _reference_advice(name: str, ids: Iterable[str]) -> str:
    if not name.isdigit() and (match := likely_meant(name, ids)):
        return f"did you mean `{match}`?"
    return (
        f"in this field kdeps takes the `{name}` of any `{name}.x` inside `{{{{ }}}}` for a resource; "
        "compute the value in a `before:` step with `set()`, and read it here with `get()`"
    )


def _unknown_references(resource: Resource, known: Container[str], written_in: Format) -> Iterator[_Problem]:
    seen = set()
    for text in _scanned_texts(resource):
        for name, offset in _references(text, written_in.scan_skips_quotes):
            if name not in known and name not in seen:
                seen.add(name)
                message = f"[error] {resource.id}: expression references unknown actionId {quote(name)}"
                yield _Problem(message, text.at(offset), name)


def _references(text: str, skips_quotes: bool) -> Iterator[tuple[str, int]]:
    for call in _OUTPUT_CALL.finditer(text):
        yield call[1], call.start()
    for block in _BLOCK.finditer(text):
        if block[2]:
            code = _QUOTED.sub("''", block[1]) if skips_quotes else block[1]
            rest = _LOOKUP.sub(lambda lookup: "" if lookup[1] else lookup[0], code)
            yield from ((root, block.start()) for root in _DOTTED_ROOT.findall(rest))


def _scanned_texts(resource: Resource) -> Iterator[Text]:
    if resource.on_error:
        yield from resource.on_error.expr + resource.on_error.when
    yield from resource.validations.skip + resource.validations.check
    yield from _action_texts(resource.action, is_step=False)
    for step in resource.before + resource.after:
        yield step.text
        yield from _action_texts(step.action, is_step=True)


def _action_texts(action: Action[Any] | None, *, is_step: bool) -> Iterator[Text]:
    if action is None:
        return
    layout = TYPES[action.kind].load().layout
    for path, scanned in layout.scanned.items():
        if is_step and not scanned.in_steps:
            continue
        for value in values_at(action.fields, path):
            is_list_of_texts = isinstance(value, list) and layout.readings.get(path) != "body"
            entries = value if is_list_of_texts else [value]
            yield from (entry for entry in entries if isinstance(entry, Text))


def _missing_inputs(resource: Resource, components: Mapping[str, Component], written_in: Format) -> Iterator[_Problem]:
    call = resource.action
    if not (call and isinstance(call.spec, ComponentCall) and call.spec.name in components):
        return
    component = components[call.spec.name]
    for declared in component.inputs:
        has_stand_in = written_in.default_satisfies_required and declared.default is not None
        if declared.required and not has_stand_in and declared.name not in call.spec.inputs:
            message = f"component {quote(component.name)} requires input {quote(declared.name)}"
            yield _Problem(f"[error] {resource.id}: {message} but it is not provided in 'with'", call.locate("with"))
