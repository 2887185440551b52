"""What the HTTP layer hands to the engine, and why a request may have no output."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from kdeps_test.workflow.actions.context import Upload


class Request(NamedTuple):
    """The engine may change `body` in place, as kdeps does."""

    method: str
    path: str
    headers: dict[str, str]  # the first value of each, under its canonical name
    query: dict[str, str]  # the first value of each
    body: dict[str, Any] | None
    raw_body: bytes = b""
    uploads: tuple[Upload, ...] = ()
    ip: str = ""
    session_id: str = ""


class Failure(NamedTuple):
    """Why a request has no output. The message of an internal failure is the cause, which only DEBUG shows."""

    kind: Literal["preflight", "validation", "internal"]
    status: int
    message: str
    resource_id: str = ""  # of a validation failure alone
    errors: tuple[dict[str, Any], ...] = ()  # the entries of `details.errors`
