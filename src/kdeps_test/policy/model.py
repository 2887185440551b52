"""A policy, the actions that it decides, and its verdicts. All are immutable: change a copy with `_replace`."""

from typing import Any, Generic, Literal, NamedTuple, TypeVar

from kdeps_test.documents.nodes import Node
from kdeps_test.policy.globs.paths import PathPattern
from kdeps_test.policy.globs.words import WordPattern
from kdeps_test.policy.platforms.drives import has_drive
from kdeps_test.policy.platforms.interface import PlatformName, ShellName
from kdeps_test.results import Location

FOLLOWED_VERSION = "1.0.0-rc.3"  # the CyberBoar release whose decisions these are

Decision = Literal["allow", "ask", "deny"]
ActionKind = Literal["read", "write", "list", "command", "mcp"]
Category = Literal["files", "commands", "mcp"]
# What a verdict comes from: a pattern, the posture, one of two switches, a standing rule, or a failure to judge.
Origin = Literal["rule", "posture", "secrets", "interpreters", "built-in", "error"]

DECISIONS: tuple[Decision, ...] = ("allow", "ask", "deny")  # from the loosest to the strictest
ACTION_KINDS: tuple[ActionKind, ...] = ("read", "write", "list", "command", "mcp")
PLACES = ("cwd", "home", "workspace")
CATEGORIES: tuple[Category, ...] = ("files", "commands", "mcp")

Stage = tuple[WordPattern, ...]
CommandPattern = tuple[Stage, ...]  # the stages of a pipeline; most patterns have one
McpPattern = tuple[WordPattern, ...]  # the server, and perhaps the tool

Pattern = TypeVar("Pattern")


class Rule(NamedTuple, Generic[Pattern]):
    id: str  # `files.deny[0]`
    category: Category
    decision: Decision  # the list that it stands in
    text: str
    location: Location
    pattern: Pattern

    @property
    def ignores_case(self) -> bool:
        return self.decision != "allow"

    def __str__(self) -> str:
        return f"{self.id} `{self.text}`"


class Rules(NamedTuple, Generic[Pattern]):
    allow: tuple[Rule[Pattern], ...]
    ask: tuple[Rule[Pattern], ...]
    deny: tuple[Rule[Pattern], ...]

    def listed_under(self, decision: Decision) -> tuple[Rule[Pattern], ...]:
        return {"allow": self.allow, "ask": self.ask, "deny": self.deny}[decision]

    def all(self) -> tuple[Rule[Pattern], ...]:
        return self.allow + self.ask + self.deny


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
        categories: dict[Category, Rules[Any]] = {"files": self.files, "commands": self.commands, "mcp": self.mcp}
        return categories[name]

    def rules(self) -> list[Rule[Any]]:
        return [rule for name in CATEGORIES for rule in self.category(name).all()]

    def restricts(self, category: Category) -> bool:
        """Whether all that no allow or ask rule covers is denied."""
        return self.posture == "allow-listed" or bool(self.category(category).allow)

    def location(self, *path: str | int) -> Location:
        """The line of a setting under `spec`; if it is left at its default, that of the block where it would stand."""
        return self.source.nearest(("spec", *path)).entry_location


class Places(NamedTuple):
    """Where an action happens. An empty text is a place that was not given."""

    cwd: str = ""
    home: str = ""
    workspace: str = ""

    def by_name(self) -> dict[str, str]:
        return {"cwd": self.cwd, "home": self.home, "workspace": self.workspace}

    def over(self, defaults: "Places") -> "Places":
        """These places, with the defaults for those that were not given."""
        return Places(self.cwd or defaults.cwd, self.home or defaults.home, self.workspace or defaults.workspace)

    def platform(self) -> PlatformName:
        """Windows if all three start with a drive, and otherwise POSIX."""
        return "windows" if all(map(has_drive, self.by_name().values())) else "posix"


class Action(NamedTuple):
    """What an agent wants to do. Its places are as they were written, and not canonical."""

    kind: ActionKind
    text: str  # the path, the command line, or `server/tool`
    cwd: str
    home: str
    workspace: str
    shell: ShellName = "bash"
    platform: PlatformName = "posix"

    @classmethod
    def at(cls, places: Places, kind: ActionKind, text: str, shell: ShellName = "bash") -> "Action":
        """The action on the platform that its places choose."""
        return cls(kind, text, places.cwd, places.home, places.workspace, shell, places.platform())

    @property
    def places(self) -> Places:
        return Places(self.cwd, self.home, self.workspace)


class Verdict(NamedTuple):
    decision: Decision
    rule: str  # the id that CyberBoar reports
    reason: str  # names what met the rule
    origin: Origin
    reported: Rule[Any] | None = None  # the pattern with that id; a path known only at run time need not match it
    matched: Rule[Any] | None = None  # the pattern that decided, if one did
    uncovered: Category | None = None  # the restricted category in which no rule covers the action


def is_looser(decision: Decision, than: Decision) -> bool:
    return DECISIONS.index(decision) < DECISIONS.index(than)
