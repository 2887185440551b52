"""A program that imports kdeps-test once, and then forks a process for each run of it that a test asks for.

Its argument is the descriptor of a socket. A request on that socket is four descriptors: a socket for this run, and
the run's standard input, output and error. On the run's socket it reads the arguments, environment and folder, and
writes the process id and then the exit code, a line each.
"""

import gc
import json
import os
import pkgutil
import random
import runpy
import signal
import socket
import sys
import tempfile
import time
from contextlib import suppress
from importlib import import_module

import kdeps_test

# Few tests need the database drivers, and they are slow to import.
_LEFT_OUT = ("__main__", "postgres", "mysql")


def import_everything():
    for module in pkgutil.walk_packages(kdeps_test.__path__, "kdeps_test.", onerror=lambda _: None):
        if not module.name.endswith(_LEFT_OUT):
            with suppress(Exception):  # the run that needs a broken module will say what is wrong with it
                import_module(module.name)
    gc.freeze()


def serve(requests):
    """Returns only in a new process, which is ready to run the command."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # leaves no zombies
    while True:
        _, descriptors, _, _ = socket.recv_fds(requests, 1, 4)
        if not descriptors:
            os._exit(0)
        if os.fork() == 0:
            requests.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            return start_and_watch(descriptors[0], descriptors[1:])
        for descriptor in descriptors:
            os.close(descriptor)


def start_and_watch(channel, streams):
    """Fork once more, since only a parent can learn how a process ended."""
    with socket.socket(fileno=channel) as test, test.makefile("rb") as lines:
        request = json.loads(lines.readline())
        pid = os.fork()
        if pid == 0:
            return take_over(request, streams)
        try:
            for stream in streams:
                os.close(stream)
            test.sendall(b"%d\n" % pid)
            test.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        finally:
            os._exit(0)


def take_over(request, streams):
    """Set all that a new interpreter would have taken from its parent."""
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(request["folder"])
    os.environ.clear()
    os.environ.update(request["environment"])
    sys.argv[1:] = request["arguments"]
    time.tzset()
    random.seed()
    tempfile.tempdir = None


if __name__ == "__main__":
    import_everything()
    serve(socket.socket(fileno=int(sys.argv[1])))
    runpy.run_module("kdeps_test", run_name="__main__")
