"""Traps in how resources depend on each other."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from kdeps_test.results import Finding, Location
from kdeps_test.workflow.lint.expressions import Read
from kdeps_test.workflow.lint.facts import Survey, warning
from kdeps_test.workflow.lint.graph import may_run_together
from kdeps_test.workflow.lint.state import stores_used
from kdeps_test.workflow.model import Resource

_RIVALS_EXAMINED = 16  # for each resource, so that thousands of independent ones do not take quadratic time


def cycle(survey: Survey) -> Iterator[Finding]:
    if ids := survey.graph.cycle:
        closing = next(entry for entry in survey.workflow.resources[ids[-1]].requires if entry == ids[0])
        message = f"{' -> '.join([*ids, ids[0]])} is a cycle: the workflow loads, but each of its routes answers 500"
        yield warning("cycle", closing.location, message, "remove one of these `requires` entries")


def unused_resources(survey: Survey) -> Iterator[Finding]:
    if not survey.graph.running:
        return
    called = _called_resources(survey)
    for resource in survey.resources:
        if not (resource.component or survey.graph.runs(resource) or resource.id in called):
            message = f"`{resource.id}` never runs, because the target `{survey.workflow.target}` does not require it"
            yield warning("unused-resource", resource.location, message, "add it to a `requires` list, or remove it")


def _called_resources(survey: Survey) -> set[str | None]:
    """Those that run as a model's tool or a telephone menu's choice."""
    entries = [
        entry for action in survey.actions for key in ("tools", "matches") for entry in action.fields.get(key, ())
    ]
    handlers = [action.fields.get(key) for action in survey.actions for key in ("onNoMatch", "onNoInput", "onFailure")]
    return {entry.get("script") or entry.get("invoke") for entry in entries} | set(handlers)


def output_reads(survey: Survey) -> Iterator[Finding]:
    called = _called_resources(survey)
    for read in survey.reads:
        reader, other = read.expression.site.resource, survey.workflow.resources.get(read.name)
        is_output = read.source == "output" or not (read.source or survey.is_set(read.name))
        if not (other and is_output and survey.graph.runs(reader)):
            continue
        if other is reader:
            yield from _own_output(read, reader)
        elif survey.graph.follows(reader, survey.graph.set_of([other.id])):
            yield from _skippable_output(survey, read, other)
        elif not (other.component or other.id in called):
            yield from _unrequired_output(survey, read, other)


def _own_output(read: Read, reader: Resource) -> Iterator[Finding]:
    action, repeats = reader.action, reader.loop or reader.items
    if read.expression.site.field == "after" and action and action.kind != "component" and not repeats:
        message = f"the output of `{reader.id}` is stored only once its `after` steps have run, so this does not see it"
        advice = f"move this step to `before:` in a resource that requires `{reader.id}`"
        yield warning("own-output", read.location, message, advice)


def _skippable_output(survey: Survey, read: Read, other: Resource) -> Iterator[Finding]:
    reader = read.expression.site.resource
    allowed = reader.validations.params
    if not read.source and (not allowed or read.name in allowed) and survey.graph.may_run_without(reader, other):
        message = f"when `{other.id}` is skipped, this reads `{other.id}` from the caller's query or body instead"
        yield warning(
            "skipped-resource-read", read.location, message, f"write `output('{other.id}')`, which is nil then"
        )


def _unrequired_output(survey: Survey, read: Read, other: Resource) -> Iterator[Finding]:
    reader = read.expression.site.resource
    runs_later = survey.graph.follows(other, survey.graph.set_of([reader.id]))
    if not read.source and (runs_later or (read.name in survey.request_fields and not survey.graph.runs(other))):
        return  # a request field that shares its name with a resource
    outcome = "runs later" if runs_later else "may run later" if survey.graph.runs(other) else "never runs"
    message = f"`{reader.id}` reads the output of `{other.id}` without requiring it, and `{other.id}` {outcome}"
    advice = "turn the dependency round" if runs_later else f"add `{other.id}` to the `requires` of `{reader.id}`"
    yield warning("read-without-requires", read.location, message, advice)


def order_of_independent_resources(survey: Survey) -> Iterator[Finding]:
    graph = survey.graph
    users: dict[str, dict[str, Location]] = defaultdict(dict)
    changers: dict[str, int] = defaultdict(int)
    for resource, subject, changes, location in _contested(survey):
        if graph.runs(resource):
            users[subject].setdefault(resource.id, location)
            changers[subject] |= graph.set_of([resource.id] if changes else [])
    for subject, locations in users.items():
        if changers[subject] and len(locations) > 1:
            yield from islice(_races(survey, subject, locations, changers[subject]), 1)


def _races(survey: Survey, subject: str, locations: dict[str, Location], changers: int) -> Iterator[Finding]:
    graph, everyone = survey.graph, survey.graph.set_of(locations)
    for resource_id, location in locations.items():
        resource = survey.workflow.resources[resource_id]
        rivals = graph.unordered(resource, everyone if changers & graph.set_of([resource_id]) else changers)
        for rival in islice(rivals, _RIVALS_EXAMINED):
            if may_run_together(resource, rival):
                message = (
                    f"`{rival.id}` and `{resource.id}` {subject}, and neither requires the other: "
                    f"kdeps runs them in a random order, while here `{rival.id}` always comes first"
                )
                yield warning("order-matters", location, message, "add the one to the other's `requires`")


def _contested(survey: Survey) -> Iterator[tuple[Resource, str, bool, Location]]:
    """What each resource touches, worded to follow two names, and whether it changes that."""
    for write in survey.writes:
        if write.name:
            yield write.expression.site.resource, f"share the `set()` key `{write.name}`", True, write.location
    for read in survey.reads:
        if read.source in ("", "memory", "session"):
            yield read.expression.site.resource, f"share the `set()` key `{read.name}`", False, read.location
    for resource in survey.resources:
        for store, changes, location in stores_used(resource):
            yield resource, f"share {store}, which is written to", changes, location
        gates = resource.validations
        if gates.check or gates.required or gates.rules or gates.expr:
            yield resource, "can each refuse a request", True, gates.location or resource.location
