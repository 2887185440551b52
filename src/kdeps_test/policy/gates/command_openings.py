"""Openings among command rules.

Loose matching passes over options, so no search is exact here. Witnesses are variations on the rule's own words,
and a proof is one rule whose words take in the other's, one by one.
"""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice, zip_longest
from typing import Any

from kdeps_test.policy.folding import fold
from kdeps_test.policy.gates.languages import FILLER, Inconclusive, Language, language, samples, search
from kdeps_test.policy.gates.named_openings import sample_paths
from kdeps_test.policy.gates.openings import CWD, RuleEdit, Witness, folds, witness
from kdeps_test.policy.globs.words import WordPattern, word_tokens
from kdeps_test.policy.model import Policy, Rule
from kdeps_test.policy.shell.patterns import read_pattern

Stage = Sequence[str]  # a glob for each word

_ANY_PROGRAM: Stage = ("*",)
_MOST_FOLDERS = 8


@cache
def _stages(text: str) -> Sequence[Stage]:
    return read_pattern(text)


def _texts(word: str, loose: bool = False) -> Language:
    return language(word, word_tokens, loose)


def _sample(stage: Stage) -> list[str]:
    return [next(iter(samples(_texts(word))), FILLER) for word in stage]


def permitted_lines(policy: Policy) -> list[str]:
    """A command for each rule that lets one run in a restricted category."""
    return [shlex.join(_sample(_stages(rule.text)[0])) for rule in policy.commands.allow + policy.commands.ask]


def in_permitted_folders(lines: Iterator[str], policy: Policy) -> Iterator[Witness]:
    """Nearly every argument counts as a path, so where files are restricted a command passes only in such a folder."""
    allowed = (path for rule in policy.files.allow + policy.files.ask for path in sample_paths(rule)[:1])
    folders = [CWD, *islice(allowed if policy.restricts("files") else (), _MOST_FOLDERS)]
    return (witness("command", line, folder) for line in lines for folder in folders)


