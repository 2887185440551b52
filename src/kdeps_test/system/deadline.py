"""A time limit on one evaluation.

Each loop whose length an input controls calls `check_deadline`. No signal or thread is involved, so the limit works on
Windows, in any thread, and beside other timers in the process.
"""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_END = ContextVar("end of the evaluation", default=math.inf)


class Overdue(BaseException):
    """The time is up. It is no `Exception`, so that nothing on the way out mistakes it for a failure of its own."""


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """Give the block this much time. If it takes longer it raises `Overdue`, at the latest when it ends."""
    token = _END.set(time.monotonic() + seconds)
    try:
        yield
        check_deadline()
    finally:
        _END.reset(token)


def check_deadline() -> None:
    if time.monotonic() > _END.get():
        raise Overdue
