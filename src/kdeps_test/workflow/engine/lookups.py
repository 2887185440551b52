"""`get()`, `set()`, `info()`, `input()` and `env()`: every place where a request keeps or finds a value."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from typing import Any

from kdeps_test.golang import json
from kdeps_test.golang.values import StringList
from kdeps_test.workflow.engine import files, namespaces
from kdeps_test.workflow.engine.state import State
from kdeps_test.workflow.engine.stores import Store
from kdeps_test.workflow.engine.trace import MAX_REMARKS, TracedRead

MISSING: Any = object()
_MAX_KEY_BYTES = 32768  # kdeps' database refuses a longer key, and an empty one

Finder = Callable[[State, str], Any]


def get(state: State, name: str, *options: str) -> Any:
    """The second argument is a source if it names one, and otherwise a default."""
    default = options[0] if options else None
    if name.startswith(namespaces.PREFIXES):
        value, origin, source = _in_namespace(state, name), f"the {name.partition('.')[0]}'s data", ""
    elif options and options[0] in _SOURCES:
        origin, find = _SOURCES[options[0]]
        value, source, default = find(state, name), options[0], None
    else:
        (value, origin), source = _search(state, name), ""
    _record(state, name, source, origin, value)
    return default if value is MISSING else value


def shorthand(state: State, name: str) -> Any:
    """What a block such as `{{ name }}` finds, or `MISSING`. Unlike `get()`, it looks past the reserved names."""
    value, origin = MISSING, f"the {name.partition('.')[0]}'s data"
    if name.startswith(namespaces.PREFIXES):
        value = _in_namespace(state, name)
    if value is MISSING:
        value, origin = _search(state, name)
    _record(state, name, None, origin, value)
    return value


def store(state: State, key: str, value: Any, *options: str) -> bool:
    """Evaluate `set()`."""
    if not options and key.startswith(namespaces.PREFIXES):
        return state.namespaces.write(key, value)
    match options[0] if options else "memory":
        case "item":
            state.iteration[key] = value
        case "loop":
            state.iteration[f"loop.{key}"] = value
        case "session":
            return _save(state.session, key, value)
        case "memory" if 0 < len(key) <= _MAX_KEY_BYTES and _save(state.shared.memory, key, value):
            state.shared.stored_at[key] = state.location
            state.stored.add(key)
        case _:
            return False
    return True


def recall(state: State, key: str) -> Any:
    return or_nil(_in_memory(state, key))


def info(state: State, name: str) -> Any:
    return or_nil(_in_info(state, name))


def request_input(state: State, name: str, *options: str) -> Any:
    """`input()`. Without a source it ignores the allow-lists, and takes headers before the body."""
    if options and options[0] in FILE_INPUT:
        return or_nil(in_file_input(state, options[0]))
    if options:
        source = "param" if options[0] == "query" else options[0]
        return or_nil(_SOURCES[source][1](state, name)) if source in ("param", "header", "body", "data") else None
    if (text := in_file_input(state, name)) is not MISSING:
        return text
    request = state.request
    places = (state.call.inputs, request.query, request.headers, request.body or {})
    return next((place[name] for place in places if name in place), None)


def session_values(state: State) -> dict[str, Any]:
    return {key: json.decode(text) for key, text in state.session.copy().items()}


def environment(state: State, name: str) -> str:
    if "\0" in name:
        return ""
    environ = state.shared.runtime.environ
    if not state.call.component:
        return environ.get(name, "")
    scoped = scoped_variable(state.call.component, name)
    return environ.get(scoped) or environ.get(name) or state.call.variables.get(name, "")


def scoped_variable(component: str, name: str) -> str:
    """The name under which a variable is given to one component alone."""
    prefix = re.sub("[^A-Z0-9]", "_", component.upper())
    return f"{prefix}_{name}"


def in_item(state: State, name: str) -> Any:
    """The counters are 0 and the list is empty outside an iteration."""
    key = _ITEM_ALIASES.get(name, name)
    outside: dict[str, Any] = {"index": 0, "count": 0, "current": None, "items": []}
    return _in_iteration(state, key) if key in state.iteration else outside.get(key, MISSING)


def in_loop(state: State, name: str) -> Any:
    key = name if name in ("loop.index", "loop.count", "loop.results") else f"loop.{name}"
    outside: dict[str, Any] = {"loop.index": 0, "loop.count": 0, "loop.results": []}
    return _in_iteration(state, key) if key in state.iteration else outside.get(key, MISSING)


def upload_part(part: str) -> Finder:
    """A finder of an upload's `path`, `content_type` or `content`."""

    def find(state: State, name: str) -> Any:
        if (upload := files.find_upload(state.request.uploads, name)) is None:
            return MISSING
        return (
            files.read_paths(state.shared.runtime.folder, [upload.path])[0]
            if part == "content"
            else getattr(upload, part)
        )

    return find


