"""`sql`: a query or a transaction on SQLite, PostgreSQL or MySQL, with the values that kdeps' Go drivers give."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from kdeps_test.errors import ResourceError
from kdeps_test.golang.printing import quote
from kdeps_test.golang.values import Int64, MapList, NilList
from kdeps_test.results import Location
from kdeps_test.workflow.actions.context import ActionContext
from kdeps_test.workflow.actions.fields import duration, evaluate_fields, explained, limit_from, prefixed
from kdeps_test.workflow.actions.sql import formats, pool
from kdeps_test.workflow.actions.sql.driver import LateFailure, Row, Unreachable
from kdeps_test.workflow.actions.sql.pool import Session
from kdeps_test.workflow.model import Action
from kdeps_test.workflow.outbound.client import OR_ALLOW

DEFAULT_MAX_ROWS = 1000
_EVALUATED_PARAMETER = re.compile(r"(get|set|file|info|len)\(")


class Statement(NamedTuple):
    query: str
    parameters: Any  # a list; for a batch, what should be a list of lists
    is_batch: bool = False
    location: Location | None = None


def run(action: Action, context: ActionContext) -> Any:
    fields = evaluate_fields(context, action.fields, timeout="timeout duration", format="format")
    return perform(action._replace(fields=fields), context, _evaluate_statements(fields, context))


def entries(fields: dict[str, Any]) -> list[dict[str, Any]]:
    """What is to run: `queries` in a transaction, and otherwise `query` alone."""
    return fields.get("queries", []) if fields.get("transaction") else [fields]


def perform(action: Action, context: ActionContext, statements: Iterable[Statement], portable: bool = False) -> Any:
    """Run an action whose fields are evaluated. Each statement is drawn only when its turn comes.

    `portable` is for the shipped component, which is written in Python. It connects anew for each call,
    takes any kind of placeholder on any database, and has formats of its own.
    """
    fields = action.fields
    name = fields.get("connectionName", "")
    address = context.workflow.config.sql_connections.get(name)
    if address is None:
        missing = f"sql connection {quote(name)} not found in config.yaml sql_connections"
        raise explained(
            f"failed to get connection string: {missing if name else 'sql.connectionName is required'}",
            f"KDEPS_SQL_CONNECTIONS_{name.upper()}_CONNECTION would define the connection {quote(name.lower())}",
            action.locate("connectionName"),
        )
    try:
        with pool.session(address, context.runtime, portable) as session:
            if fields.get("transaction"):
                return _transact(session, statements)
            return _run_alone(session, next(iter(statements)), fields, portable, context)
    except Unreachable as error:
        what = f"the database {quote(name)}"
        advice = error.help or f"start it and check the connection string; {OR_ALLOW}"
        context.runtime.unreachable(what, error.cause, action.locate("connectionName"), error.host, advice)
        if error.connected_before:
            raise ResourceError(f"query execution failed: {error.cause}") from error
        return {"error": f"failed to get database connection: failed to {error.step} database: {error.cause}"}


def _evaluate_statements(fields: dict[str, Any], context: ActionContext) -> Iterator[Statement]:
    for entry in entries(fields):
        query = evaluate_fields(context, entry, name="query name", query="query").get("query", "")
        location = entry["query"].location if "query" in entry else None
        if entry.get("paramsBatch"):
            with prefixed("failed to evaluate paramsBatch"):
                batch = context.guess(entry["paramsBatch"])
            yield Statement(query, batch, is_batch=True, location=location)
        else:
            parameters = [_evaluate_parameter(*numbered, context) for numbered in enumerate(entry.get("params", []))]
            yield Statement(query, parameters, location=location)


def _evaluate_parameter(index: int, value: Any, context: ActionContext) -> Any:
    if not (isinstance(value, str) and _EVALUATED_PARAMETER.search(value)):
        return value
    with prefixed(f"failed to evaluate parameter {index}"):
        return context.guess(value)


def _gives_rows(statement: Statement) -> bool:
    return statement.query.lstrip().upper().startswith("SELECT")


def _run_alone(
    session: Session, statement: Statement, fields: dict[str, Any], portable: bool, context: ActionContext
) -> Any:
    """Only the resource's own `timeout` bounds a query; kdeps uses the default for its pool alone."""
    written = duration(fields.get("timeout"))
    timeout = None if written is None else min(written.seconds, threading.TIMEOUT_MAX)
    try:
        if not _gives_rows(statement):
            return _change(session, statement, timeout) | {"success": True}
        limit = fields.get("maxRows") or limit_from(context.runtime.environ, "KDEPS_SQL_MAX_ROWS") or DEFAULT_MAX_ROWS
        rows = _rows(session, statement, max(limit, 0), timeout)
    except TimeoutError:
        raise ResourceError("query timeout exceeded") from None
    return formats.present(rows, fields.get("format", ""), portable)


def _transact(session: Session, statements: Iterable[Statement]) -> list[Any]:
    with prefixed("failed to begin transaction"):
        session.execute("BEGIN", [])
    try:
        results = [_step(session, statement) for statement in statements]
        with prefixed("failed to commit transaction"):
            session.execute("COMMIT", [])
    except ResourceError:
        session.roll_back()
        raise
    return results or NilList()


def _step(session: Session, statement: Statement) -> Any:
    if statement.is_batch:
        return [_rows(session, run) for run in _runs_of_batch(statement)] or NilList()
    return _rows(session, statement) if _gives_rows(statement) else _change(session, statement)


def _runs_of_batch(batch: Statement) -> Iterator[Statement]:
    if not isinstance(batch.parameters, list):
        raise ResourceError("paramsBatch must be an array of parameter arrays")
    for parameters in batch.parameters:
        if not isinstance(parameters, list):
            raise ResourceError("each item in paramsBatch must be an array of parameters")
        yield batch._replace(parameters=parameters)


def _rows(
    session: Session, statement: Statement, limit: int = DEFAULT_MAX_ROWS, timeout: float | None = None
) -> list[Row]:
    try:
        return MapList(session.query(statement.query, statement.parameters, limit, timeout)) or NilList()
    except ResourceError as error:
        if isinstance(error, LateFailure):
            prefix = f"failed to read {'batch query ' if statement.is_batch else ''}rows: row iteration error"
        else:
            prefix = f"{'batch ' if statement.is_batch else ''}query execution failed"
        raise ResourceError(f"{prefix}: {error.message}", statement.location, error.explanation) from error


def _change(session: Session, statement: Statement, timeout: float | None = None) -> dict[str, Any]:
    with prefixed("query execution failed", statement.location):
        change = session.execute(statement.query, statement.parameters, timeout)
    return {"rowsAffected": Int64(change.rows), "lastInsertID": Int64(change.last_id)}
