"""A policy, the actions that it decides, and its verdicts. All are immutable: change a copy with `_replace`."""

from typing import Any, Generic, Literal, NamedTuple, TypeVar

from kdeps_test.documents.nodes import Node
from kdeps_test.policy.globs.paths import PathPattern
from kdeps_test.policy.globs.words import WordPattern
from kdeps_test.results import Location

FOLLOWED_VERSION = "1.0.0-rc.3"  # the CyberBoar release whose decisions these are

Decision = Literal["allow", "ask", "deny"]
ActionKind = Literal["read", "write", "list", "command", "mcp"]
Category = Literal["files", "commands", "mcp"]

DECISIONS: tuple[Decision, ...] = ("allow", "ask", "deny")  # from the loosest to the strictest
ACTION_KINDS: tuple[ActionKind, ...] = ("read", "write", "list", "command", "mcp")
CATEGORIES: tuple[Category, ...] = ("files", "commands", "mcp")

Stage = tuple[WordPattern, ...]
CommandPattern = tuple[Stage, ...]  # the stages of a pipeline; most patterns have one
McpPattern = tuple[WordPattern, ...]  # the server, and perhaps the tool

Pattern = TypeVar("Pattern")


class Rule(NamedTuple, Generic[Pattern]):
    id: str  # `files.deny[0]`
    text: str
    location: Location
    pattern: Pattern

    def __str__(self) -> str:
        return f"{self.id} `{self.text}`"


class Rules(NamedTuple, Generic[Pattern]):
    allow: tuple[Rule[Pattern], ...]
    ask: tuple[Rule[Pattern], ...]
    deny: tuple[Rule[Pattern], ...]


class Policy(NamedTuple):
    name: str
    posture: Literal["deny-listed", "allow-listed"]
    files: Rules[PathPattern]
    commands: Rules[CommandPattern]
    mcp: Rules[McpPattern]
    containing: Literal["deny", "ask", "ignore"]
    deny_interpreters: bool
    secrets_action: Literal["deny", "ask", "off"]
    ignored_secrets: tuple[str, ...]
    minimum_version: str | None
    source: Node

    def category(self, name: Category) -> Rules[Any]:
        return self.files if name == "files" else self.commands if name == "commands" else self.mcp

    def rules(self) -> list[Rule[Any]]:
        return [rule for name in CATEGORIES for listed in self.category(name) for rule in listed]

    def restricts(self, category: Category) -> bool:
        """Whether all that no allow or ask rule covers is denied."""
        return self.posture == "allow-listed" or bool(self.category(category).allow)

    def location(self, *path: str | int) -> Location:
        """The line of a setting under `spec`; if it is left at its default, that of the block where it would stand."""
        return self.source.nearest(("spec", *path)).entry_location


class Action(NamedTuple):
    kind: ActionKind
    text: str  # the path, the command line, or `server/tool`
    cwd: str
    home: str
    workspace: str


class Verdict(NamedTuple):
    decision: Decision
    rule: str  # the id that CyberBoar reports
    reason: str  # names what met the rule
    matched: Rule[Any] | None = None  # the pattern that decided, if one did
    uncovered: Category | None = None  # the restricted category in which no rule covers the action
