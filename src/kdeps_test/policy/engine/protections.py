"""The paths that no policy can open: they expose a process's environment, memory or open files."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from kdeps_test.policy.engine.paths import clean
from kdeps_test.policy.folding import fold
from kdeps_test.policy.model import Verdict

_PROCFS = "builtin.procfs"
_DEVFD = "builtin.devfd"
_STREAMS = ("/dev/stdin", "/dev/stdout", "/dev/stderr")
_DESCRIPTORS = ("/dev/fd/", *_STREAMS)
_HOLDERS = {"/": _PROCFS, "/proc": _PROCFS, "/dev": _DEVFD}
_EXPOSED = {_PROCFS: "the state of processes", _DEVFD: "the open files of a process"}


def protection(subject: str, paths: Iterable[str], descended: Iterable[str] = ()) -> Verdict | None:
    """The denial for the first protected one of the cleaned paths, or for descending into a folder that holds some."""
    for path in paths:
        if rule := _protecting_rule(fold(path)):
            return _denial(subject, path, rule)
    for path in descended:
        if rule := _HOLDERS.get(fold(path)):
            return _denial(subject, f"all under {path}", rule)
    return None


def protection_of_pieces(subject: str, pieces: Sequence[str]) -> Verdict | None:
    """The same for a word of which only the text around its expansions is known."""
    if pieces and pieces[0].startswith("/"):
        start = fold(clean(pieces[0]))
        if _is_within(start, "/proc"):
            return _denial(subject, start, _PROCFS)
        if _is_within(start, "/dev") and any(name.startswith(start) or start.startswith(name) for name in _DESCRIPTORS):
            return _denial(subject, start, _DEVFD)
    for piece in pieces[1:]:
        path = fold(clean(f"/{piece}"))
        if _is_descriptor(path) or _is_process(path):
            return _denial(subject, path, _DEVFD if _is_descriptor(path) else _PROCFS)
    return None


def _protecting_rule(path: str) -> str | None:
    if path.startswith("/proc/"):
        return _PROCFS if path.count("/") > 2 or _is_process(path) else None
    return _DEVFD if _is_descriptor(path) else None


def _is_process(path: str) -> bool:
    name = path.split("/")[2] if path.startswith("/proc/") else ""
    return name in ("self", "thread-self") or (name.isascii() and name.isdigit())


def _is_descriptor(path: str) -> bool:
    return path in _STREAMS or _is_within(path, "/dev/fd")


def _is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(f"{folder}/")


def _denial(subject: str, reached: str, rule: str) -> Verdict:
    what = subject if subject == reached else f"{subject} reaches {reached}, which"
    return Verdict("deny", rule, f"{what} exposes {_EXPOSED[rule]}; no policy can lift {rule}")
