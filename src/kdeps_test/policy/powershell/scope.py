"""What the analysis knows at one point of a PowerShell line, and the ways in which it records what it finds."""

from dataclasses import dataclass, field

from kdeps_test.frozen import frozen
from kdeps_test.policy.bash.analyser import analyse_nested
from kdeps_test.policy.bash.line import Line
from kdeps_test.policy.commands.analysis import WILDCARD, HiddenEvaluation, InlineCode, Reference, Word
from kdeps_test.policy.commands.budget import Budget
from kdeps_test.policy.commands.collector import Collector
from kdeps_test.policy.commands.programs.environment import assign
from kdeps_test.policy.commands.programs.invocation import Effects
from kdeps_test.policy.commands.references.finder import PathFinder
from kdeps_test.policy.commands.shell import Host
from kdeps_test.policy.platforms.interface import Directory, Namespace
from kdeps_test.policy.powershell.wildcards import Wildcards


@dataclass
class Definitions:
    """The names and drives that a line defines. They apply to the whole line, also to the text before them."""

    functions: set[str] = field(default_factory=set)
    aliases: set[str] = field(default_factory=set)
    may_alias_any_name: bool = False
    has_new_drive: bool = False

    def revision(self) -> int:
        """A number that grows with each new definition."""
        return len(self.functions) + len(self.aliases) + self.may_alias_any_name + self.has_new_drive

    def may_be_alias(self, name: str) -> bool:
        return self.may_alias_any_name or name.lower() in self.aliases

    def may_redefine(self, name: str) -> bool:
        return self.may_be_alias(name) or name.lower() in self.functions


@frozen
class Scope:
    """`directory` is PowerShell's location, or None if it is unknown. `depth` counts the levels of nested code."""

    host: Host
    budget: Budget
    collector: Collector
    definitions: Definitions
    directory: Directory | None
    depth: int = 0

    @property
    def on_windows(self) -> bool:
        return self.host.platform.name == "windows"

    @property
    def namespace(self) -> Namespace:
        return self.host.platform.namespace("powershell")

    def finder(self, for_program: bool = False) -> PathFinder:
        wildcards = Wildcards(like_posix=for_program and not self.on_windows)
        return PathFinder(self.directory, wildcards, self.host.filesystem, self.budget, self.namespace)

    def bash_line(self) -> Line:
        """A fresh Bash that records into the same collector."""
        return Line(self.host, self.budget, self.collector)

    def under_home(self, text: str) -> str | None:
        """The text with home in place of its `~`; None if it does not start at home."""
        if self.namespace.with_slashes(text).partition("/")[0] != "~":
            return None
        return self.host.platform.display(self.host.home) + text[1:]

    def add_references(self, references: list[Reference]) -> None:
        self.collector.references.extend(references)

    def add_unknown_command(self, source: str) -> None:
        self.collector.add_command((WILDCARD,), source)

    def add_inline_code(self, construct: str, source: str) -> None:
        """Record code that cannot be analysed, and so may run anything."""
        self.collector.inline_code.append(InlineCode(construct, analysed=False))
        self.add_unknown_command(source)

    def add_hidden_code(self, construct: str, source: str) -> None:
        self.collector.hidden_evaluations.append(HiddenEvaluation(construct, source))

    def add_code_of(self, effects: Effects) -> None:
        """Record the code that a program takes, and analyse what of it is Bash."""
        self.collector.inline_code.extend(effects.opaque)
        for script in effects.scripts_in_order():
            analyse_nested(script, self.directory, self.bash_line(), self.depth)

    def set_environment(self, name: str, value: Word, source: str) -> None:
        effects = Effects()
        assign(name.upper() if self.on_windows else name, value, effects)
        if effects.wildcard:
            self.add_unknown_command(source)
        self.add_code_of(effects)
