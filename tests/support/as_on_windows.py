"""A program that runs kdeps-test after taking away what Python lacks on Windows."""

import os
import select
import signal
import subprocess  # noqa: F401  It has a Windows side of its own, so here it may keep what it needs.
import sys

MISSING = {
    os: (
        "fork forkpty setsid getsid setpgid getpgid killpg getuid geteuid getgid getegid chown lchown fchown "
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
for name in ("pwd", "grp", "fcntl", "resource", "termios", "tty", "pty"):
    sys.modules[name] = None

from kdeps_test.cli import main  # noqa: E402

sys.exit(main())
