"""Reading the options of a program.

Options are named without their dashes, and several by one text with spaces: `"e expression"` means `-e` and
`--expression`.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from kdeps_test.policy.commands.analysis import Kind, Layer, Word, fixed_word

MAX_UNKNOWN_CANDIDATES = 8

MISSING = fixed_word("")  # the value of an option that ends the arguments


@cache
def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


@cache
def _abbreviations(text: str) -> frozenset[str]:
    return frozenset(name[:length] for name in text.split() if len(name) > 1 for length in range(1, len(name) + 1))


def abbreviates(word: str, long: str) -> bool:
    """Whether the word is `--` and a prefix of one of the long names, with `=value` or without."""
    return word.startswith("--") and word[2:].partition("=")[0] in _abbreviations(long)


def is_cluster(word: str) -> bool:
    return word.startswith("-") and not word.startswith("--")


def values(words: Sequence[Word]) -> list[str]:
    """The value of each word; empty for one that is not fixed."""
    return [word.value for word in words]


def before_dashes(words: Layer) -> Layer:
    texts = values(words)
    return words[: texts.index("--")] if "--" in texts else words


def after_dashes(words: Layer) -> Layer:
    return words[len(before_dashes(words)) + 1 :]


def without_leading(text: str, words: Layer) -> Layer:
    return words[1:] if words and words[0].value == text else words


def with_text(word: Word, text: str) -> Word:
    """A fixed word that was cut out of another."""
    return Word(Kind.FIXED, text, word.source)


class Option(NamedTuple):
    """An option as it was written. It occupies the words from `start` up to `end`."""

    name: str
    long: bool
    value: Word | None
    start: int
    end: int


class Grammar(NamedTuple):
    """The options of a program: `short` and `long` take a value, and `attached` letters take only the rest of a word.

    Flags need listing only for `candidates`, which distrusts what it does not know, and to keep a long flag from
    being read as an abbreviation.
    """

    short: str = ""
    long: str = ""
    short_flags: str = ""
    long_flags: str = ""
    attached: str = ""
    abbreviable: bool = False
    permutes: bool = False
    signs: str = "-"

    def read(self, words: Layer) -> "Reading":
        options: list[Option] = []
        operands: list[int] = []
        position, unknown_operand = 0, False
        while position < len(words) and (self.permutes or not operands):
            word = words[position]
            if word.value == "--":
                position += 1
                break
            if self.is_option(word):
                options += self.options_at(words, position)
                position = options[-1].end
            else:
                unknown_operand |= not word.fixed
                operands.append(position)
                position += 1
        return Reading(self, words, options, [*operands, *range(position, len(words))], unknown_operand)

    def candidates(self, words: Layer, position: int = 0) -> tuple[list[int], bool]:
        """Where the first operand may be, and whether anything was not understood. Only the last place is sure."""
        found: list[int] = []
        uncertain = False
        while position < len(words):
            word = words[position]
            if not word.fixed:
                found.append(position)
                position += 1
                uncertain = True
            elif word.text != "--" and self.is_option(word):
                options = self.options_at(words, position)
                position = options[-1].end
                uncertain |= not all(map(self._understands, options))
            else:
                if word.text == "--":
                    position += 1
                break
        return [*found[:MAX_UNKNOWN_CANDIDATES], position], uncertain

    def is_option(self, word: Word) -> bool:
        return len(word.value) > 1 and word.text[0] in self.signs

    def options_at(self, words: Layer, position: int) -> list[Option]:
        word = words[position]
        if not word.text.startswith("--"):
            return self.cluster_at(words, position)
        name, equals, value = word.text[2:].partition("=")
        if not equals and (name in names(self.long) or self.abbreviates(name, self.long)):
            return [_taking_next(name, True, words, position)]
        return [Option(name, True, with_text(word, value) if equals else None, position, position + 1)]

    def cluster_at(self, words: Layer, position: int) -> list[Option]:
        word = words[position]
        flags: dict[str, Option] = {}
        for index, letter in enumerate(word.text[1:], 2):
            if letter in self.short and index == len(word.text):
                return [*flags.values(), _taking_next(letter, False, words, position)]
            if letter in self.short or letter in self.attached:
                value = with_text(word, word.text[index:])
                return [*flags.values(), Option(letter, False, value, position, position + 1)]
            if letter not in flags:
                flags[letter] = Option(letter, False, None, position, position + 1)
        return list(flags.values())

    def abbreviates(self, name: str, long: str) -> bool:
        return self.abbreviable and name in _abbreviations(long) and name not in names(self.long_flags)

    def _understands(self, option: Option) -> bool:
        return option.value is not None or option.name in (names(self.long_flags) if option.long else self.short_flags)


def _taking_next(name: str, long: bool, words: Layer, position: int) -> Option:
    return Option(name, long, words[position + 1] if position + 1 < len(words) else MISSING, position, position + 2)


class Reading:
    """A program's arguments, sorted into options and operands."""

    __slots__ = ("_grammar", "operand_positions", "operands", "options", "unknown_operand")

    def __init__(
        self, grammar: Grammar, words: Layer, options: list[Option], operands: list[int], unknown_operand: bool
    ) -> None:
        self._grammar = grammar
        self.options = options
        self.operand_positions = operands
        self.operands = tuple([words[position] for position in operands])
        self.unknown_operand = unknown_operand  # in a place where it may turn out to be an option

    @property
    def uncertain(self) -> bool:
        """Whether an unknown word may hold further options."""
        return self.unknown_operand or any(option.value and option.value.spread for option in self.options)

    @property
    def first_operand(self) -> str:
        return self.operands[0].value if self.operands else ""

    def named(self, wanted: str, exact: bool = False) -> list[Option]:
        return [
            option
            for option in self.options
            if (option.name in names(wanted) and option.long == (len(option.name) > 1))
            or (option.long and not exact and self._grammar.abbreviates(option.name, wanted))
        ]

    def has(self, wanted: str, exact: bool = False) -> bool:
        return bool(self.named(wanted, exact))

    def values(self, wanted: str) -> list[Word]:
        return [option.value for option in self.named(wanted) if option.value]

    def last(self, wanted: str) -> Word | None:
        return last(self.values(wanted))


