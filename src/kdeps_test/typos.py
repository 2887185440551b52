"""The one "did you mean". It names a word only if a slip of the fingers explains the difference.

A wrong suggestion is worse than none: who follows `notContains` to `contains` asserts the opposite.
"""

from __future__ import annotations

from collections.abc import Iterable

# A wrong letter costs more than a missing, extra or swapped one, so that two of them make another word: `maximum`
# is no slip of `minimum`, nor `include` of `exclude`.
_SLIP_COST = 2
_WRONG_LETTER_COST = 3
_SHORT_WORD_LETTERS = 5
_SHORTEST_ABBREVIATION = 4
_LONGEST_WORD = 100
_NEGATIONS = ("no", "not", "non", "un", "in", "dis")


def likely_meant(word: str, known: Iterable[str]) -> str | None:
    """The known word of which `word` is probably a misspelling or the only beginning."""
    typed = _folded(word)
    candidates = {_folded(candidate): candidate for candidate in known}
    slips = [candidate for candidate in candidates if _is_slip(typed, candidate)]
    if slips:
        return candidates[min(slips, key=lambda candidate: _distance(typed, candidate))]
    completions = [candidate for candidate in candidates if candidate.startswith(typed)]
    if len(completions) == 1 and len(typed) >= _SHORTEST_ABBREVIATION:
        return candidates[completions[0]]
    return None


def suggest(word: str, known: Iterable[str]) -> str:
    """Advice for a word that is not among the known ones: the likely one, or else all of them."""
    choices = list(known)
    if match := likely_meant(word, choices):
        return f"did you mean `{match}`?"
    return f"use one of: {', '.join(choices)}" if choices else "remove it"


def closest(word: str, known: Iterable[str]) -> str:
    """The known word that is most like `word`, however little that is. Never present it as what was meant."""
    typed = _folded(word)

    def unlikeness(candidate: str) -> float:
        folded = _folded(candidate)
        return _distance(typed, folded) / (len(typed) + len(folded))

    return min(known, key=unlikeness)


def _folded(word: str) -> str:
    """Without the differences between `failFast`, `fail-fast` and `fail_fast`."""
    return word[:_LONGEST_WORD].lower().replace("-", "").replace("_", "")


def _is_slip(typed: str, candidate: str) -> bool:
    shorter, longer = sorted((typed, candidate), key=len)
    if len(longer) - len(shorter) > 2 or any(longer == negation + shorter for negation in _NEGATIONS):
        return False
    if len(longer) <= 2:
        return typed == candidate
    most = _WRONG_LETTER_COST if len(shorter) <= _SHORT_WORD_LETTERS else _WRONG_LETTER_COST + _SLIP_COST
    return _distance(typed, candidate) <= most


def _distance(first: str, second: str) -> int:
    """The Damerau-Levenshtein distance, with our costs."""
    rows = [[_SLIP_COST * column for column in range(len(second) + 1)]]
    for row, letter in enumerate(first, 1):
        costs = [_SLIP_COST * row]
        for column, other in enumerate(second, 1):
            replaced = rows[-1][column - 1] + (0 if letter == other else _WRONG_LETTER_COST)
            cost = min(replaced, rows[-1][column] + _SLIP_COST, costs[-1] + _SLIP_COST)
            if row > 1 and column > 1 and letter == second[column - 2] and first[row - 2] == other:
                cost = min(cost, rows[-2][column - 2] + _SLIP_COST)
            costs.append(cost)
        rows.append(costs)
    return rows[-1][-1]
