"""Pairs the items of an old list with those of a new one."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def pair_up(old: Sequence[Item], new: Sequence[Item], *keys: Callable[[Item], Hashable]) -> dict[int, int]:
    """The position of each old item's successor. The first key pairs what it can, and the next takes the rest."""
    pairs: dict[int, int] = {}
    for key in keys:
        taken = set(pairs.values())
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for position, item in enumerate(new):
            if position not in taken:
                waiting[key(item)].append(position)
        for position, item in enumerate(old):
            if position not in pairs and waiting[key(item)]:
                pairs[position] = waiting[key(item)].popleft()
    return pairs
