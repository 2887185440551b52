"""`embedding`: distinct texts in SQLite, searched by substring or, in the shipped component, by word."""

import re
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Annotated, Any

from kdeps_test.errors import ResourceError
from kdeps_test.frozen import frozen
from kdeps_test.golang.printing import quote
from kdeps_test.golang.values import StringList
from kdeps_test.workflow.actions.context import ActionContext, ShippedComponent
from kdeps_test.workflow.actions.fields import not_built, with_json
from kdeps_test.workflow.actions.layouts import Key, Scanned, layout_of
from kdeps_test.workflow.actions.resource_type import ResourceType
from kdeps_test.workflow.actions.sql.sqlite import describe, resolve
from kdeps_test.workflow.model import Action

DEFAULT_PATH = "kdeps-embedding.db"
DEFAULT_LIMIT = 10
_NEED_A_MODEL = ("vectorize", "embed_query", "rerank")
# The table and its column names are kdeps', so that either tool can use the other's file.
_TABLE = """
    CREATE TABLE IF NOT EXISTS embeddings (
        id INTEGER PRIMARY KEY, collection TEXT, text TEXT, created_at DATETIME DEFAULT CURRENT_TIMESTAMP,
        UNIQUE (collection, text)
    )
"""


@frozen
class Embedding:
    operation: str = ""
    text: Annotated[str, Scanned()] = ""
    collection: str = ""
    db_path: str = ""
    limit: int = 0
    inputs: Sequence[str] = ()
    model: str = ""
    backend: str = ""
    base_url: Annotated[str, Key("baseURL")] = ""
    rerank_query: str = ""
    rerank_documents: Sequence[str] = ()
    rerank_top_n: int = 0


Output = dict[str, Any]
Operation = Callable[[sqlite3.Connection, Embedding], Output]


def run(action: Action[Embedding], context: ActionContext) -> Output:
    return _perform(action, context, _OPERATIONS)


def run_component(action: Action[Embedding], context: ActionContext) -> Output:
    return _perform(action, context, {**_OPERATIONS, "search": _search_words})


def _perform(action: Action[Embedding], context: ActionContext, operations: Mapping[str, Operation]) -> Output:
    written = action.spec
    spec = replace(written, collection=written.collection or "default", limit=max(written.limit, 0) or DEFAULT_LIMIT)
    operation = spec.operation.lower()
    if operation in _NEED_A_MODEL:
        raise not_built(f"the embedding operation {operation}", action.locate("operation"))
    if operation not in operations:
        known = ", ".join([*operations, *_NEED_A_MODEL])
        message = f"embedding: unknown operation {quote(spec.operation)} (use {known})"
        raise ResourceError(message, action.locate("operation"))
    if not spec.text and operation != "delete":
        name = "text (query)" if operation == "search" else "text"
        raise ResourceError(f"embedding: {name} is required for {operation} operation")

    failure = "failed to ensure schema"
    path = resolve(spec.db_path or DEFAULT_PATH, context.runtime)
    try:
        with closing(sqlite3.connect(path, isolation_level=None)) as database:
            database.execute(_TABLE)
            failure = f"{operation} failed"
            output = operations[operation](database, spec)
    except sqlite3.Error as error:
        raise ResourceError(f"embedding: {failure}: {describe(error)}") from error
    return with_json({"operation": operation, "collection": spec.collection, **output})


def _store(database: sqlite3.Connection, spec: Embedding) -> Output:
    database.execute("INSERT OR IGNORE INTO embeddings (collection, text) VALUES (:collection, :text)", vars(spec))
    return {"text": spec.text, "success": True}


def _search(database: sqlite3.Connection, spec: Embedding) -> Output:
    rows = database.execute(
        "SELECT text FROM embeddings WHERE collection = :collection AND text LIKE '%' || :text || '%'"
        " ORDER BY text LIMIT :limit",
        vars(spec),
    )
    return _found(spec, rows.fetchall())


def _search_words(database: sqlite3.Connection, spec: Embedding) -> Output:
    """The texts that hold every word of the query, by its stem and in any order."""
    query = " ".join(f'"{word}"' for word in re.findall(r"[^\W_]+", spec.text))
    if not query:
        return _found(spec, [])
    try:
        database.execute("CREATE VIRTUAL TABLE temp.words USING fts5(text, tokenize = 'porter unicode61')")
    except sqlite3.OperationalError as error:
        raise not_built("a search by word with this Python, whose SQLite has no FTS5", None) from error
    database.execute("INSERT INTO temp.words SELECT text FROM embeddings WHERE collection = ?", [spec.collection])
    rows = database.execute(
        "SELECT text FROM temp.words WHERE words MATCH ? ORDER BY text LIMIT ?", [query, spec.limit]
    )
    return _found(spec, rows.fetchall())


def _found(spec: Embedding, rows: list[tuple[str]]) -> Output:
    return {"query": spec.text, "results": StringList(text for (text,) in rows), "count": len(rows)}


def _delete(database: sqlite3.Connection, spec: Embedding) -> Output:
    statement = "DELETE FROM embeddings WHERE collection = :collection AND :text IN ('', text)"
    return {"affected": database.execute(statement, vars(spec)).rowcount, "success": True}


_OPERATIONS: dict[str, Operation] = {"index": _store, "search": _search, "upsert": _store, "delete": _delete}

TYPE = ResourceType(
    layout_of(Embedding),
    run,
    component=ShippedComponent("embedding", layout_of(Embedding), run_component, required=("operation",)),
)
