"""One workflow's clock, which can run ahead of the machine's, and the time limit of its running request."""

from __future__ import annotations

import math
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NoReturn

from kdeps_test.errors import TimedOut
from kdeps_test.golang.durations import SECOND
from kdeps_test.suites import Emit, Starting

_LONGEST_WAIT = 1e6  # seconds; a Go duration can be longer than a timer or a sleep takes


@dataclass
class Timer:
    """The time that one request has taken: skipped waits count, and set-up off the clock does not."""

    starting: Starting
    began: float
    ended: float | None = None

    @property
    def seconds(self) -> float:
        return (self.ended or time.perf_counter()) - self.began

    @property
    def seconds_left(self) -> float:
        return min(self.starting.timeout, _LONGEST_WAIT) - self.seconds


class Clock:
    def __init__(self, emit: Emit) -> None:
        self._emit = emit
        self._seconds_ahead = 0.0
        self._timer: Timer | None = None
        self._handles_alarm = False
        # Whether the workflow last dealt with a stub or recording, for which there is no point in waiting.
        self.faces_stand_in = False

    def now(self) -> int:
        """The time that the workflow sees, in nanoseconds since the epoch."""
        return time.time_ns() + int(self._seconds_ahead * SECOND)

    def monotonic(self) -> float:
        """Seconds since some moment, for measuring spans as the workflow sees them."""
        return time.monotonic() + self._seconds_ahead

    def skip(self, seconds: float) -> None:
        """Move the clock on at once. Raises `TimedOut` if that passes the time limit."""
        timer = self._timer
        if timer:
            seconds = min(seconds, max(timer.seconds_left, 0))
        self._seconds_ahead += seconds
        if timer:
            timer.began -= seconds
            _set_alarm(timer)

    def wait(self, seconds: float) -> None:
        """Let time pass for the workflow. Only a wait that follows a stub's or recording's answer is skipped."""
        if seconds <= 0:
            return
        if self.faces_stand_in:
            self.faces_stand_in = False
            self.skip(seconds)
        else:
            time.sleep(min(seconds, _LONGEST_WAIT))

    @contextmanager
    def time_limit(self, starting: Starting) -> Iterator[Timer]:
        """Tell the runner that a request starts, and raise `TimedOut` in the block when its time is up.

        For the main thread of a worker, as it takes over SIGALRM.
        """
        self._emit(starting)
        self.faces_stand_in = False
        if not self._handles_alarm:
            signal.signal(signal.SIGALRM, _time_is_up)
            self._handles_alarm = True
        timer = self._timer = Timer(starting, time.perf_counter())
        try:
            signal.setitimer(signal.ITIMER_REAL, min(starting.timeout, _LONGEST_WAIT))
            yield timer
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            timer.ended = time.perf_counter()
            self._timer = None
        if timer.seconds_left < 0:  # the alarm fell in code that cannot raise, such as a finaliser
            raise TimedOut

    @contextmanager
    def off_the_clock(self) -> Iterator[None]:
        """Hold the time limit and the runner's deadline, for set-up that could not be foreseen."""
        timer = self._timer
        if not timer:
            yield
            return
        signal.setitimer(signal.ITIMER_REAL, 0)
        self._timer = None
        paused = time.perf_counter()
        self._emit(_with_timeout(timer.starting, math.inf))
        try:
            yield
        finally:
            timer.began += time.perf_counter() - paused
            self._timer = timer
            self._emit(_with_timeout(timer.starting, timer.seconds_left))
            _set_alarm(timer)


def _with_timeout(starting: Starting, timeout: float) -> Starting:
    return Starting(starting.position, timeout, starting.timeout_message)


def _set_alarm(timer: Timer) -> None:
    seconds = timer.seconds_left
    if seconds <= 0:
        raise TimedOut
    signal.setitimer(signal.ITIMER_REAL, seconds)


def _time_is_up(*_: object) -> NoReturn:
    raise TimedOut
