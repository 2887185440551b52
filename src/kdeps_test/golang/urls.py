"""Go's escaping of a URL's query."""

from __future__ import annotations

from urllib.parse import quote_plus

from kdeps_test.golang.values import to_bytes


def query_escape(text: str) -> str:
    """`url.QueryEscape`: a space is `+`, and only letters, digits and `-_.~` stay."""
    return quote_plus(to_bytes(text))
