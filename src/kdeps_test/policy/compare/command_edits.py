"""Openings among command rules.

Loose matching passes over options, so no search is exact here. Witnesses are variations on the rule's own words,
and a proof is one rule whose words take in the other's, one by one.
"""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain, islice, zip_longest
from typing import Any

from kdeps_test.policy.bash.patterns import read_pattern
from kdeps_test.policy.compare.edits import CWD, RuleEdit, RuleOpening, Witness, witness
from kdeps_test.policy.compare.glob_search import FILLER, Inconclusive, Language, language, samples, search
from kdeps_test.policy.compare.path_edits import sample_paths
from kdeps_test.policy.folding import fold
from kdeps_test.policy.globs.words import WordPattern, word_tokens
from kdeps_test.policy.model import Policy, Rule

Stage = Sequence[str]  # a glob for each word

_ANY_PROGRAM: Stage = ("*",)
_MOST_FOLDERS = 8
_MOST_WRAPPED = 8
_UNKNOWN = '"$x"'


@cache
def _stages(text: str) -> Sequence[Stage]:
    return read_pattern(text)


@cache
def _texts(word: str, loose: bool = False) -> Language:
    return language(word, word_tokens, loose)


@cache
def _sample_word(word: str) -> str:
    return next(iter(samples(_texts(word))), FILLER)


def _sample(stage: Stage) -> list[str]:
    return [_sample_word(word) for word in stage]


def _replaced(items: Sequence[str], position: int, *replacement: str) -> list[str]:
    return [*items[:position], *replacement, *items[position + 1 :]]


def permitted_lines(policy: Policy) -> list[str]:
    """A command for each rule that lets one run in a restricted category."""
    return [shlex.join(_sample(_stages(rule.text)[0])) for rule in policy.commands.allow + policy.commands.ask]


def in_permitted_folders(lines: Iterable[str], policy: Policy) -> Iterator[Witness]:
    """Nearly every argument counts as a path, so where files are restricted a command passes only in such a folder."""
    allowed = (path for rule in policy.files.allow + policy.files.ask for path in sample_paths(rule)[:1])
    folders = [CWD, *islice(allowed if policy.restricts("files") else (), _MOST_FOLDERS)]
    return (witness("command", line, folder) for line in lines for folder in folders)


