"""Stop an evaluation that takes too long, wherever it is."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager


class Overdue(BaseException):
    """Not an `Exception`, so that nothing on the way out mistakes it for a failure of its own."""


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """For the main thread only, as all signals are."""
    previous = signal.signal(signal.SIGALRM, _interrupt)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def _interrupt(*_: object) -> None:
    raise Overdue
