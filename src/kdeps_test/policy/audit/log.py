"""Reading CyberBoar's audit log as a stream of events. A bad line is counted and passed over."""

from __future__ import annotations

import codecs
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

from kdeps_test.errors import InputError
from kdeps_test.policy.model import DECISIONS
from kdeps_test.results import Location

MAX_LINE_BYTES = 65_536
MAX_BATCH_BYTES = 4 * 1024 * 1024
MAX_DEPTH = 32

Event = dict[str, Any]  # as it was logged, with each known field of the right type or null

_GZIP_START = b"\x1f\x8b"
_TIME = re.compile(r"\d{4}-\d\d-\d\d[Tt]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:\d\d)")
_EVENT_TEXTS = (
    "time id agent version decision rule reason session toolUseId agentId agentType permissionMode cwd project tool "
    "policyName policySha256"
)
_Types = dict[str, tuple[type, ...]]
_FIELD_TYPES: dict[str, _Types] = {
    "event": {
        **dict.fromkeys(_EVENT_TEXTS.split(), (str,)),
        "durationMs": (int, float),
        "actions": (list,),
        "actionsOmitted": (int,),
    },
    "action": dict.fromkeys(("tool", "command", "path", "mcpServer", "mcpTool", "shell"), (str,)),
}


@dataclass
class LogCounts:
    """What was in the log, apart from what its events say."""

    events: int = 0
    bad_lines: int = 0
    first_bad_line: int = 0
    repeats: int = 0  # events whose id came before, since a batch may arrive twice
    lost: int = 0  # logs and lines that the batches say never reached them
    is_cut_short: bool = False  # the compressed data ends early or is damaged


class _RepeatsKey(dict[str, Any]):
    """An object that has a key twice, perhaps in another letter case."""


class AuditLog:
    """A plain or gzipped file of events, or of batches of events. `counts` is complete once `events` has ended."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.counts = LogCounts()
        self._seen_ids: set[int] = set()

    def events(self) -> Iterator[Event]:
        try:
            with open(self.file, "rb") as stream:
                is_gzip = stream.peek(2).startswith(_GZIP_START)
                yield from self._events_in(gzip.GzipFile(fileobj=stream) if is_gzip else stream)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            self.counts.is_cut_short = True
        except OSError as error:
            message = f"the audit log cannot be read: {(error.strerror or str(error)).lower()}"
            raise InputError(message, Location(self.file), "name the file that the hook's --audit flag wrote") from None

    def _events_in(self, stream: io.BufferedIOBase) -> Iterator[Event]:
        for number, text in self._texts(stream):
            for value in self._values(text):
                if not _is_event(value):
                    self.counts.bad_lines += 1
                    self.counts.first_bad_line = self.counts.first_bad_line or number
                elif self._is_repeat(value):
                    self.counts.repeats += 1
                else:
                    self.counts.events += 1
                    yield value

    def _texts(self, stream: io.BufferedIOBase) -> Iterator[tuple[int, bytes]]:
        """Each line that is not blank, with its number. A file that is one indented batch counts as one line."""
        first = _read_line(stream).removeprefix(codecs.BOM_UTF8)
        if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise InputError("the audit log is UTF-16", Location(self.file), "save it as UTF-8")
        if first.strip() == b"{":
            first += stream.read(MAX_BATCH_BYTES) + _read_line(stream)
        start = [first] if _parse(first) is not None else first.removesuffix(b"\n").split(b"\n")
        for number, line in enumerate(_lines(start, stream), 1):
            if line.strip():
                yield number, line.rstrip(b"\r\n")

    def _values(self, text: bytes) -> list[Any]:
        """The events of a batch, or else what the one line holds. None stands for a line that cannot be read."""
        value = _parse(text)
        if not _is_batch(value):
            return [value if len(text) <= MAX_LINE_BYTES else None]
        stats = value.get("stats")
        for name in ("logsLost", "linesSkipped"):
            if isinstance(stats, dict) and type(stats.get(name)) is int:
                self.counts.lost += max(stats[name], 0)
        return [_parse(event.encode(errors="replace")) if type(event) is str else event for event in value["events"]]

    def _is_repeat(self, event: Event) -> bool:
        if not event.get("id"):
            return False
        digest = hash(event["id"])  # takes half the memory of the id itself
        is_repeat = digest in self._seen_ids
        self._seen_ids.add(digest)
        return is_repeat


def event_time(event: Event) -> float:
    """Seconds since the epoch. Raises `ValueError` for a date that does not exist."""
    return datetime.fromisoformat(event["time"].upper()).timestamp()


def _lines(start: list[bytes], stream: io.BufferedIOBase) -> Iterator[bytes]:
    yield from start
    while line := _read_line(stream):
        yield line


def _read_line(stream: io.BufferedIOBase) -> bytes:
    """The next line. Of one that is longer than any batch, only enough is kept to show that."""
    line = rest = stream.readline(MAX_BATCH_BYTES + 2)
    while rest and not rest.endswith(b"\n"):
        rest = stream.readline(MAX_BATCH_BYTES)
    return line


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    return _RepeatsKey(fields) if len(fields) < len(pairs) or _repeats_in_other_case(tuple(fields)) else fields


@lru_cache(64)
def _repeats_in_other_case(keys: tuple[str, ...]) -> bool:
    return len({key.casefold() for key in keys}) < len(keys)


def _refuse_constant(name: str) -> None:
    raise ValueError(f"JSON has no {name}")


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_constant=_refuse_constant)


def _parse(text: bytes) -> Any:
    if len(text.rstrip()) <= MAX_BATCH_BYTES:
        with suppress(ValueError, RecursionError):
            return _DECODER.decode(text.decode())
    return None


def _is_batch(value: Any) -> bool:
    return type(value) is dict and "decision" not in value and "endpoint" in value and type(value.get("events")) is list


def _is_event(value: Any) -> bool:
    """Only `time` and `decision` must be there. Unknown fields are valid."""
    if not _has_fields_of("event", value) or not _is_sound(value, depth=1):
        return False
    if value.get("decision") not in DECISIONS or not _TIME.fullmatch(value.get("time") or ""):
        return False
    try:
        event_time(value)
    except ValueError:
        return False
    return all(_has_fields_of("action", action) and action.get("tool") for action in value.get("actions") or ())


def _has_fields_of(kind: str, value: Any) -> bool:
    return type(value) is dict and _is_shape_of(kind, tuple(value), tuple(map(type, value.values())))


@lru_cache(128)  # a log has only a few shapes of event
def _is_shape_of(kind: str, keys: tuple[str, ...], types: tuple[type, ...]) -> bool:
    """Whether each known key is spelt in the right letter case, and has a value of the right type."""
    wanted = _FIELD_TYPES[kind]
    by_folded_key = {key.casefold(): key for key in wanted}
    for key, found in zip(keys, types, strict=True):
        known = by_folded_key.get(key.casefold())
        if known and (known != key or found not in (*wanted[known], type(None))):
            return False
    return True


def _is_sound(container: dict[str, Any] | list[Any], depth: int) -> bool:
    """Whether it is within the limit of depth, and no object in it repeats a key."""
    if depth > MAX_DEPTH or isinstance(container, _RepeatsKey):
        return False
    items = container.values() if isinstance(container, dict) else container
    for item in items:
        if type(item) is not str and isinstance(item, (dict, list)) and not _is_sound(item, depth + 1):
            return False
    return True
