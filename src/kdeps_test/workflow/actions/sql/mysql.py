"""MySQL and MariaDB through PyMySQL, as go-sql-driver presents them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any
from urllib.parse import parse_qsl, unquote

import pymysql
from pymysql.constants import CLIENT, CR, FIELD_TYPE
from pymysql.cursors import SSCursor

from kdeps_test.errors import ResourceError
from kdeps_test.golang.times import Time
from kdeps_test.golang.values import to_bytes, to_text
from kdeps_test.workflow.actions.fields import error_with_detail, not_built
from kdeps_test.workflow.actions.sql import placeholders
from kdeps_test.workflow.actions.sql.driver import (
    CONNECT_TIMEOUT_SECONDS,
    ZERO_TIME,
    Row,
    RowsChanged,
    Unreachable,
    collect,
    read_time,
)
from kdeps_test.workflow.runtime.runtime import Runtime

# user:password@network(host:port)/database?options. Nothing is taken for a scheme, so in `mysql://a:b@...`
# the user is `mysql`.
_GO_ADDRESS = re.compile(
    r"(?:(?P<user>[^:]*)(?::(?P<password>.*))?@)?(?P<network>[^@(]*)(?:\((?P<place>[^@]*)\))?"
    r"/(?P<database>[^/?]*)(?:\?(?P<options>[^/]*))?"
)
_URL = re.compile(
    r"[\w+]+://(?:(?P<user>[^:]*)(?::(?P<password>.*))?@)?(?:tcp\()?(?P<place>[^/@()]*)\)?"
    r"(?:/(?P<database>[^?]*))?(?:\?(?P<options>.*))?"
)
_ADDRESS_HELP = (
    "kdeps hands the whole string to a driver that knows no mysql:// scheme, so it connects only with "
    "USER:PASSWORD@tcp(HOST:PORT)/DATABASE, and only if the name of USER starts with mysql or mariadb"
)
_FLAGS = {"multiStatements": CLIENT.MULTI_STATEMENTS, "clientFoundRows": CLIENT.FOUND_ROWS}
_OPTIONS = {*_FLAGS, "parseTime", "charset", "collation", "timeout", "readTimeout", "writeTimeout", "tls"}
_INTEGERS = (FIELD_TYPE.TINY, FIELD_TYPE.SHORT, FIELD_TYPE.INT24, FIELD_TYPE.LONG, FIELD_TYPE.LONGLONG, FIELD_TYPE.YEAR)
_TIMES = (FIELD_TYPE.DATE, FIELD_TYPE.DATETIME, FIELD_TYPE.TIMESTAMP)
_BEFORE_ROW_COUNT = re.compile(r"\b(LIMIT(\s+[?\d]+\s*,)?|OFFSET)\s*\Z", re.IGNORECASE)


class Connection:
    def __init__(self, address: str, portable: bool, runtime: Runtime) -> None:
        self._settings = _settings(address, portable)
        self._host = self._settings.get("host", "")
        try:
            self._connection = pymysql.connect(**self._settings)
        except pymysql.Error as error:
            cause = _describe(error)
            if "Connection refused" in cause:
                cause = f"dial tcp {self._host}:{self._settings.get('port')}: connect: connection refused"
            raise Unreachable(cause, self._host, _ADDRESS_HELP if "://" in address and not portable else "") from error

    def query(self, text: str, parameters: list[Any], limit: int) -> list[Row]:
        with self._run(text, parameters) as cursor:
            names = [column[0] for column in cursor.description or ()]
            return [dict(zip(names, record, strict=True)) for record in collect(cursor, limit if names else 0)]

    def execute(self, text: str, parameters: list[Any]) -> RowsChanged:
        with self._run(text, parameters) as cursor:
            while True:
                change = RowsChanged(0, 0) if cursor.description else RowsChanged(cursor.rowcount, cursor.lastrowid)
                cursor.fetchall()
                if not cursor.nextset():
                    return change

    def interrupt(self) -> None:
        with closing(pymysql.connect(**self._settings)) as other:
            other.query(f"KILL QUERY {self._connection.thread_id()}")  # type: ignore[no-untyped-call]

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def _run(self, text: str, parameters: list[Any]) -> Iterator[SSCursor]:
        statement = self._fill(text, parameters) if parameters else text
        try:
            with closing(SSCursor(self._connection)) as cursor:
                cursor.execute(statement)
                yield cursor
        except pymysql.Error as error:
            if not self._connection.open or error.args[0] in (CR.CR_SERVER_LOST, CR.CR_SERVER_GONE_ERROR):
                raise Unreachable("invalid connection", self._host) from error
            raise ResourceError(_describe(error)) from error

    def _fill(self, text: str, parameters: list[Any]) -> str:
        """Put the parameters into the statement's text.

        PyMySQL has no prepared statements, so each value is written as a literal of the type that Go would bind.
        """
        wanted = len(placeholders.find(text, "mysql", r"\?"))
        if wanted != len(parameters):
            raise error_with_detail(
                f"sql: expected {wanted} arguments, got {len(parameters)}", "MySQL's placeholder is ?"
            )
        values = iter(parameters)

        def literal(placeholder: re.Match[str]) -> str:
            counts_rows = _BEFORE_ROW_COUNT.search(text, max(placeholder.start() - 100, 0), placeholder.start())
            match value := next(values):
                case float() | str() if counts_rows and (number := re.fullmatch(r"(\d+)(\.0)?", str(value))):
                    return number[1]
                case None | bool():
                    return str("NULL" if value is None else int(value))
                case int():
                    return str(int(value))
                case float():
                    return f"{value:.17e}"
                case Time():
                    value = Time(value.nanoseconds).format("2006-01-02 15:04:05.999999").removesuffix(" 00:00:00")
            return str(self._connection.escape(str(value)))

        return placeholders.replace(text, "mysql", r"\?", literal)


def _settings(address: str, portable: bool) -> dict[str, Any]:
    found = (_URL if portable else _GO_ADDRESS).fullmatch(address)
    if not found:
        raise Unreachable(
            "invalid DSN: missing the slash separating the database name",
            help="" if portable else _ADDRESS_HELP,
            step="open",
        )
    parts = found.groupdict("")
    network = parts.get("network") or "tcp"
    if network not in ("tcp", "unix"):
        raise Unreachable(f"default addr for network '{network}' unknown", help=_ADDRESS_HELP, step="open")
    options = dict(parse_qsl(parts["options"]))
    for name in options.keys() - _OPTIONS:
        raise not_built(f"the MySQL option {name}", None)
    switched_on = {name for name, value in options.items() if value.lower() in ("1", "true")}
    user, password = (unquote(parts[name]) if portable else parts[name] for name in ("user", "password"))
    return {
        **({"unix_socket": parts["place"]} if network == "unix" else _host_and_port(parts["place"])),
        **_tls(options.get("tls", "preferred" if portable else "false")),
        "user": user,
        "password": to_bytes(password),
        "database": unquote(parts["database"]) or None,
        "collation": options.get("collation"),
        "client_flag": sum(flag for name, flag in _FLAGS.items() if name in switched_on),
        "conv": _readers("parseTime" in switched_on),
        "use_unicode": False,
        "autocommit": True,
        "connect_timeout": CONNECT_TIMEOUT_SECONDS,
    }


def _host_and_port(place: str) -> dict[str, Any]:
    port = re.search(r":(\d{1,5})$", place)
    host = place[: port.start()] if port else place
    return {"host": host.strip("[]") or "127.0.0.1", "port": int(port[1]) if port else 3306}


def _tls(mode: str) -> dict[str, Any]:
    modes: dict[str, dict[str, Any]] = {
        "false": {"ssl_disabled": True},
        "preferred": {},
        "skip-verify": {"ssl": {"check_hostname": False}},
    }
    if mode not in modes:
        raise not_built(f"the MySQL option tls={mode}", None)
    return modes[mode]


def _readers(parses_times: bool) -> dict[int, Any]:
    """The function that decodes each type of column.

    Decimals, times of day and, unless `parseTime` is set, dates stay in the server's text.
    """
    readers: dict[int, Any] = dict.fromkeys(range(256), to_text)
    readers |= dict.fromkeys(_INTEGERS, int) | dict.fromkeys((FIELD_TYPE.FLOAT, FIELD_TYPE.DOUBLE), float)
    if parses_times:
        readers |= dict.fromkeys(_TIMES, lambda data: read_time(to_text(data)) or ZERO_TIME)
    return readers


def _describe(error: pymysql.Error) -> str:
    state = getattr(error, "sqlstate", None)
    return f"Error {error.args[0]}{f' ({state})' if state else ''}: {error.args[-1]}"
