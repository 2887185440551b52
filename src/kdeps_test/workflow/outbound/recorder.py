"""Keep the live exchanges of a run, and save them without their credentials."""

from __future__ import annotations

import base64
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from kdeps_test.documents import reader
from kdeps_test.documents.scalars import cyberboar_scalar
from kdeps_test.errors import InputError
from kdeps_test.results import Location
from kdeps_test.suites import Emit, Temporary
from kdeps_test.workflow.outbound.calls import Outgoing, Reply, TransportError
from kdeps_test.workflow.outbound.credentials import REDACTED, Credentials, is_credential
from kdeps_test.workflow.outbound.exchanges import compact_json, usual_reason
from kdeps_test.workflow.outbound.matching import ABSENT, Sent, json_of
from kdeps_test.workflow.outbound.replay import read_recordings

_HEADING = "# Written by `kdeps-test run --recordings record`, with credentials removed.\n"
_MAX_JSON_DEPTH = 100  # deeper data is kept as text, since the YAML reader limits nesting


class Recorder:
    def __init__(self, path: Path, *, partial: bool) -> None:
        """A partial run keeps what other cases have recorded, so the old file must load: raises `InputError`."""
        self._path = path
        self._kept = {name: node.plain() for name, node in read_recordings(path).items()} if partial else {}
        self._by_case: dict[str, list[Outgoing]] = {}
        self._of_case: list[Outgoing] = []

    def start_case(self, name: str) -> None:
        self._of_case = self._by_case.setdefault(str(name), [])

    def add(self, outgoing: Outgoing) -> Outgoing:
        self._of_case.append(outgoing)
        return outgoing

    def has_work(self) -> bool:
        return any(self._by_case.values()) or self._path.exists()

    def save(self, credentials: Credentials, emit: Emit) -> None:
        """Raises `InputError`. Scrubbing waits until here, because a reply may hold a token that is used later."""
        for exchanges in self._by_case.values():
            for seen in exchanges:
                credentials.learn_request(seen.call)
                if seen.reply:
                    credentials.learn_reply(seen.reply)
        cases = self._kept | {
            name: [_exchange(seen, credentials) for seen in exchanges] for name, exchanges in self._by_case.items()
        }
        data = (
            _HEADING + _dump({"version": 1, "cases": {name: kept for name, kept in cases.items() if kept}})
        ).encode()
        where = Location(str(self._path))
        if len(data) > reader.OUR_FILES.max_bytes:
            message = f"the recordings are over the limit of {reader.OUR_FILES.max_bytes:,} bytes"
            raise InputError(message, where, "stub the largest replies")
        try:
            _replace(self._path, data, emit)
        except OSError as error:
            raise InputError(f"cannot write the recordings: {error.strerror}", where, "check the folder") from None


def _exchange(seen: Outgoing, credentials: Credentials) -> dict[str, Any]:
    sent, outcome = Sent.of(seen.call), seen.reply or seen.error
    assert outcome
    is_chat = sent.model is not ABSENT
    # A model's address is left out: a local one changes with each run, and a replay has none.
    request: dict[str, Any] = {"backend": sent.backend}
    if not is_chat:
        request = {"method": sent.method, "url": credentials.scrub(sent.url)}
        if headers := sent.steady_headers:
            request["headers"] = _headers(headers, credentials)
    if sent.body or sent.method != "GET":
        request |= _body(sent.body, credentials, exact=False)
    if isinstance(outcome, TransportError):
        return {"request": request, "response": {"error": credentials.scrub(outcome.cause)}}
    return {"request": request, "response": _response(outcome, credentials, is_chat)}


def _response(reply: Reply, credentials: Credentials, is_chat: bool) -> dict[str, Any]:
    """A workflow sees all of an API's reply, but only the data in a model's."""
    response: dict[str, Any] = {"status": reply.status}
    if not is_chat:
        if reply.reason != usual_reason(reply.status):
            response["reason"] = reply.reason
        response["headers"] = _headers({n: value for n, value in reply.headers.items() if n != "Date"}, credentials)
    return response | _body(reply.body.decode(errors="surrogateescape"), credentials, exact=not is_chat)


def _headers(headers: Mapping[str, str], credentials: Credentials) -> dict[str, str]:
    printable = {name: value.encode(errors="replace").decode() for name, value in sorted(headers.items())}
    return {name: REDACTED if is_credential(name) else credentials.scrub(value) for name, value in printable.items()}


def _body(text: str, credentials: Credentials, *, exact: bool) -> dict[str, Any]:
    """JSON reads best as YAML, but where every byte counts, only compact JSON can be rebuilt from that."""
    data = json_of(text)
    if isinstance(data, dict | list) and _fits_yaml(data) and (not exact or compact_json(data) == text):
        return {"json": credentials.scrub(data)}
    text = credentials.scrub(text)
    if _fits_yaml(text):
        return {"body": text}
    return {"base64": base64.encodebytes(text.encode(errors="surrogateescape")).decode()}


def _fits_yaml(value: Any, depth: int = 0) -> bool:
    """Whether our reader would give the same value back."""
    if isinstance(value, dict | list):
        parts: Sequence[Any] = [*value, *value.values()] if isinstance(value, dict) else value
        return depth < _MAX_JSON_DEPTH and all(_fits_yaml(part, depth + 1) for part in parts)
    if isinstance(value, str):
        return re.search("[\ud800-\udfff]", value) is None
    return not isinstance(value, int | float) or abs(value) < 2**63


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def represent_text(self, text: str) -> yaml.ScalarNode:
        """Lines stay lines, and text that our reader would take for a number, or YAML would fold, is quoted."""
        style = "|" if "\n" in text else None
        if not isinstance(cyberboar_scalar(text), str) or re.search("[\x85\u2028\u2029]", text):
            style = '"'
        return self.represent_scalar("tag:yaml.org,2002:str", str(text), style)


_Dumper.add_multi_representer(str, _Dumper.represent_text)
_Dumper.add_representer(str, _Dumper.represent_text)


def _dump(data: Any) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=float("inf"))


def _replace(path: Path, data: bytes, emit: Emit) -> None:
    """The old file stays whole until the new one is. Root, in a container, leaves it to the folder's owner."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    emit(Temporary(draft))
    with draft.open("xb") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())
    if os.geteuid() == 0:
        folder = path.parent.stat()
        os.chown(draft, folder.st_uid, folder.st_gid)
    draft.replace(path)
