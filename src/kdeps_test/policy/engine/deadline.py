"""Stop an evaluation that takes too long, wherever it is."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache


class Overdue(BaseException):
    """Not an `Exception`, so that nothing on the way out mistakes it for a failure of its own."""


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """For the main thread only, as all signals are."""
    _take_alarm()
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


@cache
def _take_alarm() -> None:
    """Once, since changing a handler costs as much as a quick decision."""
    signal.signal(signal.SIGALRM, _interrupt)


def _interrupt(*_: object) -> None:
    raise Overdue
