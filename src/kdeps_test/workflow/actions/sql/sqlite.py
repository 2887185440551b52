"""SQLite, as go-sqlite3 presents it."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any
from urllib.parse import parse_qsl, quote

from kdeps_test.errors import CannotRun, ResourceError
from kdeps_test.golang.durations import MILLISECOND, SECOND
from kdeps_test.golang.times import Time
from kdeps_test.golang.values import to_text
from kdeps_test.workflow.actions.fields import not_built
from kdeps_test.workflow.actions.sql import placeholders
from kdeps_test.workflow.actions.sql.driver import (
    MAX_RESULT_BYTES,
    ZERO_TIME,
    LateFailure,
    Row,
    RowsChanged,
    Unreachable,
    collect,
    read_time,
    too_large,
)
from kdeps_test.workflow.runtime.runtime import Runtime

_PLACEHOLDER = r"\?\d{0,9}|[:@$]\w+"
_RETURNING = re.compile(
    r"\s*(?:(?:INSERT|REPLACE|DELETE)\b.*?\b(?:INTO|FROM)|UPDATE(?:\s+OR\s+\w+)?)\s+(?P<table>[^\s(]+)"
    r".*\bRETURNING\b(?P<columns>[^;]*)",
    re.IGNORECASE | re.DOTALL,
)
_TIME_TYPES = ("date", "datetime", "timestamp")
_STORED_TIME = "2006-01-02 15:04:05.999999999-07:00"
_PRAGMAS = {
    alias: names[0]
    for names in map(
        str.split,
        [
            "auto_vacuum vacuum",
            "busy_timeout timeout",
            "cache_size",
            "case_sensitive_like cslike",
            "defer_foreign_keys defer_fk",
            "foreign_keys fk",
            "ignore_check_constraints",
            "journal_mode journal",
            "locking_mode locking",
            "recursive_triggers rt",
            "secure_delete",
            "synchronous sync",
        ],
    )
    for alias in names
}
_HARMLESS_OPTIONS = ("_mutex", "_txlock", "_stmt_cache_size")
# Most builds of SQLite have these functions and modules; the one in kdeps does not.
_NOT_IN_KDEPS = re.compile(
    r"a?(cos|sin|tan)h?|atan2|ceil(ing)?|degrees|exp|floor|ln|log(2|10)?|mod|pi|pow(er)?|radians|sqrt|trunc|soundex"
    r"|fts5|dbstat"
)
# The one in kdeps has these, which an older one on this machine lacks.
_RECENT = re.compile(
    r"no such function: (concat(_ws)?|format|if|jsonb?(_\w+)?|octet_length|string_agg|timediff|unhex|unistr|unixepoch)",
    re.IGNORECASE,
)


class Connection:
    def __init__(self, address: str, portable: bool, runtime: Runtime) -> None:
        path, _, options = re.sub(r"(?i)^(sqlite3?://|file://|file:)", "", address).partition("?")
        is_uri = path.startswith("file:")
        located = resolve(path, runtime)
        self._refused = ""
        try:
            self._database = sqlite3.connect(
                f"{located}?{options}" if is_uri else located, isolation_level=None, check_same_thread=False, uri=is_uri
            )
            for name, value in [("_sync", "normal"), *parse_qsl(options)]:
                self._set_option(name, value)
        except sqlite3.Error as error:
            help = f"check that {path} is a database, or a new name in a folder that exists"
            raise Unreachable(describe(error), help=help) from error
        self._database.text_factory = to_text
        self._database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_RESULT_BYTES)
        if not portable:
            self._database.set_authorizer(self._authorise)

    def query(self, text: str, parameters: list[Any], limit: int) -> list[Row]:
        """Run a query and give its rows. Of several statements, the driver compiles each and runs only the last."""
        statements = list(_statements(text, parameters))
        with self._failures(ResourceError):
            for statement, values in statements:
                if not _is_blank(statement) and not statement.lstrip().upper().startswith("EXPLAIN"):
                    self._database.execute(f"EXPLAIN {statement}", values).close()
        statement, values = statements[-1]
        with self._failures(LateFailure), closing(self._database.execute(statement, values)) as cursor:
            names = [column[0] for column in cursor.description or ()]
            records = collect(cursor, limit)
        types = self._declared_types(statement) if records else {}
        return [
            {name: _convert(record[index], types.get(index, "")) for index, name in enumerate(names)}
            for record in records
        ]

    def execute(self, text: str, parameters: list[Any]) -> RowsChanged:
        """Run statements that give no rows, and count what they changed.

        The counts are the connection's, so they may be left from an earlier statement.
        """
        for statement, values in _statements(text, parameters):
            with self._failures(ResourceError), closing(self._database.execute(statement, values)):
                counts = self._database.execute("SELECT changes(), last_insert_rowid()").fetchone()
        return RowsChanged(0, 0) if _is_blank(statement) else RowsChanged(*counts)

    def interrupt(self) -> None:
        self._database.interrupt()

    def close(self) -> None:
        self._database.close()

    def _set_option(self, name: str, value: str) -> None:
        if not name.startswith("_") or name in _HARMLESS_OPTIONS:
            return
        if name[1:] not in _PRAGMAS or not re.fullmatch(r"-?\w+", value):
            raise not_built(f"the SQLite option {name}={value}", None)
        self._database.execute(f"PRAGMA {_PRAGMAS[name[1:]]} = {value}").close()

    def _authorise(self, operation: int, _: str | None, name: str | None, *context: str | None) -> int:
        kind = {sqlite3.SQLITE_FUNCTION: "function", sqlite3.SQLITE_CREATE_VTABLE: "module"}.get(operation)
        if kind and name and _NOT_IN_KDEPS.fullmatch(name.lower()):
            self._refused = f"no such {kind}: {name}"
            return sqlite3.SQLITE_DENY
        return sqlite3.SQLITE_OK

    @contextmanager
    def _failures(self, kind: type[ResourceError]) -> Iterator[None]:
        self._refused = ""
        try:
            yield
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_TOOBIG:
                raise too_large() from error
            if _RECENT.fullmatch(str(error)):
                raise CannotRun(
                    f"this Python's SQLite, {sqlite3.sqlite_version}, is older than kdeps': {error}",
                    help="use a Python with a newer SQLite",
                ) from error
            explanation = f"{self._refused}; kdeps builds its SQLite without it" if self._refused else ""
            raise kind(self._refused or str(error), explanation=explanation) from error

    def _declared_types(self, statement: str) -> dict[int, str]:
        """The declared type of each column, by its number.

        Python's module keeps them to itself, but a view of the query shows them.
        """
        query = placeholders.replace(statement, "sqlite", _PLACEHOLDER, lambda _: "NULL")
        if change := _RETURNING.match(query):
            query = f"SELECT {change['columns']} FROM {change['table']}"
        try:
            self._database.execute(f"CREATE TEMP VIEW kdeps_test_columns AS {query}")
        except sqlite3.OperationalError:  # rows that no view can give, such as those of a PRAGMA
            return {}
        try:
            columns = self._database.execute("PRAGMA temp.table_info(kdeps_test_columns)").fetchall()
        finally:
            self._database.execute("DROP VIEW temp.kdeps_test_columns")
        return {index: declared.lower() for index, _, declared, *_ in columns}


def resolve(path: str, runtime: Runtime) -> str:
    """The name under which SQLite finds a database that is written relative to the workflow's folder."""
    name = path.removeprefix("file:")
    if not name or name.startswith((":memory:", "/")):
        return path
    return runtime.path(path) if name == path else f"file:{quote(str(runtime.folder))}/{name}"


