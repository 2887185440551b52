"""The checks that kdeps makes on a workflow's resources once every file is read, in its order and words."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from kdeps_test.errors import InputError
from kdeps_test.typos import likely_meant
from kdeps_test.workflow.actions.registry import ACTION_TYPES, TYPES
from kdeps_test.workflow.loading.chats import check_chat
from kdeps_test.workflow.loading.faults import prefixed
from kdeps_test.workflow.loading.formats import Format
from kdeps_test.workflow.model import Resource, Text


def check_graph(resources: Sequence[Resource], target: Text, needs_target: bool) -> None:
    ids = {resource.id: resource for resource in reversed(resources)}
    if needs_target and not resources:
        advice = "add `resources:` to the manifest, or a file under resources/"
        raise InputError("workflow must have at least one resource", target.location, advice)
    if needs_target and target not in ids:
        raise InputError(f"target action '{target}' not found in resources", target.location, id_advice(target, ids))
    for resource in resources:
        if (first := ids[resource.id]) is not resource:
            advice = f"rename one of them; the first is at {first.location}"
            raise InputError(f"duplicate actionID: {resource.id}", resource.location, advice)
    for resource in resources:
        for required in resource.requires:
            if required not in ids:
                message = f"resource '{resource.id}' depends on unknown resource '{required}'"
                raise InputError(message, required.location, id_advice(required, ids))


def id_advice(name: str, ids: Iterable[str]) -> str:
    match = likely_meant(name, ids)
    return f"did you mean `{match}`?" if match else "name the `actionId` of a resource, inline or under resources/"


def check_resource(resource: Resource, written_in: Format) -> None:
    if not (written_in.allows_every_type or resource.component):
        _refuse_earlier_types(resource)
    with prefixed(f"invalid resource '{resource.id}': [1] "):
        _check_outline(resource, written_in)
        _check_loop(resource)
        if resource.action and resource.action.kind == "chat":
            check_chat(resource.action, written_in.keys)
        if resource.action and (check := TYPES[resource.action.kind].load().check):
            check(resource.action)


def replacement_advice(kind: str) -> str:
    """What takes the place of a resource type that an edition no longer allows."""
    component = TYPES[kind].component
    if not component:
        return "this edition has none"
    return f"call the {component} component instead: component: {{name: {component}}}"


def _refuse_earlier_types(resource: Resource) -> None:
    places = [(resource.action, "")]
    places += [(step.action, " in a before: step") for step in resource.before]
    places += [(step.action, " in an after: step") for step in resource.after]
    for action, place in places:
        if action and not TYPES[action.kind].in_every_edition:
            message = f"resource '{resource.id}' uses {action.kind}{place} directly; {replacement_advice(action.kind)}"
            advice = f"put its fields under `with:`; only kdeps v2.15 allows `{action.kind}:` outside a component"
            raise InputError(message, action.location, advice)


def _check_outline(resource: Resource, written_in: Format) -> None:
    if not resource.id:
        raise InputError("resource actionID is required", resource.location, "add `actionId:`")
    if not resource.name:
        raise InputError("resource name is required", resource.location, "add `name:`")
    known = written_in.resource.shape.keys
    if not (resource.action or resource.response or resource.before or resource.after):
        types = _listed_types(resource, written_in)
        message = f"resource must specify at least one execution type ({types}, apiResponse, before, after)"
        raise InputError(message, resource.location, _missing_action_advice(resource, written_in))
    written = [(key, node) for key, node in resource.node.children() if node.value is not None]
    actions = [node for key, node in written if key in ACTION_TYPES and key in known]
    if len(actions) > 1:
        message = f"resource can only specify one primary execution type ({_listed_types(resource, written_in)})"
        raise InputError(message, actions[1].entry_location, "move one to a resource of its own, or under `before:`")


def _listed_types(resource: Resource, written_in: Format) -> str:
    """The resource types that this resource could use."""
    if written_in.allows_every_type or resource.component:
        return ", ".join(kind for kind in ACTION_TYPES if kind in written_in.resource.shape.keys)
    return ", ".join(kind for kind, each in ACTION_TYPES.items() if each.in_every_edition)


def _missing_action_advice(resource: Resource, written_in: Format) -> str:
    known = written_in.resource.shape.keys
    for key, node in resource.node.children():
        if key in known:
            continue
        if key in ACTION_TYPES:
            return f"kdeps {written_in.edition.name} ignores `{key}:`; {replacement_advice(str(key))}"
        if match := likely_meant(str(key), TYPES):
            return f"is `{key}` meant to be `{match}`?"
        if key != "flow" and any(inner in known for inner, _ in node.children()):
            return f"kdeps ignores `{key}:`; move what is under it up beside `actionId`"
    return "add an action, such as `apiResponse:`"


def _check_loop(resource: Resource) -> None:
    loop = resource.loop
    if loop and not loop.condition.strip():
        raise InputError("loop.while condition is required", loop.location, "add `while:`, even with `every` or `at`")
    if loop and loop.max_iterations < 0:
        raise InputError("loop.maxIterations must be non-negative", loop.max_iterations_location, "use 1 or more")
