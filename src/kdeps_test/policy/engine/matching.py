"""Match command patterns against the commands that a line runs."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from kdeps_test.policy.commands.analysis import Command, Layer, Word
from kdeps_test.policy.globs.automaton import InvalidGlob
from kdeps_test.policy.globs.words import WordPattern
from kdeps_test.policy.model import CommandPattern, Rule, Stage
from kdeps_test.policy.platforms.folding import fold
from kdeps_test.system.deadline import check_deadline


class Meeting(NamedTuple):
    """A command, and its layer that a stage of a pattern met."""

    command: Command
    layer: Layer


def covers(stage: Stage, layer: Layer, folding: bool) -> bool:
    """Whether the pattern's words are the layer's first words, and all of those are known."""
    return len(layer) >= len(stage) and all(
        word.fixed and (wanted.matches_loosely(word.text, fold(word.text)) if folding else wanted.matches(word.text))
        for wanted, word in zip(stage, layer, strict=False)
    )


def find(pattern: CommandPattern, commands: Sequence[Command], guessing: bool) -> tuple[Meeting, ...]:
    """Find a command for each stage of a pattern, each feeding the next. Options among the words are passed over.

    With `guessing`, words that are known only at run time take whichever value makes the match.
    """
    chains: dict[int, tuple[Meeting, ...]] = dict.fromkeys(range(len(commands)), ())
    for number, stage in enumerate(pattern):
        if number:
            chains = {fed: chain for index, chain in reversed(chains.items()) for fed in commands[index].feeds}
        extended = {}
        for index, chain in chains.items():
            for layer in commands[index].layers:
                if _meets(stage, layer, guessing):
                    extended[index] = (*chain, Meeting(commands[index], layer))
                    break
        if not extended:
            return ()
        chains = extended
    return chains[min(chains)]


def candidate_rules(rules: Sequence[Rule[CommandPattern]], commands: Sequence[Command]) -> list[Rule[CommandPattern]]:
    """The rules whose first program may be among the commands. Most rules are about others, and need no search."""
    programs = [layer[0] for command in commands for layer in command.layers]
    if not all(program.fixed for program in programs):
        return list(rules)
    names = {fold(program.text) for program in programs}
    return [rule for rule in rules if rule.pattern[0][0].literal is None or rule.pattern[0][0].folded_literal in names]


def _meets(stage: Stage, layer: Layer, guessing: bool) -> bool:
    program = layer[0]
    if program.fixed and not stage[0].matches_loosely(program.text, fold(program.text)):
        return False
    positions = {0}
    for number, wanted in enumerate(stage):
        check_deadline()
        positions = _seek(wanted, layer, positions, roaming=number > 0, guessing=guessing)
        if not positions:
            return False
    return True


def _seek(wanted: WordPattern, layer: Layer, starts: set[int], roaming: bool, guessing: bool) -> set[int]:
    """The positions in the layer that follow a match of this pattern word, sought from any of the starts.

    The program must stand at its start. A later word is `roaming`: it may be found past options. One sweep over the
    layer serves all the starts.
    """
    option_wanted = roaming and _is_option(wanted.literal or "")
    letters = _cluster_letters(wanted.literal or "") if roaming else frozenset()
    missing: frozenset[str] | None = None  # the letters that the current run of clusters still lacks
    reached, ends, last_start = set(starts), set(), max(starts)
    for index in range(min(starts), len(layer)):
        word = layer[index]
        missing = _still_missing(letters, missing, word, index in reached) if letters else None
        if missing is not None and not missing:
            ends.add(index + 1)
        if index not in reached:
            if missing is None and index > last_start and index + 1 not in reached:
                break
            continue
        if word.fixed:
            if wanted.matches_loosely(word.text, fold(word.text)):
                ends.add(index + 1)
            if roaming:
                reached.update(index + count for count in _passable(word.text, option_wanted))
        elif guessing:
            if word.spread and word.text == "*":
                return {index}  # it can be all the rest of the pattern
            if _could_be(word, wanted):
                ends.add(index if word.spread else index + 1)
            if word.spread:
                reached.add(index + 1)
    return ends


def _still_missing(
    letters: frozenset[str], missing: frozenset[str] | None, word: Word, may_start: bool
) -> frozenset[str] | None:
    """The wanted letters that a run of clusters, such as `-r -f`, lacks after this word. None outside such a run."""
    held = _cluster_letters(word.text) if word.fixed else None
    if not held:
        return None
    if missing is not None:
        return missing - held
    return letters - held if may_start else None


def _passable(text: str, option_wanted: bool) -> tuple[int, ...]:
    """How many words may be passed over from this one: an option may take the next as its value."""
    if not _is_option(text):
        return (1,) if option_wanted else ()
    if text == "--" and option_wanted:
        return ()
    return (1,) if "=" in text else (1, 2)


def _is_option(text: str) -> bool:
    return len(text) > 1 and text[0] == "-"


def _cluster_letters(text: str) -> frozenset[str]:
    letters = text[1:]
    return frozenset(letters.lower() if text[:1] == "-" and letters.isascii() and letters.isalpha() else "")


def _could_be(word: Word, wanted: WordPattern) -> bool:
    if wanted.literal is None:
        return True
    values = _possible_values(word.text)
    return values is None or values.matches_loosely(wanted.literal, fold(wanted.literal))


@lru_cache(maxsize=1024)
def _possible_values(glob: str) -> WordPattern | None:
    try:
        return WordPattern(glob)
    except InvalidGlob:
        return None
