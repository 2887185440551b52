"""One `kdeps run` process: start it, find the port that it took, read what it prints, and stop it."""

from __future__ import annotations

import os
import re
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from kdeps_test.system import daemons, processes
from kdeps_test.workflow.outbound.sent import json_of

HOST = "127.0.0.1"
START_SECONDS = 600  # kdeps installs a workflow's Python packages before it listens
_ATTEMPTS = 10  # suites that start side by side may choose the same free port
_SECONDS_TO_ANNOUNCE = 2.0
_ANNOUNCED_PORT = re.compile(r"(?i)server\b.*?(?:127\.0\.0\.1|localhost):(\d+)")
_VERSION = re.compile(r"(?i)\bkdeps v(\d[\w.+-]*)")
_ERROR_LINE = re.compile(r"(?im)^.*\b(error|fatal|panic)\b")
_LOGGED_ERROR = re.compile(r'\s+error: ("(?:[^"\\]|\\.)*")')
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


class Server:
    def __init__(self, argv: Sequence[str], environ: Mapping[str, str], folder: Path, log: Path) -> None:
        self.port = 0
        self.version = ""  # as its banner gives it
        self._argv = argv
        self._runner = os.getppid()
        self._owner = f"{processes.current_owner()}kdeps/"
        self._environ = {**environ, processes.OWNER: self._owner}
        self._folder = folder
        self._log = log
        self._bytes_read = 0
        self._reading = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def start(self) -> None:
        """Raises `daemons.NotReady`, with kdeps' own words."""
        for attempts_left in reversed(range(_ATTEMPTS)):
            self.stop()
            try:
                self._launch()
                self._await_port()
                return
            except BaseException as error:
                self.stop()
                lost_its_port = isinstance(error, daemons.NotReady) and "address already in use" in str(error)
                if not (lost_its_port and attempts_left):
                    raise

    def stop(self) -> None:
        """Kill it and all that it started. Its home is thrown away, so it has nothing to save."""
        if self._process:
            processes.stop(self._owner, session=self._process.pid)
            self._process.wait()
            self._process = None

    def _end_with_runner(self, process: subprocess.Popen[bytes]) -> None:
        """A runner that is killed can stop nothing, and we would otherwise notice only when the case ends."""
        while process.returncode is None:
            if os.getppid() != self._runner:
                processes.stop(self._owner, session=process.pid)
                return
            time.sleep(0.2)

    def new_lines(self) -> list[str]:
        """The whole lines that it has printed since the last call."""
        with self._reading, self._log.open("rb") as log:
            log.seek(self._bytes_read)
            data = log.read()
            whole = data[: data.rfind(b"\n") + 1]
            self._bytes_read += len(whole)
        return _COLOUR.sub("", whole.decode(errors="replace")).split("\n")[:-1]

    def _launch(self) -> None:
        # Its output goes to a file, which then holds a request's events by the time that the answer arrives.
        self._bytes_read = 0
        try:
            with self._log.open("wb") as output:
                self._process = subprocess.Popen(
                    self._argv,
                    cwd=self._folder,
                    env=self._environ,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,
                )
        except OSError as error:
            raise daemons.NotReady(f"could not start: {error.strerror}") from None
        threading.Thread(target=self._end_with_runner, args=(self._process,), daemon=True).start()

    def _await_port(self) -> None:
        """kdeps takes the first free port from the workflow's own, and another program may have any that we guess."""
        assert self._process
        began = listening_since = time.monotonic()
        said: list[str] = []
        while True:
            status = self._process.poll()
            said += self.new_lines()
            if status is not None:
                said.append(self._log.read_bytes()[self._bytes_read :].decode(errors="replace"))
                raise daemons.NotReady(f"exited with status {status} before it served{_complaint(said)}")
            if time.monotonic() - began > START_SECONDS:
                raise daemons.NotReady(f"did not serve within the limit of {START_SECONDS} s{_complaint(said)}")
            text, ports = "\n".join(said), self._listening_ports()
            if not ports:
                listening_since = time.monotonic()
            announced = _ANNOUNCED_PORT.search(text)
            if announced:
                ports &= {int(announced[1])}
            # Before it announces a port, kdeps opens some only to see whether they are free.
            if ports and (announced or time.monotonic() - listening_since > _SECONDS_TO_ANNOUNCE):
                banner = _VERSION.search(text)
                self.port, self.version = min(ports), banner[1] if banner else ""
                return
            time.sleep(0.03)

    def _listening_ports(self) -> set[int]:
        """Its children's count too, since `kdeps-path` may name a script that starts the real program."""
        assert self._process
        ports = set()
        with suppress(psutil.Error):
            launched = psutil.Process(self._process.pid)
            for process in (launched, *launched.children(recursive=True)):
                for connection in process.net_connections("tcp"):
                    if connection.status == psutil.CONN_LISTEN:
                        ports.add(connection.laddr.port)
        return ports


def logged_error(line: str) -> str:
    """The words in the `error` field of a line of kdeps' log, without their quoting. Empty for any other line."""
    field = _LOGGED_ERROR.match(line)
    if field is None:
        return ""
    words = json_of(field[1])
    return words if isinstance(words, str) else field[1]


def _complaint(lines: Sequence[str]) -> str:
    """The last error that it logged, or else all from the first line that tells of one, which leaves out the banner."""
    for line in reversed(lines):
        if words := logged_error(line):
            return f": {words.strip()}"
    text = "\n".join(lines)
    error = _ERROR_LINE.search(text)
    if error is None:
        return daemons.last_lines(text)
    return ": " + "\n".join(text[error.start() :].strip().splitlines()[:20])
