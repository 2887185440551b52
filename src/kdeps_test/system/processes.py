"""Finding and stopping the processes that a run, a suite or a case started.

A process group does not hold a child that calls `setsid`, but the environment goes with it. So each
scope extends a tag in the environment (`run/suite/case`), and stopping a scope stops all that carry it.
"""

from __future__ import annotations

import os
import signal
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

OWNER = "KDEPS_TEST_OWNER"


def current_owner() -> str:
    return os.environ.get(OWNER, "")


def run_owner() -> str:
    """The tag for a process that must outlive its suite and end with the run, such as a shared model server."""
    return current_owner().partition("/")[0] + "/"


def scope(name: str) -> AbstractContextManager[str]:
    """Tag every process that is started inside the block, and yield the tag."""
    return _tagged(f"{current_owner()}{name}/")


def whole_run() -> AbstractContextManager[str]:
    """The outermost scope, which a run inside another run's resource starts afresh."""
    return _tagged(f"{os.urandom(8).hex()}/")


@contextmanager
def _tagged(tag: str) -> Iterator[str]:
    outer = current_owner()
    os.environ[OWNER] = tag
    try:
        yield tag
    finally:
        if outer:
            os.environ[OWNER] = outer
        else:
            os.environ.pop(OWNER, None)


def stop(tag: str, session: int | None = None, grace: float = 0.0) -> None:
    """Kill what carries the tag or, having cleared its environment, is still in the session."""
    if grace and _signal_owned(tag, session, signal.SIGTERM):
        deadline = time.monotonic() + grace
        while time.monotonic() < deadline and _signal_owned(tag, session, 0):
            time.sleep(0.02)
    for _ in range(100):  # again, because a process may fork while we look
        if not _signal_owned(tag, session, signal.SIGKILL):
            return
        time.sleep(0.005)


def _signal_owned(tag: str, session: int | None, number: int) -> bool:
    import psutil  # noqa: PLC0415 - slow to import, and most suites start no process

    found = False
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            owned = os.getsid(pid) == session or process.environ().get(OWNER, "").startswith(tag)
            if owned and pid != os.getpid() and process.status() != psutil.STATUS_ZOMBIE:
                os.kill(pid, number)
                found = True
    return found
