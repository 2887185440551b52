"""What can be said of command patterns by comparing them word by word."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import zip_longest

from kdeps_test.policy.compare.glob_search import FILLER, Inconclusive, Language, find_text, language, samples
from kdeps_test.policy.globs.words import WordPattern, word_tokens
from kdeps_test.policy.platforms.folding import fold

Stage = Sequence[str]  # a glob for each word of one command


def word_language(glob: str, any_case: bool = False) -> Language:
    return language(glob, word_tokens, any_case)


@lru_cache(maxsize=10_000)
def literal_of(glob: str) -> str | None:
    """The one text that a word matches, or None if it has a wildcard."""
    return WordPattern(glob).literal


def sample_word(glob: str) -> str:
    literal = literal_of(glob)
    if literal is not None:
        return literal
    return next(iter(samples(word_language(glob))), FILLER)


def sample_words(stage: Stage) -> list[str]:
    """The words of a command that the stage matches."""
    return [sample_word(glob) for glob in stage]


def option_of(glob: str) -> str:
    """The folded text of a word that is an option without wildcards. For any other word it is empty."""
    text = literal_of(glob) or ""
    return fold(text) if text.startswith("-") and text != "-" else ""


def cluster_letters(glob: str) -> set[str]:
    """The letters of a cluster of options such as `-rf`. Any other word has none."""
    text = option_of(glob)[1:]
    return set(text) if text.isascii() and text.isalpha() else set()


def _has_letters_of(cluster: str, other: str) -> bool:
    wanted = cluster_letters(other)
    return bool(wanted) and wanted <= cluster_letters(cluster)


def includes_strictly(wide: Stage, narrow: Stage, wide_any_case: bool, narrow_any_case: bool) -> bool:
    """Whether `wide` matches each command whose first words are those of `narrow`."""
    if len(wide) > len(narrow):
        return False
    pairs = zip(wide, narrow, strict=False)
    return all(word_includes(outer, inner, wide_any_case, narrow_any_case) for outer, inner in pairs)


def includes_loosely(wide: Stage, narrow: Stage) -> bool:
    """Whether `wide` matches all that `narrow` does, if both are deny or ask rules, which pass over options."""
    remaining = list(narrow)
    for position, word in enumerate(wide):
        while position > 0 and remaining and _is_passed_over(remaining[0], while_seeking=word):
            remaining.pop(0)
        if not remaining:
            return False
        if not _loose_word_includes(word, remaining.pop(0), is_last=position == len(wide) - 1):
            return False
    return True


def _is_passed_over(word: str, while_seeking: str) -> bool:
    """A match that seeks an option passes over operands and other options, but not over `--`."""
    sought = option_of(while_seeking)
    if not sought or literal_of(word) is None or option_of(word) in ("--", sought):
        return False
    return not _has_letters_of(word, while_seeking)


def _loose_word_includes(wide: str, narrow: str, is_last: bool) -> bool:
    option = option_of(narrow)
    if not option:
        return word_includes(wide, narrow, wide_any_case=True, narrow_any_case=True)
    # An option is also found after operands, and a wildcard is not. So a wildcard includes no option, unless it is a
    # final `*`, which any of those operands satisfies.
    if option_of(wide) == option:
        return True
    return is_last and (wide == "*" or _has_letters_of(narrow, wide))


def word_includes(wide: str, narrow: str, wide_any_case: bool, narrow_any_case: bool) -> bool:
    """Whether one word's glob matches every text that another's does."""
    if wide == narrow and (wide_any_case or not narrow_any_case):
        return True
    outer, inner = word_language(wide, wide_any_case), word_language(narrow, narrow_any_case)
    if not (outer.may_meet(inner) and all(map(outer.holds, samples(inner)))):
        return False
    try:
        return find_text([inner], unwanted=[outer]) is None
    except Inconclusive:
        return False


def never_match_together(loose: Stage, strict: Stage) -> bool:
    """Whether the two stages differ at a word that comes before any option. A loose match could pass over an option."""
    for position, (mine, theirs) in enumerate(zip(loose, strict, strict=False)):
        if position > 0 and (option_of(mine) or _words_overlap(theirs, "-?*")):
            return False
        if not _words_overlap(mine, theirs):
            return True
    return False


def _words_overlap(one: str, other: str) -> bool:
    """Whether some text may match both globs, in any letter case."""
    literals = literal_of(one), literal_of(other)
    if literals[0] is not None and literals[1] is not None:
        return fold(literals[0]) == fold(literals[1])
    try:
        return find_text([word_language(one, any_case=True), word_language(other, any_case=True)]) is not None
    except Inconclusive:
        return True


def words_matching_both(loose: Stage, strict: Stage) -> list[str] | None:
    """The words of a command that matches both stages word for word, if there is one."""
    words = []
    for mine, theirs in zip_longest(loose, strict, fillvalue="*"):
        with suppress(Inconclusive):
            text = find_text([word_language(theirs), word_language(mine, any_case=True)], [word_language("")])
            if text is None:
                return None
            words.append(text)
    return words
