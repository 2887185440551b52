"""The paths that no policy can open: they expose a process's environment, memory or open files."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from kdeps_test.policy.model import Verdict
from kdeps_test.policy.platforms.folding import fold
from kdeps_test.policy.platforms.posix import clean
from kdeps_test.policy.platforms.special_files import (
    DEVFD,
    EXPOSED,
    PROCFS,
    STREAMS,
    is_descriptor,
    is_process,
    is_within,
    protecting_rule,
)

_DESCRIPTORS = ("/dev/fd/", *STREAMS)
_HOLDERS = {"/": PROCFS, "/proc": PROCFS, "/dev": DEVFD}


def protection(subject: str, paths: Iterable[str], descended: Iterable[str] = ()) -> Verdict | None:
    """The denial for the first protected one of the cleaned paths, or for descending into a folder that holds some."""
    for path in paths:
        if rule := protecting_rule(fold(path)):
            return _denial(subject, path, rule)
    for path in descended:
        if rule := _HOLDERS.get(fold(path)):
            return _denial(subject, f"all under {path}", rule)
    return None


def protection_of_pieces(subject: str, pieces: Sequence[str]) -> Verdict | None:
    """The denial for a word of which only the text around its expansions is known."""
    if pieces and pieces[0].startswith("/"):
        start = fold(clean(pieces[0]))
        if is_within(start, "/proc"):
            return _denial(subject, start, PROCFS)
        if is_within(start, "/dev") and any(name.startswith(start) or start.startswith(name) for name in _DESCRIPTORS):
            return _denial(subject, start, DEVFD)
    for piece in pieces[1:]:
        path = fold(clean(f"/{piece}"))
        if is_descriptor(path) or is_process(path):
            return _denial(subject, path, DEVFD if is_descriptor(path) else PROCFS)
    return None


def _denial(subject: str, reached: str, rule: str) -> Verdict:
    what = subject if subject == reached else f"{subject} reaches {reached}, which"
    return Verdict("deny", rule, f"{what} exposes {EXPOSED[rule]}; no policy can override {rule}", "built-in")