def or_nil(value: Any) -> Any:
    return None if value is MISSING else value


def _search(state: State, name: str) -> tuple[Any, str]:
    """The first hit and its place. Without one, the place is a reason if the search was cut short."""
    for origin, find in _STORED:
        if (value := find(state, name)) is not MISSING:
            return value, origin
    request = state.request
    if state.allowed_params and name not in state.allowed_params:
        return MISSING, _NOT_ALLOWED
    if name in request.query:
        return request.query[name], "the query"
    if request.body is None:
        if state.allowed_params:
            return MISSING, ""
    elif name in request.body:
        return request.body[name], "the body"
    for origin, find in _LAST_RESORTS:
        if (value := find(state, name)) is not MISSING:
            return value, origin
    return MISSING, ""


def _record(state: State, name: str, source: str | None, origin: str, value: Any) -> None:
    reads = state.visit.reads
    if len(reads) < MAX_REMARKS:
        if value is MISSING and origin is not _NOT_ALLOWED:
            origin = "nothing"
        stored_at = state.shared.stored_at.get(name) if origin == "memory" else None
        reads[TracedRead(name, source, origin, type(value), state.location, stored_at, name not in state.stored)] = None


def _save(place: Store, key: str, value: Any) -> bool:
    try:
        text = json.encode(value)
    except ValueError:
        return False
    place[key] = text
    return True


def _in_namespace(state: State, path: str) -> Any:
    try:
        return state.namespaces.read(path)
    except LookupError:
        return MISSING


def _in_call(state: State, name: str) -> Any:
    return state.call.qualified_inputs.get(name, MISSING)


def _in_iteration(state: State, name: str) -> Any:
    value = state.iteration.get(name, MISSING)
    return value.copy() if name == "loop.results" and isinstance(value, list) else value  # the loop's own list grows


def _in_memory(state: State, name: str) -> Any:
    text = state.shared.memory.get(name)
    return MISSING if text is None else json.decode(text)


def _in_session(state: State, name: str) -> Any:
    text = state.session.get(name)
    return MISSING if text is None else json.decode(text)


def _in_outputs(state: State, name: str) -> Any:
    return state.outputs.get(name, MISSING)


def in_file_input(state: State, name: str) -> Any:
    """With `file` among `settings.input.sources`, two fields of the body have further names."""
    if name not in FILE_INPUT or not state.shared.workflow.has_file_input:
        return MISSING
    text = _in_body(state, FILE_INPUT[name])
    return text if text and isinstance(text, str) else MISSING


def _in_body(state: State, name: str) -> Any:
    return (state.request.body or {}).get(name, MISSING)


def _in_params(state: State, name: str) -> Any:
    if state.allowed_params and name not in state.allowed_params:
        return MISSING
    return state.request.query[name] if name in state.request.query else _in_body(state, name)


def _in_headers(state: State, name: str) -> Any:
    wanted = name.lower()
    if not state.allowed_headers or wanted in map(str.lower, state.allowed_headers):
        for header, value in state.request.headers.items():
            if header.lower() == wanted:
                return value
    return MISSING


