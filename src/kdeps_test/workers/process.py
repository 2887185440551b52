"""One suite in a forked process, so that its directory, environment and state touch no other suite.

Forking spares it a new interpreter and its imports. Its events come back through a pipe.
"""

from __future__ import annotations

import faulthandler
import gc
import os
import pickle
import signal
import struct
import sys
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from kdeps_test.errors import InputError
from kdeps_test.suites import Event, Job, Planned, Starting, SuiteKind
from kdeps_test.system import git, processes
from kdeps_test.system.debugging import tracebacks_to
from kdeps_test.system.signals import STOP_SIGNALS
from kdeps_test.workers.task import Ended, run_job

_LENGTH = struct.Struct("I")
_FILE_COMMANDS = (
    "GITHUB_ARTIFACTS",
    "GITHUB_ARTIFACTS_LIST",
    "GITHUB_ENV",
    "GITHUB_OUTPUT",
    "GITHUB_PATH",
    "GITHUB_STATE",
    "GITHUB_STEP_SUMMARY",
)


def can_fork() -> bool:
    """False on Windows."""
    return hasattr(os, "fork")


def require_fork() -> None:
    """Raise `InputError` on Windows, where no workflow can be loaded or run."""
    if not can_fork():
        message = "a workflow needs Linux or macOS: on Windows, use the container or WSL"
        raise InputError(message, help="`kdeps-test run --only policy` runs the policy suites alone")


def prepare_environment(manifest: Path) -> None:
    """Make this process fit for a workflow's resources.

    They get neither the job's tokens and inputs nor the files that steer its later steps, and they can use git.
    """
    for name, value in list(os.environ.items()):
        # GitHub keeps adding such files, but has them all in one folder.
        is_command_file = name in _FILE_COMMANDS or os.path.dirname(value).endswith("file_commands")
        if is_command_file or name.startswith(("ACTIONS_", "INPUT_")):
            del os.environ[name]
    git.trust_checkout(manifest, os.environ)


class Worker:
    def __init__(self, kind: SuiteKind, job: Job, debug_log: Path | None) -> None:
        """Start the process. `debug_log` takes its standard error and its tracebacks."""
        self._pipe, writing_end = os.pipe()
        self._unread = bytearray()
        with processes.scope(job.scratch.name) as self._tag:
            self._pid = os.fork()
            if self._pid == 0:
                os.close(self._pipe)
                _work(kind, job, writing_end, debug_log)
        os.close(writing_end)

    def fileno(self) -> int:
        return self._pipe

    def receive(self) -> Iterator[Event | Ended | None]:
        """What has arrived; None when the worker is gone."""
        data = os.read(self._pipe, 1 << 16)
        if not data:
            yield None
        self._unread += data
        while len(self._unread) >= _LENGTH.size:
            end = _LENGTH.size + _LENGTH.unpack_from(self._unread)[0]
            if len(self._unread) < end:
                break
            message = pickle.loads(self._unread[_LENGTH.size : end])
            del self._unread[:end]
            yield message

    def stop(self, sweep: bool) -> int:
        """End the worker and, with `sweep`, all that it started. Gives its exit code, or minus the signal."""
        with suppress(ProcessLookupError):
            os.kill(self._pid, signal.SIGKILL)
        if sweep:
            processes.stop(self._tag, session=self._pid)
        os.close(self._pipe)
        return os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])


def _work(kind: SuiteKind, job: Job, pipe: int, debug_log: Path | None) -> NoReturn:
    # What a suite imports and loads lives as long as the worker, so the collector need never walk through it.
    gc.disable()
    try:
        with open(pipe, "wb") as stream:

            def emit(message: Event | Ended) -> None:
                if not gc.isenabled() and isinstance(message, Planned | Starting):  # the loading is over
                    gc.freeze()
                    gc.enable()
                data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
                stream.write(_LENGTH.pack(len(data)) + data)
                stream.flush()

            _detach(kind, debug_log)
            if kind.runs_checkout_code:
                prepare_environment(job.file)
            with tracebacks_to(sys.stderr) if debug_log else nullcontext():
                ended = run_job(kind, job, emit)
            emit(replace(ended, had_children=ended.crashed or _had_children()))
    finally:
        os._exit(0)  # never return into the parent's code


def _detach(kind: SuiteKind, debug_log: Path | None) -> None:
    """Leave the terminal and its signals to the runner."""
    os.setsid()
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    nowhere = os.open(os.devnull, os.O_RDWR)
    if kind.runs_checkout_code:  # otherwise input stays, since a cases file may be /dev/stdin
        os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    os.dup2(os.open(debug_log, os.O_WRONLY | os.O_CREAT, 0o600) if debug_log else nowhere, 2)
    if debug_log:
        faulthandler.enable(2)


def _had_children() -> bool:
    """Looking through every process of the machine takes longer than a small suite, so it is done only if needed."""
    import resource  # noqa: PLC0415 - Windows has none

    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss > 0
    return True
