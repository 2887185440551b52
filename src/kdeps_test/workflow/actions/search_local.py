"""`searchLocal`: files by name and content. No field is interpolated."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Annotated, Any

from kdeps_test.errors import ResourceError
from kdeps_test.frozen import frozen
from kdeps_test.golang.values import MapList, to_bytes, to_text
from kdeps_test.workflow.actions import filesystem
from kdeps_test.workflow.actions.context import ActionContext, ShippedComponent
from kdeps_test.workflow.actions.fields import not_built, with_json
from kdeps_test.workflow.actions.filesystem import Disk
from kdeps_test.workflow.actions.layouts import Key, Scanned, layout_of
from kdeps_test.workflow.actions.resource_type import ResourceType
from kdeps_test.workflow.model import Action

_SNIPPET_MARGIN = 120
_SNIPPET_REACH = 512 * 2**10  # kdeps seeks the match for a snippet no further into a file
_PREVIEW_BYTES = 200
_COMPONENT_LIMIT = 3
_COMPONENT_FILE_BYTES = 2**20
_BUILD_FOLDERS = (
    "node_modules",
    "bower_components",
    "vendor",
    "target",
    "build",
    "bin",
    "obj",
    "__pycache__",
    "site-packages",
    "dist-packages",
    "coverage",
    "tmp",
)

Files = Iterable[tuple[str, os.stat_result]]


@frozen
class SearchLocal:
    path: str = ""
    query: Annotated[str, Scanned()] = ""
    glob: str = ""
    limit: int = 0
    index: bool = False
    index_db_path: Annotated[str, Key("indexDBPath")] = ""
    fuzzy: bool = False
    max_distance: int = 0
    graph_boost: bool = False


def run(action: Action[SearchLocal], context: ActionContext) -> dict[str, Any]:
    if not action.spec.path:
        raise ResourceError("searchLocal: path is required")
    disk = Disk(context.runtime)
    return _perform(action, disk, disk.walk_files(action.spec.path))


def run_component(action: Action[SearchLocal], context: ActionContext) -> dict[str, Any]:
    inputs = action.spec
    if not (inputs.query or inputs.glob):
        raise ResourceError("search_local: query or glob is required")
    spec = replace(inputs, path=inputs.path or ".", limit=max(inputs.limit, 0) or _COMPONENT_LIMIT)
    disk = Disk(context.runtime)
    files = disk.walk_files(spec.path, skips=lambda name: name.startswith(".") or name in _BUILD_FOLDERS)
    small_files = ((path, status) for path, status in files if status.st_size <= _COMPONENT_FILE_BYTES)
    return _perform(replace(action, spec=spec), disk, small_files)


def _perform(action: Action[SearchLocal], disk: Disk, files: Files) -> dict[str, Any]:
    spec = action.spec
    if spec.index:
        raise not_built("a local search with `index: true`", action.locate("index"))
    if spec.graph_boost:
        raise ResourceError("searchLocal: graphBoost requires index: true", action.locate("graphBoost"))
    found = _search(disk, files, spec.glob, to_bytes(spec.query))
    results = MapList(islice(found, max(spec.limit, 0) or None))
    return with_json({"results": results, "count": len(results), "path": spec.path})


def _search(disk: Disk, files: Files, glob: str, query: bytes) -> Iterator[dict[str, Any]]:
    matches = filesystem.name_matcher(glob)
    for path, status in files:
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


TYPE = ResourceType(
    layout_of(SearchLocal),
    run,
    component=ShippedComponent("search_local", layout_of(SearchLocal), run_component),
)
