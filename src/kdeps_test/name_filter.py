"""The option `filter`: texts, one a line, of which a case's name must hold at least one."""

from __future__ import annotations


def filter_texts(name_filter: str) -> list[str]:
    return [text for text in name_filter.splitlines() if text]


def is_selected(name: str, name_filter: str) -> bool:
    """A filter with no text selects every case."""
    texts = filter_texts(name_filter)
    return not texts or any(text in name for text in texts)
