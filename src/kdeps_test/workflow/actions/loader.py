"""`loader`: text, folders and CSV as documents, cut into chunks on request. No field is interpolated."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from kdeps_test.errors import CannotRun, ResourceError
from kdeps_test.frozen import frozen
from kdeps_test.golang import json
from kdeps_test.golang.printing import quote
from kdeps_test.golang.values import NilMapList, Record, to_text
from kdeps_test.workflow.actions import chunks, filesystem
from kdeps_test.workflow.actions.context import ActionContext, ShippedComponent
from kdeps_test.workflow.actions.fields import not_built, prefixed
from kdeps_test.workflow.actions.filesystem import Disk
from kdeps_test.workflow.actions.layouts import layout_of
from kdeps_test.workflow.actions.resource_type import ResourceType
from kdeps_test.workflow.model import Action

Documents = Iterator[tuple[str, dict[str, Any]]]  # the content and metadata of each
DEFAULT_OVERLAP = 100
MAX_DOCUMENTS = 100_000
_TYPES = "text html html_lynx csv pdf pdf_pdftotext pdf_cpu pandoc docx epub rtf odt textutil directory notion"
_SPLITTERS = "recursive markdown token"
# Python's reader accepts stray quotes, which Go's refuses.
_CSV_FIELD = re.compile(r'(?:"((?:[^"]++|"")*+)"|([^",\n]*+))(,|\n|\Z)')


@frozen
class Loader:
    source: str = ""
    type: str = ""
    columns: Sequence[str] = ()
    password: str = ""
    chunk_size: int = 0
    chunk_overlap: int = 0
    chunk_splitter: str = ""


def run(action: Action[Loader], context: ActionContext) -> dict[str, Any]:
    documents = _load(action, Disk(context.runtime))
    return {"documents": documents, "count": len(documents), "json": json.encode(documents)}


def run_component(action: Action[Loader], context: ActionContext) -> str:
    documents = _load(action, Disk(context.runtime))
    return json.encode({"documents": documents, "count": len(documents)})


def _load(action: Action[Loader], disk: Disk) -> list[Record]:
    spec = action.spec
    if not spec.source:
        raise ResourceError("loader: source is required")
    loaded = _READERS[_choose(action, "type", spec.type, _TYPES, _READERS)](disk, spec)
    if spec.chunk_size > 0:
        _choose(action, "chunkSplitter", spec.chunk_splitter, _SPLITTERS, ["recursive"])
        size, overlap = spec.chunk_size, max(spec.chunk_overlap, 0) or DEFAULT_OVERLAP
        loaded = ((chunk, metadata) for text, metadata in loaded for chunk in chunks.split(text, size, overlap))
    return _collect(loaded, spec.source) or NilMapList()


def _choose(action: Action[Loader], key: str, written: str, known: str, built: Iterable[str]) -> str:
    """The key's value; kdeps' default is the first that it knows."""
    names = known.split()
    name = written.lower() or names[0]
    if name not in names:
        raise ResourceError(f"loader: unknown {key} {quote(name)} (use {', '.join(names)})", action.locate(key))
    if name not in built:
        raise not_built(f"a loader with {key}: {name}", action.locate(key))
    return name


def _collect(loaded: Documents, source: str) -> list[Record]:
    documents: list[Record] = []
    size = 0
    for content, metadata in loaded:
        size += len(content)
        filesystem.check_size(size, source)
        if len(documents) == MAX_DOCUMENTS:
            raise CannotRun(
                f"{source} gives more than the limit of {MAX_DOCUMENTS} documents for a loader",
                help="load fewer files, or make the chunks larger",
            )
        documents.append(Record("loader.Document", Content=content, Metadata=metadata))
    return documents


def _read_text(disk: Disk, spec: Loader) -> Documents:
    with prefixed(f"loader text: read {spec.source}"):
        data = disk.read(spec.source)
    yield to_text(data), {}


def _read_directory(disk: Disk, spec: Loader) -> Documents:
    for path, _ in disk.walk_files(spec.source):
        with suppress(ResourceError):
            yield (
                to_text(disk.read(path)),
                {"source": path, "filename": os.path.relpath(disk.locate(path), disk.locate(spec.source))},
            )


def _read_csv(disk: Disk, spec: Loader) -> Documents:
    with prefixed(f"loader csv: open {spec.source}"):
        text = to_text(disk.read(spec.source))
    records = _csv_records(text.replace("\r\n", "\n").removesuffix("\r"))
    _, header = next(records, (0, []))
    columns = spec.columns or header
    for number, (line, values) in enumerate(records, 1):
        if len(values) != len(header):
            raise ResourceError(f"loader csv: read: record on line {line}: wrong number of fields")
        pairs = zip(header, values, strict=True)
        yield "\n".join(f"{name}: {value}" for name, value in pairs if name in columns), {"row": number}


def _csv_records(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each record with the line that it starts on. Empty lines are no records."""
    position, line = 0, 1
    while position < len(text):
        start, values, ending = position, [], ","
        while ending == ",":
            cell = _CSV_FIELD.match(text, position)
            if not cell:
                raise _stray_quote(text, position)
            quoted, bare, ending = cell.groups()
            values.append(bare if quoted is None else quoted.replace('""', '"'))
            position = cell.end()
        if text[start] != "\n":
            yield line, values
        line += text.count("\n", start, position)


def _stray_quote(text: str, field_start: int) -> ResourceError:
    quoted = text[field_start] == '"'
    fault = 'extraneous or missing " in quoted-field' if quoted else 'bare " in non-quoted-field'
    position = text.find('"', field_start + 1) % (len(text) + 1)  # the end, if there is none
    line_start = text.rfind("\n", 0, min(position, len(text) - 1)) + 1
    line, column = text.count("\n", 0, line_start) + 1, position - line_start + 1
    return ResourceError(f"loader csv: read: parse error on line {line}, column {column}: {fault}")


_READERS: dict[str, Callable[[Disk, Loader], Documents]] = {
    "text": _read_text,
    "directory": _read_directory,
    "csv": _read_csv,
}


TYPE = ResourceType(
    layout_of(Loader),
    run,
    component=ShippedComponent("load_document", layout_of(Loader), run_component, required=("source",)),
)
