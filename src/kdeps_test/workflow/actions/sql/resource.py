"""`sql`: a query or a transaction on SQLite, PostgreSQL or MySQL, with the values that kdeps' Go drivers give."""

import re
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any

from kdeps_test.errors import ResourceError
from kdeps_test.frozen import frozen
from kdeps_test.golang import json
from kdeps_test.golang.printing import quote
from kdeps_test.golang.values import Int64, MapList, NilList, NilMapList
from kdeps_test.results import Location
from kdeps_test.workflow.actions.context import ActionContext, ShippedComponent
from kdeps_test.workflow.actions.fields import duration, error_with_detail, evaluate_templates, limit_from, prefixed
from kdeps_test.workflow.actions.layouts import EVALUATED_PARAMETER, Evaluated, Scanned, Template, layout_of
from kdeps_test.workflow.actions.resource_type import ResourceType, require, require_choice
from kdeps_test.workflow.actions.sql import formats, pool
from kdeps_test.workflow.actions.sql.driver import LateFailure, Row, Unreachable
from kdeps_test.workflow.actions.sql.pool import Lease
from kdeps_test.workflow.model import Action, Text
from kdeps_test.workflow.outbound.client import OR_ALLOW

DEFAULT_MAX_ROWS = 1000
_FORMATS = ("json", "csv", "table")
_COMPONENT_QUERY = re.compile(
    r"\A\s*(SELECT|WITH|VALUES|SHOW|PRAGMA|DESCRIBE|EXPLAIN|TABLE)| returning ", re.IGNORECASE
)


@frozen
class Pool:
    max_connections: int = 0
    min_connections: int = 0
    max_idle_time: str = ""
    connection_timeout: str = ""


@frozen
class Query:
    """An entry of a transaction."""

    name: Annotated[str, Template("query name")] = ""
    query: Annotated[str, Template("query"), Scanned(in_steps=True)] = ""
    params: Annotated[Sequence[Any], Evaluated("parameter"), Scanned()] = ()
    params_batch: Annotated[str, Evaluated("guessed")] = ""


@frozen
class _Settings:
    connection_name: str = ""
    timeout: Annotated[str, Template("timeout duration")] = ""
    format: Annotated[str, Template("format")] = ""
    max_rows: int = 0
    transaction: bool = False  # `queries` run in a transaction, and otherwise `query` alone


@frozen
class Sql(_Settings):
    query: Annotated[str, Evaluated()] = ""
    params: Annotated[Sequence[Any], Evaluated("parameter")] = ()
    queries: Sequence[Query] = ()
    pool: Pool | None = None


@frozen
class QueryInputs:
    query: str = ""
    params: Any = None  # a list, or its JSON text
    params_batch: Any = None


@frozen
class SqlInputs(_Settings):
    """The inputs of the shipped `sql` component."""

    query: str = ""
    params: Any = None
    queries: Sequence[QueryInputs] = ()


@frozen
class Statement:
    query: str
    parameters: Any  # a list; for a batch, what should be a list of lists
    is_batch: bool = False
    location: Location | None = None


def check(action: Action[Sql]) -> None:
    require(action, "query", "queries")
    require(action, "connectionName")
    require_choice(action, "format", _FORMATS, "SQL format")


def run(action: Action[Sql], context: ActionContext) -> Any:
    spec = evaluate_templates(action.spec, context)
    entries = spec.queries if spec.transaction else [Query(query=spec.query, params=spec.params)]
    statements = (_evaluate_statement(entry, context) for entry in entries)
    return _perform(replace(action, spec=spec), context, statements, portable=False)


def run_component(action: Action[SqlInputs], context: ActionContext) -> Any:
    spec = action.spec
    if spec.connection_name not in context.workflow.config.sql_connections:
        raise _unknown_connection(f"sql connection '{spec.connection_name}' not found in config.yaml", action)
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", spec.timeout):
        spec = replace(spec, timeout=f"{spec.timeout}s")
    entries = spec.queries if spec.transaction else [QueryInputs(spec.query, spec.params)]
    return _perform(replace(action, spec=spec), context, map(_given_statement, entries), portable=True)


def _perform(action: Action[_Settings], context: ActionContext, statements: Iterable[Statement], portable: bool) -> Any:
    """Run an action whose fields are evaluated. Each statement is drawn only when its turn comes.

    `portable` is for the shipped component. It connects anew for each call, takes any kind of placeholder on any
    database, and gives rows for more kinds of statement.
    """
    spec, name = action.spec, action.spec.connection_name
    address = context.workflow.config.sql_connections.get(name)
    if address is None:
        missing = f"sql connection {quote(name)} not found in config.yaml sql_connections"
        reason = missing if name else "sql.connectionName is required"
        raise _unknown_connection(f"failed to get connection string: {reason}", action)
    try:
        with pool.session(address, context.runtime, portable) as session:
            if spec.transaction:
                return _transact(session, statements)
            return _run_alone(session, next(iter(statements)), spec, context)
    except Unreachable as error:
        what = f"the database {quote(name)}"
        advice = error.help or f"start it and check the connection string; {OR_ALLOW}"
        context.runtime.unreachable(what, error.cause, action.locate("connectionName"), error.host, advice)
        if error.connected_before:
            raise ResourceError(f"query execution failed: {error.cause}") from error
        return {"error": f"failed to get database connection: failed to {error.step} database: {error.cause}"}