class CommandOpening(RuleOpening):
    def __init__(self, edit: RuleEdit) -> None:
        super().__init__(edit)
        self._stages = _stages(edit.rule.text) if edit.rule else [_ANY_PROGRAM]
        self._plain = [shlex.join(_sample(stage)) for stage in self._stages]
        self._is_loose = edit.is_removal or edit.in_any_case

    def likely(self) -> Iterator[Witness]:
        yield witness("command", " | ".join(self._plain))

    def sought(self) -> Iterator[Witness]:
        return in_permitted_folders(self._lines(), self._edit.looser)

    def beyond_proof(self) -> Iterator[Witness]:
        """No allow list covers a program that is known only at run time."""
        if self._edit.rule is None:
            yield witness("command", _UNKNOWN)

    def side_effects(self) -> Iterator[Witness]:
        """The glob in `rm -r?` could be `-rf` but never `-f`, although the rule `rm -f` matches `rm -rf`."""
        yield from super().side_effects()
        for index, stage in enumerate(self._stages if self._edit.is_removal else ()):
            words = [shlex.quote(word) for word in _sample(stage)]
            for position, word in enumerate(words):
                for glob in (f"{word[:-1]}?", f"-?{word[2:]}") if len(_letters(word)) > 1 else ():
                    yield witness("command", self._line(index, " ".join(_replaced(words, position, glob))))

    def _line(self, index: int, command: str) -> str:
        """The plain line, with this command for one stage."""
        return " | ".join(_replaced(self._plain, index, command))

    def _lines(self) -> Iterator[str]:
        for index, stage in enumerate(self._stages):
            for words in chain(self._rewordings(stage), self._permitted(stage), self._loose_matches(_sample(stage))):
                yield self._line(index, shlex.join(words))
        # A wrapper passes only with a permitted command to run.
        yield from (f"{self._plain[0]} {line}" for line in permitted_lines(self._edit.looser)[:_MOST_WRAPPED])
        # A word known only at run time may match the rule.
        words = _sample(self._stages[0]) if self._edit.is_removal else []
        yield from (f"{shlex.join(words[:count])} {_UNKNOWN}".strip() for count in reversed(range(len(words))))

    def _rewordings(self, stage: Stage) -> Iterator[list[str]]:
        plain = _sample(stage)
        yield from (plain, [*plain, FILLER])
        for position, word in enumerate(stage):
            for text in (*samples(_texts(word)), *self._unblocked(stage, position)):
                yield _replaced(plain, position, text)
        yield [next(self._unblocked(stage, position), text) for position, text in enumerate(plain)]

    def _permitted(self, stage: Stage) -> Iterator[list[str]]:
        """Commands that an allow or ask rule covers, and that the stage may match too."""
        for rule in self._edit.permits() or ():
            permit = _stages(rule.text)[0]
            if _exclude_each_other(stage, permit):
                continue
            if (both := _common(stage, permit)) is not None:
                yield both
            yield from ([*_sample(permit), *extra, *_sample(stage)[1:]] for extra in ([], [FILLER]))

    def _loose_matches(self, plain: list[str]) -> Iterator[list[str]]:
        """With a word to pass over, a cluster taken apart, or other letter case."""
        for position, word in enumerate(plain):
            if position and self._edit.is_removal:
                yield from (_replaced(plain, position, extra, word) for extra in ("--quiet", FILLER, "--"))
                if word.startswith("-") and word[1:].isalpha():
                    yield _replaced(plain, position, *(f"-{letter}" for letter in word[1:]))
        for position, word in enumerate(plain if self._is_loose else ()):
            yield _replaced(plain, position, word.swapcase())

    def _unblocked(self, stage: Stage, position: int) -> Iterator[str]:
        """A text for this word that the blockers' words in the same place miss, so far as any can."""
        word, others = stage[position], [(rule, _stages(rule.text)[0]) for rule in self._edit.blockers]
        if WordPattern(word).literal is not None:
            return
        theirs = [_texts(other[position], rule.ignores_case) for rule, other in others if position < len(other)]
        avoidable = [texts for texts in theirs if not _includes(texts, _texts(word))]
        malformed = [_texts(""), _texts("*/*")] if position == 0 else [_texts("")]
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
        """A rule of one stage need only take in one of ours. A pipeline must take in each by its own."""
        theirs, mine, folding = _stages(rule.text), self._stages, rule.ignores_case
        if len(theirs) == 1:
            return any(self._takes_in(theirs[0], stage, folding) for stage in mine)
        pairs = zip(theirs, mine, strict=False)
        return len(theirs) == len(mine) and all(self._takes_in(wide, narrow, folding) for wide, narrow in pairs)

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
        passing = (rule for rule in permits if self._edit.rule.decision == "deny" or not rule.ignores_case)
        return all(_exclude_each_other(stage, _stages(rule.text)[0]) for rule in passing)


@cache
def _option(word: str) -> str:
    """Its folded text, if it is an option without wildcards."""
    text = WordPattern(word).literal or ""
    return fold(text) if text.startswith("-") and text != "-" else ""


def _letters(word: str) -> set[str]:
    """Those of a cluster such as `-rf`."""
    text = _option(word)[1:]
    return set(text) if text.isascii() and text.isalpha() else set()


def _has_letters(cluster: str, other: str) -> bool:
    return bool(_letters(other)) and _letters(other) <= _letters(cluster)


def _passes_over(sought: str, met: str) -> bool:
    """`--` ends the options, so none is sought beyond it."""
    return bool(_option(sought)) and _option(met) not in ("", "--", _option(sought)) and not _has_letters(met, sought)


def _exclude_each_other(loose: Stage, strict: Stage) -> bool:
    """Whether they part at a word before any option, which a loose match could pass over."""
    dashed = _texts("-?*")
    for position, (mine, theirs) in enumerate(zip(loose, strict, strict=False)):
        if position and (_option(mine) or _overlap(_texts(theirs, True), dashed)):
            return False
        if not _overlap(_texts(mine, True), _texts(theirs, True)):
            return True
    return False


def _common(loose: Stage, strict: Stage) -> list[str] | None:
    """Words that match both, one to one."""
    words = []
    for mine, theirs in zip_longest(loose, strict, fillvalue="*"):
        with suppress(Inconclusive):
            if (text := search([_texts(theirs), _texts(mine, True)], [_texts("")], [])) is None:
                return None
            words.append(text)
    return words


def _includes(wide: Language, narrow: Language) -> bool:
    with suppress(Inconclusive):
        return wide.may_meet(narrow) and all(map(wide.holds, samples(narrow))) and search([narrow], [wide], []) is None
    return False


def _overlap(one: Language, other: Language) -> bool:
    with suppress(Inconclusive):
        return one.may_meet(other) and search([one, other], [], []) is not None
    return True
