"""How a package runner or launcher is read. With an option that is not listed, it may run anything."""

from typing import NamedTuple

from kdeps_test.policy.commands.analysis import Layer
from kdeps_test.policy.commands.options import MISSING, Grammar, after_dashes, last, search, search_values
from kdeps_test.policy.commands.programs.invocation import Invocation, distinct, joined
from kdeps_test.policy.platforms.folding import fold


class Launcher(NamedTuple):
    """One row of the table. By default it runs its operands; the fields after the options change that.

    `skip`: the first operand is not part of the command, and more options may follow it.
    `dashes`: the command is what follows `--`.
    `no_run`: the operands are not a command.
    `stdin`: it starts a shell if it is given no command.
    `line`: those of its options whose value is a command line.
    `rest`: options that the command follows.
    `program`: an option that names the program, in place of the first operand.
    `move`: options whose value is the working directory.
    `joined_if`, `joined_unless`: options that decide whether a shell reads the operands.
    `operand_is_line`: the operand is a command line.
    """

    short_flags: str = ""
    short: str = ""
    long_flags: str = ""
    long: str = ""
    skip: bool = False
    dashes: bool = False
    no_run: bool = False
    stdin: bool = False
    line: str = ""
    rest: str = ""
    program: str = ""
    move: str = ""
    joined_if: str = ""
    joined_unless: str = ""
    operand_is_line: bool = False

    @property
    def grammar(self) -> Grammar:
        return Grammar(self.short, self.long, self.short_flags, self.long_flags)

    def __call__(self, call: Invocation, words: Layer | None = None) -> None:
        words = call.arguments if words is None else words
        starts = [len(words)] if self.no_run else self._starts(call, words)
        end = starts[-1]
        lines = list(search(words, self.line, end))
        call.command_lines([option.value or MISSING for option in lines])
        if directory := last(search_values(words, self.move, end)):
            call.moves = [directory]
        if rest := next(search(words, self.rest, end), None):
            call.run(words[rest.start + 1 :])
            return
        vectors = distinct([after_dashes(words)] if self.dashes else [words[start:] for start in starts])
        if self.stdin and not vectors and not lines:
            call.shell_stdin()
        self._launch(call, vectors, words, end)

    def _starts(self, call: Invocation, words: Layer) -> list[int]:
        grammar = self.grammar
        starts = call.candidates(grammar, words)
        if not self.skip:
            return starts
        return [start for skipped in starts for start in call.candidates(grammar, words, skipped + 1)]

    def _launch(self, call: Invocation, vectors: list[Layer], words: Layer, end: int) -> None:
        if self.operand_is_line:
            call.command_lines([vector[0] for vector in vectors])
        elif any(search(words, self.joined_if, end)) or (
            self.joined_unless and not any(search(words, self.joined_unless, end))
        ):
            call.command_lines([joined(vector) for vector in vectors])
        elif not self.program:
            call.run(*vectors)
        elif program := last(search_values(words, self.program, end)):
            call.run(*((program, *vector[1:]) for vector in vectors))


class Subcommands(NamedTuple):
    """A program with global options, some of whose subcommands launch something. Commas separate aliases."""

    options: Launcher
    launchers: dict[str, Launcher]

    def __call__(self, call: Invocation) -> None:
        words = call.arguments
        start = call.candidates(self.options.grammar, words)[-1]
        for aliases, launcher in self.launchers.items():
            if (rest := after_subcommand(words[start:], aliases)) is not None:
                call.move(last(search_values(words, self.options.move, start)))
                launcher(call, rest)


def after_subcommand(words: Layer, aliases: str) -> Layer | None:
    """What follows the subcommand, if the words start with one of its aliases."""
    for alias in map(str.split, aliases.split(",")):
        if [fold(word.value) for word in words[: len(alias)]] == alias:
            return words[len(alias) :]
    return None
