"""`searchLocal`: files by name and content. No field is interpolated."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import islice
from typing import Any

from kdeps_test.errors import ResourceError
from kdeps_test.golang.values import MapList, to_bytes, to_text
from kdeps_test.workflow.actions import filesystem
from kdeps_test.workflow.actions.context import ActionContext
from kdeps_test.workflow.actions.fields import not_built, with_json
from kdeps_test.workflow.actions.filesystem import Disk
from kdeps_test.workflow.model import Action

_SNIPPET_MARGIN = 120
_SNIPPET_REACH = 512 * 2**10  # kdeps seeks the match for a snippet no further into a file
_PREVIEW_BYTES = 200


def run(action: Action, context: ActionContext) -> dict[str, Any]:
    fields = action.fields
    if not fields.get("path"):
        raise ResourceError("searchLocal: path is required")
    if fields.get("index"):
        raise not_built("searchLocal with index: true", action.locate("index"))
    if fields.get("graphBoost"):
        raise ResourceError("searchLocal: graphBoost requires index: true", action.locate("graphBoost"))
    found = _search(Disk(context.runtime), fields["path"], fields.get("glob", ""), to_bytes(fields.get("query", "")))
    results = MapList(islice(found, max(fields.get("limit", 0), 0) or None))
    return with_json({"results": results, "count": len(results), "path": fields["path"]})


def _search(disk: Disk, root: str, glob: str, query: bytes) -> Iterator[dict[str, Any]]:
    matches = filesystem.name_matcher(glob)
    for path, status in disk.walk_files(root):
        if matches is None:
            raise ResourceError("searchLocal: walk failed: searchLocal: invalid glob pattern: syntax error in pattern")
        name = os.path.basename(path)
        if not matches(name):
            continue
        result = {"path": path, "name": name, "size": status.st_size, "isDir": False}
        if not query:
            yield result
        elif (snippet := _snippet(disk, path, query)) is not None:
            yield result | {"snippet": snippet}


def _snippet(disk: Disk, path: str, query: bytes) -> str | None:
    """None if the file does not hold the query, or cannot be read."""
    try:
        data = disk.read(path)
    except ResourceError:
        return None
    position = _lower(data).find(_lower(query))
    if position < 0:
        return None
    data = data[:_SNIPPET_REACH]
    start, end = max(position - _SNIPPET_MARGIN, 0), position + len(query) + _SNIPPET_MARGIN
    if position + len(query) > _SNIPPET_REACH:
        start, end = 0, _PREVIEW_BYTES
    return ("..." if start else "") + to_text(data[start:end]) + ("..." if end < len(data) else "")


def _lower(data: bytes) -> bytes:
    return to_bytes(to_text(data).lower())