def describe(error: sqlite3.Error) -> str:
    cannot_open = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_CANTOPEN
    return f"{error}: no such file or directory" if cannot_open else str(error)


def _statements(text: str, parameters: list[Any]) -> Iterator[tuple[str, list[Any]]]:
    """Each statement with its share of the parameters. Spare ones are ignored."""
    unused = [value.format(_STORED_TIME) if isinstance(value, Time) else value for value in parameters]
    for written in _split(text):
        statement, count = _number_placeholders(written)
        if count > len(unused):
            raise ResourceError(f"not enough args to execute query: want {count} got {len(parameters)}")
        yield statement, unused[:count]
        del unused[:count]


def _split(text: str) -> Iterator[str]:
    start = 0
    for semicolon in placeholders.find(text, "sqlite", ";"):
        if sqlite3.complete_statement(text[start : semicolon.end()]):  # not inside a trigger
            yield text[start : semicolon.end()]
            start = semicolon.end()
    if text[start:].strip() or not start:
        yield text[start:]


def _is_blank(statement: str) -> bool:
    return re.fullmatch(r"(?:[\s;]|--[^\n]*|/\*.*?\*/)*+", statement, re.DOTALL) is not None


def _number_placeholders(statement: str) -> tuple[str, int]:
    """Give each placeholder a number, and count them.

    Named ones take their numbers by first appearance; Python's module would want them by name.
    """
    count = 0
    numbers: dict[str, int] = {}

    def number(placeholder: re.Match[str]) -> str:
        nonlocal count
        if placeholder[0].startswith("?"):
            count = max(count, int(placeholder[0][1:] or count + 1))
            return placeholder[0]
        if placeholder[0] not in numbers:
            count = numbers[placeholder[0]] = count + 1
        return f"?{numbers[placeholder[0]]}"

    return placeholders.replace(statement, "sqlite", _PLACEHOLDER, number), count


def _convert(value: Any, declared: str) -> Any:
    match value:
        case bytes():
            return to_text(value)
        case int() if declared == "boolean":
            return value > 0
        case int() if declared in _TIME_TYPES:  # seconds since 1970, or milliseconds if it is large
            return Time(value * (MILLISECOND if abs(value) > 10**12 else SECOND))
        case str() if declared in _TIME_TYPES:
            return read_time(value.removesuffix("Z")) or ZERO_TIME
    return value
