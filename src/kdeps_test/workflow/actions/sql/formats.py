"""The shapes in which a query's rows reach the workflow."""

from __future__ import annotations

import re
from typing import Any

from kdeps_test.errors import ResourceError
from kdeps_test.golang import json
from kdeps_test.golang.printing import plain_print
from kdeps_test.golang.values import Int64, StringList
from kdeps_test.workflow.actions.sql.driver import Row

_NEEDS_QUOTES = re.compile(r'[,"\r\n]|\A\s|\A\\\.\Z')


def present(rows: list[Row], format: str, portable: bool) -> Any:
    """Turn rows into the resource's output. One row is the row itself, unless a format is asked for."""
    data = list(rows) if portable else rows
    columns = StringList(sorted(rows[0]) if rows else [])
    if format.lower() == "json":
        return _json_text(data)
    if format.lower() == "csv":
        if not rows:
            return ""
        lines = [columns, *([row[column] for column in columns] for row in rows)]
        return "".join(",".join(map(_csv_field, line)) + "\n" for line in lines)
    return rows[0] if len(rows) == 1 else {"columns": columns, "data": data, "rowsAffected": Int64(len(rows))}


def _json_text(rows: list[Row]) -> str:
    try:
        return json.encode(rows)
    except ValueError as error:
        raise ResourceError(f"failed to marshal results: {error}") from error


def _csv_field(value: Any) -> str:
    text = "" if value is None else plain_print(value)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
