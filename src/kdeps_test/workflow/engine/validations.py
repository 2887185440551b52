"""A resource's `validations`: whether it runs, is skipped, or refuses the request."""

from __future__ import annotations

from typing import Any

from kdeps_test.errors import ResourceError
from kdeps_test.golang.printing import plain_print
from kdeps_test.results import Note
from kdeps_test.workflow.engine import evaluation
from kdeps_test.workflow.engine.excerpts import excerpt
from kdeps_test.workflow.engine.failures import Prefixed, Rejection
from kdeps_test.workflow.engine.request import Failure
from kdeps_test.workflow.engine.state import State
from kdeps_test.workflow.engine.trace import Skip
from kdeps_test.workflow.expr.errors import ExpressionError
from kdeps_test.workflow.model import CheckError, Resource, Text, Validations


def admits(state: State, resource: Resource) -> bool:
    """Apply all the validations in kdeps' order. False if the resource is skipped."""
    validations = resource.validations
    state.allowed_params, state.allowed_headers = validations.params, validations.headers
    if (validations.skip and skips(state, resource)) or not _serves(state, validations):
        return False
    if validations.check:
        check(state, resource)
    if validations.required or validations.rules:
        _validate_fields(state, resource)
    if validations.expr:
        _validate_expressions(state, resource)
    return True


def skips(state: State, resource: Resource) -> bool:
    with Prefixed(f"skip condition evaluation failed for {resource.id}"):
        for condition in resource.validations.skip:
            if evaluation.condition(state, condition):
                state.visit.skip = Skip("skip", condition)
                return True
    return False


def check(state: State, resource: Resource) -> None:
    with Prefixed(f"preflight check failed for {resource.id}"):
        for position, condition in enumerate(resource.validations.check):
            with Prefixed("validation expression error"):
                passed = evaluation.condition(state, condition)
            state.visit.checks.add((position, passed))
            if not passed:
                raise _refusal(state, condition, resource.validations.error)


def route_matches(pattern: str, path: str) -> bool:
    """`*` is any one segment or, at the end, any number of them. `:name` is plain text."""
    wanted, segments = pattern.split("/"), path.split("/")
    if wanted[-1] == "*":
        del wanted[-1], segments[len(wanted) :]
    return len(wanted) == len(segments) and all(
        part in ("*", segment) for part, segment in zip(wanted, segments, strict=True)
    )


def unserved(validations: Validations, method: str, path: str) -> Skip | None:
    """Why a resource is skipped for a request that its `methods` or `routes` do not list."""
    methods, routes = validations.methods, validations.routes
    if methods and method not in methods:
        return Skip("methods", methods[0])
    if routes and path not in routes and not any("*" in route and route_matches(route, path) for route in routes):
        return Skip("routes", routes[0])
    return None


def _serves(state: State, validations: Validations) -> bool:
    if skip := unserved(validations, state.request.method, state.request.path):
        state.visit.skip = skip
    return skip is None


def _refusal(state: State, condition: Text, answer: CheckError | None) -> ResourceError:
    if answer is None:
        explanation = f"this check is false, and without validations.error the answer is a 500\n{excerpt(condition)}"
        return ResourceError(f"preflight validation failed: {condition}", condition.location, explanation)
    message = plain_print(evaluation.interpolate_or_keep(state, answer.message))
    cause = f"preflight error (code {answer.code}): {message}"
    failure = Failure("preflight", answer.code if 100 <= answer.code <= 599 else 400, message or cause)
    return Rejection(cause, failure, [Note(f"this check is false\n{excerpt(condition)}", condition.location)])


def _validate_fields(state: State, resource: Resource) -> None:
    from kdeps_test.workflow.engine import rules  # noqa: PLC0415 - its patterns are slow to compile

    if violations := rules.violations(resource.validations, _request_data(state)):
        reasons = [Note(violation.explanation(), violation.location) for violation in violations]
        raise _invalid("Input validation failed", resource, [violation.entry() for violation in violations], reasons)


def _request_data(state: State) -> dict[str, Any]:
    request = state.request
    data = {**(request.body or {}), **request.query}
    if state.allowed_params:
        data = {name: value for name, value in data.items() if name in state.allowed_params}
    allowed = {name.lower() for name in state.allowed_headers}
    return data | {name: value for name, value in request.headers.items() if not allowed or name.lower() in allowed}


def _validate_expressions(state: State, resource: Resource) -> None:
    entries, reasons = [], []
    for condition in resource.validations.expr:
        try:
            if not evaluation.condition(state, condition, unwrap=False):
                entries.append({"message": f"expression failed: {condition}", "type": "custom"})
                reasons.append(Note(f"this validation is false\n{excerpt(condition)}", condition.location))
        except ExpressionError as error:
            entries.append({"message": f"expression evaluation failed: {error.message}", "type": "expression"})
            reasons.append(Note(f"{error.explanation}\n{excerpt(condition, error.offset)}", error.location))
    if entries:
        raise _invalid("Custom validation failed", resource, entries, reasons)


def _invalid(message: str, resource: Resource, entries: list[dict[str, Any]], reasons: list[Note]) -> Rejection:
    cause = f"[VALIDATION_ERROR] {message} (resource: {resource.id})"
    return Rejection(cause, Failure("validation", 400, message, str(resource.id), tuple(entries)), reasons)
