"""A request's body as the engine gets it. No JSON or form is ever refused: at worst it is empty, or nil."""

from __future__ import annotations

from typing import Any

from kdeps_test.golang.json import JsonError, decode
from kdeps_test.golang.values import to_text
from kdeps_test.workflow.http.encodings import parse_media_type, parse_pairs
from kdeps_test.workflow.http.exchange import Exchange

_FORM = "application/x-www-form-urlencoded"


def is_multipart(exchange: Exchange) -> bool:
    return exchange.header("Content-Type").startswith("multipart/form-data")


def parse_body(exchange: Exchange) -> dict[str, Any] | None:
    if exchange.header("Content-Type").startswith(_FORM):
        return _form(exchange)
    try:
        value = decode(exchange.body, first_only=True) if exchange.body else {}
    except JsonError:
        return {}
    return value if value is None or isinstance(value, dict) else {}


def _form(exchange: Exchange) -> dict[str, Any] | None:
    """Read the fields of a URL-encoded form. Go reads a form together with the query, so a fault in either voids it."""
    if parse_pairs(exchange.query)[1]:
        return None
    if exchange.method not in ("POST", "PUT", "PATCH"):
        return {}
    if not (media_type := parse_media_type(exchange.header("Content-Type"))):
        return None
    if media_type[0] != _FORM:
        return {}
    fields, fault = parse_pairs(to_text(exchange.body))
    return None if fault or exchange.body_was_cut else fields
