"""Keeping a process small when it handles large texts."""

from __future__ import annotations

import ctypes

_M_MMAP_THRESHOLD = -3
_LARGE_BLOCK_BYTES = 2**20


def return_large_blocks() -> None:
    """From now on, have each large block of memory go back to the system as soon as it is freed.

    glibc keeps such blocks for reuse once it has seen a few, and Python's small objects cannot use them.
    Other C libraries return them anyway, and may lack this function.
    """
    set_option = getattr(ctypes.CDLL(None), "mallopt", None)
    if set_option:
        set_option(_M_MMAP_THRESHOLD, _LARGE_BLOCK_BYTES)
