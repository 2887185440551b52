"""The effects that a program can have, in the terms that the tables of programs use."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import NamedTuple, Protocol, TypeVar

from kdeps_test.frozen import frozen
from kdeps_test.policy.commands.analysis import ANY_WORD, WILDCARD, InlineCode, Kind, Layer, Word
from kdeps_test.policy.commands.options import Grammar, Reading
from kdeps_test.policy.platforms.interface import Namespace


class Origin(IntEnum):
    """How a program gets Bash text. The texts of one command are analysed in this order."""

    SCRIPT = 0
    COMMAND_LINE = 1
    STDIN = 2
    VARIABLE = 3


@frozen
class NestedScript:
    """Bash text to analyse."""

    text: str
    construct: str
    origin: Origin
    from_home: bool = False
    alias: str = ""

    @property
    def is_command_line(self) -> bool:
        """Whether it counts as inline code only if it is more than one plain command."""
        return self.origin in (Origin.COMMAND_LINE, Origin.VARIABLE)


class Surroundings(NamedTuple):
    """What the programs of a command get from the shell.

    `stdin` is the text on their standard input, which is not fixed if unknown; None stands for a named file.
    `split` reads a text as the words of one simple command, if it is that.
    """

    stdin: Word | None
    split: Callable[[str], Layer | None]
    namespace: Namespace


class Effects:
    """All that one simple command does, through every program that it launches."""

    __slots__ = ("embedded", "layers", "moved_from", "moves", "opaque", "scripts", "shell_options", "wildcard")

    def __init__(self) -> None:
        self.layers: list[Layer] = []
        self.wildcard = False
        self.opaque: list[InlineCode] = []
        self.scripts: list[NestedScript] = []
        self.embedded: list[Word] = []  # paths inside an argument
        self.shell_options: list[Word] = []
        self.moves: list[Word] = []
        self.moved_from = 0  # the first layer that runs in another directory

    def all_layers(self) -> tuple[Layer, ...]:
        return (*self.layers, WILDCARD) if self.wildcard else tuple(self.layers)

    def scripts_in_order(self) -> list[NestedScript]:
        return sorted(self.scripts, key=lambda script: script.origin)

    def add_opaque(self, construct: str) -> None:
        self.opaque.append(InlineCode(construct, analysed=False))
        self.wildcard = True

    def add_script(self, text: Word, construct: str, origin: Origin, from_home: bool = False) -> None:
        if text.fixed:
            self.scripts.append(NestedScript(text.text, construct, origin, from_home))
        else:
            self.add_opaque(construct)


class Invocation:
    """One program with its arguments. Its handler reads them, and says what follows by calling these methods."""

    __slots__ = ("arguments", "effects", "moves", "name", "next", "replacement", "sides", "surroundings")

    def __init__(self, name: str, arguments: Layer, effects: Effects, surroundings: Surroundings) -> None:
        self.name = name
        self.arguments = arguments
        self.effects = effects
        self.surroundings = surroundings
        self.next: Layer = ()
        self.replacement: Layer = ()  # the arguments that this layer is to have instead
        self.sides: list[Layer] = []
        self.moves: list[Word] = []

    def read(self, grammar: Grammar, words: Layer | None = None) -> Reading:
        reading = grammar.read(self.arguments if words is None else words)
        self.effects.wildcard |= reading.uncertain
        return reading

    def candidates(self, grammar: Grammar, words: Layer, start: int = 0) -> list[int]:
        positions, uncertain = grammar.candidates(words, start)
        self.effects.wildcard |= uncertain
        return positions

    def run(self, *vectors: Layer) -> None:
        """Launch the first vector as the next layer. Any others are further readings, and become side commands."""
        for vector in distinct(vectors):
            if self.next:
                self.sides.append(vector)
            else:
                self.next = vector

    def move(self, directory: Word | None) -> None:
        if directory:
            self.moves.append(directory)

    def wildcard(self) -> None:
        self.effects.wildcard = True

    def opaque(self, detail: str = "") -> None:
        self.effects.add_opaque(self._construct(detail))

    def script(self, text: Word, detail: str = "") -> None:
        self.effects.add_script(text, self._construct(detail), Origin.SCRIPT)

    def command_lines(self, texts: Sequence[Word], from_home: bool = False) -> None:
        for text in texts:
            self.effects.add_script(text, self._construct("command"), Origin.COMMAND_LINE, from_home)

    def shell_stdin(self, from_home: bool = False) -> None:
        if stdin := self.surroundings.stdin:
            self.effects.add_script(stdin, self._construct("reading standard input"), Origin.STDIN, from_home)

    def foreign_stdin(self) -> None:
        if self.surroundings.stdin:
            self.opaque("reading standard input")

    def _construct(self, detail: str) -> str:
        return f"{self.name} {detail}".rstrip()


class Handler(Protocol):
    def __call__(self, call: Invocation, /) -> None: ...


Row = TypeVar("Row")


def by_name(rows: dict[str, Row]) -> dict[str, Row]:
    """Give each of the names in a key an entry of its own."""
    return {name: row for key, row in rows.items() for name in key.split()}


def distinct(vectors: Sequence[Layer]) -> list[Layer]:
    return [vector for index, vector in enumerate(vectors) if vector and vector not in vectors[:index]]


def joined(words: Sequence[Word]) -> Word:
    if not all(word.fixed for word in words):
        return ANY_WORD
    return Word(Kind.FIXED, " ".join([word.text for word in words]))
