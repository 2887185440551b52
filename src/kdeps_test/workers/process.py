"""One suite in a forked process, so that its directory, environment and state touch no other suite.

Forking spares it a new interpreter and its imports. Its events come back through a pipe.
"""

from __future__ import annotations

import os
import pickle
import signal
import struct
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import NamedTuple, NoReturn

from kdeps_test.errors import InputError, crash
from kdeps_test.results import Kind
from kdeps_test.suites import Event, Job
from kdeps_test.system import processes
from kdeps_test.system.signals import STOP_SIGNALS, release_signals

_LENGTH = struct.Struct("I")
_FILE_COMMANDS = ("GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY")


class Ended(NamedTuple):
    """A worker's last word, unless it is killed."""

    error: InputError | None
    crashed: bool
    had_children: bool


def suite_module(kind: Kind) -> ModuleType:
    return import_module(f"kdeps_test.{kind}.suite")


def hide_action_variables() -> None:
    """Workflow resources get neither the job's tokens and inputs, nor the files that steer its later steps."""
    for name in list(os.environ):
        if name.startswith(("ACTIONS_", "INPUT_")) or name in _FILE_COMMANDS:
            del os.environ[name]


class Worker:
    def __init__(self, job: Job, name: str) -> None:
        self._pipe, writing_end = os.pipe()
        self._unread = bytearray()
        with processes.scope(name) as self._tag:
            self._pid = os.fork()
            if self._pid == 0:
                os.close(self._pipe)
                _work(job, writing_end)
        os.close(writing_end)

    def fileno(self) -> int:
        return self._pipe

    def receive(self) -> Iterator[Event | Ended | None]:
        """What has arrived; None when the worker is gone."""
        if not (data := os.read(self._pipe, 1 << 16)):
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


def _work(job: Job, pipe: int) -> NoReturn:
    try:
        with open(pipe, "wb") as stream:

            def emit(message: Event | Ended) -> None:
                data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
                stream.write(_LENGTH.pack(len(data)) + data)
                stream.flush()

            try:
                _detach(job.kind)
                suite_module(job.kind).run(job, emit)
                emit(Ended(None, False, _had_children()))
            except InputError as error:
                plain = InputError(str(error.message), error.location, str(error.help), error.code)
                emit(Ended(plain, False, _had_children()))
            except BaseException as error:
                emit(Ended(crash(error), True, True))
    finally:
        os._exit(0)  # never return into the parent's code


def _detach(kind: Kind) -> None:
    """The runner alone talks to the terminal and answers its signals."""
    os.setsid()
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    release_signals()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (1, 2) if kind == "policy" else (0, 1, 2):  # a cases file may be /dev/stdin
        os.dup2(nowhere, descriptor)
    hide_action_variables()


def _had_children() -> bool:
    """Looking through every process of the machine takes longer than a small suite, so it is done only if needed."""
    import resource

    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss > 0
    return True
