"""Start the command by forking it from a server that has imported it, which is many times cheaper than a new Python.

The run is still a process of its own, with its own arguments, environment, folder and pipes. A test that is about
starting up, signals or the installed command starts `command.COMMAND` for real instead.
"""

import atexit
import json
import os
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path

_STARTING = threading.Lock()


class ForkedCommand:
    """One run of the command, with the part of `subprocess.Popen` that the tests use."""

    def __init__(self, arguments, folder, environment, merge_output=False):
        self.args = [str(argument) for argument in arguments]
        self.returncode = None
        self.stdout, out = _pipe()
        self.stderr, err = _pipe()
        self._channel, far_end = socket.socketpair()
        with far_end, out, err, open(os.devnull) as nothing, _STARTING:
            streams = [far_end, nothing, out, out if merge_output else err]
            socket.send_fds(_server(), [b"."], [stream.fileno() for stream in streams])
        variables = {name: os.fspath(value) for name, value in environment.items()}
        request = {"arguments": self.args, "folder": os.path.abspath(folder), "environment": variables}
        self._channel.sendall(json.dumps(request).encode() + b"\n")
        self._lines = self._channel.makefile("rb")
        self.pid = int(self._lines.readline())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.wait()
        for stream in (self.stdout, self.stderr, self._lines, self._channel):
            stream.close()

    def wait(self):
        if self.returncode is None:
            self.returncode = int(self._lines.readline())
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def finish(self, timeout):
        """Wait for the end of the run, and give what `subprocess.run` would."""
        with self, ThreadPoolExecutor(2) as readers:
            reading = [readers.submit(stream.read) for stream in (self.stdout, self.stderr)]
            try:
                stdout, stderr = (each.result(timeout) for each in reading)
            except BaseException:
                self.send_signal(signal.SIGKILL)
                raise
        return subprocess.CompletedProcess(self.args, self.returncode, stdout, stderr)


def _pipe():
    reading_end, writing_end = os.pipe()
    return open(reading_end, encoding="utf-8"), open(writing_end, "wb")


@cache
def _server():
    """The socket that takes requests. The server ends when it is closed."""
    ours, theirs = socket.socketpair()
    with theirs:
        argv = [sys.executable, "-I", Path(__file__).with_name("fork_server.py"), str(theirs.fileno())]
        # Its streams are pipes because Python sets up `sys.stdout` for the kind of file that it starts with.
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        server = subprocess.Popen(argv, pass_fds=[theirs.fileno()], env={"LANG": "C.UTF-8"}, **pipes)
    atexit.register(server.communicate)
    atexit.register(ours.close)
    return ours
