"""What all the scripts of one command line share."""

from typing import Any

from kdeps_test.policy.bash.expansion import Expander
from kdeps_test.policy.bash.shell_state import HOME
from kdeps_test.policy.bash.syntax import tree
from kdeps_test.policy.bash.syntax.parser import parse
from kdeps_test.policy.commands.analysis import (
    Analysis,
    Command,
    HiddenEvaluation,
    InlineCode,
    Layer,
    Reference,
    TooComplex,
)
from kdeps_test.policy.commands.budget import STEPS_PER_PARSED_CHARACTER, Budget
from kdeps_test.policy.commands.directories import Directory
from kdeps_test.policy.commands.feeds import Link, reachable
from kdeps_test.policy.commands.references.resolver import Resolver
from kdeps_test.policy.filesystem import FileSystem

MAX_COMMANDS = 256


class Line:
    """The inputs, and what has been learnt of the shell's state. Doubts and aliases are only ever added."""

    def __init__(self, home: str, filesystem: FileSystem) -> None:
        self.home = home
        self.filesystem = filesystem
        self.budget = Budget()
        self.doubts: frozenset[str] = frozenset()
        self.aliases: dict[str, dict[str, None]] = {}  # the bodies of each name, in order

    @property
    def knowledge(self) -> int:
        """A number that grows whenever something is learnt."""
        return len(self.doubts) + sum(map(len, self.aliases.values()))

    @property
    def home_directory(self) -> Directory | None:
        return None if HOME in self.doubts else Directory(self.home)

    def parse(self, text: str) -> tree.Statements:
        self.budget.spend(STEPS_PER_PARSED_CHARACTER * len(text))
        return parse(text)

    def expander(self) -> Expander:
        return Expander(self.home, HOME in self.doubts, self.filesystem, self.budget)

    def resolver(self, directory: Directory | None) -> Resolver:
        return Resolver(directory, self.doubts, self.filesystem, self.budget)


class Findings:
    """What one pass over the line has found so far."""

    def __init__(self) -> None:
        self.commands: list[Command] = []
        self.inline_code: list[InlineCode] = []
        self.hidden_evaluations: list[HiddenEvaluation] = []
        self.references: list[Reference] = []
        self._links: list[Link] = []
        self._lists: tuple[list[Any], ...] = (
            self.commands,
            self.inline_code,
            self.hidden_evaluations,
            self.references,
            self._links,
        )

    def add_command(self, layers: tuple[Layer, ...], source: str) -> None:
        if len(self.commands) == MAX_COMMANDS:
            raise TooComplex(f"the line has more than {MAX_COMMANDS} commands")
        self.commands.append(Command(layers, frozenset(), source))

    def commands_since(self, start: int) -> range:
        return range(start, len(self.commands))

    def link(self, sources: range, sinks: range) -> None:
        if sources and sinks:
            self._links.append((sources, sinks))

    def checkpoint(self) -> list[int]:
        return [len(found) for found in self._lists]

    def roll_back(self, checkpoint: list[int]) -> None:
        for found, length in zip(self._lists, checkpoint, strict=True):
            del found[length:]

    def analysis(self) -> Analysis:
        feeds = reachable(len(self.commands), self._links)
        commands = [Command(each.layers, fed, each.source) for each, fed in zip(self.commands, feeds, strict=True)]
        return Analysis(
            tuple(commands), tuple(self.inline_code), tuple(self.hidden_evaluations), tuple(self.references)
        )