def _in_info(state: State, name: str) -> Any:
    return _INFO[name](state) if name in _INFO else MISSING


def _on_disk(state: State, name: str) -> Any:
    try:
        return files.read(state.shared.runtime.folder, name)
    except files.Unreadable:
        return MISSING


def _in_named_file(state: State, name: str) -> Any:
    return _on_disk(state, name) if files.looks_like_file(name) else MISSING


def _in_any_file(state: State, name: str) -> Any:
    content = _in_uploads(state, name)
    return _on_disk(state, name) if content is MISSING else content


def _files(state: State) -> list[Any]:
    listed = _in_body(state, "files")
    paths = StringList(upload.path for upload in state.request.uploads)
    return paths or (listed if isinstance(listed, list) else [])


def _session_id(state: State) -> str:
    own = state.request.session_id
    return state.request.query.get("session_id") or ("" if own.startswith("session-") else own)


def _metadata(key: str) -> Callable[[State], Any]:
    return lambda state: state.namespaces.metadata(key)


def _iterated(key: str) -> Callable[[State], Any]:
    return lambda state: _in_iteration(state, key)


_in_uploads = upload_part("content")
_NOT_ALLOWED = "nothing, because validations.params does not list it"
FILE_INPUT = {"file": "content", "inputFileContent": "content", "inputFilePath": "path"}
_ITEM_ALIASES = {
    "": "current",
    "item": "current",
    "previous": "prev",
    "i": "index",
    "total": "count",
    "length": "count",
    "all": "items",
    "list": "items",
}
_STORED: tuple[tuple[str, Finder], ...] = (
    ("the component's inputs", _in_call),
    ("the item and loop values", _in_iteration),
    ("memory", _in_memory),
    ("the session", _in_session),
    ("that resource's output", _in_outputs),
    ("the file input", in_file_input),
)
_LAST_RESORTS: tuple[tuple[str, Finder], ...] = (
    ("the headers", _in_headers),
    ("kdeps' own info()", _in_info),
    ("the uploads", _in_uploads),
    ("a file", _in_named_file),
)
_SOURCES: dict[str, tuple[str, Finder]] = {
    "item": ("the item values", in_item),
    "loop": ("the loop values", in_loop),
    "memory": ("memory", _in_memory),
    "session": ("the session", _in_session),
    "output": ("that resource's output", _in_outputs),
    "param": ("the query or the body", _in_params),
    "query": ("", lambda state, name: MISSING),  # kdeps accepts this source and has no reader for it
    "header": ("the headers", _in_headers),
    "file": ("a file", _in_any_file),
    "info": ("kdeps' own info()", _in_info),
    "data": ("the body", _in_body),
    "body": ("the body", _in_body),
    "filepath": ("the uploads", upload_part("path")),
    "filetype": ("the uploads", upload_part("content_type")),
}
_INFO_BY_NAMES: dict[tuple[str, ...], Callable[[State], Any]] = {
    **{(key, f"workflow.{key}"): _metadata(key) for key in ("name", "version", "description")},
    **{(key,): _iterated(key) for key in ("index", "count", "current", "prev", "next")},
    ("method", "request.method"): lambda state: state.request.method,
    ("path", "request.path"): lambda state: state.request.path,
    ("IP", "request.IP"): lambda state: state.request.ip,
    ("ID", "request.ID", "request_id"): lambda state: state.id,
    ("timestamp", "current_time"): lambda state: time.strftime(
        "%Y-%m-%dT%H:%M:%SZ", time.gmtime(state.shared.runtime.now() // 10**9)
    ),
    ("session_id", "sessionId"): _session_id,
    ("files",): _files,
    ("filecount",): lambda state: len(_files(state)),
    ("filenames",): lambda state: StringList(upload.name for upload in state.request.uploads),
    ("filetypes",): lambda state: StringList(upload.content_type for upload in state.request.uploads),
}
_INFO = {name: find for names, find in _INFO_BY_NAMES.items() for name in names}
