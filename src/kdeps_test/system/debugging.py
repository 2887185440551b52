"""`--debug`: the tracebacks that `errors.crash` logs."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO


@contextmanager
def tracebacks_to(stream: TextIO) -> Iterator[None]:
    import logging  # noqa: PLC0415 - slow to import, and needed only under --debug

    logger, handler = logging.getLogger("kdeps_test"), logging.StreamHandler(stream)
    logger.setLevel(logging.DEBUG)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(logging.NOTSET)


@contextmanager
def tracebacks_shown(debug: bool, show: Callable[[str], None]) -> Iterator[None]:
    """Under `debug`, show the block's tracebacks when it ends. By then the secrets to mask in them are known."""
    if not debug:
        yield
        return
    kept = io.StringIO()
    try:
        with tracebacks_to(kept):
            yield
    finally:
        if kept.getvalue():
            show(kept.getvalue().rstrip())
