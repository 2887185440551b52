"""A program that runs kdeps-test after taking away what Python lacks on Windows."""

import os
import select
import signal
import subprocess  # noqa: F401  It has a Windows side of its own, so here it may keep what it needs.
import sys

MISSING = {
    os: (
        "fork forkpty setsid getsid setpgid getpgid killpg getuid geteuid getgid getegid chown lchown fchown fchmod "
        "mkfifo uname getloadavg sched_getaffinity register_at_fork O_NONBLOCK O_NOFOLLOW"
    ),
    signal: (
        "SIGHUP SIGALRM SIGKILL SIGCHLD SIGPIPE SIGQUIT SIGUSR1 SIGUSR2 SIGVTALRM SIGPROF "
        "alarm setitimer getitimer pthread_sigmask pthread_kill sigwait pause"
    ),
    select: "poll epoll select",  # Windows' select takes only sockets
}

for module, names in MISSING.items():
    for name in names.split():
        vars(module).pop(name, None)
os.supports_dir_fd.clear()  # shutil asks this before it uses flags that Windows lacks
for name in ("pwd", "grp", "fcntl", "resource", "termios", "tty", "pty"):
    sys.modules[name] = None


def refuse_link(*_):
    """Only an administrator, or a user in developer mode, may make a link."""
    error = OSError("A required privilege is not held by the client")
    error.winerror = 1314
    raise error


def decode_name(name):
    """Names are Unicode, so bytes that are no UTF-8 are an error."""
    name = os.fspath(name)
    return name.decode(errors="surrogatepass") if isinstance(name, bytes) else name


os.symlink = refuse_link
os.fsdecode = decode_name

from kdeps_test.cli import main  # noqa: E402

sys.exit(main())
