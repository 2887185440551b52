"""Connections that last from one request to the next, and calls on them that a timeout can stop.

A signal's handler cannot run while a driver's C code does. So each call is made on a thread of its own,
and the caller waits where both its own timeout and the case's `TimedOut` can reach it.
"""

from __future__ import annotations

import importlib
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager, suppress
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from kdeps_test.errors import CannotRun, ResourceError
from kdeps_test.golang.printing import type_name
from kdeps_test.workflow.actions.fields import not_built
from kdeps_test.workflow.actions.sql import placeholders
from kdeps_test.workflow.actions.sql.driver import Connection, LateFailure, Row, RowsChanged, Unreachable
from kdeps_test.workflow.runtime.runtime import Runtime

T = TypeVar("T")
# By how the connection string starts. Any other, a bare path too, is taken for PostgreSQL.
_DIALECTS = {"sqlite": "sqlite", "file:": "sqlite", "mysql": "mysql", "mariadb": "mysql"}
_NOT_BUILT = {"sqlserver": "SQL Server", "mssql": "SQL Server", "oracle": "Oracle", "oci8": "Oracle"}
_INTERRUPTS, _INTERRUPT_SECONDS = 10, 0.1  # repeated, because one that precedes its statement is lost

_IDLE: WeakKeyDictionary[Runtime, dict[str, list[Connection]]] = WeakKeyDictionary()


class Lease:
    """One resource's use of a connection."""

    def __init__(self, connection: Connection, dialect: str, portable: bool) -> None:
        self._connection = connection
        self._dialect = dialect
        self.portable = portable
        self.last_call: futures.Future[Any] = futures.Future()
        self.last_call.set_result(None)

    def query(self, text: str, parameters: list[Any], limit: int, timeout: float | None = None) -> list[Row]:
        bound = self._bind(text, parameters)
        try:
            return self._call(lambda: self._connection.query(*bound, limit), timeout)
        except TimeoutError:
            if self._dialect == "sqlite" and timeout and timeout > 0:  # it does all its work as the rows are read
                raise LateFailure("context deadline exceeded") from None
            raise

    def execute(self, text: str, parameters: list[Any], timeout: float | None = None) -> RowsChanged:
        bound = self._bind(text, parameters)
        return self._call(lambda: self._connection.execute(*bound), timeout)

    def roll_back(self) -> None:
        with suppress(ResourceError):  # the failure may have ended the transaction already
            self.execute("ROLLBACK", [])

    def _bind(self, text: str, parameters: list[Any]) -> tuple[str, list[Any]]:
        for number, value in enumerate(parameters, 1):
            if isinstance(value, list | dict):
                kind = "a map" if isinstance(value, dict) else "a slice of interface"
                raise ResourceError(
                    f"sql: converting argument ${number} type: unsupported type {type_name(value)}, {kind}"
                )
        if self.portable and parameters:
            return placeholders.translate(text, parameters, self._dialect)
        return text, parameters

    def _call(self, work: Callable[[], T], timeout: float | None) -> T:
        """Do the work in a thread, and wait for its result. Raises `TimeoutError`."""
        if timeout is not None and timeout <= 0:
            raise TimeoutError
        call: futures.Future[Any] = _in_thread(work)
        self.last_call = call
        try:
            result: T = call.result(timeout)
            return result
        finally:
            for _ in range(_INTERRUPTS):
                if not call.done():
                    futures.wait([call, _in_thread(self._connection.interrupt)], _INTERRUPT_SECONDS)


@contextmanager
def session(address: str, runtime: Runtime, portable: bool) -> Iterator[Lease]:
    """Lend a connection to the database for the length of a block.

    A connection that was left in doubt is closed, which undoes its transaction. Raises `Unreachable`.
    """
    pools, dialect = {} if portable else _pools(runtime), _dialect(address)
    try:
        connection = _take_idle(pools.get(address, [])) or _connect(address, dialect, portable, runtime)
        idle = pools.setdefault(address, [])
        lent, reusable = Lease(connection, dialect, portable), False
        try:
            yield lent
            reusable = True
        except ResourceError:
            reusable = True
            raise
        finally:
            if reusable and not portable and lent.last_call.done():
                idle.append(connection)
            else:
                lent.last_call.add_done_callback(lambda _: connection.close())
    except Unreachable as error:
        error.connected_before = address in pools
        raise


def _pools(runtime: Runtime) -> dict[str, list[Connection]]:
    """The idle connections of each address that has been reached."""
    if runtime not in _IDLE:
        runtime.cleanup.callback(_close_all, _IDLE.setdefault(runtime, {}))
    return _IDLE[runtime]


def _dialect(address: str) -> str:
    start = address.lower()
    for prefix, name in _NOT_BUILT.items():
        if start.startswith(prefix):
            raise not_built(f"sql on {name}", None)
    return next((dialect for prefix, dialect in _DIALECTS.items() if start.startswith(prefix)), "postgres")


def _take_idle(idle: list[Connection]) -> Connection | None:
    try:
        return idle.pop()
    except IndexError:
        return None


def _connect(address: str, dialect: str, portable: bool, runtime: Runtime) -> Connection:
    try:
        driver = importlib.import_module(f"{__package__}.{dialect}")
    except ImportError as error:
        raise CannotRun(
            f"the driver for {dialect} cannot be loaded: {error}",
            help=f"install it with: pip install 'kdeps-test[{dialect}]'",
        ) from error
    connection: Connection = driver.Connection(address, portable, runtime)
    return connection


def _close_all(pools: dict[str, list[Connection]]) -> None:
    for idle in pools.values():
        while idle:
            idle.pop().close()


def _in_thread(work: Callable[[], T]) -> futures.Future[T]:
    """Start the work in a thread of its own.

    Unlike an executor's, the thread does not hold up the end of the process.
    """
    future: futures.Future[T] = futures.Future()

    def fulfil() -> None:
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGALRM, signal.SIGINT, signal.SIGTERM})
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=fulfil, daemon=True).start()
    return future
