"""A stop signal becomes an exception, once: a cancelled job sends a second while we write the reports."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Cancelled(BaseException):
    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.number = number


def hold_signals() -> None:
    signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)


def release_signals() -> None:
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)


def cancel_on_signals() -> None:
    """A signal that was held back cancels at once."""
    for number in STOP_SIGNALS:
        signal.signal(number, _cancel)
    release_signals()


def ignore_signals() -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """A signal waits until the block ends."""
    hold_signals()
    try:
        yield
    finally:
        release_signals()


def _cancel(number: int, _frame: FrameType | None) -> None:
    ignore_signals()
    raise Cancelled(number)
