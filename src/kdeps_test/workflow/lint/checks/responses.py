"""Traps on the way from the target's output to the answer."""

from __future__ import annotations

from collections.abc import Iterator

from kdeps_test.results import Finding, Location
from kdeps_test.workflow.actions.api_response import ApiResponse
from kdeps_test.workflow.actions.component import ComponentCall
from kdeps_test.workflow.actions.registry import TYPES
from kdeps_test.workflow.engine.values import is_truthy
from kdeps_test.workflow.lint.envelopes import answering_response, keeps_wrapper
from kdeps_test.workflow.lint.expressions import Read, named_read
from kdeps_test.workflow.lint.facts import Facts, warning
from kdeps_test.workflow.model import Action, Resource

_REFUSING = "to answer with an error, use `validations.check` with `error: {code: ..., message: ...}`"
_ENVELOPE = ("success", "data", "_meta")


def has_telling_headers(response: Action[ApiResponse]) -> bool:
    """Whether the answer would lack something without them."""
    headers = response.spec.headers
    return any((name.lower(), value) != ("content-type", "application/json") for name, value in headers.items())


def dropped_fields(facts: Facts) -> Iterator[Finding]:
    for action in facts.actions:
        if isinstance(action.spec, ApiResponse) and action.spec.status_code != 200:
            status = action.spec.status_code
            message = f"kdeps never reads `statusCode`, so this does not make the answer a {status}"
            yield warning("status-code-ignored", action.locate("statusCode"), message, _REFUSING)
    response, edition = answering_response(facts), facts.workflow.edition
    if not response or keeps_wrapper(facts, response):
        return
    if not is_truthy(response.spec.success):
        when = " of a response without `headers`" if edition.response_headers else ""
        message = f'kdeps {edition.name} drops the `success`{when}: even if it is false, the answer says "success":true'
        yield warning("success-ignored", response.locate("success"), message, _REFUSING)
    if response.node.get("meta") and (response.spec.model or response.spec.backend):
        message = f"kdeps {edition.name} drops the `meta` of a response without `headers`"
        yield warning("meta-dropped", response.locate("meta"), message, "add a header, or put the values in `response`")
    if has_telling_headers(response):
        message = f"kdeps {edition.name} does not send the `headers` of an `apiResponse`"
        advice = "write `response: {success: true, data: ..., _meta: {headers: ...} }`, or use the edition v2"
        yield warning("headers-dropped", response.locate("headers"), message, advice)


def success_keys(facts: Facts) -> Iterator[Finding]:
    target, response = facts.target, answering_response(facts)
    if target and target.action and facts.workflow.api_server and _has_success_key(facts, target):
        yield _returned_whole(target, target.action.location)
    if not response or keeps_wrapper(facts, response):
        return
    data = response.spec.response
    looks_like_envelope = isinstance(data, dict) and "success" in data
    lost = [key for key in data if key not in _ENVELOPE] if looks_like_envelope else []
    if lost:
        message = f"kdeps takes a response with a `success` key for the envelope, and drops its `{'`, `'.join(lost)}`"
        yield warning(
            "success-key", response.locate("response", "success"), message, "rename the key, for example to `ok`"
        )
    for read in facts.reads:
        expression, other = read.expression, facts.workflow.resources.get(read.name)
        if expression.site.text is data and other and _has_success_key(facts, other) and _is_whole(read):
            yield _returned_whole(other, read.location)


def _is_whole(read: Read) -> bool:
    """Whether the text is this one `get()` or `output()` and nothing else."""
    expression = read.expression
    if read.source not in ("", "output") or expression.site.text.strip("{} \n") != expression.source.strip():
        return False
    tree = expression.tree
    return tree is None or (named_read(tree) is not None and tree.children[0].kind == "name")


def _has_success_key(facts: Facts, resource: Resource) -> bool:
    action = resource.action
    if not action or resource.response or resource.loop or resource.items:
        return False
    if not isinstance(action.spec, ComponentCall):
        return TYPES[action.kind].load().has_success_key
    component = facts.workflow.components.get(action.spec.name)
    replaced = [entry for entry in TYPES.values() if entry.component == action.spec.name]
    return bool(component and component.shipped) and any(entry.load().has_success_key for entry in replaced)


def _returned_whole(resource: Resource, location: Location) -> Finding:
    message = f'the output of `{resource.id}` has a `success` key, so returned whole it answers with "data":null'
    advice = "return one of its fields from an `apiResponse`, or put it under a key of the `response`"
    return warning("success-key", location, message, advice)


CHECKS = (
    dropped_fields,
    success_keys,
)
