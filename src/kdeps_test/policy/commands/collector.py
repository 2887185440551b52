"""Gathers what a shell finds in a command line, and makes an `Analysis` of it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from kdeps_test.policy.commands.analysis import (
    Analysis,
    Command,
    HiddenEvaluation,
    InlineCode,
    Layer,
    OverBudget,
    Reference,
    TooComplex,
    TooLarge,
)

MAX_COMMAND_BYTES = 65_536
MAX_COMMANDS = 256
MAX_DEPTH = 8


def check_size(command: str) -> None:
    if len(command.encode(errors="replace")) > MAX_COMMAND_BYTES:
        raise TooLarge(f"the command is longer than {MAX_COMMAND_BYTES:,} bytes")


def check_depth(depth: int) -> None:
    """Refuse code that is nested too deeply. The command line itself is at depth 0."""
    if depth > MAX_DEPTH:
        raise TooComplex(f"shell code is nested more than {MAX_DEPTH} deep")


@contextmanager
def refusing_deep_nesting() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise OverBudget("the command is nested too deeply") from None


class Collector:
    """What has been found so far. Commands are numbered as they are added, so a statement holds a range of them."""

    def __init__(self) -> None:
        self.commands: list[Command] = []
        self.inline_code: list[InlineCode] = []
        self.hidden_evaluations: list[HiddenEvaluation] = []
        self.references: list[Reference] = []
        self._links: list[tuple[range, range]] = []
        self._lists: tuple[list[Any], ...] = (
            self.commands,
            self.inline_code,
            self.hidden_evaluations,
            self.references,
            self._links,
        )

    def add_command(self, layers: tuple[Layer, ...], source: str, forms: int = 1) -> None:
        if len(self.commands) == MAX_COMMANDS:
            raise TooComplex(f"the line has more than {MAX_COMMANDS} commands")
        self.commands.append(Command(layers=layers, feeds=frozenset(), source=source, forms=forms))

    def commands_since(self, start: int) -> range:
        return range(start, len(self.commands))

    def link(self, sources: range, sinks: range) -> None:
        """Record that the output of each source can reach the input of each sink."""
        if sources and sinks:
            self._links.append((sources, sinks))

    def checkpoint(self) -> list[int]:
        return [len(found) for found in self._lists]

    def roll_back(self, checkpoint: list[int]) -> None:
        """Forget all that was added since the checkpoint."""
        for found, length in zip(self._lists, checkpoint, strict=True):
            del found[length:]

    def repeat_until_settled(self, one_pass: Callable[[], None], revision: Callable[[], int]) -> None:
        """Repeat a pass over the line until it leaves the revision as it was, and keep only what that pass found.

        The revision counts definitions such as aliases, which also apply to the text before them.
        """
        checkpoint = self.checkpoint()
        while True:
            before = revision()
            one_pass()
            if revision() == before:
                return
            self.roll_back(checkpoint)

    def analysis(self) -> Analysis:
        commands = [command._replace(feeds=fed) for command, fed in zip(self.commands, self._feeds(), strict=True)]
        return Analysis(
            commands=tuple(commands),
            inline_code=tuple(self.inline_code),
            hidden_evaluations=tuple(self.hidden_evaluations),
            references=tuple(self.references),
        )

    def _feeds(self) -> list[frozenset[int]]:
        """For each command, all those that it feeds, directly or through others."""
        count = len(self.commands)
        if not self._links:
            return [frozenset()] * count
        masks = [0] * count  # bit n stands for command n
        for sources, sinks in set(self._links):
            for source in sources:
                masks[source] |= (1 << sinks.stop) - (1 << sinks.start)
        for middle in range(count):
            masks = [mask | masks[middle] if mask >> middle & 1 else mask for mask in masks]
        return [frozenset([sink for sink in range(count) if mask >> sink & 1]) for mask in masks]