class CommandOpening:
    def __init__(self, edit: RuleEdit) -> None:
        self._edit = edit
        self._stages = _stages(edit.rule.text) if edit.rule else [_ANY_PROGRAM]
        self._is_loose = edit.is_removal or edit.only_other_case

    def witnesses(self) -> Iterator[Witness]:
        return in_permitted_folders(self._lines(), self._edit.looser)

    def _lines(self) -> Iterator[str]:
        plain = [_sample(stage) for stage in self._stages]
        yield " | ".join(map(shlex.join, plain))
        for index, stage in enumerate(self._stages):
            for words in self._variations(stage):
                yield " | ".join(map(shlex.join, [*plain[:index], words, *plain[index + 1 :]]))
        if self._edit.is_removal or not self._edit.rule:  # a run-time word may match a rule, and is never covered
            yield from (f'{shlex.join(plain[0][:count])} "$x"'.strip() for count in range(len(plain[0]), -1, -1))

    def _variations(self, stage: Stage) -> Iterator[list[str]]:
        plain = _sample(stage)
        yield [*plain, FILLER]
        for position, word in enumerate(stage):
            for text in (*samples(_texts(word)), *self._unblocked(stage, position)):
                yield [*plain[:position], text, *plain[position + 1 :]]
        yield [next(self._unblocked(stage, position), text) for position, text in enumerate(plain)]
        for rule in self._edit.permits() or ():
            permit = _stages(rule.text)[0]
            if (both := _common(stage, permit)) is not None:
                yield both
            if _common(stage[:1], permit[:1]) is not None:
                yield from ([*_sample(permit), *extra, *plain[1:]] for extra in ([], [FILLER]))
        for position in range(1, len(plain)) if self._edit.is_removal else ():
            yield from ([*plain[:position], extra, *plain[position:]] for extra in ("--quiet", FILLER, "--"))
            if plain[position][1:].isalpha() and plain[position].startswith("-"):
                yield [*plain[:position], *(f"-{letter}" for letter in plain[position][1:]), *plain[position + 1 :]]
        if self._is_loose:
            yield from ([*plain[:n], plain[n].swapcase(), *plain[n + 1 :]] for n in range(len(plain)))

    def _unblocked(self, stage: Stage, position: int) -> Iterator[str]:
        """A text for this word that the blockers' words in the same place miss, so far as any can."""
        word, others = stage[position], [(rule, _stages(rule.text)[0]) for rule in self._edit.blockers]
        if WordPattern(word).literal is not None:
            return
        theirs = [_texts(other[position], folds(rule)) for rule, other in others if position < len(other)]
        avoidable = [texts for texts in theirs if not _includes(texts, _texts(word))]
        malformed = [language(glob, word_tokens, False) for glob in (("", "*/*") if position == 0 else ("",))]
        with suppress(Inconclusive):
            if (text := search([_texts(word)], [*malformed, *avoidable], [])) is not None:
                yield text

    def closers(self) -> list[str] | None:
        if len(self._stages) > 1 and not self._edit.is_removal:
            return []  # a pipeline under `ask` covers no command
        for rule in self._edit.blockers:
            if self._is_taken_in(rule):
                return [str(rule)]
        permits = self._edit.permits()
        if permits is not None and any(self._is_never_permitted(stage, permits) for stage in self._stages):
            return ["the allow list"]
        return None

    def _is_taken_in(self, rule: Rule[Any]) -> bool:
        theirs, mine = _stages(rule.text), self._stages
        pairs = [[(theirs[0], stage)] for stage in mine] if len(theirs) == 1 else []
        pairs += [list(zip(theirs, mine, strict=True))] if len(theirs) == len(mine) > 1 else []
        return any(all(self._takes_in(wide, narrow, folds(rule)) for wide, narrow in chain) for chain in pairs)

    def _takes_in(self, wide: Stage, narrow: Stage, folding: bool) -> bool:
        remaining = list(narrow)
        for position, word in enumerate(wide):
            # While it seeks an option, a loose match passes over the other rule's options.
            while self._edit.is_removal and position and remaining and _passes_over(word, remaining[0]):
                remaining.pop(0)
            if not remaining or not self._word_takes_in(word, remaining.pop(0), folding, position == len(wide) - 1):
                return False
        return True

    def _word_takes_in(self, wide: str, narrow: str, folding: bool, is_last: bool) -> bool:
        if self._edit.is_removal and (option := _option(narrow)):  # it is sought further along, as no wildcard is
            return _option(wide) == option or (is_last and (wide == "*" or _has_letters(narrow, wide)))
        return _includes(_texts(wide, folding), _texts(narrow, self._is_loose))

    def _is_never_permitted(self, stage: Stage, permits: Sequence[Rule[Any]]) -> bool:
        assert self._edit.rule
        passing = (rule for rule in permits if ".deny[" in self._edit.rule.id or not folds(rule))
        return all(_exclude_each_other(stage, _stages(rule.text)[0]) for rule in passing)


@cache
def _option(word: str) -> str:
    """Its folded text, if it is an option without wildcards."""
    text = WordPattern(word).literal or ""
    return fold(text) if text.startswith("-") and text not in ("-", "--") else ""


def _has_letters(cluster: str, other: str) -> bool:
    mine, theirs = _option(cluster)[1:], _option(other)[1:]
    return (mine + theirs).isascii() and mine.isalpha() and theirs.isalpha() and set(theirs) <= set(mine)


def _passes_over(sought: str, met: str) -> bool:
    return bool(_option(sought) and _option(met)) and _option(sought) != _option(met) and not _has_letters(met, sought)


def _exclude_each_other(loose: Stage, strict: Stage) -> bool:
    """Whether they part at a word before any option, which a loose match could pass over."""
    dashed = language("-?*", word_tokens, False)
    for position, (mine, theirs) in enumerate(zip(loose, strict, strict=False)):
        if position and (_option(mine) or _overlap(_texts(theirs, True), dashed)):
            return False
        if not _overlap(_texts(mine, True), _texts(theirs, True)):
            return True
    return False


def _common(one: Stage, other: Stage) -> list[str] | None:
    words = []
    for pair in zip_longest(one, other):
        with suppress(Inconclusive):
            if (
                text := search([_texts(word) for word in pair if word], [language("", word_tokens, False)], [])
            ) is None:
                return None
            words.append(text)
    return words


@cache
def _includes(wide: Language, narrow: Language) -> bool:
    with suppress(Inconclusive):
        return all(map(wide.holds, samples(narrow))) and search([narrow], [wide], []) is None
    return False


@cache
def _overlap(one: Language, other: Language) -> bool:
    with suppress(Inconclusive):
        return search([one, other], [], []) is not None
    return True
