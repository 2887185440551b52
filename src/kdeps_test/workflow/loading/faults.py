"""kdeps reports a load error as a chain, each layer putting its words before the cause."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from kdeps_test.errors import InputError


@contextmanager
def prefixed(prefix: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(prefix + error.message, error.location, error.help, error.code) from None
