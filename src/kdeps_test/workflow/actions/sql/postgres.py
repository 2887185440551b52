"""PostgreSQL through psycopg, as lib/pq presents it: parameters go as text, and the server infers their types."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, urlencode

import psycopg
from psycopg import conninfo, pq
from psycopg.postgres import types

from kdeps_test.errors import ResourceError
from kdeps_test.golang.printing import plain_print, quote
from kdeps_test.golang.times import UTC, Time, Zone, fixed_zone
from kdeps_test.golang.values import to_text
from kdeps_test.workflow.actions.fields import error_with_detail, not_built
from kdeps_test.workflow.actions.sql import placeholders
from kdeps_test.workflow.actions.sql.driver import (
    CONNECT_TIMEOUT_SECONDS,
    Row,
    RowsChanged,
    Unreachable,
    collect,
    read_time,
)
from kdeps_test.workflow.runtime.runtime import Runtime


def _read_time(text: str, zone: Zone = UTC) -> Any:
    if text.endswith("infinity"):
        return text
    if (time := read_time(text, zone)) is None:
        raise not_built(f"a query that gives the time {text}", None)
    return time


def _read_clock(text: str) -> Any:
    """Read a `time` column. Go has no time of day: it is a time on the first day of the year 0."""
    return _read_time(f"0000-01-01 {text}".replace("01 24:", "02 00:"))


# Any other type, such as numeric, uuid, json or an array, stays in the server's text.
_READERS: dict[str, Callable[[str], Any]] = {
    "bool": "t".__eq__,
    "int2": int,
    "int4": int,
    "int8": int,
    "float4": float,
    "float8": float,
    "bytea": lambda text: to_text(bytes.fromhex(text.removeprefix("\\x"))),
    "date": partial(_read_time, zone=fixed_zone("", 0)),
    "timestamp": partial(_read_time, zone=fixed_zone("", 0)),
    "timestamptz": _read_time,
    "time": _read_clock,
    "timetz": _read_clock,
}
_READERS_BY_OID = {types[name].oid: reader for name, reader in _READERS.items()}


class Connection:
    def __init__(self, address: str, portable: bool, runtime: Runtime) -> None:
        settings = _settings(address, portable, runtime.environ)
        self._host = str(settings.get("host", ""))
        try:
            self._connection = psycopg.connect(
                conninfo.make_conninfo(**settings), autocommit=True, prepare_threshold=None
            )
        except psycopg.Error as error:
            raise _unreachable(error, self._host, settings.get("port") or 5432) from error

    def query(self, text: str, parameters: list[Any], limit: int) -> list[Row]:
        """Run a query and give its rows. Of several statements, the first that has columns gives the rows."""
        result = next((result for result in self._run(text, parameters) if result.nfields), None)
        if result is None:
            return []
        names = [to_text(result.fname(column) or b"") for column in range(result.nfields)]
        return [dict(zip(names, record, strict=True)) for record in collect(_records(result), limit)]

    def execute(self, text: str, parameters: list[Any]) -> RowsChanged:
        *_, last = self._run(text, parameters)
        return RowsChanged(last.command_tuples or 0, 0)

    def interrupt(self) -> None:
        self._connection.cancel_safe(timeout=CONNECT_TIMEOUT_SECONDS)

    def close(self) -> None:
        self._connection.close()

    def _run(self, text: str, parameters: list[Any]) -> Iterator[pq.abc.PGresult]:
        wanted = max((int(found[0][1:]) for found in placeholders.find(text, "postgres", r"\$\d{1,9}")), default=0)
        if parameters and wanted != len(parameters):
            message = f"pq: got {len(parameters)} parameters but the statement requires {wanted}"
            raise error_with_detail(message, "PostgreSQL's placeholders are $1, $2 and so on")
        try:
            cursor = psycopg.RawCursor(self._connection).execute(text, [*map(_parameter, parameters)] or None)
        except psycopg.Error as error:
            if self._connection.broken:
                raise Unreachable("driver: bad connection", self._host) from error
            raise ResourceError(_describe(error, text)) from error
        while cursor.pgresult:
            yield cursor.pgresult
            if not cursor.nextset():
                return


def _settings(address: str, portable: bool, environ: Mapping[str, str]) -> dict[str, Any]:
    """Turn an address for Go's lib/pq into psycopg's settings.

    Unlike libpq, lib/pq insists on SSL by default, and takes options that it does not know for session settings.
    """
    session = []
    if address.startswith(("postgres://", "postgresql://")):
        base, _, query = address.partition("?")
        keywords = {option.keyword.decode() for option in pq.Conninfo.get_defaults()}
        options = parse_qsl(query)
        session = [f"-c {name}={value.replace(' ', chr(92) + ' ')}" for name, value in options if name not in keywords]
        address = f"{base}?{urlencode([pair for pair in options if pair[0] in keywords]).replace('+', '%20')}"
    try:
        written = conninfo.conninfo_to_dict(address)
    except psycopg.Error as error:
        cause = f'missing "=" after {quote(address)} in connection info string' if "=" not in address else str(error)
        help = (
            "kdeps treats any connection string that it does not recognise as PostgreSQL: "
            "a SQLite file is written sqlite://PATH, "
            "and the name of a MySQL user must start with mysql or mariadb"
        )
        raise Unreachable(cause.strip(), help=help) from error
    defaults = {
        "host": "localhost",
        "sslmode": "prefer" if portable else "require",
        "connect_timeout": CONNECT_TIMEOUT_SECONDS,
        "gssencmode": "disable",  # its look-up crashes a forked process on macOS
    }
    from_environment = {
        option.keyword.decode(): environ[option.envvar.decode()]
        for option in pq.Conninfo.get_defaults()
        if option.envvar and option.envvar.decode() in environ
    }
    settings = defaults | from_environment | written | {"client_encoding": "UTF8"}
    return settings | {"options": " ".join([str(settings.get("options", "")), *session]).strip() or None}


def _unreachable(error: psycopg.Error, host: str, port: object) -> Unreachable:
    text = " ".join(str(error).split())
    if "server does not support SSL" in text:
        help = "kdeps insists on SSL unless the connection string has sslmode=disable"
        return Unreachable("pq: SSL is not enabled on the server", host, help)
    if "Connection refused" in text:
        return Unreachable(f"dial tcp {host}:{port}: connect: connection refused", host)
    return Unreachable(f"pq: {re.sub('.*FATAL: ', '', text)}", host)


def _describe(error: psycopg.Error, text: str) -> str:
    where = ""
    if error.diag.statement_position:
        before = text[: int(error.diag.statement_position) - 1]
        line, column = before.count("\n") + 1, len(before) - before.rfind("\n")
        where = f" at position {line}:{column}" if "\n" in text else f" at column {column}"
    return f"pq: {error.diag.message_primary or error}{where}" + (f" ({error.sqlstate})" if error.sqlstate else "")


def _parameter(value: Any) -> str | None:
    match value:
        case None:
            return None
        case float():
            return f"{Decimal(repr(value)).normalize():f}"
        case Time():
            return value.format("2006-01-02 15:04:05.999999999Z07:00:00")
    return plain_print(value)


def _records(result: pq.abc.PGresult) -> Iterator[list[Any]]:
    readers = [_READERS_BY_OID.get(result.ftype(column), str) for column in range(result.nfields)]
    for index in range(result.ntuples):
        cells = ((read, result.get_value(index, column)) for column, read in enumerate(readers))
        yield [None if data is None else read(to_text(data)) for read, data in cells]
