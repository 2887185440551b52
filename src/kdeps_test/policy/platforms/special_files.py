"""The paths under `/proc` and `/dev` that no policy can open. Git Bash imitates them too."""

from __future__ import annotations

PROCFS = "builtin.procfs"
DEVFD = "builtin.devfd"
EXPOSED = {PROCFS: "the state of processes", DEVFD: "the open files of a process"}
STREAMS = ("/dev/stdin", "/dev/stdout", "/dev/stderr")


def protecting_rule(path: str) -> str | None:
    """The id of the rule that denies a cleaned and folded path, if any does."""
    if path.startswith("/proc/"):
        return PROCFS if path.count("/") > 2 or is_process(path) else None
    return DEVFD if is_descriptor(path) else None


def is_process(path: str) -> bool:
    name = path.split("/")[2] if path.startswith("/proc/") else ""
    return name in ("self", "thread-self") or (name.isascii() and name.isdigit())


def is_descriptor(path: str) -> bool:
    return path in STREAMS or is_within(path, "/dev/fd")


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(f"{folder}/")
