"""What a workflow keeps from one request to the next."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from kdeps_test.results import Finding, Location
from kdeps_test.workflow.lint.expressions import Write, named_read
from kdeps_test.workflow.lint.facts import Facts, warning
from kdeps_test.workflow.lint.sites import texts_in
from kdeps_test.workflow.model import Resource

_CHANGING_STATEMENTS = ("INSERT", "UPDATE", "DELETE", "REPLACE", "CREATE", "DROP", "ALTER", "TRUNCATE", "MERGE")
_CHANGING_OPERATIONS = ("write", "append", "patch", "mkdir", "delete", "index", "upsert")


def stores_used(resource: Resource) -> Iterator[tuple[str, bool, Location]]:
    """Each database or file that it uses, and whether it changes it."""
    for action in resource.actions():
        kind, fields = action.kind, action.fields
        if kind == "component":
            kind, fields = fields.get("name", ""), fields.get("with", {})
        changes = fields.get("operation") in _CHANGING_OPERATIONS
        if kind == "sql":
            yield f"the database `{fields.get('connectionName')}`", _changes_database(fields), action.location
        elif kind == "file":
            yield f"the path `{fields.get('path')}`", changes, action.location
        elif kind == "embedding":
            yield f"the collection `{fields.get('collection') or 'default'}`", changes, action.location


def _changes_database(fields: dict[str, Any]) -> bool:
    texts = texts_in([fields.get("query"), fields.get("queries")])
    return any(text.lstrip().upper().startswith(_CHANGING_STATEMENTS) for text in texts)


def shadowed_fields(facts: Facts) -> Iterator[Finding]:
    read_first = {read.name for read in facts.reads if not read.source and not facts.follows_a_write(read)}
    for write in facts.writes:
        is_field = write.name in read_first and (write.name in facts.request_fields or _cleans_up_itself(write))
        if write.store == "memory" and is_field:
            message = (
                f"`{write.name}` stays in memory after this request, "
                f"and from then on `get('{write.name}')` gives that value and not the caller's"
            )
            advice = f"store it under another name, or read the request with `get('{write.name}', 'param')`"
            yield warning("set-shadows-request", write.location, message, advice)


def _cleans_up_itself(write: Write) -> bool:
    """Whether a write only tidies the value that it reads, as `set('q', trim(get('q')))` does.

    A counter or a list that grows is meant to last.
    """
    nodes = list(write.value.walk())
    grows = any(node.kind in ("binary", "builtin") and node.value in ("+", "-", "*", "concat", "max") for node in nodes)
    return not grows and any(named_read(node) == (write.name, "") for node in nodes)


def lasting_state(facts: Facts) -> Iterator[tuple[str, Location]]:
    """Each way in which one case can change the answer to a later one."""
    workflow = facts.workflow
    lasting = ("memory", "session") if workflow.session and workflow.session.type != "memory" else ("memory",)
    read_first = {
        read.name for read in facts.reads if read.source in ("", *lasting) and not facts.follows_a_write(read)
    }
    for write in facts.writes:
        if write.store in lasting and (write.name is None or write.name in read_first):
            yield "this `set()`", write.location
    for resource in facts.resources:
        yield from ((store, location) for store, changes, location in stores_used(resource) if changes)
    for action in facts.actions:
        if "cache" in action.fields.get("with", action.fields):
            yield "this request's cache", action.location
    if workflow.api_server and workflow.api_server.requests_per_minute > 0:
        yield "the rate limit", workflow.api_server.rate_limit_location


CHECKS = (shadowed_fields,)
