"""What the HTTP layer hands to the engine, and what it gets back."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from kdeps_test.workflow.engine.trace import Trace


class Upload(NamedTuple):
    field: str
    name: str  # without its folders
    content_type: str
    path: str  # a file that holds the content until the request ends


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


class Outcome(NamedTuple):
    """Unless there is a failure, `output` is the target's, less the wrapper of an `apiResponse` that kdeps drops."""

    output: Any
    failure: Failure | None
    trace: Trace
