"""Traps in how resources depend on each other."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from kdeps_test.results import Finding, Location
from kdeps_test.workflow.lint.checks.state import stores_used
from kdeps_test.workflow.lint.expressions import Read
from kdeps_test.workflow.lint.facts import Facts, warning
from kdeps_test.workflow.lint.graph import may_run_together
from kdeps_test.workflow.model import Resource

_RIVALS_EXAMINED = 16  # for each resource, so that thousands of independent ones do not take quadratic time


def cycle(facts: Facts) -> Iterator[Finding]:
    if ids := facts.graph.cycle:
        closing = next(entry for entry in facts.workflow.resources[ids[-1]].requires if entry == ids[0])
        message = f"{' -> '.join([*ids, ids[0]])} is a cycle: the workflow loads, but each of its routes answers 500"
        advice = f"remove one of these `{facts.workflow.keys.flow}requires` entries"
        yield warning("cycle", closing.location, message, advice)


def unused_resources(facts: Facts) -> Iterator[Finding]:
    if not facts.graph.running or any("tools" in action.fields.get("auto", ()) for action in facts.actions):
        return  # with `tools.list: auto`, we do not know what a model may call
    called = _called_resources(facts)
    for resource in facts.resources:
        if not (resource.component or facts.graph.runs(resource) or resource.id in called):
            message = f"`{resource.id}` never runs, because the target `{facts.workflow.target}` does not require it"
            advice = f"add it to a `{facts.workflow.keys.flow}requires` list, or remove it"
            yield warning("unused-resource", resource.location, message, advice)


def _called_resources(facts: Facts) -> set[str | None]:
    """Those that run as a model's tool or a telephone menu's choice."""
    entries = [
        entry for action in facts.actions for key in ("tools", "matches") for entry in action.fields.get(key, ())
    ]
    handlers = [action.fields.get(key) for action in facts.actions for key in ("onNoMatch", "onNoInput", "onFailure")]
    return {entry.get("script") or entry.get("invoke") for entry in entries} | set(handlers)


def output_reads(facts: Facts) -> Iterator[Finding]:
    called = _called_resources(facts)
    for read in facts.reads:
        reader, other = read.expression.site.resource, facts.workflow.resources.get(read.name)
        is_output = read.source == "output" or not (read.source or facts.is_set(read.name))
        if not (other and is_output and facts.graph.runs(reader)):
            continue
        if other is reader:
            yield from _own_output(read, reader)
        elif facts.graph.follows(reader, facts.graph.set_of([other.id])):
            yield from _skippable_output(facts, read, other)
        elif not (other.component or other.id in called):
            yield from _unrequired_output(facts, read, other)


def _own_output(read: Read, reader: Resource) -> Iterator[Finding]:
    action, repeats = reader.action, reader.loop or reader.items
    if read.expression.site.field == "after" and action and action.kind != "component" and not repeats:
        message = f"the output of `{reader.id}` is stored only once its `after` steps have run, so this does not see it"
        advice = f"move this step to `before:` in a resource that requires `{reader.id}`"
        yield warning("own-output", read.location, message, advice)


def _skippable_output(facts: Facts, read: Read, other: Resource) -> Iterator[Finding]:
    reader = read.expression.site.resource
    allowed = reader.validations.params
    if not read.source and (not allowed or read.name in allowed) and facts.graph.may_run_without(reader, other):
        message = f"when `{other.id}` is skipped, this reads `{other.id}` from the caller's query or body instead"
        yield warning(
            "skipped-resource-read", read.location, message, f"write `output('{other.id}')`, which is nil then"
        )


def _unrequired_output(facts: Facts, read: Read, other: Resource) -> Iterator[Finding]:
    reader = read.expression.site.resource
    graph = facts.graph
    is_reversed = graph.requires(other, reader)
    if not read.source and (is_reversed or (read.name in facts.request_fields and not graph.runs(other))):
        return  # a request field that shares its name with a resource
    if graph.follows(other, graph.set_of([reader.id])):
        outcome = "runs later"
    elif graph.runs(other):
        outcome = "may run later"
    else:
        outcome = "never runs"
    message = f"`{reader.id}` reads the output of `{other.id}` without requiring it, and `{other.id}` {outcome}"
    advice = f"add `{other.id}` to the `{facts.workflow.keys.flow}requires` of `{reader.id}`"
    yield warning(
        "read-without-requires", read.location, message, "turn the dependency round" if is_reversed else advice
    )


def order_of_independent_resources(facts: Facts) -> Iterator[Finding]:
    if facts.workflow.edition.fixed_order:
        return
    graph = facts.graph
    users: dict[str, dict[str, Location]] = defaultdict(dict)
    changers: dict[str, int] = defaultdict(int)
    for resource, subject, changes, location in _contested(facts):
        if graph.runs(resource):
            users[subject].setdefault(resource.id, location)
            changers[subject] |= graph.set_of([resource.id] if changes else [])
    for subject, locations in users.items():
        if changers[subject] and len(locations) > 1:
            yield from islice(_races(facts, subject, locations, changers[subject]), 1)


def _races(facts: Facts, subject: str, locations: dict[str, Location], changers: int) -> Iterator[Finding]:
    graph, everyone = facts.graph, facts.graph.set_of(locations)
    for resource_id, location in locations.items():
        resource = facts.workflow.resources[resource_id]
        rivals = graph.unordered(resource, everyone if changers & graph.set_of([resource_id]) else changers)
        for rival in islice(rivals, _RIVALS_EXAMINED):
            if may_run_together(resource, rival):
                message = (
                    f"`{rival.id}` and `{resource.id}` {subject}, and neither requires the other: "
                    f"kdeps runs them in a random order, while here `{rival.id}` always comes first"
                )
                yield warning("order-matters", location, message, "add one of them to the other's `requires`")


def _contested(facts: Facts) -> Iterator[tuple[Resource, str, bool, Location]]:
    """What each resource touches, worded to follow two names, and whether it changes that."""
    for write in facts.writes:
        if write.name:
            yield write.expression.site.resource, f"share the `set()` key `{write.name}`", True, write.location
    for read in facts.reads:
        if read.source in ("", "memory", "session"):
            yield read.expression.site.resource, f"share the `set()` key `{read.name}`", False, read.location
    for resource in facts.resources:
        for store, changes, location in stores_used(resource):
            yield resource, f"share {store}, which is written to", changes, location
        validations = resource.validations
        if validations.check or validations.required or validations.rules or validations.expr:
            yield resource, "can each refuse a request", True, validations.location or resource.location


CHECKS = (
    cycle,
    unused_resources,
    output_reads,
    order_of_independent_resources,
)
