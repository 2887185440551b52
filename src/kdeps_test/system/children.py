"""The one way to run a child process to its end.

The child has a process group of its own and an empty stdin. As in Go, it has ended once it has exited
and its output is closed; whatever it left running with other output is left alone. On a timeout, too
much output or any exception, `TimedOut` included, the whole group is killed. Safe from any thread.
"""

from __future__ import annotations

import errno
import math
import os
import selectors
import shutil
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kdeps_test.errors import CannotRun
from kdeps_test.results import Location
from kdeps_test.system import processes

MAX_OUTPUT_BYTES = 64 * 2**20  # stdout and stderr together
_CHUNK_BYTES = 2**16
_LONGEST_WAIT = 3600.0  # a selector refuses a wait of weeks, which a Go duration can ask for


class Ended(NamedTuple):
    """Bytes that are not UTF-8 are kept as surrogate escapes."""

    failure: str  # empty for exit status 0; else Go's words, such as `exit status 3` or `signal: killed`
    stdout: str = ""
    stderr: str = ""
    timed_out: bool = False
    over_limit: bool = False  # stdout passed the caller's `stdout_limit`


def run(
    argv: Sequence[str],
    *,
    timeout: float = math.inf,
    cwd: str | Path | None = None,
    env: Mapping[str, str] | None = None,
    inherited: Mapping[str, str] = os.environ,
    stdout_limit: float = math.inf,
    location: Location | None = None,
) -> Ended:
    """Run a program with `env` added to `inherited`. One that cannot start is a failure like any other.

    Output past `MAX_OUTPUT_BYTES` raises `CannotRun` at `location`, unless `stdout_limit` was passed too.
    """
    deadline = time.monotonic() + timeout
    program = argv[0] if "/" in argv[0] else shutil.which(argv[0], path=inherited.get("PATH", ""))
    if program is None:
        return Ended(f'exec: "{argv[0]}": executable file not found in $PATH' if argv[0] else "exec: no command")
    try:
        child = subprocess.Popen(
            argv,
            executable=program,
            cwd=cwd,
            env={**inherited, **(env or {}), processes.OWNER: processes.current_owner()},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            process_group=0,
        )
    except (OSError, ValueError) as error:
        return Ended(_start_failure(error, program, cwd))

    stdout, stderr = bytearray(), bytearray()
    ended = False
    with child:
        try:
            ended = _read_output(child, stdout, stderr, deadline) and _await_exit(child, deadline)
        finally:
            if not ended:
                with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group of zombies
                    os.killpg(child.pid, signal.SIGKILL)
                child.kill()  # it may have left its group

    flooded, over_limit = len(stdout) + len(stderr) > MAX_OUTPUT_BYTES, len(stdout) > stdout_limit
    if flooded and not over_limit:
        raise CannotRun(
            f"{argv[0]} printed more than the limit of {MAX_OUTPUT_BYTES // 2**20} MiB for a child's output",
            location,
            help="send the bulk of it to a file",
        )
    return Ended(
        _exit_failure(child.returncode if ended else -signal.SIGKILL),
        stdout.decode(errors="surrogateescape"),
        stderr.decode(errors="surrogateescape"),
        timed_out=not ended and not flooded,
        over_limit=over_limit,
    )


def _read_output(child: subprocess.Popen[bytes], stdout: bytearray, stderr: bytearray, deadline: float) -> bool:
    """Whether both pipes were closed in time and within the limit."""
    assert child.stdout
    assert child.stderr
    with selectors.DefaultSelector() as pipes:
        pipes.register(child.stdout, selectors.EVENT_READ, stdout)
        pipes.register(child.stderr, selectors.EVENT_READ, stderr)
        while pipes.get_map():
            remaining = deadline - time.monotonic()
            if remaining <= 0 or len(stdout) + len(stderr) > MAX_OUTPUT_BYTES:
                return False
            for pipe, _ in pipes.select(min(remaining, _LONGEST_WAIT)):
                if chunk := os.read(pipe.fd, _CHUNK_BYTES):
                    pipe.data.extend(chunk)
                else:
                    pipes.unregister(pipe.fd)
    return True


def _await_exit(child: subprocess.Popen[bytes], deadline: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        child.wait(deadline - time.monotonic())
    return child.returncode is not None


def _start_failure(error: OSError | ValueError, program: str, cwd: str | Path | None) -> str:
    """A `ValueError` is a NUL byte in an argument or a variable."""
    reason = os.strerror(getattr(error, "errno", errno.EINVAL)).lower()
    if cwd is not None and not os.path.exists(cwd):
        return f"chdir {cwd}: {reason}"
    return f"fork/exec {program}: {reason}"


def _exit_failure(status: int) -> str:
    if status < 0:
        description = signal.strsignal(-status) or f"signal {-status}"
        return f"signal: {description.partition(':')[0].lower()}"  # macOS appends the number
    return f"exit status {status}" if status else ""
