"""`embedding`: distinct texts in SQLite, searched by substring. No field is interpolated."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable
from contextlib import closing
from typing import Any

from kdeps_test.errors import ResourceError
from kdeps_test.golang.printing import quote
from kdeps_test.golang.values import StringList
from kdeps_test.workflow.actions.context import ActionContext
from kdeps_test.workflow.actions.fields import not_built, with_json
from kdeps_test.workflow.actions.sql.sqlite import describe, resolve
from kdeps_test.workflow.model import Action

Fields = dict[str, Any]
_DEFAULTS: Fields = {"dbPath": "kdeps-embedding.db", "collection": "default", "limit": 10, "text": ""}
_NEED_A_MODEL = ("vectorize", "embed_query", "rerank")
# The table and its column names are kdeps', so that either tool can use the other's file.
_TABLE = """
    CREATE TABLE IF NOT EXISTS embeddings (
        id INTEGER PRIMARY KEY, collection TEXT, text TEXT, created_at DATETIME DEFAULT CURRENT_TIMESTAMP,
        UNIQUE (collection, text)
    )
"""


def run(action: Action, context: ActionContext) -> Fields:
    fields = _DEFAULTS | {name: value for name, value in action.fields.items() if value}
    operation = fields.get("operation", "").lower()
    if operation in _NEED_A_MODEL:
        raise not_built(f"the embedding operation {operation}", action.locate("operation"))
    if operation not in _OPERATIONS:
        known = ", ".join([*_OPERATIONS, *_NEED_A_MODEL])
        written = quote(fields.get("operation", ""))
        raise ResourceError(f"embedding: unknown operation {written} (use {known})", action.locate("operation"))
    if not fields["text"] and operation != "delete":
        name = "text (query)" if operation == "search" else "text"
        raise ResourceError(f"embedding: {name} is required for {operation} operation")

    failure = "failed to ensure schema"
    path = resolve(fields["dbPath"], context.runtime)
    try:
        with closing(sqlite3.connect(path, isolation_level=None)) as database:
            database.execute(_TABLE)
            failure = f"{operation} failed"
            output = _OPERATIONS[operation](database, fields)
    except sqlite3.Error as error:
        raise ResourceError(f"embedding: {failure}: {describe(error)}") from error
    return with_json({"operation": operation, "collection": fields["collection"], **output})


def _store(database: sqlite3.Connection, fields: Fields) -> Fields:
    database.execute("INSERT OR IGNORE INTO embeddings (collection, text) VALUES (:collection, :text)", fields)
    return {"text": fields["text"], "success": True}


def _search(database: sqlite3.Connection, fields: Fields) -> Fields:
    rows = database.execute(
        "SELECT text FROM embeddings WHERE collection = :collection AND text LIKE '%' || :text || '%'"
        " ORDER BY text LIMIT :limit",
        fields if fields["limit"] > 0 else fields | {"limit": _DEFAULTS["limit"]},
    )
    results = StringList(text for (text,) in rows)
    return {"query": fields["text"], "results": results, "count": len(results)}


def _delete(database: sqlite3.Connection, fields: Fields) -> Fields:
    deleted = database.execute("DELETE FROM embeddings WHERE collection = :collection AND :text IN ('', text)", fields)
    return {"affected": deleted.rowcount, "success": True}


_OPERATIONS: dict[str, Callable[[sqlite3.Connection, Fields], Fields]] = {
    "index": _store,
    "search": _search,
    "upsert": _store,
    "delete": _delete,
}
