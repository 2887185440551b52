"""Memory and sessions. Both hold JSON text, so a value comes back as a copy, with floats for its integers."""

from __future__ import annotations

import math
from contextlib import closing
from pathlib import Path
from typing import Any, Protocol

from kdeps_test.errors import CannotRun
from kdeps_test.workflow.runtime.runtime import Runtime

# kdeps keeps another format at the path itself, and would refuse to start on a file of ours.
FILE_SUFFIX = ".kdeps-test"


class Store(Protocol):
    """A dict is the store that ends with its process or request."""

    def get(self, key: str, /) -> str | None: ...

    def __setitem__(self, key: str, text: str, /) -> None: ...

    def copy(self) -> dict[str, str]: ...


class Database:
    """A file of values that outlive the process. It is opened for each use, so threads and suites can share it."""

    def __init__(self, path: Path, runtime: Runtime) -> None:
        self._path = Path(f"{path}{FILE_SUFFIX}")
        self._runtime = runtime

    def now(self) -> float:
        """Seconds since the epoch, by the workflow's clock."""
        return self._runtime.now() / 1e9

    def run(self, statement: str, *parameters: Any) -> list[Any]:
        import sqlite3  # noqa: PLC0415 - slow to import, and most workflows keep nothing on disk

        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch(mode=0o600)
            with closing(sqlite3.connect(self._path, timeout=10, isolation_level=None)) as connection:
                connection.execute("PRAGMA synchronous = OFF")
                connection.execute(
                    "CREATE TABLE IF NOT EXISTS kept (owner, key, text, expiry, PRIMARY KEY (owner, key))"
                )
                return connection.execute(statement, parameters).fetchall()
        except (OSError, sqlite3.Error) as error:
            raise CannotRun(
                f"cannot keep values in {self._path}: {error}",
                help="check the session's path and KDEPS_MEMORY_DB_PATH, or remove the file",
            ) from error


class SavedStore:
    """One owner's values in a database. Reading a value renews its lifetime."""

    def __init__(self, database: Database, owner: str = "", lifetime: float = math.inf) -> None:
        self._database = database
        self._owner = _bytes(owner)
        self._lifetime = lifetime

    def get(self, key: str) -> str | None:
        query = "SELECT text FROM kept WHERE owner = ? AND key = ? AND expiry >= ?"
        for (text,) in self._database.run(query, self._owner, _bytes(key), self._database.now()):
            self[key] = text
            return str(text)
        return None

    def __setitem__(self, key: str, text: str) -> None:
        expiry = self._database.now() + self._lifetime
        self._database.run("REPLACE INTO kept VALUES (?, ?, ?, ?)", self._owner, _bytes(key), text, expiry)

    def copy(self) -> dict[str, str]:
        rows = self._database.run(
            "SELECT key, text FROM kept WHERE owner = ? AND expiry >= ?", self._owner, self._database.now()
        )
        return {key.decode(errors="surrogateescape"): text for key, text in rows}


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