def _unknown_connection(message: str, action: Action[_Settings]) -> ResourceError:
    name = action.spec.connection_name
    advice = f"KDEPS_SQL_CONNECTIONS_{name.upper()}_CONNECTION would define the connection {quote(name.lower())}"
    return error_with_detail(message, advice, action.locate("connectionName"))


def _given_statement(entry: QueryInputs) -> Statement:
    if entry.params_batch is not None:
        return Statement(entry.query, _given_list(entry.params_batch, "paramsBatch"), is_batch=True)
    return Statement(entry.query, _given_list(entry.params, "params"))


def _given_list(given: Any, name: str) -> list[Any]:
    if isinstance(given, str):
        with suppress(ValueError):
            given = json.decode(given.strip() or "null")
    if given is not None and not isinstance(given, list):
        advice = (
            "write the list out, or pass its JSON text: a list that is a single `{{ }}` block arrives as plain text"
        )
        raise error_with_detail(f"sql: {name} must be a list or a JSON array", advice)
    return given or []


def _evaluate_statement(entry: Query, context: ActionContext) -> Statement:
    query = evaluate_templates(entry, context).query
    location = entry.query.location if isinstance(entry.query, Text) else None
    if entry.params_batch:
        with prefixed("failed to evaluate paramsBatch"):
            return Statement(query, context.guess(entry.params_batch), is_batch=True, location=location)
    parameters = [_evaluate_parameter(index, value, context) for index, value in enumerate(entry.params)]
    return Statement(query, parameters, location=location)


def _evaluate_parameter(index: int, value: Any, context: ActionContext) -> Any:
    if not (isinstance(value, str) and EVALUATED_PARAMETER.search(value)):
        return value
    with prefixed(f"failed to evaluate parameter {index}"):
        return context.guess(value)


def _is_select(statement: Statement) -> bool:
    return statement.query.lstrip().upper().startswith("SELECT")


def _gives_rows(session: Lease, statement: Statement) -> bool:
    return bool(_COMPONENT_QUERY.search(statement.query)) if session.portable else _is_select(statement)


def _run_alone(session: Lease, statement: Statement, spec: _Settings, context: ActionContext) -> Any:
    """Run one statement outside a transaction.

    Only the resource's own `timeout` bounds a query; kdeps uses the default for its pool alone.
    """
    written = duration(spec.timeout)
    timeout = None if written is None else min(written.seconds, threading.TIMEOUT_MAX)
    try:
        if not _gives_rows(session, statement):
            return _change(session, statement, timeout) | {"success": True}
        limit = spec.max_rows or limit_from(context.runtime.environ, "KDEPS_SQL_MAX_ROWS") or DEFAULT_MAX_ROWS
        rows = _rows(session, statement, max(limit, 0) if _is_select(statement) else sys.maxsize, timeout)
    except TimeoutError:
        raise ResourceError("query timeout exceeded") from None
    return formats.present(rows, spec.format, session.portable)


def _transact(session: Lease, statements: Iterable[Statement]) -> list[Any]:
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


def _step(session: Lease, statement: Statement) -> Any:
    if not statement.is_batch:
        return _rows_or_counts(session, statement)
    perform = _rows_or_counts if session.portable else _rows
    return [perform(session, run) for run in _runs_of_batch(statement)] or NilList()


def _rows_or_counts(session: Lease, statement: Statement) -> Any:
    return _rows(session, statement) if _gives_rows(session, statement) else _change(session, statement)


def _runs_of_batch(batch: Statement) -> Iterator[Statement]:
    if not isinstance(batch.parameters, list):
        raise ResourceError("paramsBatch must be an array of parameter arrays")
    for parameters in batch.parameters:
        if not isinstance(parameters, list):
            raise ResourceError("each item in paramsBatch must be an array of parameters")
        yield replace(batch, parameters=parameters)


def _rows(
    session: Lease, statement: Statement, limit: int = DEFAULT_MAX_ROWS, timeout: float | None = None
) -> list[Row]:
    try:
        return MapList(session.query(statement.query, statement.parameters, limit, timeout)) or NilMapList()
    except ResourceError as error:
        if isinstance(error, LateFailure):
            prefix = f"failed to read {'batch query ' if statement.is_batch else ''}rows: row iteration error"
        else:
            prefix = f"{'batch ' if statement.is_batch else ''}query execution failed"
        raise ResourceError(f"{prefix}: {error.message}", statement.location, error.explanation) from error


def _change(session: Lease, statement: Statement, timeout: float | None = None) -> dict[str, Any]:
    with prefixed("query execution failed", statement.location):
        change = session.execute(statement.query, statement.parameters, timeout)
    return {"rowsAffected": Int64(change.rows), "lastInsertID": Int64(change.last_id)}


TYPE = ResourceType(
    layout_of(Sql),
    run,
    check=check,
    component=ShippedComponent("sql", layout_of(SqlInputs), run_component, required=("connectionName",)),
)