def last(words: Sequence[Word]) -> Word | None:
    return words[-1] if words else None


def search(words: Layer, wanted: str, end: int | None = None) -> Iterator[Option]:
    """Find options without a grammar, before `end` and before `--`. Each is taken to have a value, if one is there.

    A letter may be anywhere in a cluster, and a long name must be complete.
    """
    letters = [name for name in wanted.split() if len(name) == 1]
    end = len(words) if end is None else min(end, len(words))
    position = 0
    while position < end and words[position].value != "--":
        text = words[position].value
        name, equals, value = text[2:].partition("=")
        long = text.startswith("--") and len(name) > 1 and name in names(wanted)
        letter = next((letter for letter in letters if letter in text), "") if is_cluster(text) else ""
        if letter:
            name, value = letter, text.partition(letter)[2]
        holds_value = bool(equals if long else value)
        if not (long or letter):
            position += 1
        elif holds_value:
            yield Option(name, long, with_text(words[position], value), position, position + 1)
            position += 1
        else:
            yield Option(name, long, last(words[position + 1 : position + 2]), position, position + 2)
            position += 2


def search_values(words: Layer, wanted: str, end: int | None = None) -> list[Word]:
    return [option.value for option in search(words, wanted, end) if option.value]


def option_values(words: Layer, *, long: str = "", short: str = "", attached: str = "") -> list[Word]:
    """The values of abbreviable long options, and of short ones that start their word; `--` is no barrier.

    Short options are given with their dash. One in `short` takes the next word; one in `attached` takes the rest of
    its own word, if there is any.
    """
    found: list[Word] = []
    remaining = iter(words)
    for word in remaining:
        text = word.value
        if "=" in text and abbreviates(text, long):
            found.append(with_text(word, text.partition("=")[2]))
        elif text in names(short) or text in names(attached) or abbreviates(text, long):
            found += filter(None, [next(remaining, None)])
        elif text[:2] in names(attached):
            found.append(with_text(word, text[2:]))
    return found
