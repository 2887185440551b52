"""The checks that kdeps makes on a workflow's resources once every file is read, in its order and words."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from kdeps_test.documents.schema import nearest
from kdeps_test.errors import InputError
from kdeps_test.workflow.loading.action_shapes import ACTIONS
from kdeps_test.workflow.loading.shapes import RESOURCE
from kdeps_test.workflow.model import METHODS, Action, Resource, Text

_SQL_FORMATS = ("json", "csv", "table")
_TELEPHONY_ACTIONS = "answer say ask menu dial record mute unmute hangup reject redirect"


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
    match = nearest(name, ids)
    return f"did you mean `{match}`?" if match else "name the `actionId` of a resource, inline or under resources/"


def check_resource(resource: Resource) -> None:
    try:
        _check_outline(resource)
        _check_loop(resource)
        if resource.action and resource.action.kind in _ACTION_CHECKS:
            _ACTION_CHECKS[resource.action.kind](resource.action)
    except InputError as error:
        raise InputError(f"invalid resource '{resource.id}': [1] {error}", error.location, error.help) from None


def _check_outline(resource: Resource) -> None:
    if not resource.id:
        raise InputError("resource actionID is required", resource.location, "add `actionId:`")
    if not resource.name:
        raise InputError("resource name is required", resource.location, "add `name:`")
    if not (resource.action or resource.response or resource.before or resource.after):
        message = (
            f"resource must specify at least one execution type ({', '.join(ACTIONS)}, apiResponse, before, after)"
        )
        raise InputError(message, resource.location, _missing_action_advice(resource))
    actions = [node for key, node in resource.node.children() if key in ACTIONS and node.value is not None]
    if len(actions) > 1:
        message = f"resource can only specify one primary execution type ({', '.join(ACTIONS)})"
        raise InputError(message, actions[1].entry_location, "move one to a resource of its own, or under `before:`")


def _missing_action_advice(resource: Resource) -> str:
    for key, node in resource.node.children():
        if key in RESOURCE.keys:
            continue
        if match := nearest(str(key), [*ACTIONS, "apiResponse"]):
            return f"is `{key}` meant to be `{match}`?"
        if any(inner in RESOURCE.keys for inner, _ in node.children()):
            return f"kdeps ignores `{key}:`; move what is under it up beside `actionId`"
    return "add an action, such as `apiResponse:`"


def _check_loop(resource: Resource) -> None:
    loop = resource.loop
    if loop and not loop.condition.strip():
        raise InputError("loop.while condition is required", loop.location, "add `while:`, even with `every` or `at`")
    if loop and loop.max_iterations < 0:
        where = resource.node.nearest(["loop", "maxIterations"]).location
        raise InputError("loop.maxIterations must be non-negative", where, "use 1 or more")


def _require(action: Action, *keys: str) -> None:
    """At least one of the keys must have a value."""
    if not any(map(action.fields.get, keys)):
        message = " or ".join(f"{action.kind}.{key}" for key in keys) + " is required"
        raise InputError(message, action.locate(keys[0]), f"add `{keys[0]}:` under `{action.kind}:`")


def _require_choice(action: Action, key: str, choices: Sequence[str], subject: str) -> None:
    value = action.fields.get(key)
    if value and value not in choices:
        message = f"invalid {subject}: {value}. Available options: [{', '.join(choices)}]"
        match = nearest(value, choices)
        raise InputError(message, value.location, f"did you mean `{match}`?" if match else "no expression is read here")


def _check_http_client(action: Action) -> None:
    _require(action, "url")
    _require(action, "method")
    _require_choice(action, "method", METHODS, "HTTP method")


def _check_sql(action: Action) -> None:
    _require(action, "query", "queries")
    _require(action, "connectionName")
    _require_choice(action, "format", _SQL_FORMATS, "SQL format")


def _check_telephony(action: Action) -> None:
    _require(action, "action")
    _require_choice(action, "action", _TELEPHONY_ACTIONS.split(), "telephony.action")
    if action.fields["action"] in ("ask", "menu"):
        _require(action, "grammar", "grammarUrl", "limit", "matches")
    if action.fields["action"] == "dial":
        _require(action, "to")


_ACTION_CHECKS: dict[str, Callable[[Action], None]] = {
    "chat": lambda action: _require(action, "prompt"),
    "httpClient": _check_http_client,
    "sql": _check_sql,
    "telephony": _check_telephony,
}
