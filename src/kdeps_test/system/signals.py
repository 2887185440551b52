"""A stop signal becomes an exception, once: a cancelled job sends a second while we write the reports.

Signals are held back by our own handler and not by the system's mask, which Windows lacks.
"""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

STOP_SIGNALS: tuple[int, ...] = tuple(
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
)


class Cancelled(BaseException):
    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.number = number


class _Handler:
    """Raises `Cancelled` for a stop signal, or keeps the signal while it is told to hold."""

    def __init__(self) -> None:
        self.is_holding = True
        self.held: int | None = None

    def __call__(self, number: int, _frame: FrameType | None) -> None:
        self.held = number
        if not self.is_holding:
            self.release()

    def release(self) -> None:
        self.is_holding = False
        if self.held is not None:
            ignore_signals()
            number, self.held = self.held, None
            raise Cancelled(number)


_HANDLER = _Handler()  # one, as a process has one handler for a signal


def hold_signals() -> None:
    """Take the stop signals, and hold them back until `cancel_on_signals`."""
    _HANDLER.is_holding, _HANDLER.held = True, None
    for number in STOP_SIGNALS:
        signal.signal(number, _HANDLER)


def cancel_on_signals() -> None:
    """From now on a signal cancels. One that was held back does so at once."""
    _HANDLER.release()


def ignore_signals() -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """A signal waits until the block ends."""
    was_holding, _HANDLER.is_holding = _HANDLER.is_holding, True
    try:
        yield
    finally:
        if not was_holding:
            _HANDLER.release()


@contextmanager
def handlers_restored() -> Iterator[None]:
    """After the block, the stop signals are handled as they were before it."""
    before = {number: signal.getsignal(number) for number in STOP_SIGNALS}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
