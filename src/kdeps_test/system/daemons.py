"""Servers that run beside the cases: start one, wait until it is ready, and take turns with other suites."""

from __future__ import annotations

import fcntl
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from kdeps_test.system import processes

START_SECONDS = 60
_LAST_LINES = 10
_LOG_TAIL_BYTES = 2**16


class NotReady(Exception):
    """Its text goes on from the server's name: `exited with status 1 before it was ready`."""


def listening(host: str, port: int) -> bool:
    try:
        socket.create_connection((host, port), timeout=1).close()
    except (OSError, ValueError, OverflowError):
        return False
    return True


@contextmanager
def exclusive(lock: Path) -> Iterator[None]:
    """Wait for the other suites. The system frees the lock if its holder is killed."""
    with lock.open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def start(
    argv: Sequence[str], owner: str, log: Path, is_ready: Callable[[], bool], environ: Mapping[str, str], cwd: Path
) -> None:
    """Leave a server running under the owner's tag, in a session of its own. Raises `NotReady`."""
    try:
        with log.open("wb") as output:
            server = subprocess.Popen(
                argv,
                cwd=cwd,
                env={**environ, processes.OWNER: owner},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
    except OSError as error:
        raise NotReady(f"could not start: {error.strerror}") from None
    try:
        _await(server, log, is_ready)
    except BaseException:
        processes.stop(f"{owner}{server.pid}/", session=server.pid)
        raise


def _await(server: subprocess.Popen[bytes], log: Path, is_ready: Callable[[], bool]) -> None:
    deadline = time.monotonic() + START_SECONDS
    while not is_ready():
        if server.poll():  # status 0 may be a launcher that has left the real server running
            raise NotReady(f"exited with status {server.returncode} before it was ready{_last_words(log)}")
        if time.monotonic() > deadline:
            raise NotReady(f"was not ready within the limit of {START_SECONDS} s{_last_words(log)}")
        time.sleep(0.02)


def _last_words(log: Path) -> str:
    with log.open("rb") as file:
        if file.seek(max(log.stat().st_size - _LOG_TAIL_BYTES, 0)):
            file.readline()
        return last_lines(file.read().decode(errors="replace"))


def last_lines(output: str) -> str:
    """The end of a program's output, to follow a message. Whole lines, so that no secret is cut."""
    lines = output.strip().splitlines()[-_LAST_LINES:]
    return ":\n" + "\n".join(lines) if lines else ""
