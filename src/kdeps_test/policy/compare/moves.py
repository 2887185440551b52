"""Which new policy file is an old one that was moved or renamed."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from kdeps_test.policy.model import Policy


@dataclass(frozen=True, order=True)
class _Likeness:
    """What two policies have in common, the most telling first."""

    same_name: bool
    same_rules: bool
    same_file_name: bool
    shared_path_parts: int

    @property
    def is_telling(self) -> bool:
        return self.same_name or self.same_rules or self.same_file_name


def find_moves(removed: Mapping[Path, Policy], added: Mapping[Path, Policy]) -> dict[Path, Path]:
    """Where the removed policies went: each to the added one that is most like it, or to the only one that is left."""
    rules = {path: policy.source.value["spec"].plain() for path, policy in {**removed, **added}.items()}
    likeness = {}
    for source, target in product(removed, added):
        likeness[source, target] = _Likeness(
            same_name=removed[source].name == added[target].name,
            same_rules=rules[source] == rules[target],
            same_file_name=source.name == target.name,
            shared_path_parts=len(set(source.parts) & set(target.parts)),
        )
    moves: dict[Path, Path] = {}
    for source, target in sorted(likeness, key=likeness.__getitem__, reverse=True):
        if source in moves or target in moves.values():
            continue
        is_last_pair = len(moves) + 1 == len(removed) == len(added)
        if is_last_pair or likeness[source, target].is_telling:
            moves[source] = target
    return moves
